"""Text as the numbers that the corrector reads, with what it has never seen kept out of its reach."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from redraft.candidates import Ints
from redraft.guard import in_word

Flags = NDArray[np.bool_]

UNKNOWN, NEWLINE, SPACE = 0, 1, 2
SMALL, CAPITAL, DIGIT, BLANK, SIGN, COMMON_SIGN = range(6)
KINDS = COMMON_SIGN + 8
"""The commonest signs are each a kind of their own."""
_RESERVED = "\0\n "
_MOST_CHARACTERS = 8000
_FEWEST_SIGHTINGS = 3
"""A rarer sign, or a rarer run of spaces, counts as never seen."""
_LONGEST_MEAN_WORD = 16
_GAP = re.compile(r"""[ .,;:!?"()\[\]/]+""")


class Reading(NamedTuple):
    """A text between two line ends, as n symbols."""

    symbols: Ints
    locked: Flags
    """Symbols that no edit may replace."""
    origin: Ints
    """Each symbol's offset in the text."""
    lowered: bool
    """Whether capitals were read as small letters."""


@dataclass(frozen=True)
class Alphabet:
    characters: str
    spaced: bool
    """Whether spaces set words apart."""
    by_word: bool
    """Whether training showed single words. If so, the punctuation of running text is no part of them."""
    edits_spacing: bool
    """Whether training showed runs of spaces. If not, they are layout."""
    only_written: str = ""
    """Letters that no draft has shown. Corrections may hold them, but in a text they count as never seen."""

    @classmethod
    def of(cls, drafts: str, targets: str = "") -> Self:
        """Both are lines of text."""
        text = f"{drafts}\n{targets}"
        counts = Counter(text)
        kept = [
            character
            for character, count in counts.most_common(_MOST_CHARACTERS)
            if character not in _RESERVED and (count >= _FEWEST_SIGHTINGS or in_word(character))
        ]
        wide = sum(count for c, count in counts.items() if unicodedata.east_asian_width(c) == "W")
        mean_word = len(text) / (counts[" "] + counts["\n"] + 1)
        spaced = mean_word < _LONGEST_MEAN_WORD and (2 * wide <= len(text) or 10 * counts[" "] > len(text))
        shown = set(drafts)
        only_written = "".join(c for c in kept if in_word(c) and shown.isdisjoint(c + c.lower()))
        by_word = spaced and 10 * counts[" "] < counts["\n"]
        return cls(
            _RESERVED + "".join(kept), spaced, by_word, drafts.count("  ") >= _FEWEST_SIGHTINGS, only_written
        )

    def grown(self, other: "Alphabet") -> Self:
        """With another's characters at the end, so that every symbol keeps its number."""
        characters = "".join(dict.fromkeys(self.characters + other.characters))
        only_written = "".join(sorted(set(characters) - self._readable - other._readable))
        return replace(self, characters=characters, only_written=only_written)

    def able_to_write(self, text: str) -> Self:
        new = "".join(sorted(set(text) - set(self.characters) - {"\t"}))
        return replace(self, characters=self.characters + new, only_written=self.only_written + new)

    def lowered(self, text: str) -> str:
        """As it is read: with a small letter for each capital that training never showed."""
        return "".join(self._small(character) or character for character in text)

    def _small(self, character: str) -> str:
        unseen = character.isupper() and character not in self._readable
        return small if unseen and (small := character.lower()[0]) in self._readable else ""

    @cached_property
    def _readable(self) -> frozenset[str]:
        return frozenset(self.characters) - set(self.only_written)

    @cached_property
    def _as_read(self) -> Ints:
        symbols = np.arange(len(self), dtype=np.int32)
        symbols[self.encode(self.only_written)] = UNKNOWN
        return symbols

    def __len__(self) -> int:
        return len(self.characters)

    @cached_property
    def folded(self) -> Ints:
        """Each symbol as word counts see it: small, with all digits alike, and SPACE if it ends a word."""
        digit = next((c for c in self.characters if c.isdigit()), "")
        places = {character: place for place, character in enumerate(self.characters)}
        folded = [
            places.get(digit if c.isdigit() else c.lower(), place) if self.spaced and in_word(c) else SPACE
            for c, place in places.items()
        ]
        return np.array([UNKNOWN, *folded[1:]], np.int32)

    @cached_property
    def capitals(self) -> Ints:
        """Each letter's capital, or itself if it has none here. UNKNOWN for what is no letter."""
        places = {character: place for place, character in enumerate(self.characters)}
        letters = (self.folded > SPACE) & (self.kinds != DIGIT)
        return np.where(letters, [places.get(c.upper(), place) for c, place in places.items()], UNKNOWN)

    @cached_property
    def kinds(self) -> Ints:
        """Each symbol's kind, SMALL if it is no other."""
        tests: dict[int, Callable[[str], bool]] = {
            CAPITAL: str.isupper,
            DIGIT: str.isdigit,
            BLANK: str.isspace,
            SIGN: lambda c: not in_word(c),
        }
        kinds = [next((kind for kind, test in tests.items() if test(c)), SMALL) for c in self.characters]
        signs = [symbol for symbol, kind in enumerate(kinds) if kind == SIGN and symbol != UNKNOWN]
        for symbol, kind in zip(signs, range(COMMON_SIGN, KINDS), strict=False):
            kinds[symbol] = kind
        return np.array(kinds, np.int32)

    def encode(self, text: str) -> Ints:
        """One symbol for each character."""
        return self._symbols[np.minimum(code_points(text), len(self._symbols) - 1)]

    def decode(self, symbols: Ints) -> str:
        return self._code_points[symbols].tobytes().decode("utf-32-le", "surrogatepass")

    def read(self, text: str) -> Reading:
        """Unseen capitals read as small letters. Unseen signs between words, and layout, read as one gap."""
        text = f"\n{text}\n"
        symbols = self._as_read[self.encode(text)]
        locked = symbols <= NEWLINE
        lowered = False
        for place in np.flatnonzero(symbols == UNKNOWN).tolist():
            character = text[place]
            if small := self._small(character):
                symbols[place], locked[place], lowered = self._symbols[ord(small)], False, True
            elif character.isspace() or not (in_word(character) or self._joins(text, place)):
                symbols[place] = SPACE
        if self.by_word:
            for start, end in _gaps_in_running_text(text):
                symbols[start:end], locked[start:end] = NEWLINE, True
        blank = (symbols == NEWLINE) | (symbols == SPACE)
        starts_run = np.ones(len(symbols), bool)
        starts_run[1:] = ~(blank[1:] & blank[:-1])
        if self.edits_spacing:
            starts_run[1:] |= ~(locked[1:] | locked[:-1])
        origin = np.flatnonzero(starts_run)
        if len(origin) < len(symbols):
            symbols = np.minimum.reduceat(symbols, origin)
            locked = locked[origin] | (np.diff(origin, append=len(text)) > 1)
        return Reading(symbols, locked, origin - 1, lowered)

    def _joins(self, text: str, place: int) -> bool:
        return self.spaced and in_word(text[place - 1]) and in_word(text[place + 1])

    @cached_property
    def _code_points(self) -> Ints:
        return code_points(self.characters)

    @cached_property
    def _symbols(self) -> Ints:
        table = np.zeros(int(self._code_points.max()) + 2, np.int32)
        table[self._code_points] = np.arange(len(self))
        return table

    def restore_case(self, old: str, new: str) -> str:
        """Give `new` the capitals of `old` that were read as small letters."""
        if not any(unseen := [bool(self._small(character)) for character in old]):
            return new
        if old.isupper() and sum(unseen) > 1:
            return new.upper()
        letters = list(new)
        small = list(self.lowered(old))
        matched = [
            (block.src_start + step, block.dest_start + step)
            for block in Levenshtein.opcodes(small, letters)
            if block.tag in ("equal", "replace")
            for step in range(block.src_end - block.src_start)
        ]
        # The first letter keeps its capital, whichever letter it now is.
        for place, new_place in [(0, 0), *(pair for pair in matched if pair[0])] if new else ():
            if unseen[place]:
                letters[new_place] = old[place] if small[place] == new[new_place] else new[new_place].title()
        return "".join(letters)


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _gaps_in_running_text(text: str) -> Iterator[tuple[int, int]]:
    """What stands between the words of a line. A lone space may be a split in one word, as in training."""
    start = 0
    for line in text.split("\n") if " " in text else ():
        for match in _GAP.finditer(line) if (spaces := line.count(" ")) else ():
            low, high = start + match.start(), start + match.end()
            inside = in_word(text[low - 1]) and in_word(text[high])
            if not inside or (" " in match[0] and (spaces > 1 or match[0] != " ")):
                yield low, high
        start += len(line) + 1
