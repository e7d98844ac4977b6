"""Learning from a reward alone. The proposers stay frozen, and only edits that are taken get a score."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from redraft.candidates import Candidates, Floats, Scores
from redraft.correction.corrector import POLICY, Corrector
from redraft.correction.evidence import SHARE
from redraft.edits import Pair
from redraft.errors import DataError
from redraft.graph import GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import Episode, Experience, Scoring, gather
from redraft.learning.learner import LearnerSettings
from redraft.learning.threshold import NEVER, best_threshold, try_edits
from redraft.policy import Policy
from redraft.rewards import Reward
from redraft.state import State
from redraft.training.corpus import in_blocks
from redraft.training.networks import export_q_network, weights_of
from redraft.training.practice import Practice
from redraft.training.q_network import going_on, soften

OUTPUTS_PER_CHARACTER = 0.2
"""All that a reward, which may be costly, is asked to score in a run."""
LONGEST_DRAFT = 50_000
"""The reward reads a whole draft for each edit in it, so its work grows as the square of this."""
FOR_THRESHOLD = 0.15
EPSILONS = 0.8, 0.8, 0.5, 0.3
"""One pass over the drafts for each."""
USUAL_GAIN = 2.0
"""What mending one letter of a word earns in supervised training. A reward is rescaled to match."""
OLD_OPINION = 0.6
HIGHEST_THRESHOLD = 0.7
"""A harsh penalty would push it up until little else was left. Penalties are for Q-values to avoid."""
UPDATES_PER_EXPERIENCE = 0.04
FEWEST_UPDATES = 400

log = logging.getLogger(__name__)


class _Spent(Exception):
    pass


class MeteredReward:
    """Asks about no output twice, and about no more than it is allowed."""

    def __init__(self, reward: Reward, allowance: float) -> None:
        self.allowance = allowance
        self.scores: dict[int, float] = {}
        self._reward = reward

    def __call__(self, pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
        keys = [hash(question) for question in zip(pairs, outputs, strict=True)]
        new = {key: place for place, key in enumerate(keys) if key not in self.scores}
        if len(self.scores) + len(new) > self.allowance:
            raise _Spent
        if new:
            scores = self._reward([pairs[at] for at in new.values()], [outputs[at] for at in new.values()])
            self.scores.update(zip(new, scores, strict=True))
        return [self.scores[key] for key in keys]


def train_on_reward(
    before: Corrector, drafts: Sequence[Pair], reward: Reward, clock: Clock, seed: int
) -> Corrector:
    random = np.random.default_rng(seed)
    episodes = _episodes(drafts)
    episodes = [episodes[place] for place in random.permutation(len(episodes))]
    kept_back = min(math.ceil(FOR_THRESHOLD * len(episodes)), len(episodes) - 1)
    allowance = OUTPUTS_PER_CHARACTER * sum(len(pair.draft) for pair in drafts)
    metered = MeteredReward(reward, (1 - FOR_THRESHOLD) * allowance)
    practice = going_on(before.weights["q_network"], random, LearnerSettings())
    learner = practice.learner

    scale = _explore(before, episodes[kept_back:], metered, practice, clock.share(0.6), random)
    if not scale:
        raise DataError(
            "the reward told no edit from another; give more drafts, or a reward that edits change"
        )
    updates = FEWEST_UPDATES + int(UPDATES_PER_EXPERIENCE * len(learner.replay))
    for progress in clock.share(0.6).steps(updates, "Learning to choose"):
        practice.update(progress)

    graph = export_q_network(learner.network)
    metered.allowance = allowance
    tried = []
    with suppress(_Spent):
        for episode in clock.share(0.8).through(episodes[:kept_back], "Choosing a threshold"):
            tried += try_edits([episode], before.proposer, GraphValues(graph), POLICY, metered)
    log.info("The reward scored %d outputs.", len(metered.scores))
    thresholds = replace(before.thresholds, editor=_threshold(tried, scale)) if tried else before.thresholds
    weights = before.weights | {"q_network": weights_of(learner.network)}
    return Corrector(before.proposer, graph, thresholds, weights, before.vetoes)


def _episodes(drafts: Sequence[Pair]) -> list[Episode]:
    """The reward sees each draft as it was given, so one with line ends in it cannot share an episode."""
    longest = max((len(pair.draft) for pair in drafts), default=0)
    if longest > LONGEST_DRAFT:
        raise DataError(
            f"a draft has {longest:,} characters, and the limit is {LONGEST_DRAFT:,}; split it up"
        )
    return in_blocks([pair for pair in drafts if "\n" not in pair.draft]) + [
        [pair] for pair in drafts if "\n" in pair.draft
    ]


def _explore(
    before: Corrector,
    episodes: Sequence[Episode],
    reward: Reward,
    practice: Practice,
    clock: Clock,
    random: np.random.Generator,
) -> float:
    """Edit and learn by turns, while time and the allowance last. Gives the reward's usual size."""
    scoring, learner = Scoring(reward, every_candidate=False), practice.learner
    scale = owed = 0.0
    with suppress(_Spent):
        for epsilon, episode in clock.through(list(product(EPSILONS, episodes)), "Trying edits"):
            policy = Policy(epsilon=epsilon, bias=_plausible, random=random)
            if experiences := gather([episode], before.proposer, learner.values, policy, scoring):
                scale = scale or _usual_size(experiences)
                _rescale(experiences, scale or 1, before)
                learner.replay.extend(experiences)
            updates, owed = divmod(owed + UPDATES_PER_EXPERIENCE * len(experiences), 1)
            for _ in range(int(updates)):
                practice.update(0.0)
    return scale


def _threshold(tried: Sequence[tuple[float, float]], scale: float) -> float:
    confidences, gains = np.transpose(tried)
    # Here too, an edit to which the reward is indifferent is worth keeping.
    worth = soften(gains * USUAL_GAIN / scale) + OLD_OPINION * (gains == 0)
    threshold = best_threshold(list(zip(confidences, worth, strict=True)))
    return threshold if threshold == NEVER else min(threshold, HIGHEST_THRESHOLD)


def _plausible(rows: Sequence[int], states: Sequence[State], candidates: Candidates) -> Floats:
    """With no targets to say which spans are wrong, exploration leans to what the proposers believe."""
    return np.asarray(0.1 + 0.9 * np.sqrt(candidates.features[:, SHARE]))


def _usual_size(experiences: Sequence[Experience]) -> float:
    gains = np.abs([experience.rewards[experience.taken] for experience in experiences])
    return float(np.quantile(gains[gains > 0], 0.25, method="lower")) if gains.any() else 0.0


def _rescale(experiences: Sequence[Experience], scale: float, before: Corrector) -> None:
    """Some of the old network's opinion joins each reward, and decides where that is indifferent."""
    taken = np.stack([each.options.features[each.taken] for each in experiences])
    for each, opinion in zip(experiences, Scores.of(before.q_network(taken)[0]).q, strict=True):
        each.rewards = soften(each.rewards * USUAL_GAIN / scale) + OLD_OPINION * opinion
