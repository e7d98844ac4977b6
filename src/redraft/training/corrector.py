"""The whole of training a corrector: proposers first, then a Q-network on text that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.candidates import Values
from redraft.correction.corrector import Corrector, Thresholds, proposer_values
from redraft.correction.language import count_language
from redraft.correction.lattice import Labels
from redraft.correction.memory import remember
from redraft.correction.proposer import SpellingProposer
from redraft.edits import Pair
from redraft.graph import GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import initial_state
from redraft.learning.threshold import best_threshold, try_edits
from redraft.policy import Policy
from redraft.rewards import edit_distance
from redraft.training.alignment import Alignment
from redraft.training.corpus import Corpus, characters, in_blocks, in_lines
from redraft.training.labelling import choose_labels, label
from redraft.training.networks import Tagger, export_q_network, export_tagger, inherit, weights_of
from redraft.training.noise import Noiser
from redraft.training.q_network import HeldOut, fit_q_network
from redraft.training.tagger import fit_tagger

FOLDS = 4
ENOUGH_ERRORS = 20_000
"""Folds are held out until the Q-network has this many wrong words to learn from."""
MOST_HELD_OUT = 400_000
FURTHER_FOLD, LAST_STAGE = 0.55, 0.35
"""Steps, beside the first tagger's: for each further fold's tagger, and for the first one on all pairs."""
LOWEST_THRESHOLD = 0.46
"""Below this the gain is nearly flat, so its peak is noise, while more and more lines are made worse."""
TRAINED_PACE = 0.4
"""Scales the learning rate of a tagger that has been trained before."""


@dataclass(frozen=True)
class Plan:
    """Follows from the size of the data."""

    folds: list[list[int]]
    """The blocks that each held-out fold has."""
    steps: int
    seconds_to_choose: float
    """Roughly what the Q-network needs. Under a limit, it is kept back from the taggers."""

    @classmethod
    def of(cls, corpus: Corpus, random: np.random.Generator) -> Self:
        size = characters(corpus.blocks)
        count = min(max(FOLDS, size // MOST_HELD_OUT), len(corpus.blocks))
        folds = np.array_split(random.permutation(len(corpus.blocks)), count)
        lines = (line for block in corpus.blocks for line in block)
        errors = sum(Levenshtein.distance(line.draft.split(), line.target.split()) for line in lines)
        used = folds[: max(round(ENOUGH_ERRORS * count / max(errors, 1)), 1 if len(folds[0]) > 2 else 3)]
        steps = 60 + int(5500 * ((size + min(len(corpus.text), size)) / 1e6) ** 0.9)
        return cls([sorted(fold.tolist()) for fold in used], steps, 5 + size * len(used) / count / 8000)


@dataclass(frozen=True)
class ProposerTraining:
    corpus: Corpus
    labels: Labels
    before: Corrector | None
    random: np.random.Generator

    def new_tagger(self) -> Tagger:
        tagger = Tagger(len(self.corpus.alphabet), len(self.labels.changes), len(self.labels.insertions))
        if self.before:
            inherit(tagger, self.before.weights["tagger"])
        return tagger

    def warm_up(self) -> None:
        """Run everything once. The first run compiles, and no stage should lose its share of time to that."""
        alone = replace(self, corpus=replace(self.corpus, text=""), before=None)
        line = self.corpus.blocks[0][:1]
        proposer = alone.fit(alone.new_tagger(), self.corpus.align([line]), 1, 1, Clock())
        proposer.propose([initial_state(line)])

    def fit(
        self, tagger: Tagger, seen: Alignment, steps: float, pace: float, clock: Clock
    ) -> SpellingProposer:
        alphabet, text = self.corpus.alphabet, self.corpus.text
        old = self.before.proposer if self.before else None
        language = count_language(seen.target + text, alphabet, old.language if old else None)
        memory = remember(
            seen.corrections(alphabet.spaced), seen.draft, alphabet, old.memory if old else None
        )
        tagged = label(seen, alphabet, self.labels)
        fit_tagger(tagger, tagged, Noiser(seen, tagged, alphabet, text), int(steps), pace, clock, self.random)
        return SpellingProposer(alphabet, export_tagger(tagger), self.labels, language, memory)


def train_corrector(
    pairs: Sequence[Pair],
    *,
    dev: Sequence[Pair] | None,
    clock: Clock,
    seed: int,
    text: Sequence[str] = (),
    before: Corrector | None = None,
) -> Corrector:
    random = np.random.default_rng(seed)
    corpus = Corpus.of(pairs, text, before.proposer.alphabet if before else None)
    plan = Plan.of(corpus, random)
    everything = corpus.align(corpus.blocks)
    labels = choose_labels(everything, corpus.alphabet, before.proposer.labels if before else None)
    proposers = ProposerTraining(corpus, labels, before, random)
    proposers.warm_up()

    held_out, taggers = [], []
    supervised = clock.share(np.clip(1 - plan.seconds_to_choose / (clock.left + 1e-9), 0.55, 0.88))
    shares = [1.0, *[FURTHER_FOLD] * (len(plan.folds) - 1), LAST_STAGE]
    for number, fold in enumerate(plan.folds):
        seen = corpus.align(block for place, block in enumerate(corpus.blocks) if place not in fold)
        taggers.append(proposers.new_tagger())
        stage = supervised.share(shares[number] / sum(shares[number:]))
        proposer = proposers.fit(
            taggers[-1], seen, plan.steps * shares[number], TRAINED_PACE if before else 1, stage
        )
        held_out.append(HeldOut(proposer, [corpus.blocks[place] for place in fold]))
    # The first tagger now meets the text that was kept from it, and the tables are counted on all pairs.
    final = proposers.fit(taggers[0], everything, plan.steps * LAST_STAGE, TRAINED_PACE, supervised)

    # Thresholds need text that the Q-network has not seen either. Without dev pairs, it meets that text last.
    start = before.weights["q_network"] if before else None
    practice, trial = (held_out, [HeldOut(final, in_blocks(in_lines(dev)))]) if dev else _split(held_out)
    network = fit_q_network(practice, corpus, start, clock.share(0.75 if dev else 0.5), random)
    thresholds = _thresholds(trial, GraphValues(export_q_network(network)), clock.share(0.7 if dev else 0.3))
    if not dev and clock.left:
        network = fit_q_network(held_out, corpus, weights_of(network), clock.share(0.95), random)
    weights = {"tagger": weights_of(taggers[0]), "q_network": weights_of(network)}
    return Corrector(
        final, export_q_network(network), thresholds, weights, before.vetoes if before else frozenset()
    )


def _split(held_out: Sequence[HeldOut]) -> tuple[list[HeldOut], list[HeldOut]]:
    """One block in three to choose a threshold on, and the others to practise on."""
    practice, trial = [], []
    for number, (proposer, blocks) in enumerate(held_out):
        others = [block for place, block in enumerate(blocks) if place % 3 != number % 3]
        practice.append(HeldOut(proposer, others))
        trial.append(HeldOut(proposer, blocks[number % 3 :: 3]))
    return practice, trial


def _thresholds(trial: Sequence[HeldOut], values: Values, clock: Clock) -> Thresholds:
    blocks = [(block, proposer) for proposer, blocks in trial for block in blocks]
    ours: list[tuple[float, float]] = []
    theirs: list[tuple[float, float]] = []
    for block, proposer in clock.through(blocks, "Choosing a threshold"):
        ours += try_edits([block], proposer, values, Policy(), edit_distance)
        theirs += try_edits([block], proposer, proposer_values, Policy(), edit_distance)
    return Thresholds(max(best_threshold(ours), LOWEST_THRESHOLD), best_threshold(theirs))
