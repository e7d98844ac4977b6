"""MCQ-L, or Sarsa(λ), on the paper's networks (§2 and §3), compiled by Numba.

A set of four networks is ROWS × UNITS weights. Network `a` owns columns `a * HIDDEN` to `(a + 1) * HIDDEN`,
so that one pass over the columns serves all four. The rows hold the weights from each input, the hidden
biases, the weights to the output, and the output bias (in each network's first column). The paper's agent
has one set; with three, each step of an answer has its own.

Arrays are flat and sizes are constants, because only then does LLVM vectorise the loops over units.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from redraft.synonyms.language import Floats, Indices

STEPS, ACTIONS, INPUTS, HIDDEN = 3, 4, 12, 12
HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS, ROWS = range(INPUTS, INPUTS + 4)
UNITS = ACTIONS * HIDDEN
SET = ROWS * UNITS
# What an agent can have written before a step: nothing, an operator, or an operator and a number.
PREFIXES = 1 + ACTIONS + ACTIONS**2
GREEDY = -1

_ZERO, _ONE, _SATURATED = np.float32(0), np.float32(1), np.float32(6.29)
_ABOVE = tuple(np.float32(c) for c in (1, 990, 135135, 4729725, 34459425))
_BELOW = tuple(np.float32(c) for c in (45, 13860, 945945, 16216200, 34459425))
_OWNS = np.eye(ACTIONS, dtype=np.float32).repeat(HIDDEN, axis=1)
_FIRST = (np.arange(UNITS) % HIDDEN == 0).astype(np.float32)

_inlined = njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)


@_inlined
def _cell(at: int, row: int, unit: int) -> np.uintp:
    # An unsigned index spares Numba's test for a negative one.
    return np.uintp(at + row * UNITS + unit)


@_inlined
def tanh(x: np.float32) -> np.float32:
    """The [9/8] Padé approximant, within 1e-5. Unlike the C library's tanh, it vectorises."""
    x = min(max(x, -_SATURATED), _SATURATED)
    s, a, b = x * x, _ABOVE, _BELOW
    above = (((a[0] * s + a[1]) * s + a[2]) * s + a[3]) * s + a[4]
    below = (((b[0] * s + b[1]) * s + b[2]) * s + b[3]) * s + b[4]
    return x * above / below


@_inlined
def activate(weights: Floats, at: int, states: Floats, state: int, units: Floats) -> None:
    """Run the set of networks at `weights[at]`. `units` gets each activation, then what it sends on."""
    for unit in range(UNITS):
        total = weights[_cell(at, HIDDEN_BIAS, unit)]
        for row in range(INPUTS):
            total += states[np.uintp(state), row] * weights[_cell(at, row, unit)]
        units[unit] = activation = tanh(total)
        units[UNITS + unit] = (
            activation * weights[_cell(at, OUTPUT, unit)] + weights[_cell(at, OUTPUT_BIAS, unit)]
        )


@_inlined
def output(units: Floats, action: int) -> np.float32:
    """Q(s, action) before its tanh, which keeps the order of actions."""
    total = _ZERO
    for i in range(HIDDEN):
        total += units[np.uintp(UNITS + action * HIDDEN + i)]
    return total


@_inlined
def choose(units: Floats, action: int) -> tuple[int, np.float32]:
    """Take `action`, or the best one if it is GREEDY. Gives it with its Q-value."""
    if action != GREEDY:
        return action, tanh(output(units, action))
    best, highest = 0, output(units, 0)
    for rival in range(1, ACTIONS):
        total = output(units, rival)
        if total > highest:
            best, highest = rival, total
    return best, tanh(highest)


@_inlined
def update(
    weights: Floats, traces: Floats, i: np.uintp, gradient: np.float32, change: np.float32, fade: np.float32
) -> None:
    """Equation 2 for one weight. The trace is left faded by γλ, ready for the next step."""
    trace = traces[i] + gradient
    weights[i] += change * trace
    traces[i] = fade * trace


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def learn(
    weights: Floats,
    traces: Floats,
    scratch: Floats,
    states: Floats,
    rewards: Floats,
    questions: Indices,
    actions: NDArray[np.int8],
    rate: np.float32,
    discount: np.float32,
    trace_decay: np.float32,
    reset_traces: bool,
) -> Floats:
    """Answer each of `questions` in turn, updating after every step. Gives the reward that each earned.

    `states` is (sentences * PREFIXES, INPUTS), `rewards` (sentences, ACTIONS ** STEPS) and `scratch`
    (4 * UNITS,). `actions` (questions, STEPS) holds the exploratory actions, and GREEDY elsewhere.
    """
    earned = np.empty(len(questions), np.float32)
    units, ahead = scratch[: 2 * UNITS], scratch[2 * UNITS :]
    stride = SET if len(weights) > SET else 0
    for episode in range(len(questions)):
        question = questions[episode]
        prefix, action = 0, actions[episode, 0]
        for step in range(STEPS):
            at, state = step * stride, question * PREFIXES + prefix
            activate(weights, at, states, state, units)
            taken, q = choose(units, action)
            prefix = prefix * ACTIONS + 1 + taken
            fade = discount * trace_decay
            if step < STEPS - 1:
                activate(weights, at + stride, states, question * PREFIXES + prefix, ahead)
                action, next_q = choose(ahead, actions[episode, step + 1])
                target = discount * next_q
            else:
                target = earned[episode] = rewards[question, prefix - PREFIXES]
                fade = _ZERO if reset_traces else fade
            change = rate * (target - q)
            # Back-propagation gives ∂Q/∂w, which is zero outside the network of the action taken.
            for unit in range(UNITS):
                above = (_ONE - q * q) * _OWNS[np.uintp(taken), unit]
                below = above * weights[_cell(at, OUTPUT, unit)] * (_ONE - units[unit] * units[unit])
                update(weights, traces, _cell(at, OUTPUT_BIAS, unit), above * _FIRST[unit], change, fade)
                update(weights, traces, _cell(at, OUTPUT, unit), above * units[unit], change, fade)
                update(weights, traces, _cell(at, HIDDEN_BIAS, unit), below, change, fade)
                for row in range(INPUTS):
                    update(
                        weights,
                        traces,
                        _cell(at, row, unit),
                        below * states[np.uintp(state), row],
                        change,
                        fade,
                    )
            for earlier in range(at):
                update(weights, traces, np.uintp(earlier), _ZERO, change, fade)
    return earned
