"""The labels that are worth trying at each step of a slot, and those that a passage keeps asking for."""

from typing import NamedTuple

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.compiled import compiled
from redraft.correction.lattice import KEEP, LONG_SLOT, Lattice

MOST_STEPS = 4 * LONG_SLOT + 2
"""Each character of a slot is a change and an insertion, and there is one step at either end."""
MOST_OPTIONS = 12
_HABITS = 8192
_NOTICEABLE = -4.0


class Options(NamedTuple):
    """The likeliest labels at each step of a slot, best first."""

    labels: Ints
    scores: Floats
    counts: Ints

    @classmethod
    def empty(cls) -> "Options":
        shape = MOST_STEPS, MOST_OPTIONS
        return cls(np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(MOST_STEPS, np.int32))


@compiled
def list_options(lattice: Lattice, start: int, end: int, faintest: float, options: Options) -> None:
    """Step 0 inserts before the slot. Odd steps change a character, and even steps insert after it."""
    labels, scores, counts = options
    _, change, insertion = lattice
    for step in range(2 * (end - start) + 1):
        chances = change if step & 1 else insertion
        place = start + (step - 1) // 2
        count, floor = 0, faintest
        for label in range(chances.shape[1]):
            chance = chances[place, label]
            if chance <= floor:
                continue
            rank = min(count, MOST_OPTIONS - 1)
            while rank > 0 and scores[step, rank - 1] < chance:
                labels[step, rank], scores[step, rank] = labels[step, rank - 1], scores[step, rank - 1]
                rank -= 1
            labels[step, rank], scores[step, rank] = label, chance
            count = min(count + 1, MOST_OPTIONS)
            if count == MOST_OPTIONS:
                floor = scores[step, count - 1]
        counts[step] = count


@compiled
def count_habits(lattice: Lattice) -> Floats:
    """How often the tagger expects each confusion in a passage. A typeface or a scribe repeats its own."""
    habits = np.zeros(_HABITS, np.float32)
    symbols, change, insertion = lattice
    for chances, of_symbol in (change, True), (insertion, False):
        for place in range(len(symbols)):
            for label in range(KEEP + 1, chances.shape[1] if chances[place, KEEP] < -0.03 else 0):
                if chances[place, label] > _NOTICEABLE:
                    habits[habit(symbols[place] * of_symbol, label)] += np.exp(chances[place, label])
    return habits


@compiled
def habit(symbol: int, label: int) -> int:
    """Where a confusion is counted. An insertion has symbol 0."""
    return (symbol * 127 + label) % _HABITS
