"""What the tagger thinks could become of each character, and the slots of text that are worth a search."""

from typing import NamedTuple

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import SPACE, UNKNOWN, Flags
from redraft.correction.compiled import compiled
from redraft.correction.memory import Memory
from redraft.graph import Graph

KEEP, DELETE = 0, 1
"""The first two changes. Insertion 0 is to insert nothing."""
LONGEST_INSERTION = 4

WINDOW, MARGIN = 320, 16
SIDE_BY_SIDE = 5
"""Windows in one call. With more, the gates no longer fit the processor's cache."""
SURE = np.log(0.97)
"""Slots are cut at spaces that the tagger keeps with this log chance."""
CLEAN = np.log(0.98)
"""A slot that it keeps whole with this log chance is not searched."""
WORTH_RECALLING = 0.05
LONG_SLOT = 48


class Labels(NamedTuple):
    """What the tagger's two heads mean."""

    changes: Ints
    """(changes, 1 + LONGEST_INSERTION): the length of what takes a character's place, then its symbols."""
    insertions: Ints
    """(insertions, 1 + LONGEST_INSERTION): the same, for what comes after it."""
    change_confusion: Floats
    """(alphabet, changes): the log chance that the right text came out as this character."""
    insertion_confusion: Floats
    """(insertions,): the log chance that the inserted text was lost."""


class Lattice(NamedTuple):
    symbols: Ints
    change: Floats
    """(symbols, changes) log chances."""
    insertion: Floats
    """(symbols, insertions) log chances."""


def tag(tagger: Graph, symbols: Ints) -> Lattice:
    """Read overlapping windows of equal length side by side, and keep the middle of each."""
    inner = len(symbols) - 2 * MARGIN
    windows = -(-inner // WINDOW)
    if windows <= 1:
        change, insertion = tagger(symbols[:, None])
        return Lattice(symbols, change[:, 0], insertion[:, 0])
    stride = -(-inner // windows)
    starts = np.minimum(np.arange(windows) * stride, inner - stride)
    heads: list[Floats] = []
    for group in np.array_split(starts, -(-windows // SIDE_BY_SIDE)):
        read = tagger(symbols[np.arange(stride + 2 * MARGIN)[:, None] + group])
        heads = heads or [np.empty((len(symbols), chances.shape[2]), np.float32) for chances in read]
        for head, chances in zip(heads, read, strict=True):
            for window, start in enumerate(group.tolist()):
                # Each window overwrites the margin that the one before it left.
                skipped = MARGIN if start else 0
                head[start + skipped : start + len(chances)] = chances[skipped:, window]
    return Lattice(symbols, *heads)


@compiled
def cut_slots(lattice: Lattice, locked: Flags, memory: Memory, matches: Ints, spaced: bool) -> Ints:
    """(slots, 2): the start and end of each stretch that the tagger doubts or the memory would change."""
    symbols, change, insertion = lattice
    recalled = np.zeros(len(symbols), np.bool_)
    for start, end, node in matches:
        often = memory.counts[memory.first[node]] >= WORTH_RECALLING * memory.phrases[node]["count"]
        if often:
            recalled[start:end] = True
    slots = np.empty((len(symbols), 2), np.int32)
    count, start = 0, 1
    kept, wanted = insertion[0, 0], False
    for place in range(1, len(symbols)):
        length = place - start
        sure = change[place, KEEP] >= (SURE if spaced else CLEAN) and not recalled[place]
        may_cut = symbols[place] == SPACE or not spaced or length >= LONG_SLOT
        if locked[place] or (sure and may_cut) or length >= 2 * LONG_SLOT:
            # Beside an unknown letter, a slot is part of a word that the model cannot judge.
            readable = symbols[start - 1] != UNKNOWN and symbols[place] != UNKNOWN
            if (wanted or kept < CLEAN) and readable and (length > 0 or not spaced):
                slots[count] = start, place
                count += 1
            start, kept, wanted = place + 1, insertion[place, 0], False
        else:
            kept += change[place, KEEP] + insertion[place, 0]
            wanted |= recalled[place]
    return slots[:count]
