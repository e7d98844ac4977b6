import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.edits import Pair
from redraft.generation.words import Sentence, candidates_of
from redraft.learning.budget import Clock
from redraft.learning.experience import Scoring
from redraft.learning.learner import LearnerSettings, network_scores
from redraft.loop import revised
from redraft.policy import Policy
from redraft.state import State
from redraft.training.practice import Task, in_rounds, learn_to_choose

WORTH = {"start": 0.0, "fair": 0.5, "worse": -1.0, "best": 2.0}
LEADS_TO = {"start": ["fair", "worse"], "worse": ["best"]}


class Detour:
    """The best text lies behind an edit that loses."""

    def propose(self, states):
        offered = [LEADS_TO.get(state.text, []) for state in states]
        spans = [
            [(0, len(state.text), new) for new in news] for state, news in zip(states, offered, strict=True)
        ]
        return candidates_of(spans, [np.eye(4)[[list(WORTH).index(new) for new in news]] for news in offered])


@pytest.mark.parametrize(("discount", "reached"), [(0.95, "best"), (0.0, "fair")])
def test_it_learns_an_edit_that_pays_only_after_a_second(discount, reached):
    torch.manual_seed(0)
    policy = Policy(one_at_a_time=True, rounds=2)
    scoring = Scoring(lambda pairs, outputs: [WORTH[output] for output in outputs], every_candidate=False)
    task = Task(4, policy, scoring, LearnerSettings(discount, batch_size=32, target_refresh=20))
    rounds = in_rounds(Detour(), [Pair("start", "best")] * 500)
    network = learn_to_choose(task, rounds, Clock(), np.random.default_rng(0))
    (final,) = revised(
        [State.of("start")], Detour(), lambda _, offered: network_scores(network, offered), policy
    )
    assert final.text == reached


@settings(derandomize=True, deadline=None)
@given(st.text("ab \u00a0", max_size=10), st.sampled_from(["", "x", "x y"]), st.data())
def test_a_word_edit_changes_just_its_words(text, new, data):
    sentence = Sentence(text)
    first = data.draw(st.integers(0, len(sentence.words)))
    last = data.draw(st.integers(first, len(sentence.words)))
    start, end, replacement = sentence.span(first, last, new)
    expected = sentence.words[:first] + new.split() + sentence.words[last:]
    assert (text[:start] + replacement + text[end:]).split() == expected
