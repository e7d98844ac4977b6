"""A beam search through one slot of the tagger's lattice, guided by a trie."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.candidates import Ints
from redraft.correction.compiled import compiled
from redraft.correction.lattice import KEEP, Labels
from redraft.correction.options import MOST_STEPS, Options
from redraft.correction.trie import Trie, advance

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
Paths = NDArray[Any]
_SEAT_BITS = 10
_BANDS = 32
_SECOND_CHOICE = 2.5
"""The guide is taken to charge at least this for any label but the tagger's first."""
_ROOM = 8
"""For the paths of one step before they are pruned, in beam widths."""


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


class Beam(NamedTuple):
    """Room for a search, which one slot after another uses."""

    paths: Paths
    """Row s + 1 has the paths after step s, with the best first and the others in no order."""
    seats: Ints
    """By the top bits of its hash, where a text was last put in its row."""
    bands: Ints

    @classmethod
    def of(cls, width: int) -> "Beam":
        paths = np.empty((MOST_STEPS + 1, _ROOM * width + 1), PATH)
        return cls(paths, np.zeros(2**_SEAT_BITS, np.int32), np.empty(_BANDS, np.int32))


@compiled
def search(
    symbols: Ints, closing: int, options: Options, labels: Labels, guide: Guide, node: int, beam: Beam
) -> int:
    """Gives the number of paths that reach the end. The last step reads `closing`."""
    trie, reads, weight, bonus, width, margin = guide
    option_labels, option_scores, option_counts = options
    changes, insertions = labels.changes, labels.insertions
    paths, seats, bands = beam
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
                if score + (bonus - _SECOND_CHOICE if option else bonus) <= floor:
                    break
                node, text = path["node"], path["text"]
                for place in range(spellings[label, 0]):
                    symbol = kept if label == KEEP else spellings[label, 1 + place]
                    node, fit = advance(trie, node, reads[symbol], (floor - score - bonus) / weight)
                    score += weight * fit + bonus
                    text = (text + np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15)
                    if score <= floor:
                        break
                if score <= floor:
                    continue

                seat = text >> np.uint64(64 - _SEAT_BITS)
                if seats[seat] >= size or paths[step + 1, seats[seat]]["text"] != text:
                    if size == _ROOM * width:
                        break
                    seats[seat] = size
                    size += 1
                elif paths[step + 1, seats[seat]]["score"] >= score:
                    continue
                new = paths[step + 1, seats[seat]]
                new["score"], new["tagger"], new["node"] = score, path["tagger"] + chance, node
                new["parent"], new["label"], new["text"] = parent, label, text
                floor = max(floor, score - margin)

        if size > width:
            # A histogram finds the cut, which saves sorting.
            for band in range(_BANDS):
                bands[band] = 0
            for rank in range(size):
                height = int((paths[step + 1, rank]["score"] - floor) * (_BANDS / margin))
                bands[min(max(height, 0), _BANDS - 1)] += 1
            band, above = _BANDS, 0
            while above < width:
                band -= 1
                above += bands[band]
            floor += band * (margin / _BANDS)
        alive = _keep_above(floor, paths, step + 1, size, 2 * width)
    return alive


@compiled
def _keep_above(floor: float, paths: Paths, row: int, size: int, most: int) -> int:
    """The best goes first, so that the next step knows its floor at once."""
    count = best = 0
    for rank in range(size):
        score = paths[row, rank]["score"]
        paths[row, count] = paths[row, rank]
        if score > paths[row, best]["score"]:
            best = count
        count += score >= floor
    paths[row, size] = paths[row, best]
    paths[row, best] = paths[row, 0]
    paths[row, 0] = paths[row, size]
    return min(count, most)


@compiled
def take_best(paths: Paths, row: int, alive: int, floor: float) -> int:
    """The best path above `floor` that has not been taken yet, or -1."""
    best = -1
    for rank in range(alive):
        if paths[row, rank]["score"] > floor:
            best, floor = rank, paths[row, rank]["score"]
    if best >= 0:
        paths[row, best]["score"] = -np.inf
    return best
