"""Q-learning for the corrector: edit held-out text, remember what each decision earned, and replay it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from redraft.candidates import Floats, Proposer
from redraft.learning.budget import Clock
from redraft.learning.experience import Experience, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Replay
from redraft.policy import Policy
from redraft.rewards import edit_distance
from redraft.schedules import linear
from redraft.training.corpus import Block, Corpus, characters
from redraft.training.episodes import lay_out
from redraft.training.networks import QNetwork

POLICY = Policy(rounds=1)
SETTINGS = LearnerSettings(discount=0.0, batch_size=128, listwise=1.0)
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
PASSES = 3
EPOCHS = 12
_BLOCKS_AT_ONCE = 8


class HeldOut(NamedTuple):
    """Text, with a proposer that has not seen it. On seen text, the Q-network would trust it blindly."""

    proposer: Proposer
    blocks: Sequence[Block]


def soften(gains: Floats) -> Floats:
    """Keeps one garbled passage from outweighing many ordinary words."""
    return np.asarray(2 * np.arcsinh(gains / 2))


def fit_q_network(
    held_out: Sequence[HeldOut], corpus: Corpus, clock: Clock, random: np.random.Generator
) -> QNetwork:
    network = QNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    learner = QLearner(network, optimiser, Replay(500_000, random), SETTINGS)
    scoring = Scoring(edit_distance, shape=soften)

    def practise(epsilon: float, clock: Clock) -> list[Experience]:
        experiences: list[Experience] = []
        for proposer, blocks in held_out:
            for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
                if clock.left or not experiences:
                    episodes = lay_out(blocks[start : start + _BLOCKS_AT_ONCE], corpus, random)
                    policy = exploring(replace(POLICY, random=random), epsilon, episodes)
                    experiences += gather(episodes, proposer, learner.values, policy, scoring)
        return experiences

    first = practise(1.0, clock.share(0.3))
    if not first:
        return network
    network.body.standardise(torch.from_numpy(np.concatenate([each.options.features for each in first])))
    learner.replay.extend(first)
    passes = 1
    updates = min(200 + EPOCHS * len(first) // SETTINGS.batch_size, 4000)
    for progress in clock.steps(updates, "Learning to choose"):
        if passes < PASSES and progress > 0.1 * passes:
            learner.replay.extend(practise(linear(0.5, 0.1, passes / (PASSES - 1)), clock.share(0.2)))
            passes += 1
        optimiser.param_groups[0]["lr"] = linear(LEARNING_RATE, 0, progress)
        learner.update()
    return network
