"""A text on its way from draft to revision, with the record of how it got there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from redraft.edits import apply_edits


class Step(NamedTuple):
    """An edit as it was chosen. Its offsets are in the text as it stood in that round."""

    round: int
    start: int
    end: int
    old: str
    new: str
    q: float
    confidence: float
    line: int = 1


class Change(NamedTuple):
    """`draft[start:end]` now reads `text[now_start:now_end]`."""

    start: int
    end: int
    now_start: int
    now_end: int
    steps: tuple[Step, ...]

    @property
    def confidence(self) -> float:
        return min(step.confidence for step in self.steps)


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
        text = apply_edits(self.text, in_order)
        return State(self.draft, text, self.source, (*self.steps, *steps), _merge(self.changes, in_order))

    def undoes(self, start: int, end: int, new: str) -> bool:
        """Whether this edit would only take an earlier step back."""
        old = self.text[start:end]
        touched = (change for change in self.changes if change.now_start <= end and start <= change.now_end)
        return any(step.old == new and step.new == old for change in touched for step in change.steps)


def _merge(changes: Sequence[Change], steps: Sequence[Step]) -> tuple[Change, ...]:
    """Sweep the current text, tracking how far the draft and the next text are shifted from it."""
    spans = [(c.now_start, c.now_end, c.steps, c.end - c.start - c.now_end + c.now_start, 0) for c in changes]
    spans += [(step.start, step.end, (step,), 0, len(step.new) - len(step.old)) for step in steps]
    merged: list[Change] = []
    draft_shift = next_shift = 0
    reach = -1
    for start, end, made_by, draft_growth, next_growth in sorted(spans):
        draft_start, next_start = start + draft_shift, start + next_shift
        if start <= reach:
            draft_start, _, next_start, _, earlier = merged.pop()
            made_by = earlier + made_by
        reach = max(reach, end)
        draft_shift += draft_growth
        next_shift += next_growth
        merged.append(Change(draft_start, reach + draft_shift, next_start, reach + next_shift, made_by))
    return tuple(merged)
