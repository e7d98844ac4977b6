"""Learning from a reward alone. The proposers stay frozen, and only edits that are taken get a score."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from redraft.candidates import Candidates, Floats, Scores
from redraft.correction.corrector import Corrector, GraphValues
from redraft.correction.evidence import SHARE
from redraft.edits import Pair
from redraft.errors import DataError
from redraft.learning.budget import Clock
from redraft.learning.experience import Experience, Scoring, gather
from redraft.learning.learner import LearnerSettings
from redraft.learning.threshold import NEVER, best_threshold, try_edits
from redraft.policy import Policy
from redraft.rewards import Reward
from redraft.state import State
from redraft.training.corpus import in_blocks
from redraft.training.networks import export_q_network, weights_of
from redraft.training.q_network import BLOCKS_AT_ONCE, new_learner, soften, update

OUTPUTS_PER_CHARACTER = 0.2
"""All that a reward, which may be costly, is asked to score in a run."""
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
    blocks = in_blocks(drafts)
    blocks = [blocks[place] for place in random.permutation(len(blocks))]
    trial, practice = np.split(np.arange(len(blocks)), [int(FOR_THRESHOLD * len(blocks))])
    allowance = OUTPUTS_PER_CHARACTER * sum(len(pair.draft) for pair in drafts)
    metered = MeteredReward(reward, (1 - FOR_THRESHOLD) * allowance)
    scoring = Scoring(metered, every_candidate=False)
    learner = new_learner(before.weights["q_network"], LearnerSettings(), random)

    # Small batches, so that little of the allowance is left over.
    size = min(BLOCKS_AT_ONCE, 1 + len(practice) // 20)
    batches = [
        (epsilon, practice[at : at + size]) for epsilon in EPSILONS for at in range(0, len(practice), size)
    ]
    scale = 0.0
    with suppress(_Spent):
        for _, (epsilon, batch) in zip(
            clock.share(0.6).steps(len(batches), "Trying edits"), batches, strict=False
        ):
            policy = Policy(epsilon=epsilon, bias=_plausible, random=random)
            experiences = gather(
                [blocks[place] for place in batch], before.proposer, learner.values, policy, scoring
            )
            scale = scale or _usual_size(experiences)
            if experiences:
                _rescale(experiences, scale or 1, before)
            learner.replay.extend(experiences)
            for _ in range(int(UPDATES_PER_EXPERIENCE * len(experiences))):
                update(learner, 0.0)
    if not scale:
        raise DataError(
            "the reward told no edit from another; give more drafts, or a reward that edits can change"
        )
    updates = FEWEST_UPDATES + int(UPDATES_PER_EXPERIENCE * len(learner.replay))
    for progress in clock.share(0.7).steps(updates, "Learning to choose"):
        update(learner, progress)

    graph = export_q_network(learner.network)
    metered.allowance = allowance
    tried = []
    with suppress(_Spent):
        for place in trial:
            tried += try_edits([blocks[place]], before.proposer, GraphValues(graph), Policy(), metered)
    log.info("The reward scored %d outputs.", len(metered.scores))
    confidences, gains = np.reshape(tried, (-1, 2)).T
    # Here too, an edit to which the reward is indifferent is worth keeping.
    worth = soften(gains * USUAL_GAIN / scale) + OLD_OPINION * (gains == 0)
    threshold = best_threshold(list(zip(confidences, worth, strict=True)))
    threshold = threshold if threshold == NEVER else min(threshold, HIGHEST_THRESHOLD)
    weights = before.weights | {"q_network": weights_of(learner.network)}
    return Corrector(
        before.proposer, graph, replace(before.thresholds, editor=threshold), weights, before.vetoes
    )


def _plausible(rows: Sequence[int], states: Sequence[State], candidates: Candidates) -> Floats:
    """With no targets to say which spans are wrong, exploration leans to what the proposers believe."""
    return np.asarray(0.1 + 0.9 * np.sqrt(candidates.features[:, SHARE]))


def _usual_size(experiences: Sequence[Experience]) -> float:
    gains = np.abs([experience.rewards[experience.taken] for experience in experiences])
    return float(np.quantile(gains[gains > 0], 0.25)) if gains.any() else 0.0


def _rescale(experiences: Sequence[Experience], scale: float, before: Corrector) -> None:
    """Some of the old network's opinion joins each reward, and decides where that is indifferent."""
    taken = np.stack([each.options.features[each.taken] for each in experiences])
    for each, opinion in zip(experiences, Scores.of(before.q_network(taken)[0]).q, strict=True):
        each.rewards = soften(each.rewards * USUAL_GAIN / scale) + OLD_OPINION * opinion
