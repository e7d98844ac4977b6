"""An alignment as the two labels that the tagger should give each character."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, UNKNOWN, Alphabet, Flags
from redraft.correction.lattice import DELETE, KEEP, LONGEST_INSERTION, Labels
from redraft.training.alignment import Alignment

IGNORED = -100
"""PyTorch's mark for a label that teaches nothing."""
MOST_CHANGES, MOST_INSERTIONS = 1024, 96
LONGEST_DELETION = 15
"""A longer one is a passage that the target lacks."""


class Tagged(NamedTuple):
    symbols: Ints
    change: Ints
    insertion: Ints


def choose_labels(alignment: Alignment, alphabet: Alphabet) -> Labels:
    draft, target = alphabet.encode(alignment.draft), alphabet.encode(alignment.target)
    became = target[alignment.reach[:-1]]
    substituted = ~alignment.kept & ~alignment.deleted & (became != UNKNOWN)
    changes = [symbol for symbol, _ in Counter(became[substituted].tolist()).most_common(MOST_CHANGES)]
    inserted = Counter(
        text
        for text in _insertions(alignment).values()
        if len(text) <= LONGEST_INSERTION and UNKNOWN not in alphabet.encode(text)
    )
    insertions = [
        text for text, count in inserted.most_common(MOST_INSERTIONS) if count > 1 or len(text) == 1
    ]

    change_table = _table([[UNKNOWN], [], *([symbol] for symbol in changes)])
    counts = np.full((len(alphabet), len(change_table)), 0.1)
    np.add.at(counts, (draft[substituted], _change_labels(change_table, alphabet)[became[substituted]]), 1)
    np.add.at(counts[:, DELETE], draft[alignment.deleted], 1)
    chances = np.bincount(target, minlength=len(alphabet))[change_table[:, 1]] + 10.0
    chances[DELETE] = len(target)
    lost = [1, *(inserted[text] / (alignment.target.count(text) + 10) for text in insertions)]
    return Labels(
        change_table,
        _table([[], *(alphabet.encode(text).tolist() for text in insertions)]),
        np.log(counts / chances).astype(np.float32),
        np.log(lost).astype(np.float32),
    )


def label(alignment: Alignment, alphabet: Alphabet, labels: Labels) -> Tagged:
    symbols = alphabet.encode(alignment.draft)
    became = alphabet.encode(alignment.target)[alignment.reach[:-1]]
    change = _change_labels(labels.changes, alphabet)[became]
    change[alignment.kept], change[alignment.deleted] = KEEP, DELETE
    change[_in_long_run(alignment.deleted) | (symbols <= NEWLINE)] = IGNORED
    numbers = {alphabet.decode(row[1 : 1 + row[0]]): number for number, row in enumerate(labels.insertions)}
    insertion = np.zeros(len(symbols), np.int32)
    for place, text in _insertions(alignment).items():
        insertion[place] = numbers.get(text, IGNORED)
    return Tagged(symbols, change, insertion)


def _insertions(alignment: Alignment) -> dict[int, str]:
    starts, ends = alignment.reach[:-1] + ~alignment.deleted, alignment.reach[1:]
    return {place: alignment.target[starts[place] : ends[place]] for place in np.flatnonzero(ends > starts)}


def _table(spellings: list[list[int]]) -> Ints:
    return np.array([[len(row), *row] + [0] * (LONGEST_INSERTION - len(row)) for row in spellings], np.int32)


def _change_labels(changes: Ints, alphabet: Alphabet) -> Ints:
    """For each symbol, the label that substitutes it."""
    numbers = np.full(len(alphabet), IGNORED, np.int32)
    numbers[changes[DELETE + 1 :, 1]] = np.arange(DELETE + 1, len(changes))
    return numbers


def _in_long_run(flags: Flags) -> Flags:
    run = np.cumsum(~flags)
    return np.asarray(flags & (np.bincount(run, flags)[run] > LONGEST_DELETION))
