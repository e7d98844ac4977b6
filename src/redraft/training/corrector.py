"""The whole of training a corrector: proposers first, then a Q-network on text that they have not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.candidates import Values
from redraft.correction.corrector import Corrector, GraphValues, Thresholds, proposer_values
from redraft.correction.language import count_language
from redraft.correction.lattice import Labels
from redraft.correction.memory import remember
from redraft.correction.proposer import SpellingProposer
from redraft.edits import Pair
from redraft.learning.budget import Clock
from redraft.learning.threshold import best_threshold, try_edits
from redraft.rewards import edit_distance
from redraft.training.alignment import Alignment
from redraft.training.corpus import Block, Corpus, characters, in_blocks
from redraft.training.labelling import choose_labels, label
from redraft.training.networks import Tagger, export_q_network, export_tagger, weights_of
from redraft.training.noise import Noiser
from redraft.training.q_network import POLICY, HeldOut, fit_q_network
from redraft.training.tagger import fit_tagger

FOLDS = 6
ENOUGH_ERRORS = 2500
"""Folds are held out until the Q-network has this many wrong words to learn from."""
MOST_HELD_OUT = 400_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """Follows from the size of the data."""

    folds: list[list[int]]
    """The blocks that each held-out fold has."""
    steps: int
    """For the tagger that is kept. Those of further folds get a third as many."""

    @classmethod
    def of(cls, corpus: Corpus, random: np.random.Generator) -> Self:
        size = characters(corpus.blocks)
        count = min(max(FOLDS, size // MOST_HELD_OUT), len(corpus.blocks))
        folds = [
            sorted(fold.tolist()) for fold in np.array_split(random.permutation(len(corpus.blocks)), count)
        ]
        lines = (line for block in corpus.blocks for line in block)
        errors = sum(Levenshtein.distance(line.draft.split(), line.target.split()) for line in lines)
        used = int(np.clip(round(ENOUGH_ERRORS * count / max(errors, 1)), 1, count))
        return cls(folds[:used], 60 + int(9000 * (size / 1e6) ** 0.75))


def train_corrector(
    pairs: Sequence[Pair], *, dev: Sequence[Pair] | None, clock: Clock, seed: int
) -> Corrector:
    random = np.random.default_rng(seed)
    corpus = Corpus.of(pairs)
    plan = Plan.of(corpus, random)
    everything = corpus.align(corpus.blocks)
    labels = choose_labels(everything, corpus.alphabet)

    held_out, taggers = [], []
    supervised = clock.share(0.85)
    shares = [1.0] + [1 / 3] * (len(plan.folds) - 1) + [0.15]
    for number, fold in enumerate(plan.folds):
        seen = corpus.align(block for place, block in enumerate(corpus.blocks) if place not in fold)
        taggers.append(Tagger(len(corpus.alphabet), len(labels.changes), len(labels.insertions)))
        stage = supervised.share(shares[number] / sum(shares[number:]))
        proposer = _fit(taggers[-1], seen, corpus, labels, int(plan.steps * shares[number]), stage, random)
        held_out.append(HeldOut(proposer, [corpus.blocks[place] for place in fold]))
    # The first tagger now meets the text that was kept from it, and the tables are counted on all pairs.
    final = _fit(
        taggers[0], everything, corpus, labels, int(plan.steps * shares[-1]), supervised, random, 0.3
    )

    if dev:
        network = judged = fit_q_network(held_out, corpus, clock.share(0.7), random)
        trial = [HeldOut(final, in_blocks(dev))]
    else:
        practice, trial = _split(held_out)
        judged = fit_q_network(practice, corpus, clock.share(0.35), random)
    thresholds = Thresholds(
        _threshold(trial, GraphValues(export_q_network(judged))), _threshold(trial, proposer_values)
    )
    if not dev:
        network = fit_q_network(held_out, corpus, clock.share(0.8), random)
    weights = {"tagger": weights_of(taggers[0]), "q_network": weights_of(network)}
    return Corrector(final, export_q_network(network), thresholds, weights)


def _fit(
    tagger: Tagger,
    seen: Alignment,
    corpus: Corpus,
    labels: Labels,
    steps: int,
    clock: Clock,
    random: np.random.Generator,
    pace: float = 1.0,
) -> SpellingProposer:
    alphabet = corpus.alphabet
    tagged = label(seen, alphabet, labels)
    language = count_language(alphabet.encode(seen.target), alphabet)
    memory = remember(seen.corrections(alphabet.spaced), tagged.symbols, alphabet)
    fit_tagger(tagger, tagged, Noiser(seen, tagged, alphabet), steps, clock, random, pace)
    return SpellingProposer(alphabet, export_tagger(tagger), labels, language, memory)


def _split(held_out: Sequence[HeldOut]) -> tuple[list[HeldOut], list[HeldOut]]:
    """Two blocks in three to practise on, and the third to choose a threshold on."""
    practice, trial = [], []
    for number, (proposer, blocks) in enumerate(held_out):
        chosen = [(number + place) % 3 == 0 for place in range(len(blocks))]
        practice.append(
            HeldOut(proposer, [block for block, out in zip(blocks, chosen, strict=True) if not out])
        )
        trial.append(HeldOut(proposer, [block for block, out in zip(blocks, chosen, strict=True) if out]))
    return practice, trial


def _threshold(trial: Sequence[HeldOut], values: Values) -> float:
    tried = (try_edits(blocks, proposer, values, POLICY, edit_distance) for proposer, blocks in trial)
    return best_threshold([edit for edits in tried for edit in edits])
