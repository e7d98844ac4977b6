"""Word counts for post-editing: what source words translate to, and what post-editors did to drafts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from redraft.edits import Pair
from redraft.generation.words import differences

LONGEST_PHRASE = 3
STEM = 6
"""Source words are cut to this many letters, so that their inflections share counts."""
EM_STEPS = 5
DIAGONAL_PULL = 4.0
UNALIGNED = 0.08
LEAST_CHANCE = 0.02
BIGRAM_DISCOUNT = 0.8

Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Lexicon:
    translations: Table
    """For a source stem, the chance of each target word."""
    rewrites: Table
    """For a phrase of the drafts, how often each other phrase replaced it."""
    phrases: dict[str, int]
    """How often drafts held each word, and each phrase that was ever replaced."""
    kept: dict[str, int]
    """How often each word of the drafts was left standing."""
    words: dict[str, int]
    bigrams: Table
    """Of the targets, as `words` is. The empty word opens and closes a sentence."""

    @classmethod
    def count(cls, pairs: Sequence[Pair]) -> Self:
        drafts, targets = ([text.split() for text in side] for side in list(zip(*pairs, strict=True))[:2])
        rewrites: dict[str, Counter[str]] = defaultdict(Counter)
        bigrams: dict[str, Counter[str]] = defaultdict(Counter)
        kept: Counter[str] = Counter()
        for draft, target in zip(drafts, targets, strict=True):
            for old, new in _rewrites(draft, target):
                rewrites[old][new] += 1
            kept.update(Counter(draft) & Counter(target))
            for before, word in pairwise(["", *target, ""]):
                bigrams[before][word] += 1
        phrases = (phrase for draft in drafts for _, _, phrase in phrases_of(draft))
        return cls(
            _align([stems(pair.source or "") for pair in pairs], targets),
            {old: dict(news.most_common(4)) for old, news in rewrites.items()},
            Counter(phrase for phrase in phrases if phrase in rewrites or " " not in phrase),
            kept,
            Counter(word for target in targets for word in [*target, ""]),
            {before: dict(following) for before, following in bigrams.items()},
        )

    def fluency(self, words: Sequence[str]) -> float:
        """The log-chance of each word after the one before, by absolute discounting."""
        total = 0.0
        for before, word in pairwise(words):
            chance = (self.words.get(word, 0) + 0.5) / (20 * self.words[""] + len(self.words))
            if following := self.bigrams.get(before):
                seen = max(following.get(word, 0) - BIGRAM_DISCOUNT, 0)
                chance = (seen + BIGRAM_DISCOUNT * len(following) * chance) / self.words[before]
            total += math.log(chance)
        return total


def stems(source: str) -> list[str]:
    return [word.lower()[:STEM] for word in source.split()]


def phrases_of(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    for first in range(len(words)):
        for last in range(first + 1, min(first + LONGEST_PHRASE, len(words)) + 1):
            yield first, last, " ".join(words[first:last])


def _rewrites(draft: list[str], target: list[str]) -> Iterator[tuple[str, str]]:
    """Each difference alone, and with the word on either side, which also anchors insertions."""
    for first, last, start, end in differences(draft, target):
        for left, right in (0, 0), (1, 0), (0, 1), (1, 1):
            if first >= left and last + right <= len(draft):
                old, new = draft[first - left : last + right], target[start - left : end + right]
                if 0 < len(old) <= LONGEST_PHRASE and len(new) <= LONGEST_PHRASE + 2:
                    yield " ".join(old), " ".join(new)


def _align(sources: Sequence[list[str]], targets: Sequence[list[str]]) -> Table:
    """IBM Model 1, with a pull to the diagonal as in fast_align (Dyer et al., 2013)."""
    numbers: dict[str, int] = {"": 0}
    links, priors, sizes = [], [], []
    for source, target in zip(sources, targets, strict=True):
        read, written = (
            np.array([numbers.setdefault(word, len(numbers)) for word in side], np.int64)
            for side in (["", *source], target)
        )
        links.append((read << 32 | written[:, None]).ravel())
        apart = np.linspace(0, 1, len(target))[:, None] - np.linspace(0, 1, len(source))
        near = np.exp(-DIAGONAL_PULL * np.abs(apart))
        near *= (1 - UNALIGNED) / near.sum(1, keepdims=True).clip(min=1e-9)
        priors.append(np.column_stack([np.full(len(target), UNALIGNED), near]).ravel())
        sizes += [len(read)] * len(written)
    kinds, kind = np.unique(np.concatenate(links), return_inverse=True)
    prior, word = np.concatenate(priors), np.repeat(np.arange(len(sizes)), sizes)
    chances = np.ones(len(kinds))
    for _ in range(EM_STEPS):
        weights = prior * chances[kind]
        counts = np.bincount(kind, weights / np.bincount(word, weights)[word])
        # Without the added half, a rare source word would claim every word around it.
        chances = counts / (np.bincount(kinds >> 32, counts)[kinds >> 32] + 0.5)
    names = list(numbers)
    table: Table = defaultdict(dict)
    for link, chance in zip(
        *(column[chances > LEAST_CHANCE].tolist() for column in (kinds, chances)), strict=True
    ):
        table[names[link >> 32]][names[link & 0xFFFFFFFF]] = round(chance, 3)
    return dict(table)
