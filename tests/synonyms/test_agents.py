import numpy as np
import pytest

from redraft.errors import UsageError
from redraft.synonyms import Language, TwinAgent
from redraft.synonyms.arithmetic import arithmetic
from redraft.synonyms.logic import logic
from redraft.synonyms.table import TableAgent


def first_guesses_right(agent, questions):
    return agent.language.same_meaning(
        questions, np.array([agent.rank(each)[0] for each in questions])
    ).mean()


@pytest.mark.parametrize("language", [arithmetic(), logic()])
def test_training_makes_every_first_guess_right(language):
    agent = TwinAgent(language)
    assert first_guesses_right(agent, language.answerable()) < 0.5
    assert first_guesses_right(agent.train(), language.answerable()) == 1


def test_the_twin_generalises_to_sentences_that_were_never_judged(monkeypatch):
    language, judged = arithmetic(9), set()
    unseen, seen = np.split(np.random.default_rng(0).permutation(language.sentences), [78])

    def spy(questions, answers, copies):
        judged.update(questions, answers)
        return Language.reward(language, questions, answers, copies=copies)

    monkeypatch.setattr(language, "reward", spy)
    agent = TwinAgent(language).train(sentences=seen)
    assert judged == set(seen)
    assert first_guesses_right(agent, np.intersect1d(unseen, language.answerable())) > 0.85


def test_the_twins_gradient_matches_finite_differences():
    language, unit = logic(), 2.0
    agent, pairs = TwinAgent(language), np.random.default_rng(0).permutation(96).reshape(2, -1)
    agent.weights = agent.weights.astype(np.float64)
    rewards = np.resize([1, -1, -0.2, -0.9], 48)

    def loss(weights):
        first_words = np.array([[0], [4], [10]])
        left, right = (
            weights[language.choices(side) + first_words].prod(0) @ weights[14:].T for side in pairs
        )
        errors = np.linalg.norm(left - right, axis=1) - np.maximum(-rewards, 0) / unit
        errors = np.abs(np.where(rewards == -1, np.minimum(errors, 0), errors))
        return np.where(errors < 1, errors**2 / 2, errors - 0.5).mean()

    nudges = 1e-6 * np.eye(agent.weights.size).reshape(-1, *agent.weights.shape)
    slopes = [(loss(agent.weights + nudge) - loss(agent.weights - nudge)) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose(agent.gradient(pairs, rewards, unit).ravel(), slopes, atol=1e-6)


def test_a_seed_repeats():
    first, again, other = (TwinAgent(arithmetic(), seed).train(epochs=5).weights for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_even_an_untrained_agent_gives_only_right_answers():
    assert sorted(TwinAgent(arithmetic()).synonyms("3 + 3")) == ["2 * 3", "3 * 2"]


def test_logic_finds_the_contrapositive():
    agent = TwinAgent(logic()).train(epochs=5)
    answers = agent.synonyms("the ground is wet if it rains")
    assert "it does not rain if the ground is dry" in answers
    assert "it rains if the ground is wet" not in answers
    with pytest.raises(UsageError, match="no meaning"):
        agent.synonyms("it snows")


def test_a_sentence_that_can_be_written_two_ways_is_not_its_own_synonym():
    language = Language([["", "very"], ["", "very"], ["big", "large"]], lambda a, b, _: len(a + b))
    assert TwinAgent(language).train(epochs=5).synonyms("very  big") == ["very large"]


def test_a_language_of_one_sentence_trains():
    agent = TwinAgent(Language([["yes"]], str)).train(epochs=5)
    assert np.isfinite(agent.weights).all()
    assert agent.synonyms("yes") == []


@pytest.mark.parametrize(("copies", "possible"), [(True, 60), (False, 58)])
def test_the_table_learns(copies, possible):
    language = arithmetic()
    agent = TableAgent(language, copies=copies)
    for _ in range(2000):
        agent.epoch()
    assert (language.reward(language.sentences, agent.answers(), copies=copies) == 1).sum() == possible
