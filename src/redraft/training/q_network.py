"""The corrector's Q-network: what it is rewarded for, and the held-out text on which it practises."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from redraft.candidates import Floats
from redraft.correction import evidence, second_opinion
from redraft.correction.corrector import POLICY, Thresholds, Weights, proposer_values
from redraft.correction.proposer import SpellingProposer
from redraft.graph import GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import Scoring
from redraft.learning.learner import LearnerSettings
from redraft.learning.threshold import best_threshold, try_edits
from redraft.policy import Policy
from redraft.rewards import edit_distance
from redraft.training.corpus import Block, Corpus, characters
from redraft.training.episodes import lay_out
from redraft.training.networks import QNetwork, export_q_network
from redraft.training.practice import Practice, Round, Task

ROUND_LENGTH, SLOW_ROUND_LENGTH = 40_000, 10_000
"""Characters between looks at the clock. The second is for each thread of a language model."""
TRIAL_SHARE, LONGEST_TRIAL = 0.3, 120_000
HARM = 1.2
"""Lower than for other models, since the toll on lines already holds back doubtful edits."""
LOWEST_THRESHOLD = 0.1
"""Below this the gain is flat, so its peak is noise."""


def soften(gains: Floats) -> Floats:
    """Keeps one garbled passage from outweighing many ordinary words."""
    return np.asarray(2 * np.arcsinh(gains / 3))


# Held-out text is scarce, and this network overfits it quickly. Hence the strong decay.
TASK = Task(
    evidence.FEATURES,
    Policy(),
    Scoring(edit_distance, shape=soften),
    LearnerSettings(discount=0.0, batch_size=256, listwise=6.0, listwise_sharpness=second_opinion.SHARPNESS),
    width=128,
    learning_rate=6e-3,
    weight_decay=0.3,
    ample=150_000,
    epochs=18,
    updates=range(250, 12_000),
)


class HeldOut(NamedTuple):
    """Text, with a proposer that has not seen it. On seen text, the Q-network would trust it blindly."""

    proposer: SpellingProposer
    blocks: Sequence[Block]


def going_on(
    start: Weights, random: np.random.Generator, settings: LearnerSettings, pace: float = 1.0
) -> Practice:
    """For a network that has been trained before: slowly, so that it keeps what it knew."""
    features = len(start["body.centre"])
    gentle = Task(
        features, TASK.policy, TASK.scoring, settings, TASK.width, learning_rate=pace * 1e-3, epochs=6
    )
    return Practice(gentle, random, start)


def fit_q_network(
    practice: Practice,
    held_out: Sequence[HeldOut],
    dev: Sequence[HeldOut],
    corpus: Corpus,
    clock: Clock,
    random: np.random.Generator,
) -> tuple[QNetwork, Thresholds]:
    """Thresholds need text that the Q-network has not seen either. Without dev pairs, it meets that last."""
    first, trial = (held_out, dev) if dev else _split(held_out)
    practice.edit(rounds_of(first, corpus, random), clock.share(0.55))
    practice.replay(clock.share(0.5 if dev else 0.25), 1.0 if dev else 0.3)
    thresholds = _thresholds(trial, practice.network, clock.share(0.7 if dev else 0.3))
    if not dev and clock.left:
        practice.edit(rounds_of(trial, corpus, random), clock.share(0.3))
        practice.replay(clock.share(0.95))
    return practice.network, thresholds


def rounds_of(held_out: Sequence[HeldOut], corpus: Corpus, random: np.random.Generator) -> list[Round]:
    """Shuffled, so that if time runs out, every fold has had its turn."""
    rounds = [Round(proposer, lay_out(blocks, corpus, random)) for proposer, blocks in _in_parts(held_out)]
    return [rounds[place] for place in random.permutation(len(rounds))]


def _in_parts(held_out: Sequence[HeldOut]) -> list[HeldOut]:
    parts = []
    for proposer, blocks in held_out:
        length = SLOW_ROUND_LENGTH * proposer.threads if proposer.second_opinion else ROUND_LENGTH
        count = min(math.ceil(characters(blocks) / length), len(blocks))
        parts += [HeldOut(proposer, blocks[first::count]) for first in range(count)]
    return parts


def _split(held_out: Sequence[HeldOut]) -> tuple[list[HeldOut], list[HeldOut]]:
    """Most blocks to practise on, and every few to choose a threshold on."""
    size = sum(characters(blocks) for _, blocks in held_out)
    every = round(max(1 / TRIAL_SHARE, size / LONGEST_TRIAL))
    practice, trial = [], []
    for number, (proposer, blocks) in enumerate(held_out):
        others = [block for place, block in enumerate(blocks) if place % every != number % every]
        practice.append(HeldOut(proposer, others))
        trial.append(HeldOut(proposer, blocks[number % every :: every]))
    return practice, trial


def _thresholds(trial: Sequence[HeldOut], network: QNetwork, clock: Clock) -> Thresholds:
    values = GraphValues(export_q_network(network))
    ours: list[tuple[float, float]] = []
    theirs: list[tuple[float, float]] = []
    for proposer, blocks in clock.through(_in_parts(trial), "Choosing a threshold"):
        ours += try_edits(blocks, proposer, values, POLICY, edit_distance)
        alone = replace(proposer, second_opinion=None)
        theirs += try_edits(blocks, alone, proposer_values, Policy(), edit_distance)
    return Thresholds(max(best_threshold(ours, HARM), LOWEST_THRESHOLD), best_threshold(theirs))
