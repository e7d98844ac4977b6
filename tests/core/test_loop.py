"""The loop, the policy and the learner, run on toy word-level proposers."""

import re

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.candidates import Candidates, Scores
from redraft.edits import Pair
from redraft.learning.budget import Clock
from redraft.learning.experience import STOP, Experience, Options, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Replay
from redraft.learning.threshold import NEVER, best_threshold
from redraft.loop import revised
from redraft.policy import Policy
from redraft.rewards import edit_distance
from redraft.state import State, Step
from redraft.training.networks import QNetwork


class Swaps:
    """Offers each of its (old, new) swaps wherever the word stands. A swap's features are one-hot."""

    def __init__(self, *swaps):
        self.swaps = swaps

    def propose(self, states):
        found = [
            (row, *word.span(), number)
            for row, state in enumerate(states)
            for word in re.finditer(r"\S+", state.text)
            for number, (old, _) in enumerate(self.swaps)
            if word[0] == old
        ]
        row, start, end, number = np.array(found, int).reshape(-1, 4).T
        features = np.eye(len(self.swaps), dtype=np.float32)[number]
        return Candidates(row, start, end, [self.swaps[each][1] for each in number], features)


def fixed(q, confidence=None):
    return lambda _, offered: Scores(offered.features @ q, offered.features @ (confidence or [1] * len(q)))


def run(text, proposer, values, **policy):
    return revised([State.of(text)], proposer, values, Policy(**policy))[0]


def test_the_best_edit_comes_first_and_a_worthless_one_never():
    swaps = Swaps(("teh", "the"), ("cta", "cat"), ("sat", "set"))
    final = run("teh cta sat", swaps, fixed([1, 2, -1]), one_at_a_time=True, rounds=9)
    assert final.text == "the cat sat"
    assert [(step.round, step.new, step.q) for step in final.steps] == [(1, "cat", 2), (2, "the", 1)]


def test_one_round_takes_every_edit_that_has_no_better_rival():
    assert run("a a b", Swaps(("a", "x"), ("a", "yy"), ("b", "z")), fixed([1, 2, 1])).text == "yy yy z"


def test_an_unsure_best_edit_does_not_let_its_rival_in():
    values = fixed([2, 1], [0.4, 0.9])
    assert run("a", Swaps(("a", "x"), ("a", "y")), values, min_confidence=0.5).text == "a"


def test_a_long_line_is_touched_only_if_its_edits_together_pay_the_toll():
    lines = ["a", "a" + " x" * 60, "a a" + " x" * 60]
    final = run("\n".join(lines), Swaps(("a", "b")), fixed([0.3]), line_toll=0.5)
    assert [line.count("b") for line in final.text.split("\n")] == [1, 0, 2]


def test_it_never_goes_back_and_forth():
    final = run("grey", Swaps(("grey", "gray"), ("gray", "grey")), fixed([1, 1]), rounds=50)
    assert (final.text, len(final.steps)) == ("gray", 1)


def test_steps_in_one_span_merge_with_the_lowest_confidence():
    final = run("x a", Swaps(("a", "bb"), ("bb", "c")), fixed([1, 1], [0.75, 0.5]), rounds=3)
    assert [(change.start, change.end, change.confidence) for change in final.changes] == [(2, 3, 0.5)]


@settings(derandomize=True, deadline=None)
@given(
    st.text("ab ", max_size=12),
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, 3), st.text("xy", max_size=3))),
)
def test_changes_lead_from_the_draft_to_the_text(draft, steps):
    state = State.of(draft)
    for place, length, new in steps:
        start = min(place, len(state.text))
        old = state.text[start : start + length]
        state = state.after([Step(1, start, start + len(old), old, new, 1, 1)])
    rebuilt = draft
    for change in reversed(state.changes):
        rebuilt = (
            rebuilt[: change.start] + state.text[change.now_start : change.now_end] + rebuilt[change.end :]
        )
    assert rebuilt == state.text


@pytest.mark.parametrize("every_candidate", [True, False])
@pytest.mark.parametrize(("discount", "expected"), [(0.9, "the cats"), (0.0, "the cat")])
def test_only_bootstrapping_finds_an_edit_that_pays_later(discount, expected, every_candidate):
    torch.manual_seed(0)
    swaps = Swaps(("teh", "the"), ("teh", "ten"), ("cat", "dot"), ("dot", "cats"))
    episodes = [[Pair("teh cat", "the cats")]] * 200
    network, policy = QNetwork(4), Policy(rounds=3)
    replay = Replay(1000, np.random.default_rng(0))
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    learner = QLearner(network, optimiser, replay, LearnerSettings(discount, 32, target_refresh=20))
    scoring = Scoring(edit_distance, every_candidate)
    replay.extend(gather(episodes, swaps, learner.values, exploring(policy, 1.0, episodes), scoring))
    for _ in range(200):
        learner.update()
    assert revised([State.of("teh cat")], swaps, learner.values, policy)[0].text == expected


def test_exploration_leans_to_wrong_spans():
    episodes = [[Pair("a b", "x b")]] * 300
    policy = exploring(Policy(), 1.0, episodes)
    finals = revised([State.of("a b")] * 300, Swaps(("a", "x"), ("b", "y")), fixed([-1, -1]), policy)
    assert sum("x" in final.text for final in finals) == 300
    assert 30 < sum("y" in final.text for final in finals) < 90


def experience(reward):
    return Experience(Options(np.zeros((1, 1)), None), np.array([reward]), 0 if reward else STOP)


def test_a_full_replay_forgets_its_oldest():
    replay = Replay(3, np.random.default_rng(0))
    replay.extend(map(experience, range(5)))
    assert {each.rewards[0] for each in replay.sample(100).experiences} == {2, 3, 4}


def test_prioritised_replay_favours_rewards_and_weighs_them_down():
    replay = Replay(2, np.random.default_rng(0), "reward")
    replay.extend(map(experience, [0, 1]))
    places, _, weights = replay.sample(1000)
    assert places.mean() == pytest.approx(1.05**0.6 / (1.05**0.6 + 0.05**0.6), abs=0.04)
    assert weights[places == 1].max() < weights[places == 0].min()


@pytest.mark.parametrize(
    ("tried", "expected"),
    [
        ([], NEVER),
        ([(0.9, -1)] * 9, NEVER),
        ([(0.9, 1), (0.9, -1)] * 50 + [(0.9, 1)], NEVER),
        ([(0.9, 1)] * 9 + [(0.61, -1)] * 9, 0.62),
    ],
)
def test_the_threshold_shuts_out_harm_and_luck(tried, expected):
    assert best_threshold(tried) == expected


def test_a_clock_ends_work_at_its_steps_or_its_deadline():
    assert list(Clock().steps(4, "")) == [0, 0.25, 0.5, 0.75]
    assert list(Clock.minutes(0).steps(4, "")) == [0]
