"""Text as a file spells it, with escapes and tags, and how to edit it without respelling the rest."""

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from redraft.edits import Edit, apply_edits


@dataclass(frozen=True)
class Spelling:
    special: re.Pattern[str]
    """Matches whatever does not stand for itself: an escape, or markup."""
    meaning: Callable[[str], str]
    """Gives the characters that such a match stands for, which for markup are none."""
    escape: Callable[[str], str]

    def read(self, raw: str) -> str:
        return self.special.sub(lambda match: self.meaning(match[0]), raw)

    def splice(self, raw: str, edits: list[Edit]) -> str:
        """Make edits whose offsets count in `read(raw)`. All markup stays."""
        if not self.special.search(raw) and all(self.escape(edit.new) == edit.new for edit in edits):
            plain = apply_edits(raw, edits)
            if not self.special.search(plain):
                return plain
        spelled = self._splice(raw, edits, respell=False)
        if self.read(spelled) == apply_edits(self.read(raw), edits):
            return spelled
        # Loosely written text, such as a bare "&", has joined its new neighbours to mean something else.
        return self._splice(raw, edits, respell=True)

    def markup(self, raw: str) -> dict[int, str]:
        """Give the markup that stands before each offset of the text."""
        return self._cut(raw)[1]

    def _splice(self, raw: str, edits: Iterable[Edit], respell: bool) -> str:
        characters, markup = self._cut(raw)
        text = self.read(raw)
        if respell:
            characters = list(map(self.escape, text))
        characters.append("")
        appended: dict[int, str] = {}
        prepended: dict[int, str] = {}
        for edit in edits:
            new = self.escape(edit.new)
            if edit.end > edit.start:
                characters[edit.start : edit.end] = [new] + [""] * (edit.end - edit.start - 1)
            elif edit.start and not text[edit.start - 1].isspace():
                # An insertion goes inside the tags of the word that it lengthens.
                appended[edit.start - 1] = appended.get(edit.start - 1, "") + new
            else:
                prepended[edit.start] = prepended.get(edit.start, "") + new
        for offset, new in appended.items():
            characters[offset] += new
        for offset, new in [*prepended.items(), *markup.items()]:
            characters[offset] = new + characters[offset]
        return "".join(characters)

    def _cut(self, raw: str) -> tuple[list[str], dict[int, str]]:
        characters: list[str] = []
        markup: dict[int, list[str]] = {}
        position = 0
        for match in self.special.finditer(raw):
            characters += raw[position : match.start()]
            position = match.end()
            meaning = self.meaning(match[0])
            if not meaning:
                markup.setdefault(len(characters), []).append(match[0])
            else:
                characters += [match[0]] if len(meaning) == 1 else map(self.escape, meaning)
        characters += raw[position:]
        return characters, {offset: "".join(tags) for offset, tags in markup.items()}


def escape_text(text: str) -> str:
    return html.escape(text, quote=False)
