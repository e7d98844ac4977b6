"""How much training a corrector gets, and how large it is. It all follows from the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.training.corpus import Corpus, characters

FOLDS = 4
ENOUGH_ERRORS = 45_000
"""Folds are held out until the Q-network has this many wrong words to learn from."""
MOST_HELD_OUT = 400_000
FURTHER_FOLD, LAST_STAGE = 0.55, 0.35
"""Steps, beside the first tagger's: for each further fold's tagger, and for the first one on all pairs."""
CELLS = 64
DENSE, MANY = 0.07, 30_000
"""Wrong words for each character, and in all. Only past both does a larger tagger do better."""


@dataclass(frozen=True)
class Plan:
    folds: list[list[int]]
    """The blocks that each held-out fold has."""
    cells: int
    synthetic: float
    """The share of the tagger's text that is spoiled anew."""
    steps: int
    seconds_to_choose: float
    """Roughly what the Q-network needs. Under a limit, it is kept back from the taggers."""

    @classmethod
    def of(cls, corpus: Corpus, random: np.random.Generator) -> Self:
        size = characters(corpus.blocks)
        count = min(max(FOLDS, size // MOST_HELD_OUT), len(corpus.blocks))
        folds = np.array_split(random.permutation(len(corpus.blocks)), count)
        lines = (line for block in corpus.blocks for line in block)
        errors = sum(Levenshtein.distance(line.draft.split(), line.target.split()) for line in lines)
        used = folds[: max(round(ENOUGH_ERRORS * count / max(errors, 1)), 1 if len(folds[0]) > 2 else 3)]
        doublings = round(np.clip(np.log2(max(errors, 1) / MANY), 0, 2)) if errors > DENSE * size else 0
        steps = 60 + 5500 * ((size + min(len(corpus.text), size)) / 1e6) ** 0.9
        return cls(
            [sorted(fold.tolist()) for fold in used],
            CELLS + 32 * doublings,
            0.7 - 0.1 * doublings,
            int(steps * (1 + doublings / 2)),
            10 + size * len(used) / count / 20_000,
        )

    @property
    def shares(self) -> list[float]:
        """Of `steps`: for each fold's tagger, and then for the first one on all pairs."""
        return [1.0, *[FURTHER_FOLD] * (len(self.folds) - 1), LAST_STAGE]
