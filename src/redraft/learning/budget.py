"""How long a piece of training goes on: a number of steps, cut short by a deadline if there is one."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from redraft.progress import progress_bar

Item = TypeVar("Item")


@dataclass
class _Time:
    skipped: float = 0.0
    """Seconds that an earlier run spent on work which this one takes over."""

    def now(self) -> float:
        return time.monotonic() + self.skipped


@dataclass(frozen=True)
class Clock:
    deadline: float = math.inf
    time: _Time = field(default_factory=_Time)

    @classmethod
    def minutes(cls, minutes: float | None) -> "Clock":
        return cls() if minutes is None else cls(time.monotonic() + 60 * minutes)

    @property
    def left(self) -> float:
        return max(self.deadline - self.time.now(), 0.0)

    def share(self, share: float) -> "Clock":
        """A clock for the next stage, which gets this share of the time left."""
        return Clock(self.time.now() + share * self.left, self.time)

    def steps(self, steps: int, label: str, done: int = 0, spent: float = 0.0) -> Iterator[float]:
        """Yield progress, from 0 towards 1, by steps or by time, whichever is further on.

        Schedules that follow it reach their end either way. There is always one step.
        `done` and `spent` are the steps and seconds of an earlier run.
        """
        seconds = max(self.left, 1e-9)
        began = self.time.now()
        self.time.skipped += spent
        with progress_bar(label) as show:
            for step in range(done, steps):
                progress = step and max(step / steps, (self.time.now() - began) / seconds)
                if progress >= 1:
                    return
                show(progress)
                yield progress

    def through(self, items: Sequence[Item], label: str) -> Iterator[Item]:
        """Yield the items while time lasts, and always the first."""
        return (item for _, item in zip(self.steps(len(items), label), items, strict=False))
