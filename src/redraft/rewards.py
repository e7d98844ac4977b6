"""Rewards score texts, higher being better. The learner takes the differences."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from redraft.edits import Pair

Reward = Callable[[Sequence[Pair], Sequence[str]], Sequence[float]]
"""Scores each output, given the pair whose draft it came from."""


def edit_distance(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Minus the wrong words and characters."""
    return [
        -Levenshtein.distance(output.split(), pair.target.split()) - Levenshtein.distance(output, pair.target)
        for pair, output in zip(pairs, outputs, strict=True)
    ]


def smoothed_bleu(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Guo's score (§3.4), from 0 to 1."""
    return [sentence_bleu(output, pair.target) for pair, output in zip(pairs, outputs, strict=True)]


def sentence_bleu(output: str, target: str) -> float:
    """BLEU over words, with one added to the counts of 2-, 3- and 4-grams (Lin and Och, 2004).

    It equals sacrebleu's add-k score, which is too slow to call for every candidate edit.
    """
    written, wanted = _ngrams(output), _ngrams(target)
    matches = [len(own & other) for own, other in zip(written, wanted, strict=True)]
    if not matches[0]:
        return 0.0
    precision = matches[0] / len(written[0])
    for matched, own in zip(matches[1:], written[1:], strict=True):
        precision *= (matched + 1) / (len(own) + 1)
    return math.exp(min(1 - len(wanted[0]) / len(written[0]), 0)) * math.pow(precision, 1 / 4)


@lru_cache(maxsize=1024)
def _ngrams(text: str) -> list[set[object]]:
    """For n from 1 to 4. A repeat is told apart by its number, so that intersection clips counts."""
    words = text.split()
    orders = []
    for n in range(1, 5):
        ngrams = list(zip(*(words[shift:] for shift in range(n)), strict=False))
        distinct: set[object] = set(ngrams)
        if len(distinct) < len(ngrams):
            repeated = [entry for entry in Counter(ngrams).items() if entry[1] > 1]
            distinct.update([(ngram, k) for ngram, count in repeated for k in range(1, count)])
        orders.append(distinct)
    return orders
