"""The whole of training a corrector: proposers first, then a Q-network on text that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch

from redraft.correction import evidence, second_opinion
from redraft.correction.corrector import Corrector, Weights
from redraft.correction.language import SPELLED_WORDS, Language
from redraft.correction.lattice import Labels
from redraft.correction.memory import remember
from redraft.correction.proposer import SpellingProposer
from redraft.correction.second_opinion import SecondOpinion
from redraft.correction.trie import ROOT
from redraft.edits import Pair
from redraft.learning.budget import Clock
from redraft.learning.experience import initial_state
from redraft.learning.run import Run
from redraft.training.alignment import Alignment
from redraft.training.corpus import Corpus, in_blocks, in_lines
from redraft.training.general_words import general_words
from redraft.training.labelling import choose_labels, label
from redraft.training.networks import Tagger, export_q_network, export_tagger, inherit, weights_of
from redraft.training.noise import Noiser
from redraft.training.plan import Plan
from redraft.training.practice import Practice
from redraft.training.q_network import TASK, HeldOut, fit_q_network, going_on, rounds_of
from redraft.training.tagger import batches, fit_tagger

if TYPE_CHECKING:
    from redraft.correction.pretrained import Pretrained

FOR_LANGUAGE_MODEL = 0.5
"""Its share of a limit on the time."""
TRAINED_PACE = 0.4
"""Scales the learning rate of a tagger that has been trained before."""


@dataclass(frozen=True)
class ProposerTraining:
    corpus: Corpus
    plan: Plan
    labels: Labels
    language: Language
    """What is known before the pairs are counted."""
    general_words: Sequence[str]
    before: Corrector | None
    run: Run
    random: np.random.Generator

    @cached_property
    def new_share(self) -> float:
        """Of all words that the model will have seen. It learns in step with this, and so forgets less."""
        new = sum(len(line.target.split()) for block in self.corpus.blocks for line in block) + 1
        return new / (new + int(self.language.words[ROOT]["count"]))

    def new_tagger(self) -> Tagger:
        start = self.before.weights["tagger"] if self.before else None
        cells = start["first.weight_hh_l0"].shape[1] if start else self.plan.cells
        tagger = Tagger(
            len(self.corpus.alphabet), len(self.labels.changes), len(self.labels.insertions), cells
        )
        if start:
            inherit(tagger, start)
        return tagger

    def warm_up(self) -> None:
        """Run everything once. The first run compiles, and no stage should lose its share of time to that."""
        corpus, nothing = replace(self.corpus, text=""), Language.at_large({}, self.corpus.alphabet)
        alone = ProposerTraining(corpus, self.plan, self.labels, nothing, (), None, Run(), self.random)
        line = self.corpus.blocks[0][:1]
        proposer = alone.fit(alone.new_tagger(), self.corpus.align([line]), 1, 1, Clock())
        proposer.propose([initial_state(line)])

    def fit(
        self, tagger: Tagger, seen: Alignment, steps: float, pace: float, clock: Clock
    ) -> SpellingProposer:
        alphabet, text = self.corpus.alphabet, self.corpus.text
        language = self.language.with_text(seen.target + text, alphabet)
        remembered = self.before.proposer.memory if self.before else None
        memory = remember(seen.corrections(alphabet.spaced), seen.draft, alphabet, remembered)
        tagged = label(seen, alphabet, self.labels)
        noiser = Noiser(seen, tagged, alphabet, text, self.general_words)
        drawn = batches(tagged, noiser, self.plan.synthetic, self.random)
        fit_tagger(tagger, drawn, int(steps), pace, self.run, clock, self.random)
        return SpellingProposer(alphabet, export_tagger(tagger), self.labels, language, memory)

    def cross_fit(self, clock: Clock) -> tuple[list[HeldOut], Tagger]:
        """A proposer for each fold, trained on the others. Also gives the first one's tagger."""
        held_out, taggers = [], []
        blocks, pace = self.corpus.blocks, TRAINED_PACE * self.new_share if self.before else 1
        plan, shares = self.plan, self.plan.shares
        for number, fold in enumerate(plan.folds):
            seen = self.corpus.align(block for place, block in enumerate(blocks) if place not in fold)
            taggers.append(self.new_tagger())
            stage = clock.share(shares[number] / sum(shares[number:]))
            proposer = self.fit(taggers[-1], seen, plan.steps * shares[number], pace, stage)
            held_out.append(HeldOut(proposer, [blocks[place] for place in fold]))
        return held_out, taggers[0]


def train_corrector(
    pairs: Sequence[Pair],
    *,
    dev: Sequence[Pair] | None,
    run: Run,
    clock: Clock,
    seed: int,
    text: Sequence[str] = (),
    before: Corrector | None = None,
    pretrained: "Pretrained | None" = None,
) -> Corrector:
    random = np.random.default_rng(seed)
    corpus = Corpus.of(pairs, text, before.proposer.alphabet if before else None)
    plan = Plan.of(corpus, random)
    everything = corpus.align(corpus.blocks)
    labels = choose_labels(everything, corpus.alphabet, before.proposer.labels if before else None)
    general = general_words(everything.target + corpus.text, corpus.alphabet)
    language = before.proposer.language if before else Language.at_large(general, corpus.alphabet)
    common = list(general)[:SPELLED_WORDS]
    proposers = ProposerTraining(corpus, plan, labels, language, common, before, run, random)
    proposers.warm_up()

    quick = clock.share(1 - FOR_LANGUAGE_MODEL) if pretrained else clock
    supervised = quick.share(np.clip(1 - plan.seconds_to_choose / (quick.left + 1e-9), 0.55, 0.88))
    held_out, tagger = proposers.cross_fit(supervised)
    # The first tagger now meets the text that was kept from it, and the tables are counted on all pairs.
    share = proposers.new_share
    final = proposers.fit(tagger, everything, plan.steps * plan.shares[-1], TRAINED_PACE * share, supervised)
    weights = {"tagger": weights_of(tagger)}

    final = replace(final, wide=bool(pretrained))
    first_start, second_start = _earlier_q_networks(before, pretrained)
    practice = _practice(evidence.FEATURES, first_start, share, random)
    if pretrained:
        practice.edit(rounds_of(_like(final, held_out), corpus, random), quick.share(0.7))
        practice.replay(quick)
        weights["first_opinion"] = weights_of(practice.network)
        final = replace(final, second_opinion=SecondOpinion(export_q_network(practice.network), pretrained))
        practice = _practice(second_opinion.FEATURES, second_start, share, random)
    trial = _like(final, [HeldOut(final, in_blocks(in_lines(dev)))] if dev else [])
    network, thresholds = fit_q_network(practice, _like(final, held_out), trial, corpus, clock, random)
    weights["q_network"] = weights_of(network)
    vetoes = before.vetoes if before else frozenset()
    return Corrector(final, export_q_network(network), thresholds, weights, vetoes)


def _earlier_q_networks(
    before: Corrector | None, pretrained: "Pretrained | None"
) -> tuple[Weights | None, Weights | None]:
    """The one that reads the evidence, and the one that also reads this language model."""
    if not before:
        return None, None
    if not (opinion := before.proposer.second_opinion):
        return before.weights["q_network"], None
    second = before.weights["q_network"] if opinion.model is pretrained else None
    return before.weights["first_opinion"], second


def _practice(features: int, start: Weights | None, share: float, random: np.random.Generator) -> Practice:
    return (
        going_on(start, random, TASK.settings, share)
        if start
        else Practice(replace(TASK, features=features), random)
    )


def _like(final: SpellingProposer, held_out: Sequence[HeldOut]) -> list[HeldOut]:
    """Let each fold search as the final proposer will, on all the threads that training has."""
    opinion, threads = final.second_opinion, torch.get_num_threads()
    return [
        HeldOut(replace(proposer, wide=final.wide, second_opinion=opinion, threads=threads), blocks)
        for proposer, blocks in held_out
    ]
