"""Edits that a person has rejected, which are not made again in the same context."""

import unicodedata

from redraft.edits import Edit

_CONTEXT = 16
_REACH = 4 * _CONTEXT
"""Enough to give the same context where accents are decomposed."""

Veto = tuple[str, ...]


def veto(before: str, old: str, new: str, after: str) -> Veto:
    """The edit, with the nearest characters of its line on each side."""
    near = before[-_REACH:].rpartition("\n")[2], old, new, after[:_REACH].partition("\n")[0]
    before, old, new, after = (unicodedata.normalize("NFC", text) for text in near)
    return before[-_CONTEXT:], old, new, after[:_CONTEXT]


def veto_of(edit: Edit, line: str) -> Veto:
    before, after = line[max(edit.start - _REACH, 0) : edit.start], line[edit.end : edit.end + _REACH]
    return veto(before, edit.old, edit.new, after)
