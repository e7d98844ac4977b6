"""Corpus-level scores. Each follows from sums of counts over rows, which is what the bootstrap resamples."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from sacrebleu import BLEU, TER

RESAMPLES = 1000
_PERCENTILES = 2.5, 97.5

Counts = Callable[[str, str], list[float]]
"""What one output and its target add to the sums."""
Formula = Callable[[list[float]], float]


@dataclass(frozen=True)
class Score:
    """A percentage, with 95% intervals for it and for how far it lies from the unchanged drafts'."""

    value: float
    interval: tuple[float, float]
    change: float
    change_interval: tuple[float, float]

    def __float__(self) -> float:
        return self.value

    def __format__(self, layout: str) -> str:
        return format(self.value, layout or ".2f")


def character_errors(output: str, target: str) -> int:
    return Levenshtein.distance(output, target, score_hint=32)


def fixed_and_broken(draft: str, output: str, target: str) -> tuple[int, int]:
    """Count the target's words that only the output has right, and those that only the draft has."""
    if output == draft:
        return 0, 0
    before, after = _right_words(draft, target), _right_words(output, target)
    return (after - before).total(), (before - after).total()


def _right_words(text: str, target: str) -> Counter[str]:
    words = target.split()
    blocks = LCSseq.opcodes(words, text.split()).as_matching_blocks()
    return Counter(word for block in blocks for word in words[block.a : block.a + block.size])


def _characters(output: str, target: str) -> list[float]:
    return [character_errors(output, target), len(target)]


def _words(output: str, target: str) -> list[float]:
    return [Levenshtein.distance(output.split(), target.split(), score_hint=32), len(target.split())]


def _exact(output: str, target: str) -> list[float]:
    return [output == target, 1]


def _percentage(sums: list[float]) -> float:
    return 100 * sums[0] / max(sums[1], 1)


_BLEU, _TER = BLEU(effective_order=True), TER(case_sensitive=True)


def _ngrams(output: str, target: str) -> list[float]:
    score = _BLEU.sentence_score(output, [target])
    return [*score.counts, *score.totals, score.sys_len, score.ref_len]


def _bleu(sums: list[float]) -> float:
    *ngrams, written, wanted = map(round, sums)
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], written, wanted, smooth_method="exp").score


def _translation_edits(output: str, target: str) -> list[float]:
    score = _TER.sentence_score(output, [target])
    return [score.num_edits, score.ref_length]


_METRICS: dict[str, tuple[Counts, Formula]] = {
    "cer": (_characters, _percentage),
    "wer": (_words, _percentage),
    "exact": (_exact, _percentage),
}
_TRANSLATION_METRICS: dict[str, tuple[Counts, Formula]] = {
    "bleu": (_ngrams, _bleu),
    "ter": (_translation_edits, _percentage),
}


class Scorer:
    """Scores any outputs for one set of drafts and targets, always on the same resamples of the rows."""

    def __init__(self, drafts: Sequence[str], targets: Sequence[str], translation: bool = False) -> None:
        self.drafts, self.targets = drafts, targets
        metrics = _METRICS | _TRANSLATION_METRICS if translation else _METRICS
        # Systems leave many rows alike, and TER is slow.
        self._metrics = {name: (cache(counts), formula) for name, (counts, formula) in metrics.items()}
        self._unchanged = self._samples(drafts)

    def scores(self, outputs: Sequence[str]) -> dict[str, Score]:
        scores = {}
        for name, values in (self._unchanged if outputs is self.drafts else self._samples(outputs)).items():
            changes = values - self._unchanged[name]
            scores[name] = Score(float(values[0]), _interval(values), float(changes[0]), _interval(changes))
        return scores

    def _samples(self, outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """Each metric on the rows as they are, and then on each resample."""
        tables = {
            name: np.array(list(map(counts, outputs, self.targets)), float)
            for name, (counts, _) in self._metrics.items()
        }
        samples: dict[str, list[float]] = {name: [] for name in tables}
        random, rows = np.random.default_rng(0), len(outputs)
        weights = np.ones(rows)
        for _ in range(1 + RESAMPLES):
            for name, (_, formula) in self._metrics.items():
                samples[name].append(formula((weights @ tables[name]).tolist()))
            weights = np.bincount(random.integers(rows, size=rows), minlength=rows).astype(float)
        return {name: np.array(values) for name, values in samples.items()}


def _interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values[1:], _PERCENTILES).tolist()
    return low, high
