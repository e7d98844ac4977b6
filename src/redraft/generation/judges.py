"""Evidence on whole sentences: how well an output fits its source, as a frozen network sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from redraft.candidates import Floats
from redraft.generation.drafter import Drafter
from redraft.generation.tokens import END, Tokens

Judge = Callable[[Sequence[Tokens], Sequence[Tokens]], Floats]
"""Scores each output, given its source. Higher is better."""

Direction = Literal["forward", "mirrored", "inverse"]
"""Source to target; source to the target written from its end; target to source."""

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)


def oriented(direction: Direction, source: Tokens, target: Tokens) -> tuple[Tokens, Tokens]:
    """What a network of this direction reads, and what it writes."""
    if direction == "inverse":
        return target, source
    return source, target[::-1] if direction == "mirrored" else target


@dataclass(frozen=True)
class Likelihood:
    drafter: Drafter
    direction: Direction = "forward"

    def __call__(self, sources: Sequence[Tokens], outputs: Sequence[Tokens]) -> Floats:
        pairs = [oriented(self.direction, *pair) for pair in zip(sources, outputs, strict=True)]
        distinct: dict[tuple[int, ...], int] = {}
        rows = np.array([distinct.setdefault(tuple(read), len(distinct)) for read, _ in pairs])
        cursor = self.drafter.start([list(read) for read in distinct])
        sentences = [written for _, written in pairs]
        tables = zip(self.drafter.read(cursor, rows, sentences), sentences, strict=True)
        totals = [table[np.arange(len(table)), [*sentence, END]].sum() for table, sentence in tables]
        return np.array(totals, np.float32)


@dataclass(frozen=True)
class Resemblance:
    """For regeneration: how near the output's own vector lies to the source's."""

    drafter: Drafter

    def __call__(self, sources: Sequence[Tokens], outputs: Sequence[Tokens]) -> Floats:
        wanted, found = (self.drafter.start(sentences).memory[:, 0] for sentences in (sources, outputs))
        nearness: Floats = -10 * np.log1p(np.linalg.norm(wanted - found, axis=1))
        return nearness
