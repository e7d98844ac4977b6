"""How scores become steps: best first, while an edit is worth more than stopping."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from redraft.candidates import Candidates, Floats, Ints, Scores
from redraft.state import State

Bias = Callable[[Sequence[int], Sequence[State], Candidates], Floats]
"""Gives each candidate a weight in (0, 1] for exploration. It is told each state's place in the batch."""
FULL_LINE = 100


@dataclass(frozen=True)
class Policy:
    one_at_a_time: bool = False
    """Take only the best edit in a round, as Guo does, in place of all that do not overlap."""
    rounds: int = 1
    rounds_per_word: int = 0
    """Further rounds for each word of the draft. Guo allows two."""
    min_confidence: float = 0.0
    line_toll: float = 0.0
    """A line is touched only if its edits are worth this much together. Where one doubtful edit is all
    that a long line has, the line was often right. Shorter lines pay less."""
    epsilon: float = 0.0
    bias: Bias | None = None
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def round_limit(self, state: State) -> int:
        return self.rounds + (self.rounds_per_word and self.rounds_per_word * len(state.draft.split()))

    def decisions(self, candidates: Candidates) -> Ints:
        """Number the sets of rivals, of which a round takes one at most: a state's, or those that overlap."""
        if self.one_at_a_time or not len(candidates):
            return np.unique(candidates.row, return_inverse=True)[1]
        offset = candidates.row.astype(np.int64) * (int(candidates.end.max()) + 2)
        order = np.argsort(candidates.start + offset, kind="stable")
        reach = np.maximum.accumulate((np.maximum(candidates.end, candidates.start + 1) + offset)[order])
        decisions = np.zeros(len(order), np.int64)
        decisions[order[1:]] = np.cumsum((candidates.start + offset)[order[1:]] >= reach[:-1])
        return decisions

    def choose(
        self, rows: Sequence[int], states: Sequence[State], candidates: Candidates, scores: Scores
    ) -> list[list[int]]:
        """For each state, the candidates to take, best first. None means stop."""
        priority, confidence = self._explore(rows, states, candidates, scores) if self.epsilon else scores
        worthwhile = np.flatnonzero(priority > 0)
        ranked = worthwhile[np.lexsort((-priority[worthwhile], candidates.row[worthwhile]))]
        columns = ranked, candidates.row[ranked], candidates.start[ranked], candidates.end[ranked]
        chosen: list[list[int]] = [[] for _ in states]
        claimed = [bytearray(len(state.text) + 2) for state in states]  # A flag a character, and two ends.
        for index, row, start, end in zip(*(column.tolist() for column in columns), strict=True):
            # An insertion claims both neighbours, since its order against their edits would be unclear.
            low, high = (start + 1, end + 1) if start < end else (start, end + 2)
            if claimed[row].find(1, low, high) >= 0 or (self.one_at_a_time and chosen[row]):
                continue
            if states[row].changes and states[row].undoes(start, end, candidates.replacement[index]):
                continue
            claimed[row][low:high] = b"\1" * (high - low)
            chosen[row].append(index)
        # Confidence comes last, so a higher threshold only ever removes edits.
        for state, picks in zip(states, chosen, strict=True):
            if picks:
                kept = self._pay_toll(state.text, candidates.start[picks], priority[picks])
                picks[:] = compress(picks, kept & (confidence[picks] >= self.min_confidence))
        return chosen

    def _pay_toll(self, text: str, starts: Ints, values: Floats) -> NDArray[np.bool_]:
        lengths = np.array([len(line) + 1 for line in text.split("\n")])
        lines = np.searchsorted(lengths.cumsum(), starts, "right")
        tolls = self.line_toll * np.minimum(lengths[lines] / FULL_LINE, 1)
        return np.asarray(np.bincount(lines, values)[lines] >= tolls)

    def _explore(
        self, rows: Sequence[int], states: Sequence[State], candidates: Candidates, scores: Scores
    ) -> Scores:
        """With chance ε, put a random rival at the head of a decision (Guo, Algorithm 1, line 15)."""
        weights = self.bias(rows, states, candidates) if self.bias else np.ones_like(scores.q)
        decisions = self.decisions(candidates)
        # The first of several exponential clocks to ring is a draw in proportion to their rates.
        order = np.lexsort((self.random.exponential(1 / weights), decisions))
        drawn = order[np.unique(decisions[order], return_index=True)[1]]
        # Spans decided side by side do not compete for the draw, so there the bias acts on ε itself.
        chance = self.epsilon if self.one_at_a_time else self.epsilon * weights[drawn]
        forced = drawn[self.random.random(len(drawn)) < chance]
        priority, confidence = scores.q.copy(), scores.confidence.copy()
        priority[forced] = confidence[forced] = np.inf
        return Scores(priority, confidence)
