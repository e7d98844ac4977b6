"""Run the editing loop on drafts, and keep what each decision earned."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.candidates import Candidates, Floats, Ints, Proposer, Values
from redraft.edits import Pair
from redraft.loop import Transition, revise
from redraft.policy import Bias, Policy
from redraft.rewards import Reward
from redraft.state import State

Episode = Sequence[Pair]
"""Lines that are edited as one text, and scored one by one. No edit crosses a line end."""

STOP = -1
RIGHT_SPAN_WEIGHT = 0.2
"""How often exploration visits a span that is already right, beside one that is wrong."""


class Options(NamedTuple):
    """The k rival edits of one decision, as the Q-network sees them."""

    features: Floats
    context: Any


@dataclass(slots=True)
class Experience:
    options: Options
    rewards: Floats
    """(k,), NaN where the edit was not scored."""
    taken: int
    """An option, or STOP."""
    score: float = 0.0
    """The line's score once the edit was taken."""
    following: Options | None = None
    """The options that taking it led to, unless the episode ended there."""


@dataclass(frozen=True)
class Scoring:
    reward: Reward
    every_candidate: bool = True
    """Score all candidates, and not only those taken. That suits a reward that is cheap."""
    shape: Callable[[Floats], Floats] = np.positive
    """Turns a change of score into a reward. Guo takes its sign (§3.4)."""
    success: float = np.inf
    """Nothing is bootstrapped past a score above this: Guo's σ."""


def initial_state(episode: Episode) -> State:
    return State.of("\n".join(pair.draft for pair in episode), episode[0].source)


def gather(
    episodes: Sequence[Episode], proposer: Proposer, values: Values, policy: Policy, scoring: Scoring
) -> list[Experience]:
    gathered = []
    # For each row: its last edits, each with the span that it now covers.
    waiting: dict[int, list[tuple[Experience, int, int]]] = {}
    for transition in revise([initial_state(episode) for episode in episodes], proposer, values, policy):
        candidates = transition.candidates
        bounds = candidates.bounds(len(transition.rows))
        for place, row in enumerate(transition.rows):
            offered = np.arange(bounds[place], bounds[place + 1])
            for experience, start, end in waiting.pop(row, ()):
                # Edits made side by side each answer only for what follows in their own span.
                near = (candidates.start[offered] <= end) & (candidates.end[offered] >= start)
                following = offered if policy.one_at_a_time else offered[near]
                if len(following) and experience.score <= scoring.success:
                    experience.following = _options(candidates, following)

        gains, scores = _gains(transition, episodes, scoring)
        rewards = scoring.shape(gains)
        spans = dict(_new_spans(transition))
        for rivals in _split(policy.decisions(candidates)):
            if np.isnan(rewards[rivals]).all():
                continue
            experience = Experience(_options(candidates, rivals), rewards[rivals], STOP)
            for option, index in enumerate(rivals.tolist()):
                if index in spans:
                    experience.taken, experience.score = option, float(scores[index])
                    row = transition.rows[candidates.row[index]]
                    waiting.setdefault(row, []).append((experience, *spans[index]))
                    break
            gathered.append(experience)
    return gathered


def exploring(policy: Policy, epsilon: float, episodes: Sequence[Episode] | None = None) -> Policy:
    """ε-greedy. Given episodes with targets, it is biased to the spans that are still wrong (Guo, §3.2)."""
    return replace(policy, epsilon=epsilon, bias=_wrong_spans(episodes) if episodes else None)


def _wrong_spans(episodes: Sequence[Episode]) -> Bias:
    def weigh(rows: Sequence[int], states: Sequence[State], candidates: Candidates) -> Floats:
        weights = np.full(len(candidates), RIGHT_SPAN_WEIGHT, np.float32)
        bounds = candidates.bounds(len(rows))
        for place, (row, state) in enumerate(zip(rows, states, strict=True)):
            target = "\n".join(pair.target for pair in episodes[row])
            wrong = [edit.src_pos for edit in Levenshtein.editops(state.text, target, score_hint=32)]
            own = slice(bounds[place], bounds[place + 1])
            first = np.searchsorted(wrong, candidates.start[own])
            weights[own][np.searchsorted(wrong, candidates.end[own], "right") > first] = 1
        return weights

    return weigh


def _gains(transition: Transition, episodes: Sequence[Episode], scoring: Scoring) -> tuple[Floats, Floats]:
    """For each candidate, what it alone adds to its line's score, and that score. NaN if not asked for."""
    candidates = transition.candidates
    bounds = candidates.bounds(len(transition.rows))
    starts, ends = candidates.start.tolist(), candidates.end.tolist()
    pairs: list[Pair] = []
    outputs: list[str] = []
    scored, edited, unedited = [], [], []
    for place, (row, state) in enumerate(zip(transition.rows, transition.before, strict=True)):
        episode = episodes[row]
        lines = state.text.split("\n") if len(episode) > 1 else [state.text]
        offsets = [0, *accumulate(len(line) + 1 for line in lines)]
        baselines: dict[int, int] = {}
        everything = range(bounds[place], bounds[place + 1])
        for index in everything if scoring.every_candidate else transition.chosen[place]:
            number = bisect_right(offsets, starts[index]) - 1
            line, offset = lines[number], offsets[number]
            if number not in baselines:
                baselines[number] = len(outputs)
                outputs.append(line)
                pairs.append(episode[number])
            scored.append(index)
            unedited.append(baselines[number])
            edited.append(len(outputs))
            outputs.append(
                line[: starts[index] - offset] + candidates.replacement[index] + line[ends[index] - offset :]
            )
            pairs.append(episode[number])
    gains, scores = np.full((2, len(candidates)), np.nan, np.float32)
    if outputs:
        results = np.asarray(scoring.reward(pairs, outputs), np.float64)
        gains[scored], scores[scored] = results[edited] - results[unedited], results[edited]
    return gains, scores


def _new_spans(transition: Transition) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each chosen candidate, with the span that its replacement covers in the next text."""
    candidates = transition.candidates
    for picks in transition.chosen:
        shift = 0
        for index in sorted(picks, key=lambda index: int(candidates.start[index])):
            start, length = int(candidates.start[index]), len(candidates.replacement[index])
            yield index, (start + shift, start + shift + length)
            shift += length - int(candidates.end[index]) + start


def _split(decisions: Ints) -> list[Ints]:
    order = np.argsort(decisions, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(decisions[order])) + 1)


def _options(candidates: Candidates, indices: Ints) -> Options:
    context = candidates.contexts[candidates.row[indices[0]]] if candidates.contexts else None
    return Options(candidates.features[indices], context)
