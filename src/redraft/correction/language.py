"""What right text looks like: a character n-gram model, a vocabulary, and counts of word pairs."""

from typing import NamedTuple

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, SPACE, Alphabet
from redraft.correction.trie import ROOT, Trie, build_trie, parents

ORDER = 7
LONGEST_WORD = 48


class Language(NamedTuple):
    characters: Trie
    """Interpolated Kneser-Ney over characters, in which a line end is a space."""
    words: Trie
    """Folded words, each closed by SPACE. A word's number is its closing node."""
    word_pairs: Trie


def count_language(symbols: Ints, alphabet: Alphabet) -> Language:
    """`symbols` is running text that starts and ends with a line end."""
    words, numbers = _vocabulary(alphabet.folded[symbols])
    firsts = np.arange(max(len(numbers) - 1, 0))
    word_pairs, _ = build_trie(numbers, firsts, np.full(len(firsts), 2))
    return Language(
        _kneser_ney(np.where(symbols == NEWLINE, SPACE, symbols), len(alphabet)), words, word_pairs
    )


def _vocabulary(folded: Ints) -> tuple[Trie, Ints]:
    gaps = np.flatnonzero(folded == SPACE)
    starts, lengths = gaps[:-1] + 1, np.diff(gaps)
    real = (lengths > 1) & (lengths <= LONGEST_WORD)
    # The empty word lets one sign follow another.
    trie, numbers = build_trie(folded, np.append(starts[real], gaps[0]), np.append(lengths[real], 1))
    nodes = trie[:-1]
    nodes["weight"] = np.log(nodes["count"] / nodes["count"][parents(trie)])
    nodes["weight"][numbers[-1]] = 0
    nodes["backoff"] = np.where(nodes["symbol"] == SPACE, 0, -np.inf)
    return trie, numbers[:-1]


def _kneser_ney(symbols: Ints, alphabet_size: int) -> Trie:
    """With three discounts an order, as in Chen and Goodman (1998)."""
    starts = np.arange(len(symbols))
    trie, _ = build_trie(symbols, starts, np.minimum(ORDER, len(symbols) - starts))
    nodes, parent = trie[:-1], parents(trie)
    edges = [1]
    while edges[-1] < len(nodes):
        edges.append(int(trie["first"][edges[-1]]))
    levels = [slice(low, high) for low, high in zip(edges, edges[1:], strict=False)]

    keys = parent[1:] * alphabet_size + nodes["symbol"][1:]
    for level in levels[1:]:
        shorter = nodes["suffix"][parent[level]].astype(np.int64) * alphabet_size + nodes["symbol"][level]
        nodes["suffix"][level] = 1 + np.searchsorted(keys, shorter)

    # Below the top order, an n-gram counts once for each symbol that was seen before it.
    counts = np.maximum(np.bincount(nodes["suffix"], minlength=len(nodes)), 1)
    counts[levels[-1]] = nodes["count"][levels[-1]]
    chance = np.full(len(nodes), 1 / alphabet_size)
    for level in levels:
        discount = _discounts(counts[level])
        total = np.bincount(parent[level], counts[level])[parent[level]]
        spare = np.bincount(parent[level], discount)[parent[level]] / total
        chance[level] = (counts[level] - discount) / total + spare * chance[nodes["suffix"][level]]
        nodes["backoff"][parent[level]] = np.log(spare)
    nodes["weight"] = np.log(chance)
    nodes["backoff"][ROOT] -= np.log(alphabet_size)
    return trie


def _discounts(counts: Ints) -> np.ndarray:
    seen = np.bincount(np.minimum(counts, 5), minlength=6) + 1.0
    scale = seen[1] / (seen[1] + 2 * seen[2])
    sizes = np.arange(1, 4)
    discounts = np.clip(sizes - (sizes + 1) * scale * seen[2:5] / seen[1:4], 0.3, sizes - 0.05)
    return np.asarray(discounts[np.minimum(counts, 3) - 1])
