"""What right text looks like: a character n-gram model, a vocabulary, and counts of word pairs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, SPACE, Alphabet
from redraft.correction.trie import ROOT, Sequences, Trie, build_trie, leaves, parents, paths_to

ORDER = 7
LONGEST_WORD = 48


class Language(NamedTuple):
    characters: Trie
    """Interpolated Kneser-Ney over characters, in which a line end is a space."""
    words: Trie
    """Folded words, each closed by SPACE. A word's number is its closing node."""
    word_pairs: Trie


def count_language(text: str, alphabet: Alphabet, before: Language | None = None) -> Language:
    """Count running text, on top of any earlier counts."""
    symbols = alphabet.encode(f"\n{text.strip()}\n")
    places = np.arange(len(symbols))
    running = np.where(symbols == NEWLINE, SPACE, symbols)
    ngrams = Sequences.once(running, places, np.minimum(ORDER, len(symbols) - places))
    if before:
        ngrams = ngrams.then(paths_to(before.characters, leaves(before.characters)))
    return Language(_kneser_ney(ngrams, len(alphabet)), *count_words(symbols, alphabet, before))


def count_words(symbols: Ints, alphabet: Alphabet, before: Language | None = None) -> tuple[Trie, Trie]:
    """The words and word pairs of text that starts and ends with a line end."""
    folded = alphabet.folded[symbols]
    gaps = np.flatnonzero(folded == SPACE)
    starts, lengths = gaps[:-1] + 1, np.diff(gaps)
    real = (lengths > 1) & (lengths <= LONGEST_WORD)
    count = int(real.sum())
    # The empty word, after the real ones, lets one sign follow another.
    words = Sequences.once(folded, np.append(starts[real], gaps[0]), np.append(lengths[real], 1))
    if before:
        words = words.then(paths_to(before.words, old_numbers := leaves(before.words)))
    vocabulary, numbers = build_trie(words)
    nodes = vocabulary[:-1]
    nodes["weight"] = np.log(nodes["count"] / nodes["count"][parents(vocabulary)])
    nodes["weight"][numbers[count]] = 0
    nodes["backoff"] = np.where(nodes["symbol"] == SPACE, 0, -np.inf)

    firsts = np.arange(count - 1)
    pairs = Sequences.once(numbers, firsts, np.full(len(firsts), 2))
    if before:
        old = paths_to(before.word_pairs, leaves(before.word_pairs))
        renumbered = numbers[count + 1 + np.searchsorted(old_numbers, old.symbols)]
        pairs = pairs.then(old._replace(symbols=renumbered))
    return vocabulary, build_trie(pairs)[0]


def _kneser_ney(ngrams: Sequences, alphabet_size: int) -> Trie:
    """With three discounts an order, as in Chen and Goodman (1998)."""
    trie, _ = build_trie(ngrams)
    nodes, parent = trie[:-1], parents(trie)
    edges = [1]
    while edges[-1] < len(nodes):
        edges.append(int(trie["first"][edges[-1]]))
    levels = [slice(low, high) for low, high in pairwise(edges)]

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
