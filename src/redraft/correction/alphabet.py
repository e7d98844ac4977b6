"""Text as the numbers that the corrector reads, with what it has never seen kept out of its reach."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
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
SMALL, CAPITAL, DIGIT, BLANK, SIGN, KINDS = range(6)
_RESERVED = "\0\n "
_MOST_CHARACTERS = 8000
_FEWEST_SIGHTINGS = 3
"""A rarer sign, or a rarer run of spaces, counts as never seen."""
_LONGEST_MEAN_WORD = 16
_PUNCTUATION = re.compile(r"""[.,;:!?"()\[\]/]+""")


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

    @classmethod
    def of(cls, texts: Iterable[str], fewest_sightings: int = _FEWEST_SIGHTINGS) -> Self:
        text = "\n".join(texts)
        counts = Counter(text)
        kept = [
            character
            for character, count in counts.most_common(_MOST_CHARACTERS)
            if character not in _RESERVED and (count >= fewest_sightings or in_word(character))
        ]
        wide = sum(count for c, count in counts.items() if unicodedata.east_asian_width(c) == "W")
        mean_word = len(text) / (counts[" "] + counts["\n"] + 1)
        spaced = mean_word < _LONGEST_MEAN_WORD and (2 * wide <= len(text) or 10 * counts[" "] > len(text))
        return cls(
            _RESERVED + "".join(kept),
            spaced,
            spaced and 10 * counts[" "] < counts["\n"],
            text.count("  ") >= _FEWEST_SIGHTINGS,
        )

    def grown(self, texts: Iterable[str], fewest_sightings: int = _FEWEST_SIGHTINGS) -> Self:
        """With new characters at the end, so that every symbol keeps its number."""
        new = (c for c in self.of(texts, fewest_sightings).characters if c not in self.characters)
        return replace(self, characters=self.characters + "".join(new))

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
    def kinds(self) -> Ints:
        """Each symbol's kind, SMALL if it is no other."""
        tests: dict[int, Callable[[str], bool]] = {
            CAPITAL: str.isupper,
            DIGIT: str.isdigit,
            BLANK: str.isspace,
            SIGN: lambda c: not in_word(c),
        }
        kinds = [next((kind for kind, test in tests.items() if test(c)), SMALL) for c in self.characters]
        return np.array(kinds, np.int32)

    def encode(self, text: str) -> Ints:
        """One symbol for each character."""
        return self._symbols[np.minimum(code_points(text), len(self._symbols) - 1)]

    def decode(self, symbols: Ints) -> str:
        return self._code_points[symbols].tobytes().decode("utf-32-le", "surrogatepass")

    def read(self, text: str) -> Reading:
        """Unseen capitals read as small letters. Unseen signs between words, and layout, read as one gap."""
        text = f"\n{text}\n"
        symbols = self.encode(text)
        locked = symbols <= NEWLINE
        lowered = False
        for place in np.flatnonzero(symbols == UNKNOWN).tolist():
            character = text[place]
            if character.isupper() and (small := self.characters.find(character.lower()[0])) > 0:
                symbols[place], locked[place], lowered = small, False, True
            elif character.isspace() or not (in_word(character) or self._joins(text, place)):
                symbols[place] = SPACE
        if self.by_word:
            for start, end in _punctuation_of_running_text(text):
                symbols[start:end], locked[start:end] = SPACE, True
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
        if not any(unseen := [c.isupper() and c not in self.characters for c in old]):
            return new
        if old.isupper() and sum(unseen) > 1:
            return new.upper()
        letters = list(new)
        small = [c.lower()[0] if hidden else c for c, hidden in zip(old, unseen, strict=True)]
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


def _punctuation_of_running_text(text: str) -> Iterator[tuple[int, int]]:
    """Punctuation that is not inside a word, on lines of several words."""
    start = 0
    for line in text.split("\n") if " " in text else ():
        for match in _PUNCTUATION.finditer(line) if " " in line else ():
            low, high = start + match.start(), start + match.end()
            if not (in_word(text[low - 1]) and in_word(text[high])):
                yield low, high
        start += len(line) + 1
