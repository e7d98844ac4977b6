"""A person accepts or rejects edits on a page, and the accepted ones are applied."""

from redraft.reviewing.applying import apply
from redraft.reviewing.page import review

__all__ = ["apply", "review"]
