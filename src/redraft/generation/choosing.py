"""Q-learning over whole sentences, for proposers whose features say all that is known of a candidate."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from redraft.candidates import Floats, Proposer, Values
from redraft.edits import Pair
from redraft.learning.budget import Clock
from redraft.learning.experience import Episode, Experience, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Replay
from redraft.learning.threshold import HARM, best_threshold, try_edits
from redraft.policy import Policy
from redraft.schedules import linear
from redraft.training.networks import QNetwork

SETTINGS = LearnerSettings(discount=0.0, batch_size=256)
LEARNING_RATE = 3e-3
EPISODES_AT_ONCE = 64
UPDATES_BETWEEN = 10
EPOCHS = 40
MOST_UPDATES = 2000


class Round(NamedTuple):
    """Drafts, and a proposer that was not trained on them."""

    proposer: Proposer
    episodes: Sequence[Episode]


@dataclass(frozen=True)
class Task:
    features: int
    policy: Policy
    scoring: Scoring
    settings: LearnerSettings = SETTINGS
    weight_decay: float = 0.1
    harm: float = HARM


def in_rounds(proposer: Proposer, pairs: Sequence[Pair]) -> list[Round]:
    episodes = [[pair] for pair in pairs if pair.draft.strip()]
    starts = range(0, len(episodes), EPISODES_AT_ONCE)
    return [Round(proposer, episodes[start : start + EPISODES_AT_ONCE]) for start in starts]


def learn_to_choose(
    task: Task, rounds: Sequence[Round], clock: Clock, random: np.random.Generator
) -> QNetwork:
    """Edit each draft once, ever less at random. Proposing is the dear part, so then learn on from replay."""
    network = QNetwork(task.features)
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, weight_decay=task.weight_decay, fused=True
    )
    learner = QLearner(network, optimiser, Replay(500_000, random), task.settings)
    for (proposer, episodes), progress in zip(
        rounds, clock.share(0.85).steps(len(rounds), "Practising"), strict=False
    ):
        policy = exploring(replace(task.policy, random=random), linear(1, 0.1, 5 * progress), episodes)
        experiences = gather(episodes, proposer, learner.values, policy, task.scoring)
        if experiences and not learner.replay:
            network.body.standardise(torch.from_numpy(_features(experiences)))
        learner.replay.extend(experiences)
        for _ in range(UPDATES_BETWEEN if learner.replay else 0):
            learner.update()
    updates = min(math.ceil(EPOCHS * len(learner.replay) / task.settings.batch_size), MOST_UPDATES)
    for progress in clock.steps(updates, "Learning to choose"):
        optimiser.param_groups[0]["lr"] = linear(LEARNING_RATE, 0, progress)
        learner.update()
    return network


def safe_threshold(task: Task, rounds: Sequence[Round], values: Values, clock: Clock) -> float:
    tried = []
    for proposer, episodes in clock.through(rounds, "Checking"):
        tried += try_edits(episodes, proposer, values, task.policy, task.scoring.reward)
    return best_threshold(tried, task.harm)


def _features(experiences: Iterable[Experience]) -> Floats:
    return np.concatenate([experience.options.features for experience in experiences])
