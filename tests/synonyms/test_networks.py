import numpy as np
import pytest

from redraft.errors import UsageError
from redraft.synonyms import kernel, reference
from redraft.synonyms.networks import NOT_YET, NetworkAgent, Sarsa, encode, partition


def test_the_input_coding_is_the_papers():
    assert encode(1, 2, NOT_YET, NOT_YET) == [0, 1, 1, 0, *[0, 0, 0, 0, 1], *[1, 0, 0]]
    assert encode(3, 0, 2, 1) == [1, 1, 0, 0, *[0, 0, 1, 0, 0], *[0, 0, 1]]


def test_states_and_rewards_follow_the_order_of_writing():
    assert [len(partition(operator).rewards) for operator in "+-*/"] == [16, 16, 16, 12]
    task, three_plus_three, prefix = partition("+"), 15, 0
    for action, state in ((2, (2, NOT_YET)), (3, (2, 3))):
        prefix = prefix * kernel.ACTIONS + 1 + action
        assert list(task.states[three_plus_three * kernel.PREFIXES + prefix]) == encode(3, 3, *state)
    paid = np.argwhere(task.rewards[three_plus_three].reshape(4, 4, 4) == 1)
    assert paid.tolist() == [[0, 3, 3], [2, 2, 3], [2, 3, 2]]


def test_the_fast_tanh_is_close_and_bounded():
    points = np.linspace(-30, 30, 2001, dtype=np.float32)
    fast = np.array([kernel.tanh.py_func(x) for x in points])
    np.testing.assert_allclose(fast, np.tanh(points), atol=1e-5)
    assert np.abs(fast).max() <= 1


@pytest.mark.parametrize(
    "sarsa",
    [
        Sarsa(0.9, 0.5),
        Sarsa(0.3, 1.0),
        Sarsa(0.0, 0.0),
        Sarsa(0.8, 0.7, networks_per_step=True),
        Sarsa(0.7, 0.6, reset_traces=False),
    ],
)
def test_the_kernel_follows_equation_2(sarsa):
    random, task = np.random.default_rng(0), partition("-")
    questions = random.integers(16, size=40)
    actions = np.maximum(random.integers(-6, 4, size=(40, 3), dtype=np.int8), kernel.GREEDY)
    agent = NetworkAgent(task, sarsa)
    before, plain = reference.unpack(agent.weights), reference.unpack(agent.weights)

    assert list(agent.learn(questions, actions, sarsa.rate)) == reference.learn(
        plain, task, sarsa, questions, actions
    )
    np.testing.assert_allclose(reference.unpack(agent.weights), plain, atol=2e-4)
    assert np.abs(plain - before).max() > 0.05


def test_the_kernels_gradient_matches_finite_differences():
    # With γλ = 1, no learning and no reset, the traces end as the sum of the three steps' gradients.
    task, actions, prefixes = partition("*"), (2, 0, 2), (0, 3, 13)
    agent = NetworkAgent(task, Sarsa(1.0, 1.0, reset_traces=False))
    agent.learn(np.array([7]), np.array([actions], np.int8), rate=0)
    weights, states = reference.unpack(agent.weights)[0], task.states[7 * kernel.PREFIXES :]

    def total_value(networks):
        steps = zip(actions, prefixes, strict=True)
        return sum(reference.forward(networks[action], states[prefix])[0] for action, prefix in steps)

    nudges = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    slopes = [(total_value(weights + nudge) - total_value(weights - nudge)) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose(reference.unpack(agent.traces).ravel(), slopes, atol=1e-4)
    assert np.abs(slopes).max() > 0.1


def test_an_agent_learns_and_its_seed_repeats():
    first, second = (NetworkAgent(partition("-"), Sarsa(0.9, 0.5), seed=3) for _ in range(2))
    assert first.test().mean() < 0.5
    assert first.train().mean() == first.test().mean() == 1
    second.train()
    np.testing.assert_array_equal(first.weights, second.weights)


def test_final_rewards_are_in_the_order_of_the_sentences():
    agent = NetworkAgent(partition("+"), Sarsa(0.9, 0.5, epochs=30, rate=0))
    np.testing.assert_array_equal(agent.train(), agent.test())
    assert len(set(agent.test())) > 2


@pytest.mark.parametrize(
    "wrong", [{"discount": 1.1}, {"epochs": 0}, {"networks_per_step": True, "reset_traces": False}]
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(UsageError):
        Sarsa(**{"discount": 0.9, "trace_decay": 0.5} | wrong)
