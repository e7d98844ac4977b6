"""Doing no harm: the confidence that an edit needs, chosen on text that nothing was trained on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from redraft.candidates import Proposer, Values
from redraft.edits import Pair
from redraft.learning.experience import Episode, initial_state
from redraft.loop import revised
from redraft.policy import Policy
from redraft.rewards import Reward

NEVER = 1.01
"""A threshold that no confidence reaches."""

THRESHOLDS = np.arange(0, 100, 2) / 100
HARM = 1.5
"""What an edit loses counts for this much more than what one gains."""
STANDARD_ERRORS = 1.28
"""A gain must stand this far above zero: one-sided, 90%."""


def try_edits(
    episodes: Sequence[Episode], proposer: Proposer, values: Values, policy: Policy, reward: Reward
) -> list[tuple[float, float]]:
    """The confidence of each edit that is made with no threshold, and what it gains."""
    states = [initial_state(episode) for episode in episodes]
    finals = revised(states, proposer, values, replace(policy, min_confidence=0.0))
    pairs: list[Pair] = []
    outputs: list[str] = []
    confidences = []
    for episode, final in zip(episodes, finals, strict=True):
        for change in final.changes:
            number = final.draft.count("\n", 0, change.start) if len(episode) > 1 else 0
            offset = final.draft.rfind("\n", 0, change.start) + 1 if number else 0
            draft = episode[number].draft
            new = final.text[change.now_start : change.now_end]
            pairs += [episode[number]] * 2
            outputs += draft, draft[: change.start - offset] + new + draft[change.end - offset :]
            confidences.append(change.confidence)
    if not pairs:
        return []
    scores = np.array(reward(pairs, outputs), float)
    return list(zip(confidences, (scores[1::2] - scores[::2]).tolist(), strict=True))


def best_threshold(tried: Sequence[tuple[float, float]], harm: float = HARM) -> float:
    confidences, gains = np.reshape(tried, (-1, 2)).T
    kept = confidences >= THRESHOLDS[:, None]
    totals = kept @ np.minimum(gains, harm * gains)
    # With few edits a wide range of thresholds ties. The one nearest to even odds wins.
    best = min(np.flatnonzero(totals == totals.max()), key=lambda place: abs(THRESHOLDS[place] - 0.5))
    if kept[best] @ gains <= STANDARD_ERRORS * math.sqrt(kept[best] @ np.square(gains)):
        return NEVER
    return float(THRESHOLDS[best])
