"""The replay memory (Guo, §3.5), with the prioritised sampling that the paper leaves as future work."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.learning.experience import STOP, Experience

Priority = Literal["uniform", "reward", "score", "error"]

# From Schaul et al. (2016), "Prioritized Experience Replay", proportional variant.
PRIORITY_EXPONENT = 0.6
IMPORTANCE_EXPONENT = 0.4
PRIORITY_FLOOR = 0.05


class Sample(NamedTuple):
    places: Ints
    experiences: list[Experience]
    weights: Floats
    """Undo part of the bias that uneven sampling brings."""


class Replay:
    def __init__(self, capacity: int, random: np.random.Generator, priority: Priority = "uniform") -> None:
        self._experiences: list[Experience] = []
        self._priorities = np.zeros(capacity)
        self._highest = PRIORITY_FLOOR
        self._added = 0
        self._random = random
        self._priority = priority

    def __len__(self) -> int:
        return len(self._experiences)

    def extend(self, experiences: Iterable[Experience]) -> None:
        """Add experiences. Once the memory is full, each replaces the oldest."""
        for experience in experiences:
            place = self._added % len(self._priorities)
            self._experiences[place : place + 1] = [experience]
            self._priorities[place] = priority = self._first_priority(experience)
            self._highest = max(self._highest, priority)
            self._added += 1

    def sample(self, size: int) -> Sample:
        # Rejection sampling is exact, and its cost does not grow with the memory.
        places = np.zeros(0, np.int64)
        while len(places) < size:
            drawn = self._random.integers(len(self), size=4 * size)
            accepted = self._random.random(len(drawn)) * self._highest <= self._priorities[drawn]
            places = np.concatenate([places, drawn[accepted]])[:size]
        weights = self._priorities[places] ** -IMPORTANCE_EXPONENT
        experiences = [self._experiences[place] for place in places.tolist()]
        return Sample(places, experiences, (weights / weights.mean()).astype(np.float32))

    def report_errors(self, places: Ints, errors: Floats) -> None:
        if self._priority == "error":
            self._priorities[places] = (np.abs(errors) + PRIORITY_FLOOR) ** PRIORITY_EXPONENT
            self._highest = max(self._highest, self._priorities[places].max())

    def _first_priority(self, experience: Experience) -> float:
        if self._priority in ("uniform", "error"):
            return self._highest
        reward = 0.0 if experience.taken == STOP else float(experience.rewards[experience.taken])
        merit = reward if self._priority == "reward" else experience.score
        return float((max(merit, 0.0) + PRIORITY_FLOOR) ** PRIORITY_EXPONENT)
