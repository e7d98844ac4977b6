"""Where a first Q-network is unsure, a pretrained language model says how each option reads in context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from redraft.candidates import Candidates, Floats, Ints, Scores
from redraft.correction import evidence
from redraft.edits import Edit, apply_edits
from redraft.graph import Graph, GraphValues
from redraft.policy import Policy
from redraft.state import State

if TYPE_CHECKING:
    from redraft.correction.pretrained import Pretrained

SHARPNESS = 6.0
"""Turns Q-values into log odds, as the listwise loss did."""
FAINTEST = 0.015
QUESTIONS_A_CHARACTER, SPARE_QUESTIONS = 0.055, 4
"""The language model takes nearly all the time, so this sets the speed."""
WEIGHT = 0.6
"""Of the language model, in one feature that joins both opinions."""

FEATURES = evidence.FEATURES + 14
"""The first opinion's confidence, and what `_features` gives."""


class _Option(NamedTuple):
    """One way in which a slot might read. The draft is one, and has no candidate."""

    candidate: int | None
    text: str
    q: float
    share: float


@dataclass(frozen=True)
class SecondOpinion:
    first_opinion: Graph
    model: "Pretrained"

    def shortlist(self, state: State, candidates: Candidates) -> Candidates:
        """Of one state's candidates, each slot's best and its nearest rivals, with further features."""
        scores = GraphValues(self.first_opinion)([state], candidates)
        slots = _contenders(state.text, candidates, scores)
        leaders = [Edit(start, end, "", options[0].text) for start, end, options in slots]
        questions, shift = [], 0
        for start, end, (leader, *rivals) in slots:
            questions += [(start + shift, start + shift + len(leader.text), rival.text) for rival in rivals]
            shift += len(leader.text) - end + start
        gains = iter(self.model.gains(apply_edits(state.text, leaders), questions))

        kept, further = [], []
        for _, _, options in slots:
            read = np.array([np.zeros(2), *(next(gains) for _ in options[1:])])
            for place, option in enumerate(options):
                if option.candidate is not None:
                    kept.append(option.candidate)
                    further.append([scores.confidence[option.candidate], *_features(place, options, read)])
        extra = np.array(further, np.float32).reshape(len(kept), FEATURES - evidence.FEATURES)
        return Candidates(
            candidates.row[kept],
            candidates.start[kept],
            candidates.end[kept],
            [candidates.replacement[index] for index in kept],
            np.hstack([candidates.features[kept], extra]),
        )


def _contenders(text: str, candidates: Candidates, scores: Scores) -> list[tuple[int, int, list[_Option]]]:
    """Each slot's span and its options, best first. Those likeliest to overturn a best one get a place."""
    decisions = Policy().decisions(candidates)
    slots = [
        _options(text, candidates, rivals, scores.q[rivals])
        for rivals in np.split(np.arange(len(candidates)), np.flatnonzero(np.diff(decisions)) + 1)
        if len(rivals)
    ]
    shares = sorted((option.share for _, _, options in slots for option in options[1:]), reverse=True)
    allowed = int(QUESTIONS_A_CHARACTER * len(text)) + SPARE_QUESTIONS
    floor = max([FAINTEST, *shares[allowed : allowed + 1]])
    return [
        (start, end, [leader, *(rival for rival in rivals if rival.share > floor)])
        for start, end, (leader, *rivals) in slots
    ]


def _options(text: str, candidates: Candidates, rivals: Ints, q: Floats) -> tuple[int, int, list[_Option]]:
    starts, ends = candidates.start[rivals].tolist(), candidates.end[rivals].tolist()
    low, high = min(starts), max(ends)
    texts = [
        text[low:start] + candidates.replacement[index] + text[end:high]
        for index, start, end in zip(rivals, starts, ends, strict=True)
    ]
    values = np.append(0.0, q)
    shares = np.exp(_log_shares(SHARPNESS * values))
    options = map(_Option, [None, *rivals.tolist()], [text[low:high], *texts], values, shares)
    return low, high, sorted(options, key=lambda option: -option.q)


def _features(place: int, options: Sequence[_Option], read: Floats) -> list[float]:
    """`read` has each option's gains over the first: on the slot alone, and with the words after it."""
    option = options[place]
    draft = next((other for other, each in enumerate(options) if each.candidate is None), None)
    joined = np.array([SHARPNESS * each.q for each in options]) + WEIGHT * read[:, 1]
    others = (other for other in range(len(options)) if other != place)
    rival = max(others, key=joined.__getitem__, default=place)
    leads = [
        np.arcsinh(np.append(read[place] - read[other], joined[place] - joined[other]) / 4) * 4
        for other in (rival, place if draft is None else draft)
    ]
    share = _log_shares(joined)[place]
    return [
        option.q,
        option.share,
        len(options) > 1,
        draft is not None,
        *np.concatenate(leads),
        np.exp(share),
        max(share, -8),
        place == 0,
    ]


def _log_shares(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits))
