"""Equation 2 in plain NumPy. Tests hold the kernel to it, and the benchmark times the kernel against it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from redraft.synonyms.kernel import (
    ACTIONS,
    GREEDY,
    HIDDEN,
    HIDDEN_BIAS,
    INPUTS,
    OUTPUT,
    OUTPUT_BIAS,
    PREFIXES,
    ROWS,
    STEPS,
)
from redraft.synonyms.language import Floats
from redraft.synonyms.networks import Partition, Sarsa

Doubles = NDArray[np.float64]


def unpack(weights: Floats) -> Doubles:
    """Copy the kernel's weights into (sets, ACTIONS, ROWS, HIDDEN)."""
    return weights.reshape(-1, ROWS, ACTIONS, HIDDEN).swapaxes(1, 2).astype(np.float64, order="C")


def forward(networks: Doubles, state: Floats) -> tuple[Doubles, Doubles]:
    """Q-values and hidden activations, of one network (ROWS, HIDDEN) or of a stack of them."""
    hidden = np.tanh(state @ networks[..., :INPUTS, :] + networks[..., HIDDEN_BIAS, :])
    return np.tanh(np.vecdot(hidden, networks[..., OUTPUT, :]) + networks[..., OUTPUT_BIAS, 0]), hidden


def value_and_gradient(network: Doubles, state: Floats) -> tuple[Doubles, Doubles]:
    q, hidden = forward(network, state)
    gradient = np.zeros_like(network)
    gradient[OUTPUT_BIAS, 0] = slope = 1 - q**2
    gradient[OUTPUT] = slope * hidden
    gradient[HIDDEN_BIAS] = slope * network[OUTPUT] * (1 - hidden**2)
    gradient[:INPUTS] = np.outer(state, gradient[HIDDEN_BIAS])
    return q, gradient


def learn(
    weights: Doubles, task: Partition, sarsa: Sarsa, questions: Iterable[int], actions: NDArray[np.int8]
) -> list[float]:
    """As `kernel.learn`, on unpacked weights."""

    def choose(step: int, state: Floats, action: int) -> tuple[int, float]:
        values, _ = forward(weights[step % len(weights)], state)
        action = int(values.argmax() if action == GREEDY else action)
        return action, values[action]

    traces, earned = np.zeros_like(weights), []
    for question, explored in zip(questions, actions, strict=True):
        if sarsa.reset_traces:
            traces[:] = 0
        states, prefix = task.states[question * PREFIXES :], 0
        action, _ = choose(0, states[prefix], explored[0])
        for step in range(STEPS):
            network = step % len(weights), action
            q, gradient = value_and_gradient(weights[network], states[prefix])
            traces *= sarsa.trace_decay * sarsa.discount
            traces[network] += gradient
            prefix = prefix * ACTIONS + 1 + action
            if step < STEPS - 1:
                reward, (action, next_q) = 0.0, choose(step + 1, states[prefix], explored[step + 1])
            else:
                reward, next_q = task.rewards[question, prefix - PREFIXES], 0.0
            weights += sarsa.rate * (reward + sarsa.discount * next_q - q) * traces
        earned.append(reward)
    return earned
