"""What proposers offer and what the Q-network makes of it: the two seams of the editing loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from redraft.state import State

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


@dataclass(frozen=True, slots=True)
class Candidates:
    """n edits for a batch of states, sorted by row. Offsets are code points of the state's current text."""

    row: Ints
    start: Ints
    end: Ints
    replacement: Sequence[str]
    features: Floats
    """(n, features)"""
    contexts: Sequence[Any] = ()
    """For each state, whatever else the Q-network reads, such as a decoder's hidden states."""

    def __len__(self) -> int:
        return len(self.row)

    def bounds(self, rows: int) -> list[int]:
        """Row r's candidates are `bounds[r]` to `bounds[r + 1]`."""
        bounds: list[int] = np.searchsorted(self.row, np.arange(rows + 1)).tolist()
        return bounds


class Scores(NamedTuple):
    q: Floats
    """Each candidate's expected return. Stopping earns nothing more, so its value is exactly 0."""
    confidence: Floats
    """The chance that each candidate helps."""

    @classmethod
    def of(cls, outputs: Floats) -> "Scores":
        """Read a Q-network's (n, 3) outputs: own reward, later return, confidence logit."""
        return cls(outputs[:, 0] + outputs[:, 1], 0.5 + 0.5 * np.tanh(outputs[:, 2] / 2))


class Proposer(Protocol):
    def propose(self, states: Sequence[State]) -> Candidates: ...


class Values(Protocol):
    def __call__(self, states: Sequence[State], candidates: Candidates) -> Scores: ...
