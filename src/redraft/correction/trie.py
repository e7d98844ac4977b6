"""One weighted trie serves the n-gram model, the vocabulary, word pairs and the memory.

Nodes lie level by level in one array, so a node's children are side by side and sorted, and the array
is the file format. The root is node 0, and one spare node closes the last range of children.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.candidates import Ints
from redraft.correction.compiled import compiled

NODE = np.dtype(
    [
        ("common", "<i8"),  # Bit s is set if there is a child for symbol s, below COMMON.
        ("symbol", "<i4"),
        ("first", "<i4"),  # Children are nodes[first] up to the next node's first.
        ("weight", "<f4"),  # The log chance of this symbol after its parent.
        ("backoff", "<f4"),  # What it costs to fall back on `suffix` when no child fits.
        ("suffix", "<i4"),
        ("count", "<i4"),
    ]
)
Trie = NDArray[Any]
ROOT, MISSING = 0, -1
COMMON = 62
"""Symbols are numbered by frequency, so nearly every look-up is one of these, and needs no search."""


class Sequences(NamedTuple):
    """Each `symbols[start:start + length]`, seen `count` times."""

    symbols: Ints
    starts: Ints
    lengths: Ints
    counts: Ints

    @classmethod
    def once(cls, symbols: Ints, starts: Ints, lengths: Ints) -> "Sequences":
        return cls(symbols, starts, lengths, np.ones(len(starts), np.int64))

    def then(self, other: "Sequences") -> "Sequences":
        shifted = other._replace(starts=other.starts + len(self.symbols))
        return Sequences(*map(np.concatenate, zip(self, shifted, strict=True)))


def build_trie(sequences: Sequences) -> tuple[Trie, Ints]:
    """Count every prefix of the sequences. Also gives each one's last node."""
    symbols, starts, lengths, weights = sequences
    base = int(symbols.max(initial=0)) + 1
    reached = np.zeros(len(starts), np.int64)
    keys, counts = [np.array([-base])], [np.array([weights.sum()])]
    size = 1
    going = np.arange(len(starts))
    for depth in range(int(lengths.max(initial=0))):
        going = going[lengths[going] > depth]
        level, places = np.unique(reached[going] * base + symbols[starts[going] + depth], return_inverse=True)
        reached[going] = size + places
        size += len(level)
        keys.append(level)
        counts.append(np.bincount(places, weights[going]))
    parent, symbol = np.divmod(np.concatenate(keys), base)
    trie = np.zeros(size + 1, NODE)
    trie["symbol"][:-1], trie["count"][:-1] = symbol, np.concatenate(counts)
    trie["first"] = np.searchsorted(parent, np.arange(size + 1))
    common = np.flatnonzero(symbol[1:] < COMMON) + 1
    np.bitwise_or.at(trie["common"], parent[common], 1 << symbol[common])
    return trie, reached


def leaves(trie: Trie) -> Ints:
    return np.flatnonzero(np.diff(trie["first"])[1:] == 0) + 1


def paths_to(trie: Trie, nodes: Ints) -> Sequences:
    """What leads to each node, with its count. It lets a trie be built again with more in it."""
    parent = parents(trie)
    levels = [nodes]
    while levels[-1].any():
        levels.append(parent[levels[-1]])
    paths = np.stack(levels[::-1], 1)
    lengths = np.count_nonzero(paths, 1)
    starts = np.arange(1, len(nodes) + 1) * len(levels) - lengths
    return Sequences(trie["symbol"][paths].ravel(), starts, lengths, trie["count"][nodes])


def parents(trie: Trie) -> Ints:
    """Each node's parent. The root counts as its own."""
    return np.concatenate([[ROOT], np.repeat(np.arange(len(trie) - 1), np.diff(trie["first"]))])


def levels(trie: Trie) -> list[slice]:
    """The nodes at each depth below the root."""
    edges = [1]
    while edges[-1] < len(trie) - 1:
        edges.append(int(trie["first"][edges[-1]]))
    return [slice(low, high) for low, high in pairwise(edges)]


@compiled
def _ones(bits: int) -> int:
    """Numba has no `int.bit_count`. This sums the bits in pairs, then in fours, then by bytes."""
    bits -= (bits >> 1) & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333)
    by_byte = np.uint64((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F)  # Only unsigned numbers may overflow.
    return np.int64(by_byte * np.uint64(0x0101010101010101)) >> 56  # type: ignore[return-value]


@compiled
def child(trie: Trie, node: int, symbol: int) -> int:
    if symbol < COMMON:
        bit, common = 1 << symbol, trie[node]["common"]
        return trie[node]["first"] + _ones(common & (bit - 1)) if common & bit else MISSING
    low, high = trie[node]["first"], trie[node + 1]["first"]
    while low < high:
        middle = (low + high) >> 1
        found = trie[middle]["symbol"]
        if found == symbol:
            return int(middle)
        if found < symbol:
            low = middle + 1
        else:
            high = middle
    return MISSING


@compiled
def advance(trie: Trie, node: int, symbol: int, lowest: float) -> tuple[int, float]:
    """Read one symbol. Gives the next node and the log chance, but stops backing off at `lowest`."""
    score = 0.0
    while True:
        following = child(trie, node, symbol)
        if following != MISSING:
            return following, score + trie[following]["weight"]
        score += trie[node]["backoff"]
        if node == ROOT or score <= lowest:
            return ROOT, score
        node = trie[node]["suffix"]
