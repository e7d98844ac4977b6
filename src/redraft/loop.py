"""The editing loop (Guo, §3.2). Correction, generation and training all run this one."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from redraft.candidates import Candidates, Proposer, Scores, Values
from redraft.policy import Policy
from redraft.state import State, Step


class Transition(NamedTuple):
    """One round, for the states that had not yet stopped."""

    rows: list[int]
    """Each state's place in the batch that the loop was given."""
    before: list[State]
    candidates: Candidates
    scores: Scores
    chosen: list[list[int]]
    after: list[State]


def revise(
    states: Sequence[State], proposer: Proposer, values: Values, policy: Policy
) -> Iterator[Transition]:
    """Propose, value and edit until every state has stopped or used up its rounds."""
    limits = [policy.round_limit(state) for state in states]
    active = {row: state for row, state in enumerate(states) if limits[row]}
    for round_ in count(1):
        if not active:
            return
        rows, before = list(active), list(active.values())
        candidates = proposer.propose(before)
        scores = values(before, candidates)
        chosen = policy.choose(rows, before, candidates, scores)
        after = [
            state.after(steps_of(round_, state, picks, candidates, scores))
            for state, picks in zip(before, chosen, strict=True)
        ]
        yield Transition(rows, before, candidates, scores, chosen, after)
        active = {
            row: state
            for row, state, picks in zip(rows, after, chosen, strict=True)
            if picks and round_ < limits[row]
        }


def revised(states: Sequence[State], proposer: Proposer, values: Values, policy: Policy) -> list[State]:
    """Where the loop leaves each state."""
    final = list(states)
    for transition in revise(states, proposer, values, policy):
        for row, state in zip(transition.rows, transition.after, strict=True):
            final[row] = state
    return final


def steps_of(
    round_: int, state: State, picks: list[int], candidates: Candidates, scores: Scores
) -> list[Step]:
    if not picks:
        return []
    columns = (column[picks].tolist() for column in (candidates.start, candidates.end, *scores))
    return [
        Step(round_, start, end, state.text[start:end], candidates.replacement[index], q, confidence)
        for index, start, end, q, confidence in zip(picks, *columns, strict=True)
    ]
