"""Q-learning for the corrector: edit held-out text, remember what each decision earned, and replay it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from redraft.candidates import Floats, Proposer
from redraft.correction.corrector import Weights
from redraft.correction.evidence import FEATURES
from redraft.learning.budget import Clock
from redraft.learning.experience import Experience, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Replay
from redraft.policy import Policy
from redraft.rewards import edit_distance
from redraft.schedules import linear
from redraft.training.corpus import Block, Corpus
from redraft.training.episodes import lay_out
from redraft.training.networks import QNetwork, inherit

# On held-out OCR, a discount gained nothing, and a second round too little for halving the speed.
POLICY = Policy(rounds=1)
SETTINGS = LearnerSettings(discount=0.0, batch_size=128, listwise=2.0, listwise_sharpness=6.0)
WIDTH = 96
LEARNING_RATE = 4e-3
TRAINED_RATE = 1e-3
"""For a network that has been trained before."""
WEIGHT_DECAY = 0.1
EPSILONS = 1.0, 0.2
"""One pass over the held-out text for each."""
EPOCHS = 12
FEWEST_UPDATES, MOST_UPDATES = 60, 4000
"""The fewest are made even if time is up: they take a moment, and without them it would choose blindly."""
BLOCKS_AT_ONCE = 8


class HeldOut(NamedTuple):
    """Text, with a proposer that has not seen it. On seen text, the Q-network would trust it blindly."""

    proposer: Proposer
    blocks: Sequence[Block]


def soften(gains: Floats) -> Floats:
    """Keeps one garbled passage from outweighing many ordinary words."""
    return np.asarray(2 * np.arcsinh(gains / 3))


def new_learner(start: Weights | None, settings: LearnerSettings, random: np.random.Generator) -> QLearner:
    network = QNetwork(FEATURES, WIDTH)
    if start:
        inherit(network, start)
    rate = TRAINED_RATE if start else LEARNING_RATE
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
    return QLearner(network, optimiser, Replay(500_000, random), settings)


def update(learner: QLearner, progress: float) -> None:
    """One step, at a learning rate that falls to nothing."""
    learner.optimiser.param_groups[0]["lr"] = linear(learner.optimiser.defaults["lr"], 0, progress)
    learner.update()


def fit_q_network(
    held_out: Sequence[HeldOut],
    corpus: Corpus,
    start: Weights | None,
    clock: Clock,
    random: np.random.Generator,
) -> QNetwork:
    learner = new_learner(start, SETTINGS, random)
    network = learner.network
    assert isinstance(network, QNetwork)
    scoring = Scoring(edit_distance, shape=soften)

    def practise(epsilon: float, clock: Clock) -> list[Experience]:
        experiences: list[Experience] = []
        for proposer, blocks in held_out:
            for first in range(0, len(blocks), BLOCKS_AT_ONCE):
                if clock.left or not experiences:
                    episodes = lay_out(blocks[first : first + BLOCKS_AT_ONCE], corpus, random)
                    policy = exploring(replace(POLICY, random=random), epsilon, episodes)
                    experiences += gather(episodes, proposer, learner.values, policy, scoring)
        return experiences

    experiences = practise(EPSILONS[0], clock.share(0.4))
    if not experiences:
        return network
    if not start:
        network.body.standardise(torch.from_numpy(np.concatenate([e.options.features for e in experiences])))
    learner.replay.extend(experiences)
    for _ in range(FEWEST_UPDATES):
        update(learner, 0.0)
    passes = 1
    updates = min(FEWEST_UPDATES + EPOCHS * len(experiences) // SETTINGS.batch_size, MOST_UPDATES)
    for progress in clock.steps(updates, "Learning to choose"):
        if passes < len(EPSILONS) and progress > 0.1 * passes:
            learner.replay.extend(practise(EPSILONS[passes], clock.share(0.2)))
            passes += 1
        update(learner, progress)
    return network
