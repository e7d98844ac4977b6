"""Rewards score texts, higher being better. The learner takes the differences."""

from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from redraft.edits import Pair

Reward = Callable[[Sequence[Pair], Sequence[str]], Sequence[float]]
"""Scores each output, given the pair whose draft it came from."""

CHARACTER_WEIGHT = 0.5
"""What a wrong character costs beside a wrong word."""


def edit_distance(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Minus the wrong words and characters."""
    return [
        -Levenshtein.distance(output.split(), pair.target.split())
        - CHARACTER_WEIGHT * Levenshtein.distance(output, pair.target)
        for pair, output in zip(pairs, outputs, strict=True)
    ]
