"""The text around an edit: shown to the reviewer, learned from, and checked before the edit is applied."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from redraft.edits import Edit, Segment

REACH = 200


class Context(NamedTuple):
    before: str
    after: str
    end: int
    """Where `after` ends in the whole text."""


class RunningText:
    """A document's segments, joined by line feeds. Context does not cross to one that starts afresh."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._text = "\n".join(segment.text for segment in segments)
        self._starts = list(accumulate((len(segment.text) + 1 for segment in segments), initial=0))
        self._bounds: list[tuple[int, int]] = []
        fresh = [place for place, segment in enumerate(segments) if not (place and segment.continues)]
        for first, stop in pairwise([*fresh, len(segments)]):
            self._bounds += [(self._starts[first], self._starts[stop] - 1)] * (stop - first)

    def around(self, edit: Edit) -> Context:
        offset, (low, high) = self._starts[edit.line - 1], self._bounds[edit.line - 1]
        start, end = offset + edit.start, offset + edit.end
        low, high = max(low, start - REACH), min(high, end + REACH)
        return Context(self._text[low:start], self._text[end:high], high)
