"""Learning from a review: each accept or reject is a reward, and each accepted edit a correction."""

import logging
import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from redraft.candidates import Values
from redraft.correction.corrector import Corrector
from redraft.correction.memory import Corrections, remember
from redraft.correction.proposer import SpellingProposer
from redraft.guard import veto
from redraft.learning.budget import Clock
from redraft.learning.experience import Experience, Options
from redraft.learning.learner import LearnerSettings
from redraft.reviewing.decisions import Decision
from redraft.state import State
from redraft.training.alignment import bare
from redraft.training.networks import export_q_network, weights_of
from redraft.training.q_network import going_on

REWARD = 1.0
RIVAL_OF_ACCEPTED, RIVAL_OF_REJECTED = 0.5, -0.3
"""The most that an unjudged rival is worth. Otherwise it would just step into a rejected edit's place."""
LOWEST_THRESHOLD = 0.5
"""Confidence is now the chance that this person accepts an edit."""
SETTINGS = LearnerSettings(batch_size=64, listwise=1.0)

log = logging.getLogger(__name__)


def train_on_feedback(before: Corrector, decisions: Sequence[Decision], clock: Clock, seed: int) -> Corrector:
    accepted = [decision for decision in decisions if decision.decision == "accept"]
    retyped = [decision for decision in accepted if decision.proposed not in (None, decision.new)]
    rejected = [decision for decision in decisions if decision.decision == "reject"]
    refused = [*rejected, *(replace(decision, new=decision.proposed or "") for decision in retyped)]

    # Only what was retyped is remembered yet. With more, the Q-network would learn to trust it blindly.
    proposer = _taught(before.proposer, retyped, [])
    practice = going_on(before.weights["q_network"], np.random.default_rng(seed), SETTINGS)
    learner = practice.learner
    learner.replay.extend(_experiences(proposer, learner.values, accepted, REWARD))
    learner.replay.extend(_experiences(proposer, learner.values, refused, -REWARD))
    log.info(
        "%d of %d verdicts are on edits that the model offers.", len(learner.replay), len(accepted + refused)
    )
    # More updates fit the decisions better, and other text worse.
    updates = 5 * math.isqrt(len(learner.replay))
    for progress in clock.share(0.9).steps(updates, "Learning"):
        practice.update(progress)

    proposer = _taught(proposer, [each for each in accepted if each.proposed in (None, each.new)], rejected)
    weights = before.weights | {"q_network": weights_of(learner.network)}
    vetoes = before.vetoes - {veto(each.before, each.old, each.new, each.after) for each in accepted}
    vetoes |= {veto(each.before, each.old, each.new, each.after) for each in refused}
    thresholds = replace(before.thresholds, editor=max(before.thresholds.editor, LOWEST_THRESHOLD))
    return Corrector(proposer, export_q_network(learner.network), thresholds, weights, vetoes)


def _experiences(
    proposer: SpellingProposer, values: Values, decisions: Sequence[Decision], reward: float
) -> Iterator[Experience]:
    """Propose again in each decision's context, and reward the candidate that makes its edit."""
    for decision in decisions:
        before, old, new, after = map(
            _composed, (decision.before, decision.old, decision.new, decision.after)
        )
        draft, edited = before + old + after, before + new + after
        candidates = proposer.propose(states := [State.of(draft)])
        near = np.flatnonzero((candidates.start <= len(before + old)) & (candidates.end >= len(before)))
        for option, index in enumerate(near.tolist()):
            start, end = candidates.start[index], candidates.end[index]
            if draft[:start] + candidates.replacement[index] + draft[end:] == edited:
                opinion = values(states, candidates).q[near]
                rewards = np.minimum(opinion, RIVAL_OF_ACCEPTED if reward > 0 else RIVAL_OF_REJECTED)
                rewards[option] = max(reward, opinion[option]) if reward > 0 else reward
                yield Experience(Options(candidates.features[near], None), rewards, option)
                break


def _taught(
    proposer: SpellingProposer, accepted: Sequence[Decision], rejected: Sequence[Decision]
) -> SpellingProposer:
    """Remember what was accepted, and count its words."""
    olds, news, kept = (
        [proposer.alphabet.lowered(_composed(text)) for text in texts]
        for texts in ((d.old for d in accepted), (d.new for d in accepted), (d.old for d in rejected))
    )
    alphabet = proposer.alphabet.able_to_write("".join(news))
    return replace(
        proposer,
        alphabet=alphabet,
        memory=remember(
            Corrections(map(bare, olds, news)), "\n".join(olds + kept), alphabet, proposer.memory
        ),
        language=proposer.language.with_words("\n".join(news), alphabet),
    )


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
