"""A person accepts or rejects edits on a page, and the accepted ones are applied."""
