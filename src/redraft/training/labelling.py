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


def choose_labels(alignment: Alignment, alphabet: Alphabet, before: Labels | None = None) -> Labels:
    """The commonest substitutes and insertions. Earlier labels keep their numbers."""
    draft, target = alphabet.encode(alignment.draft), alphabet.encode(alignment.target)
    became = target[alignment.reach[:-1]]
    substituted = ~alignment.kept & ~alignment.deleted & (became != UNKNOWN)
    substitutes = Counter(alphabet.decode(became[substituted]))
    inserted = Counter(
        text
        for text in _insertions(alignment).values()
        if len(text) <= LONGEST_INSERTION and UNKNOWN not in alphabet.encode(text)
    )
    changes = _spellings(before.changes, alphabet) if before else [alphabet.characters[UNKNOWN], ""]
    changes += [
        character for character, _ in substitutes.most_common(MOST_CHANGES) if character not in changes
    ]
    insertions = _spellings(before.insertions, alphabet) if before else [""]
    common = (text for text, count in inserted.most_common(MOST_INSERTIONS) if count > 1 or len(text) == 1)
    insertions += [text for text in common if text not in insertions]

    change_table = _table(changes, alphabet)
    counts = np.full((len(alphabet), len(changes)), 0.1)
    np.add.at(counts, (draft[substituted], _change_labels(change_table, alphabet)[became[substituted]]), 1)
    np.add.at(counts[:, DELETE], draft[alignment.deleted], 1)
    chances = np.bincount(target, minlength=len(alphabet))[change_table[:, 1]] + 10.0
    chances[DELETE] = len(target)
    lost = [(inserted[text] + 0.1) / (alignment.target.count(text) + 10) for text in insertions]
    confusions = np.log(counts / chances).astype(np.float32), np.log(lost).astype(np.float32)
    if before:
        # They rest on more text, and the Q-network has learned to read them.
        for new, old in zip(confusions, (before.change_confusion, before.insertion_confusion), strict=True):
            new[tuple(map(slice, old.shape))] = old
    return Labels(change_table, _table(insertions, alphabet), *confusions)


def label(alignment: Alignment, alphabet: Alphabet, labels: Labels) -> Tagged:
    symbols = alphabet.encode(alignment.draft)
    became = alphabet.encode(alignment.target)[alignment.reach[:-1]]
    change = _change_labels(labels.changes, alphabet)[became]
    change[alignment.kept], change[alignment.deleted] = KEEP, DELETE
    change[_in_long_run(alignment.deleted) | (symbols <= NEWLINE)] = IGNORED
    numbers = {text: number for number, text in enumerate(_spellings(labels.insertions, alphabet))}
    insertion = np.zeros(len(symbols), np.int32)
    for place, text in _insertions(alignment).items():
        insertion[place] = numbers.get(text, IGNORED)
    return Tagged(symbols, change, insertion)


def _insertions(alignment: Alignment) -> dict[int, str]:
    starts, ends = alignment.reach[:-1] + ~alignment.deleted, alignment.reach[1:]
    return {
        place: alignment.target[starts[place] : ends[place]]
        for place in np.flatnonzero(ends > starts).tolist()
    }


def _table(spellings: list[str], alphabet: Alphabet) -> Ints:
    rows = [[len(text), *alphabet.encode(text.ljust(LONGEST_INSERTION, "\0"))] for text in spellings]
    return np.array(rows, np.int32)


def _spellings(table: Ints, alphabet: Alphabet) -> list[str]:
    return [alphabet.decode(row[1 : 1 + row[0]]) for row in table]


def _change_labels(changes: Ints, alphabet: Alphabet) -> Ints:
    """For each symbol, the label that substitutes it."""
    numbers = np.full(len(alphabet), IGNORED, np.int32)
    numbers[changes[DELETE + 1 :, 1]] = np.arange(DELETE + 1, len(changes))
    return numbers


def _in_long_run(flags: Flags) -> Flags:
    run = np.cumsum(~flags)
    return np.asarray(flags & (np.bincount(run, flags)[run] > LONGEST_DELETION))
