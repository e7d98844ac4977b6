"""The paper's agent (§3 and §4): four small networks that write a synonym in three steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from redraft.errors import UsageError
from redraft.schedules import linear
from redraft.synonyms import kernel
from redraft.synonyms.arithmetic import OPERATORS, arithmetic
from redraft.synonyms.kernel import ACTIONS, GREEDY, STEPS
from redraft.synonyms.language import Floats, Indices

# The paper stops exploring after 14,000 of its 15,000 epochs.
EXPLORING_SHARE = 14 / 15
NOT_YET = ACTIONS


@dataclass(frozen=True)
class Sarsa:
    """How the networks learn. Beyond γ and λ, the defaults are the paper's."""

    discount: float
    trace_decay: float
    epochs: int = 15_000
    exploration: float = 0.4
    rate: float = 0.1
    networks_per_step: bool = False
    reset_traces: bool = True

    def __post_init__(self) -> None:
        for name in ("discount", "trace_decay", "exploration", "rate"):
            if not 0 <= getattr(self, name) <= 1:
                raise UsageError(f"{name} is {getattr(self, name)}; give a number from 0 to 1")
        if self.epochs < 1:
            raise UsageError(f"epochs is {self.epochs}; give 1 or more")
        if self.networks_per_step and not self.reset_traces:
            raise UsageError("networks for each step need their traces reset; set reset_traces")


@dataclass(frozen=True)
class Partition:
    """The sentences of one operator, as one agent meets them."""

    states: Floats  # (sentences * PREFIXES, INPUTS)
    rewards: Floats  # (sentences, 64), with answers in the order that they are written: operator first


def partition(operator: str, *, copies: bool = True) -> Partition:
    language = arithmetic()
    first, operators, second = language.choices(language.sentences)
    mine = operators == OPERATORS.index(operator)
    prefixes = [(NOT_YET, NOT_YET)] + [(i, NOT_YET) for i in range(ACTIONS)]
    prefixes += list(np.ndindex(ACTIONS, ACTIONS))
    states = [
        encode(*pair, *prefix) for pair in zip(first[mine], second[mine], strict=True) for prefix in prefixes
    ]
    answers = np.arange(ACTIONS**STEPS).reshape(language.shape).swapaxes(0, 1).ravel()
    rewards = language.reward(language.sentences[mine, None], answers, copies=copies)
    return Partition(np.array(states, np.float32), rewards)


def encode(first: int, second: int, operator: int, number: int) -> list[int]:
    """The 12 inputs (§3): the question's numbers, then the operator and number written so far, or NOT_YET."""
    return [int(bit) for bit in f"{first:02b}{second:02b}{0b10000 >> operator:05b}{number:03b}"]


class NetworkAgent:
    def __init__(self, task: Partition, sarsa: Sarsa, seed: int | Sequence[int] = 0) -> None:
        self.task, self.sarsa = task, sarsa
        self._random = np.random.default_rng(seed)
        size = kernel.SET * (STEPS if sarsa.networks_per_step else 1)
        self.weights, self.traces, self._scratch = map(_aligned_zeros, (size, size, 4 * kernel.UNITS))
        self.weights[:] = self._random.uniform(-1, 1, size)
        self.weights.reshape(-1, kernel.ROWS, ACTIONS, kernel.HIDDEN)[:, kernel.OUTPUT_BIAS, :, 1:] = 0

    def train(self) -> Floats:
        """Run every epoch. Gives each sentence's reward in the last, whose mean is the mean final reward."""
        epochs, sentences = self.sarsa.epochs, len(self.task.rewards)
        order = self._random.permuted(np.tile(np.arange(sentences), (epochs, 1)), axis=1)
        shape = (epochs, sentences, STEPS)
        exploring = self._random.random(shape, np.float32) < _exploration(self.sarsa.exploration, epochs)
        # A random action where exploring, and GREEDY (-1) elsewhere.
        actions = self._random.integers(1, ACTIONS + 1, size=shape, dtype=np.int8) * exploring + np.int8(
            GREEDY
        )
        earned = self.learn(order.ravel(), actions.reshape(-1, STEPS), self.sarsa.rate)
        return earned[-sentences:][np.argsort(order[-1])]

    def test(self) -> Floats:
        """The reward for each sentence's greedy answer, with no learning."""
        sentences = len(self.task.rewards)
        return self.learn(np.arange(sentences), np.full((sentences, STEPS), GREEDY, np.int8), rate=0)

    def learn(self, questions: Indices, actions: NDArray[np.int8], rate: float) -> Floats:
        """See `kernel.learn`."""
        memory = (self.weights, self.traces, self._scratch, self.task.states, self.task.rewards)
        rates = np.array([rate, self.sarsa.discount, self.sarsa.trace_decay], np.float32)
        return kernel.learn(
            *memory, questions, actions, rates[0], rates[1], rates[2], self.sarsa.reset_traces
        )


@cache
def _exploration(start: float, epochs: int) -> Floats:
    chances = [linear(start, 0.0, epoch / (epochs * EXPLORING_SHARE)) for epoch in range(epochs)]
    return np.array(chances, np.float32)[:, None, None]


def _aligned_zeros(size: int) -> Floats:
    """Start on a cache line: the kernel is a fifth slower when its vectors straddle two."""
    padded = np.zeros(size + 16, np.float32)
    start = -padded.ctypes.data % 64 // padded.itemsize
    return padded[start : start + size]
