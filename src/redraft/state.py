"""A text on its way from draft to revision, with the record of how it got there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self


class Step(NamedTuple):
    """An edit as it was chosen. Its offsets are in the text as it stood in that round."""

    round: int
    start: int
    end: int
    old: str
    new: str
    q: float
    confidence: float


class Change(NamedTuple):
    """`draft[start:end]` now reads `text[now_start:now_end]`."""

    start: int
    end: int
    now_start: int
    now_end: int
    confidence: float


@dataclass(frozen=True, slots=True)
class State:
    draft: str
    text: str
    source: str | None = None
    steps: tuple[Step, ...] = ()
    changes: tuple[Change, ...] = ()
    """What differs from the draft, in order. Steps that touch the same span are one change."""

    @classmethod
    def of(cls, draft: str, source: str | None = None) -> Self:
        return cls(draft, draft, source)

    def after(self, steps: Sequence[Step]) -> "State":
        """Make steps that do not overlap."""
        if not steps:
            return self
        in_order = sorted(steps)
        parts = []
        position = 0
        for step in in_order:
            parts += self.text[position : step.start], step.new
            position = step.end
        text = "".join(parts) + self.text[position:]
        return State(self.draft, text, self.source, (*self.steps, *steps), _merge(self.changes, in_order))

    def undoes(self, start: int, end: int, new: str) -> bool:
        """Whether this edit would only take an earlier step back."""
        if not any(change.now_start <= end and start <= change.now_end for change in self.changes):
            return False
        old = self.text[start:end]
        return any(step.old == new and step.new == old for step in self.steps)


def _merge(changes: Sequence[Change], steps: Sequence[Step]) -> tuple[Change, ...]:
    """Both lie in the current text. A sweep tracks how far the draft and the next text are shifted from it."""
    spans = sorted(
        [
            (c.now_start, c.now_end, c.confidence, c.end - c.start - c.now_end + c.now_start, 0)
            for c in changes
        ]
        + [(s.start, s.end, s.confidence, 0, len(s.new) - len(s.old)) for s in steps]
    )
    merged: list[Change] = []
    draft_shift = next_shift = 0
    reach = -1
    for start, end, confidence, draft_growth, next_growth in spans:
        draft_start, next_start = start + draft_shift, start + next_shift
        if start <= reach:
            draft_start, _, next_start, _, earlier = merged.pop()
            confidence = min(confidence, earlier)
        reach = max(reach, end)
        draft_shift += draft_growth
        next_shift += next_growth
        merged.append(Change(draft_start, reach + draft_shift, next_start, reach + next_shift, confidence))
    return tuple(merged)
