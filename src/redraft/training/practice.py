"""Q-learning for proposers whose features say all that is known of a candidate: edit, remember, replay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from redraft.candidates import Proposer, Values
from redraft.correction.corrector import Weights
from redraft.edits import Pair
from redraft.learning.budget import Clock
from redraft.learning.experience import Episode, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Replay
from redraft.learning.threshold import HARM, best_threshold, try_edits
from redraft.policy import Policy
from redraft.schedules import linear
from redraft.training.networks import QNetwork, inherit

SETTINGS = LearnerSettings(discount=0.0, batch_size=256)
EPISODES_AT_ONCE = 64
UPDATES_BETWEEN = 10
FEWEST_UPDATES = 60
"""They are made even if time is up: they take a moment, and without them it would choose blindly."""
STRONGEST_DECAY = 12.0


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
    width: int = 64
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    ample: int = 0
    """With fewer decisions than this to learn from, the decay is stronger."""
    epochs: int = 40
    updates: range = range(2000)
    """The fewest and the most."""
    harm: float = HARM


def in_rounds(proposer: Proposer, pairs: Sequence[Pair]) -> list[Round]:
    episodes = [[pair] for pair in pairs if pair.draft.strip()]
    starts = range(0, len(episodes), EPISODES_AT_ONCE)
    return [Round(proposer, episodes[start : start + EPISODES_AT_ONCE]) for start in starts]


class Practice:
    """A Q-network in training, and all that it has seen."""

    def __init__(self, task: Task, random: np.random.Generator, start: Weights | None = None) -> None:
        self.network = QNetwork(task.features, task.width)
        if start:
            inherit(self.network, start)
        optimiser = torch.optim.AdamW(
            self.network.parameters(), task.learning_rate, weight_decay=task.weight_decay, fused=True
        )
        self.learner = QLearner(self.network, optimiser, Replay(500_000, random), task.settings)
        self._task, self._random, self._new = task, random, not start

    def edit(self, rounds: Sequence[Round], clock: Clock) -> None:
        """Edit each draft once, ever less at random."""
        task, learner = self._task, self.learner
        for (proposer, episodes), progress in zip(
            rounds, clock.steps(len(rounds), "Practising"), strict=False
        ):
            epsilon = linear(1, 0.1, 5 * progress)
            policy = exploring(replace(task.policy, random=self._random), epsilon, episodes)
            experiences = gather(episodes, proposer, learner.values, policy, task.scoring)
            first = not learner.replay
            learner.replay.extend(experiences)
            if first:
                self._standardise()
            for _ in range(UPDATES_BETWEEN):
                self.update(0.0)
        # One round may lack whole kinds of text, so the scales are taken again from all.
        self._standardise()
        self._new = False

    def _standardise(self) -> None:
        if self.learner.replay:
            sample = self.learner.replay.sample(min(5 * len(self.learner.replay), 20_000)).experiences
            features = torch.from_numpy(
                np.concatenate([experience.options.features for experience in sample])
            )
            # Weights that are already trained rest on their scales.
            (self.network.body.standardise if self._new else self.network.body.widen)(features)

    def replay(self, clock: Clock, share: float = 1.0) -> None:
        """Proposing is the dear part, so learn on from memory, for this share of the usual updates."""
        task = self._task
        wanted = math.ceil(task.epochs * len(self.learner.replay) / task.settings.batch_size)
        updates = int(share * np.clip(wanted, task.updates.start, task.updates.stop))
        for _ in range(made := min(FEWEST_UPDATES, updates // 4)):
            self.update(0.0)
        for progress in clock.steps(updates - made, "Learning to choose"):
            self.update(progress)

    def update(self, progress: float) -> None:
        """One step, at a learning rate that falls to nothing."""
        task, learner = self._task, self.learner
        if learner.replay:
            scarcity = max(task.ample / len(learner.replay), 1) ** 0.75
            learner.optimiser.param_groups[0].update(
                lr=linear(task.learning_rate, 0, progress),
                weight_decay=min(task.weight_decay * scarcity, STRONGEST_DECAY),
            )
            learner.update()


def learn_to_choose(
    task: Task, rounds: Sequence[Round], clock: Clock, random: np.random.Generator
) -> QNetwork:
    practice = Practice(task, random)
    practice.edit(rounds, clock.share(0.85))
    practice.replay(clock)
    return practice.network


def safe_threshold(task: Task, rounds: Sequence[Round], values: Values, clock: Clock) -> float:
    tried = []
    for proposer, episodes in clock.through(rounds, "Checking"):
        tried += try_edits(episodes, proposer, values, task.policy, task.scoring.reward)
    return best_threshold(tried, task.harm)
