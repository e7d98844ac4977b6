"""What a user has ruled out: protected spans, listed words, and edits that were rejected in some context."""

import re
import unicodedata

from redraft.edits import Edit
from redraft.errors import UsageError

Pattern = str | re.Pattern[str]
Veto = tuple[str, ...]

_CONTEXT = 16
_REACH = 4 * _CONTEXT
"""Enough to give the same context where accents are decomposed."""


class Guard:
    def __init__(self, protect: Pattern | None, accepted: frozenset[str], vetoes: frozenset[Veto]) -> None:
        try:
            self._pattern = None if protect is None else re.compile(protect)
        except re.error as error:
            raise UsageError(f"{protect!r} is not a regular expression: {error}") from error
        self._accepted, self._vetoes = accepted, vetoes
        self._line, self._protected = "", bytearray()

    def forbids(self, line: str, edit: Edit) -> bool:
        return self._is_protected(line, edit) or self._loses_a_word(edit) or self._was_rejected(line, edit)

    def _is_protected(self, line: str, edit: Edit) -> bool:
        if self._pattern is None:
            return False
        if line is not self._line:
            self._line, self._protected = line, bytearray(len(line))
            for match in self._pattern.finditer(line):
                self._protected[match.start() : match.end()] = b"\1" * len(match[0])
        if edit.start == edit.end:
            return self._protected[max(edit.start - 1, 0) : edit.end + 1] == b"\1\1"
        return 1 in self._protected[edit.start : edit.end]

    def _loses_a_word(self, edit: Edit) -> bool:
        """A word that is listed in small letters is accepted with capitals too."""
        lost = set(words_in(edit.old)) - set(words_in(edit.new)) if self._accepted else ()
        return any(word in self._accepted or word.lower() in self._accepted for word in lost)

    def _was_rejected(self, line: str, edit: Edit) -> bool:
        if not self._vetoes:
            return False
        before, after = line[max(edit.start - _REACH, 0) : edit.start], line[edit.end : edit.end + _REACH]
        return veto(before, edit.old, edit.new, after) in self._vetoes


def veto(before: str, old: str, new: str, after: str) -> Veto:
    """The edit, with the nearest characters of its line on each side."""
    near = before[-_REACH:].rpartition("\n")[2], old, new, after[:_REACH].partition("\n")[0]
    before, old, new, after = (unicodedata.normalize("NFC", text) for text in near)
    return before[-_CONTEXT:], old, new, after[:_CONTEXT]


def words_in(text: str) -> list[str]:
    """Runs of letters, marks and digits. The regular expression for a word would split at marks."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(character if in_word(character) else " " for character in composed).split()


def in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"
