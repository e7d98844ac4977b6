"""The post-editor's proposer: remembered rewrites, and words that the source calls for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Indel

from redraft.candidates import Candidates, Floats, Scores
from redraft.generation.lexicon import Lexicon, phrases_of, stems
from redraft.generation.words import Sentence, candidates_of, check_length, differences
from redraft.state import State

FEATURES = 30
WEAK = 0.15
"""A word with less support from the other side than this may be wrong, or missing."""
NEAREST = 2

Change = tuple[int, int, str]
"""First word, last word, replacement."""


@dataclass(frozen=True)
class Phrases:
    lexicon: Lexicon

    def propose(self, states: Sequence[State]) -> Candidates:
        spans, features = [], []
        for state in states:
            sentence = Sentence(check_length(state.text))
            reading = _Reading(self.lexicon, check_length(state.source or ""), sentence.words)
            changes = [change for change in dict.fromkeys(reading.changes()) if reading.alters(*change)]
            spans.append([sentence.span(*change) for change in changes])
            features.append(np.reshape([reading.features(*change) for change in changes], (-1, FEATURES)))
        return candidates_of(spans, features)


def usual_rewrites(states: Sequence[State], candidates: Candidates) -> Scores:
    """No Q-network: make the rewrites that post-editors made more often than not."""
    share = candidates.features[:, 0]
    return Scores(share - 0.5, share)


class _Reading:
    """One draft, read against its source."""

    def __init__(self, lexicon: Lexicon, source: str, words: list[str]) -> None:
        self.lexicon = lexicon
        self.source = source.split()
        self.words = words
        self.translations = [lexicon.translations.get(stem, {}) for stem in stems(source)]
        self.gloss = [
            max(options, key=options.__getitem__) if max(options.values(), default=0) > WEAK else word
            for word, options in zip(self.source, self.translations, strict=True)
        ]
        self._links: dict[str, Floats] = {}
        self.links = self._table(words)
        self.coverage = self.links.sum(0)
        self.support = self.links.max(1, initial=0)
        self.overall = [_mean(self.support), _mean(self.coverage.clip(max=1))]
        self.overall += [math.log((1 + len(words)) / (1 + len(self.source))), math.log1p(len(words))]

    def changes(self) -> Iterator[Change]:
        for first, last, phrase in phrases_of(self.words):
            for new, count in self.lexicon.rewrites.get(phrase, {}).items():
                if count / self.lexicon.phrases[phrase] > 0.05:
                    yield first, last, new
        # A system that loses its way writes a fluent sentence about something else. A gloss is nearer.
        if _mean(self.support) < 2 * WEAK and self.gloss:
            yield 0, len(self.words), " ".join(self.gloss)
        for first, last, start, end in differences(self.words, self.gloss):
            if (self.support[first:last] < WEAK).all():
                yield first, last, " ".join(self.gloss[start:end])
        missing = np.flatnonzero(self.coverage < 2 * WEAK).tolist()
        for place in np.flatnonzero(self.support < WEAK).tolist():
            yield place, place + 1, ""
            facing = place * len(self.source) / len(self.words)
            for other in sorted(missing, key=lambda other: abs(other - facing))[:NEAREST]:
                yield place, place + 1, self.gloss[other]
                yield place, place + 1, self.source[other]

    def alters(self, first: int, last: int, new: str) -> bool:
        return new.split() != self.words[first:last] and (bool(new) or last - first < len(self.words))

    def features(self, first: int, last: int, phrase: str) -> list[float]:
        lexicon, old, new = self.lexicon, self.words[first:last], phrase.split()
        replaced = " ".join(old)
        rewrites, chances = lexicon.rewrites.get(replaced, {}), lexicon.phrases.get(replaced, 0)
        before, after = self.words[first - 1 : first] or [""], self.words[last : last + 1] or [""]
        fluency = [lexicon.fluency([*before, *words, *after]) for words in (old, new)]
        coverage = self.coverage - self.links[first:last].sum(0) + self._table(new).sum(0)
        gone, come = [word for word in old if word not in new], [word for word in new if word not in old]
        return [
            rewrites.get(phrase, 0) / (chances + 1),
            sum(rewrites.values()) / (chances + 1),
            math.log1p(rewrites.get(phrase, 0)),
            math.log1p(chances),
            math.asinh(fluency[1] - fluency[0]),
            fluency[0] / (len(old) + 1),
            fluency[1] / (len(new) + 1),
            math.asinh(coverage.clip(max=1).sum() - self.coverage.clip(max=1).sum()),
            Indel.normalized_similarity(" ".join(gone), " ".join(come)),
            float(replaced.lower() == phrase.lower()),
            _mean([self.words.count(word) > 1 for word in gone]),
            _mean([word in self.words for word in come]),
            *self._describe(gone),
            *self._describe(come),
            *self.overall,
        ]

    def _describe(self, words: list[str]) -> list[float]:
        lexicon = self.lexicon
        support = self._table(words).max(1, initial=0)
        return [
            math.log1p(len(words)),
            _mean(np.sqrt(support)),
            _mean([word in self.source for word in words]),
            _mean([word[0].isupper() for word in words]),
            _mean([math.log1p(lexicon.words.get(word, 0)) for word in words]),
            _mean([math.log1p(lexicon.phrases.get(word, 0)) for word in words]),
            _mean([(lexicon.kept.get(word, 0) + 1) / (lexicon.phrases.get(word, 0) + 2) for word in words]),
        ]

    def _table(self, words: list[str]) -> Floats:
        """(words, source words): the chance of each translation, or the likeness in spelling."""
        for word in words:
            if word not in self._links:
                alike = [Indel.normalized_similarity(word.lower(), other.lower()) for other in self.source]
                learned = [options.get(word, 0) for options in self.translations]
                self._links[word] = np.maximum(learned, np.maximum(2 * np.array(alike) - 1, 0) ** 2)
        return np.reshape([self._links[word] for word in words], (len(words), len(self.source)))


def _mean(values: Sequence[float] | Floats) -> float:
    return float(sum(values) / max(len(values), 1))
