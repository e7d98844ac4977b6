"""What right text looks like: a character n-gram model, a vocabulary, and counts of short phrases."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import NEWLINE, SPACE, Alphabet
from redraft.correction.compiled import compiled
from redraft.correction.tokens import TokenCounts, count_tokens
from redraft.correction.trie import (
    MISSING,
    ROOT,
    Sequences,
    Trie,
    build_trie,
    child,
    leaves,
    levels,
    parents,
    paths_to,
)

ORDER = 7
LONGEST_WORD = 48
GENERAL_SHARE = 0.4
"""How much a word's frequency in the language at large counts, beside that in the user's text."""
SPELLED_WORDS = 30_000
"""So many general words also teach the n-gram model. That helps most where the user's text is short."""


class Language(NamedTuple):
    characters: Trie
    """Interpolated Kneser-Ney over characters, in which a line end is a space."""
    words: Trie
    """Folded words, each closed by SPACE. A word's number is its closing node."""
    word_pairs: Trie
    tokens: TokenCounts
    general: Floats
    """By number, each word's frequency in the language at large. Some have never stood in the user's text."""

    @classmethod
    def at_large(cls, frequencies: Mapping[str, float], alphabet: Alphabet) -> Self:
        """What is known before any text is counted. The commonest words come first."""
        symbols = alphabet.encode(" ".join(["", *frequencies, ""]))
        gaps = np.flatnonzero(symbols == SPACE)
        unseen = Sequences(alphabet.folded[symbols], gaps[:-1] + 1, np.diff(gaps), np.zeros_like(gaps[1:]))
        words, numbers = build_trie(unseen)
        general = np.bincount(numbers, list(frequencies.values()), len(words)).astype(np.float32)
        # A list says how words are spelled, but not which follow which, so no n-gram runs over a gap.
        places = np.arange(gaps[: SPELLED_WORDS + 1][-1] + 1)
        ends = gaps[np.minimum(np.searchsorted(gaps, places, "right"), len(gaps) - 1)] + 1
        characters, _ = build_trie(Sequences.once(symbols, places, np.minimum(ends - places, ORDER)))
        no_pairs, _ = build_trie(Sequences.once(symbols, gaps[:0], gaps[:0]))
        return cls(characters, words, no_pairs, np.zeros((1, 2), np.int64), general)

    def with_text(self, text: str, alphabet: Alphabet) -> Self:
        """With running text counted too."""
        symbols = alphabet.encode(f"\n{text.strip()}\n")
        places = np.arange(len(symbols))
        running = np.where(symbols == NEWLINE, SPACE, symbols)
        ngrams = Sequences.once(running, places, np.minimum(ORDER, len(symbols) - places))
        ngrams = ngrams.then(paths_to(self.characters, leaves(self.characters)))
        return self.with_words(text, alphabet)._replace(characters=_kneser_ney(ngrams, len(alphabet)))

    def with_words(self, text: str, alphabet: Alphabet) -> Self:
        """With the words, word pairs and tokens of a text counted too."""
        symbols = alphabet.encode(f"\n{text}\n")
        folded = alphabet.folded[symbols]
        gaps = np.flatnonzero(folded == SPACE)
        starts, lengths = gaps[:-1] + 1, np.diff(gaps)
        real = (lengths > 1) & (lengths <= LONGEST_WORD)
        count = int(real.sum())
        # The empty word, after the real ones, lets one sign follow another.
        new = Sequences.once(folded, np.append(starts[real], gaps[0]), np.append(lengths[real], 1))
        words, numbers = build_trie(new.then(paths_to(self.words, old_numbers := leaves(self.words))))
        renumbered = np.zeros(len(self.words), np.int64)
        renumbered[old_numbers] = numbers[count + 1 :]
        general = np.zeros(len(words), np.float32)
        general[renumbered[old_numbers]] = self.general[old_numbers]
        _weigh_words(words, general)
        words["weight"][numbers[count]] = 0

        firsts = np.arange(count - 1)
        old = paths_to(self.word_pairs, leaves(self.word_pairs))
        pairs = Sequences.once(numbers, firsts, np.full(len(firsts), 2))
        word_pairs, _ = build_trie(pairs.then(old._replace(symbols=renumbered[old.symbols])))
        tokens = count_tokens(symbols, alphabet.folded, self.tokens)
        return self._replace(words=words, word_pairs=word_pairs, tokens=tokens, general=general)


@compiled
def word_number(words: Trie, text: Ints, folded: Ints, start: int, end: int) -> int:
    node = ROOT
    for place in range(start, end):
        node = child(words, node, folded[text[place]])
        if node == MISSING:
            return MISSING
    return child(words, node, SPACE)


def _weigh_words(words: Trie, general: Floats) -> None:
    """Each letter's chance after those before it, by a blend of both frequencies. No other path is open."""
    nodes, parent = words[:-1], parents(words)
    mass = general[:-1].astype(float)
    for level in reversed(levels(words)):
        np.add.at(mass, parent[level], mass[level])
    mass = GENERAL_SHARE * mass + (1 - GENERAL_SHARE) * nodes["count"] / nodes["count"][ROOT]
    nodes["weight"] = np.log(mass / mass[parent])
    nodes["backoff"] = np.where(nodes["symbol"] == SPACE, 0, -np.inf)


def _kneser_ney(ngrams: Sequences, alphabet_size: int) -> Trie:
    """With three discounts an order, as in Chen and Goodman (1998)."""
    trie, _ = build_trie(ngrams)
    nodes, parent = trie[:-1], parents(trie)
    orders = levels(trie)

    keys = parent[1:] * alphabet_size + nodes["symbol"][1:]
    for level in orders[1:]:
        shorter = nodes["suffix"][parent[level]].astype(np.int64) * alphabet_size + nodes["symbol"][level]
        nodes["suffix"][level] = 1 + np.searchsorted(keys, shorter)

    # Below the top order, an n-gram counts once for each symbol that was seen before it.
    counts = np.maximum(np.bincount(nodes["suffix"], minlength=len(nodes)), 1)
    counts[orders[-1]] = nodes["count"][orders[-1]]
    chance = np.full(len(nodes), 1 / alphabet_size)
    for level in orders:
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
