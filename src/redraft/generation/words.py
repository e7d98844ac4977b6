"""Edits of whole words, as the code-point spans that the editing loop takes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.candidates import Candidates, Floats
from redraft.edits import Pair
from redraft.errors import DataError

LONGEST_LINE = 2000
"""In characters. The work on a line grows with its length times its source's."""

Span = tuple[int, int, str]
"""Start, end and replacement."""


class Sentence:
    def __init__(self, text: str) -> None:
        self._places = [match.span() for match in re.finditer(r"\S+", text)]
        self.words = [text[start:end] for start, end in self._places]

    def span(self, first: int, last: int, new: str) -> Span:
        """Put `new` in place of `words[first:last]`. Spaces come and go with the words."""
        places = self._places
        if first == last:
            if first < len(places):
                return places[first][0], places[first][0], new + " "
            return (places[-1][1], places[-1][1], " " + new) if places else (0, 0, new)
        if not new and last < len(places):
            return places[first][0], places[last][0], ""
        return places[first - 1][1] if first and not new else places[first][0], places[last - 1][1], new


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each run of words between two matches: where it starts and ends in `old`, then in `new`."""
    first = start = 0
    for match in Levenshtein.editops(old, new).as_matching_blocks():
        if (first, start) != (match.a, match.b):
            yield first, match.a, start, match.b
        first, start = match.a + match.size, match.b + match.size


def check_length(line: str, place: str = "", limit: int = LONGEST_LINE) -> str:
    if len(line) > limit:
        place = place or f"the line that starts {line[:30]!r}"
        raise DataError(f"{place}: has {len(line):,} characters, over the limit of {limit:,}; split it up")
    return line


def composed(pairs: Sequence[Pair]) -> list[Pair]:
    """Training pairs as an editor will see such text: within the limit, and with accents composed."""
    checked = []
    for number, pair in enumerate(pairs, 1):
        sides = (
            check_length(text, f"pair {number}") for text in (pair.draft, pair.target, pair.source or "")
        )
        draft, target, source = (unicodedata.normalize("NFC", text) for text in sides)
        checked.append(Pair(draft, target, source))
    return checked


def candidates_of(
    spans: Sequence[Sequence[Span]], features: Sequence[Floats], contexts: Sequence[object] = ()
) -> Candidates:
    """Join each state's edits and their features."""
    rows = np.repeat(np.arange(len(spans)), [len(own) for own in spans])
    flat = [span for own in spans for span in own]
    starts, ends = (np.array([span[side] for span in flat], np.int64) for side in (0, 1))
    table = np.concatenate(features).astype(np.float32)
    return Candidates(rows, starts, ends, [span[2] for span in flat], table, contexts)
