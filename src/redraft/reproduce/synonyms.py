"""Johnson and Plumbley's experiments (§4 and §5), and others that look for the cause of their failures."""

import json
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redraft.atomic import atomic_file
from redraft.progress import progress_bar
from redraft.reproduce import synonyms_figures as figures
from redraft.synonyms.arithmetic import OPERATORS
from redraft.synonyms.language import Floats
from redraft.synonyms.networks import NetworkAgent, Partition, Sarsa, partition

logger = logging.getLogger(__name__)

PAPER_PERFECT = {"+": 14, "-": 0, "*": 15, "/": 57}
EPOCHS, QUICK_EPOCHS = 15_000, 150
TENTHS = [tenth / 10 for tenth in range(11)]
# The paper's text does not give the smaller ranges of its figures. γ = 0 is left out, as it cannot learn.
FEWER_DISCOUNTS, FEWER_TRACE_DECAYS = TENTHS[1:], [0.1, 0.5, 0.9]
FEWER = (FEWER_DISCOUNTS, FEWER_TRACE_DECAYS)
INITIALISATIONS = 3

Tasks = dict[str, Partition]
# For each operator, the last epoch's rewards: (discounts, trace decays, sentences).
Sweep = dict[str, Floats]


def reproduce(output: Path, quick: bool = False) -> None:
    output.mkdir(parents=True, exist_ok=True)
    epochs = QUICK_EPOCHS if quick else EPOCHS
    tasks = paper_tasks()
    grid = sweep("the grid", tasks, (TENTHS, TENTHS), epochs=epochs)
    logger.info(f"perfect agents of 121: {perfect(grid)}; the paper had {PAPER_PERFECT}")

    cells = np.ix_(*([TENTHS.index(value) for value in values] for values in FEWER))
    repeats = [{operator: rewards[cells] for operator, rewards in grid.items()}]
    repeats += [
        sweep(f"initialisation {n + 1}", tasks, FEWER, n, epochs=epochs) for n in range(1, INITIALISATIONS)
    ]
    causes = {"as in the paper": repeats[0], **change_one_thing(tasks, epochs)}
    # Had the paper counted sentences as epochs, its training would have been 60 times shorter.
    short = sweep("a short grid", tasks, (TENTHS, TENTHS), epochs=epochs // 60)

    results: dict[str, Any] = {
        "epochs": epochs,
        "perfect": perfect(grid),
        "paper_perfect": PAPER_PERFECT,
        "perfect_after_a_sixtieth": perfect(short),
        "perfect_of_30": {name: perfect(result) for name, result in causes.items()},
        "perfect_of_12_by_discount": {name: perfect_by_discount(result) for name, result in causes.items()},
        "mean_synonyms": {operator: synonym_counts(task).mean() for operator, task in tasks.items()},
        "failures_by_synonyms": failures_by_synonyms(tasks, grid),
        "mean_final_reward": {operator: rewards.tolist() for operator, rewards in mean_final(grid).items()},
    }
    with atomic_file(output / "results.json") as stream:
        stream.write(json.dumps(results, indent=1).encode() + b"\n")
    figures.save(figures.heat_maps(mean_final(grid), TENTHS), output / "grid.png")
    figures.save(figures.causes(FEWER_DISCOUNTS, results["perfect_of_12_by_discount"]), output / "causes.png")
    for number, operator in enumerate(OPERATORS, 1):
        rewards = np.array([mean_final(repeat)[operator] for repeat in repeats])
        figures.save(figures.reliability(number, operator, rewards, *FEWER), output / f"figure-{number}.png")
    logger.info(f"wrote results.json and the figures to {output}")


def paper_tasks() -> Tasks:
    return {operator: partition(operator) for operator in OPERATORS}


def sweep(
    label: str, tasks: Tasks, axes: Sequence[Sequence[float]], initialisation: int = 0, **settings: Any
) -> Sweep:
    """Train an agent for each partition, γ and λ. Its seed depends on those and the initialisation alone."""

    def train(job: tuple[str, float, float]) -> Floats:
        operator, discount, trace_decay = job
        seed = [initialisation, OPERATORS.index(operator), TENTHS.index(discount), TENTHS.index(trace_decay)]
        return NetworkAgent(tasks[operator], Sarsa(discount, trace_decay, **settings), seed).train()

    jobs = list(product(tasks, axes[0], axes[1]))
    rewards: dict[str, list[Floats]] = {operator: [] for operator in tasks}
    with progress_bar(label) as show, ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, (job, earned) in enumerate(zip(jobs, pool.map(train, jobs), strict=True), 1):
            rewards[job[0]].append(earned)
            show(done / len(jobs))
    return {operator: np.reshape(earned, (*map(len, axes), -1)) for operator, earned in rewards.items()}


def change_one_thing(tasks: Tasks, epochs: int) -> dict[str, Sweep]:
    scarce = {operator: with_one_synonym(task) for operator, task in tasks.items()}
    changes: dict[str, tuple[Tasks, dict[str, Any]]] = {
        "exploration 0.8": (tasks, {"exploration": 0.8}),
        "exploration 0.1": (tasks, {"exploration": 0.1}),
        "exploration 0.01": (tasks, {"exploration": 0.01}),
        "one synonym paid": (scarce, {}),
        "traces never reset": (tasks, {"reset_traces": False}),
        "networks for each step": (tasks, {"networks_per_step": True}),
    }
    return {
        name: sweep(name, task, FEWER, epochs=epochs, **change) for name, (task, change) in changes.items()
    }


def with_one_synonym(task: Partition) -> Partition:
    """Pay for only the first answer with each meaning. The others count as the nearest of misses."""
    right = task.rewards == 1
    unpaid = right & (right.cumsum(axis=1) > 1)
    return replace(task, rewards=np.where(unpaid, task.rewards[~right].max(), task.rewards))


def mean_final(result: Sweep) -> Sweep:
    return {operator: rewards.mean(axis=-1) for operator, rewards in result.items()}


def perfect(result: Sweep) -> dict[str, int]:
    return {operator: int((rewards == 1).sum()) for operator, rewards in mean_final(result).items()}


def perfect_by_discount(result: Sweep) -> list[int]:
    return [int(count) for count in (np.array(list(mean_final(result).values())) == 1).sum(axis=(0, 2))]


def synonym_counts(task: Partition) -> NDArray[np.int64]:
    """How many of the 64 answers are paid in full, for each sentence."""
    return np.asarray(np.sum(task.rewards == 1, axis=1))


def failures_by_synonyms(tasks: Tasks, grid: Sweep) -> dict[int, float]:
    """How often a sentence ends without a synonym where γ > 0, by the number that it has (§5)."""
    counts = np.concatenate([synonym_counts(task) for task in tasks.values()])
    failures = np.concatenate([(grid[operator][1:] < 1).mean(axis=(0, 1)) for operator in tasks])
    return {int(count): float(failures[counts == count].mean()) for count in np.unique(counts)}
