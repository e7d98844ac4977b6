"""A beam search through one slot of the tagger's lattice, guided by a trie."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.candidates import Floats, Ints
from redraft.correction.compiled import compiled
from redraft.correction.lattice import KEEP, LONG_SLOT, Labels, Lattice
from redraft.correction.trie import Trie, advance

MOST_STEPS = 4 * LONG_SLOT + 2
"""Each character of a slot is a change and an insertion, and there is one step at either end."""
MOST_OPTIONS = 12
FAINTEST_OPTION = -13.0

PATH = np.dtype(
    [
        ("score", "f4"),
        ("tagger", "f4"),
        ("node", "i4"),
        ("parent", "i2"),
        ("label", "i2"),
        ("text", "u8"),  # A hash, by which paths that spell the same are merged.
    ]
)


class Guide(NamedTuple):
    trie: Trie
    reads: Ints
    """Each symbol as the trie knows it."""
    weight: float
    bonus: float
    """For each character written. Without it, deleting would look cheap."""
    width: int
    margin: float
    """Paths this far behind the best are dropped."""


class Options(NamedTuple):
    """The likeliest labels at each step of a slot, best first."""

    labels: Ints
    scores: Floats
    counts: Ints


def new_options() -> Options:
    shape = MOST_STEPS, MOST_OPTIONS
    return Options(np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(MOST_STEPS, np.int32))


@compiled
def list_options(lattice: Lattice, start: int, end: int, options: Options) -> None:
    """Step 0 inserts before the slot. Odd steps change a character, and even steps insert after it."""
    labels, scores, counts = options
    for step in range(2 * (end - start) + 1):
        chances = lattice.change if step & 1 else lattice.insertion
        place = start + (step - 1) // 2
        count, floor = 0, FAINTEST_OPTION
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
def search(
    symbols: Ints,
    closing: int,
    options: Options,
    labels: Labels,
    guide: Guide,
    node: int,
    paths: NDArray[Any],
) -> int:
    """Fill `paths[step + 1]` with the best paths after each step, best first. The last step reads `closing`.

    Gives the number of paths that reach the end.
    """
    trie, reads, weight, bonus, width, margin = guide
    option_labels, option_scores, option_counts = options
    changes, insertions = labels.changes, labels.insertions
    first = paths[0, 0]
    first["score"], first["tagger"], first["node"], first["text"] = 0, 0, node, 0
    alive = 1
    last_step = 2 * len(symbols) + 1
    for step in range(last_step + 1):
        spellings = changes if step & 1 else insertions
        kept = closing if step == last_step else symbols[step // 2] if step & 1 else -1
        size, floor = 0, -np.inf
        for parent in range(alive):
            path = paths[step, parent]
            for option in range(1 if step == last_step else option_counts[step]):
                label = KEEP if step == last_step else option_labels[step, option]
                chance = 0.0 if step == last_step else option_scores[step, option]
                score = path["score"] + chance
                if score + bonus <= floor:
                    break
                node, text = path["node"], path["text"]
                for place in range(spellings[label, 0]):
                    symbol = kept if label == KEEP else spellings[label, 1 + place]
                    node, fit = advance(trie, node, reads[symbol])
                    score += weight * fit + bonus
                    text = (text + np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15)
                    if score + bonus <= floor:
                        break
                if score <= floor:
                    continue

                rank = 0
                while rank < size and paths[step + 1, rank]["text"] != text:
                    rank += 1
                if rank < size and paths[step + 1, rank]["score"] >= score:
                    continue
                if rank == size:
                    size = min(size + 1, width)
                    rank = size - 1
                while rank > 0 and paths[step + 1, rank - 1]["score"] < score:
                    paths[step + 1, rank] = paths[step + 1, rank - 1]
                    rank -= 1
                new = paths[step + 1, rank]
                new["score"], new["tagger"], new["node"] = score, path["tagger"] + chance, node
                new["parent"], new["label"], new["text"] = parent, label, text
                floor = paths[step + 1, 0]["score"] - margin
                if size == width:
                    floor = max(floor, paths[step + 1, size - 1]["score"])
        while size > 0 and paths[step + 1, size - 1]["score"] < floor:
            size -= 1
        alive = size
    return alive


@compiled
def spell(symbols: Ints, labels: Labels, paths: NDArray[Any], rank: int, out: Ints) -> tuple[int, float, int]:
    """Write a path's text at the end of `out`. Gives where it starts, its confusion score and its edits."""
    start, confusion, edits = len(out), 0.0, 0
    rank = paths[2 * len(symbols) + 2, rank]["parent"]
    for step in range(2 * len(symbols), -1, -1):
        label, rank = paths[step + 1, rank]["label"], paths[step + 1, rank]["parent"]
        spellings = labels.changes if step & 1 else labels.insertions
        for place in range(spellings[label, 0], 0, -1):
            start -= 1
            out[start] = symbols[step // 2] if label == KEEP else spellings[label, place]
        if label != KEEP:
            edits += 1
            if step & 1:
                confusion += labels.change_confusion[symbols[step // 2], label]
            else:
                confusion += labels.insertion_confusion[label]
    return start, confusion, edits
