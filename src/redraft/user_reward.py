"""A reward that a user names or hands over: `function(drafts, outputs)` gives one score for each output."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.pairs import read_pairs
from redraft.rewards import Reward, edit_distance, smoothed_bleu
from redraft.texts import read_texts

RewardFunction = Callable[[list[str], list[str]], Iterable[float]]

BUILT_IN: dict[str, Reward] = {"edit-distance": edit_distance, "bleu": smoothed_bleu}
"""These compare with targets, so they need pairs."""


@dataclass(frozen=True)
class UserReward:
    name: str
    function: RewardFunction

    def __call__(self, pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
        try:
            returned = self.function([pair.draft for pair in pairs], list(outputs))
            scores = list(returned) if isinstance(returned, Iterable) else None
        except Exception as error:
            raise self._fault(f"raised {error!r:.200}") from error
        if scores is None or len(scores) != len(outputs):
            given = f"{returned!r:.40}" if scores is None else f"{len(scores)} scores"
            raise self._fault(f"returned {given} for {len(outputs)} outputs")
        try:
            numbers = [float(score) for score in scores]
        except (TypeError, ValueError) as error:
            raise self._fault(f"returned a score that is not a number ({error})") from error
        if not (finite := np.isfinite(numbers)).all():
            place = int(finite.argmin())
            kind = "NaN" if np.isnan(numbers[place]) else "an infinite score"
            raise self._fault(f"returned {kind} for {outputs[place]!r:.60}")
        return numbers

    def _fault(self, what: str) -> DataError:
        return DataError(f"the reward {self.name} {what}; it must return one finite number for each output")


def find_reward(reward: str | RewardFunction) -> Reward:
    """Take a function, a built-in reward's name, or `module:function`. The current folder comes first."""
    if not isinstance(reward, str):
        return UserReward(getattr(reward, "__qualname__", repr(reward)), reward)
    if reward in BUILT_IN:
        return BUILT_IN[reward]
    if ":" not in reward:
        raise UsageError(f"--reward {reward}: give module:function, or one of {', '.join(BUILT_IN)}")
    sys.path.insert(0, folder := str(Path.cwd()))
    try:
        function = resolve_name(reward)
    except Exception as error:
        raise UsageError(f"--reward {reward}: cannot be imported ({error!r:.200}); check the name") from error
    finally:
        sys.path.remove(folder)
    if not callable(function):
        raise UsageError(f"--reward {reward}: this is not a function; name one")
    return UserReward(reward, function)


def read_examples(
    data: Any, reward: Reward, columns: Sequence[str] | None = None, encoding: str | None = None
) -> list[Pair]:
    """Drafts for a user's function, and pairs for a built-in reward."""
    if isinstance(reward, UserReward):
        return [Pair(draft) for draft in read_texts(data, encoding, columns[0] if columns else None)]
    return read_pairs(data, columns=columns, encoding=encoding)
