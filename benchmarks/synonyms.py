"""Measure the synonym agents: python benchmarks/synonyms.py {speed,reliability,sarsa,held-out,larger}"""

import argparse
import operator
import time

import numpy as np

from redraft.reproduce.synonyms import EPOCHS, TENTHS, paper_tasks, perfect, sweep
from redraft.synonyms import TwinAgent, reference
from redraft.synonyms.arithmetic import OPERATORS, arithmetic
from redraft.synonyms.kernel import ACTIONS, GREEDY, STEPS
from redraft.synonyms.logic import logic
from redraft.synonyms.networks import NetworkAgent, Sarsa, partition
from redraft.synonyms.table import TableAgent


def speed():
    """The paper's grid, against one plain NumPy agent that runs a fifteenth of the epochs."""
    tasks = paper_tasks()
    wall, cpu = time.perf_counter(), time.process_time()
    grid = sweep("the grid", tasks, (TENTHS, TENTHS))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    answers = EPOCHS * sum(rewards.size for rewards in grid.values())
    print(f"484 agents: {wall:.1f} s, {cpu:.1f} CPU-s, perfect {perfect(grid)}")

    random, task, sarsa = np.random.default_rng(0), tasks["+"], Sarsa(0.9, 0.5)
    questions = np.tile(np.arange(len(task.rewards)), EPOCHS // 15)
    shape = (len(questions), STEPS)
    actions = np.where(
        random.random(shape) < sarsa.exploration / 2, random.integers(ACTIONS, size=shape), GREEDY
    )
    weights = reference.unpack(NetworkAgent(task, sarsa).weights)
    start = time.process_time()
    reference.learn(weights, task, sarsa, questions, actions)
    plain, fast = (time.process_time() - start) / len(questions), cpu / answers
    print(f"CPU an answer: kernel {fast * 1e6:.2f} µs, NumPy {plain * 1e6:.0f} µs, ratio {plain / fast:.0f}")


def reliability(seeds=1000, table_seeds=100, table_epochs=2000):
    language = arithmetic()
    perfect_agents = {True: 0, False: 0}
    for seed in range(seeds):
        agent = TwinAgent(language, seed).train()
        for copies, questions in ((True, language.sentences), (False, language.answerable())):
            guesses = np.array([agent.rank(question, copies=copies)[0] for question in questions])
            perfect_agents[copies] += (language.reward(questions, guesses, copies=copies) == 1).all()
    print(f"twin, of {seeds}: paper's reward {perfect_agents[True]}, no copies {perfect_agents[False]}")

    for copies, possible in ((True, len(language.sentences)), (False, len(language.answerable()))):
        first_perfect, still_perfect = [], 0
        for seed in range(table_seeds):
            table, right = TableAgent(language, seed, copies=copies), []
            for _ in range(table_epochs):
                table.epoch()
                right.append((language.reward(language.sentences, table.answers(), copies=copies) == 1).sum())
            first_perfect.append(right.index(possible) + 1 if possible in right else np.inf)
            still_perfect += right[-1] == possible
        print(f"table, copies {copies}: {still_perfect} of {table_seeds}, by epoch {max(first_perfect)}")


def sarsa(seeds=1000):
    """The paper's learner with a set of networks for each step."""
    for epochs, copies in ((500, True), (500, False), (4000, True)):
        settings = Sarsa(0.9, 0.5, epochs, networks_per_step=True)
        tasks = list(enumerate(partition(sign, copies=copies) for sign in OPERATORS))
        solved = sum(all(solves(task, settings, [seed, i]) for i, task in tasks) for seed in range(seeds))
        print(f"Sarsa(λ) for {epochs} epochs, copies {copies}: {solved} of {seeds}", flush=True)


def solves(task, settings, seed):
    agent = NetworkAgent(task, settings, seed)
    agent.train()
    return (agent.test() == 1)[task.rewards.max(axis=1) == 1].all()


def held_out(splits=50):
    """Operands 0 to 9. A fifth of the sentences are neither asked nor answered in training."""
    language = arithmetic(9)
    checks = {"twin": [], "swap the operands, then random order": [], "random order": []}
    signs, asked, printed, wrong = [], 0, 0, 0
    for seed in range(splits):
        random = np.random.default_rng(seed)
        unseen, seen = np.split(random.permutation(language.sentences), [len(language.sentences) // 5])
        agent = TwinAgent(language, seed).train(sentences=seen)
        asked += len(unseen)
        for question in np.intersect1d(unseen, language.answerable()):
            text, ranked = language.text(question), agent.rank(question)
            shuffled = random.permutation(ranked)
            swapped = np.ravel_multi_index(language.choices(question)[::-1], language.shape)
            swap_first = shuffled[np.argsort(shuffled != swapped, kind="stable")]
            for counts, order in zip(checks.values(), (ranked, swap_first, shuffled), strict=True):
                counts.append(checks_needed(language, question, order))
            signs.append(text.split()[1])
            answers = agent.synonyms(text)
            printed += len(answers)
            wrong += sum(answer == text or calculate(answer) != calculate(text) for answer in answers)
    print(
        f"{len(signs)} of {asked} held-out sentences have a synonym; {wrong} of {printed} answers are wrong"
    )
    for name, counts in checks.items():
        print(f"{name}: {summary(counts)}")
    for sign in OPERATORS:
        print(f"twin on {sign}: {summary(np.array(checks['twin'])[np.array(signs) == sign])}")


def calculate(text):
    """A second opinion on the meaning, which shares no code with the package."""
    left, sign, right = text.split()
    operation = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}[sign]
    return operation(int(left), int(right))


def larger(seeds=3, questions=50):
    languages = {"logic": logic(), "0-9, 3 operands": arithmetic(9, 3), "0-99": arithmetic(99)}
    for name, language in languages.items():
        twin, blind, seconds = [], [], 0
        for seed in range(seeds):
            random, start = np.random.default_rng(seed), time.process_time()
            agent = TwinAgent(language, seed).train()
            seconds += (time.process_time() - start) / seeds
            for question in random.choice(language.answerable(), questions, replace=False):
                ranked = agent.rank(question)
                twin.append(checks_needed(language, question, ranked))
                blind.append(checks_needed(language, question, random.permutation(ranked)))
        print(f"{name}, {len(language.sentences)} sentences, {seconds:.1f} CPU-s")
        print(f"  twin: {summary(twin)}\n  random order: {summary(blind)}")


def checks_needed(language, question, order):
    return language.same_meaning(question, order).argmax() + 1


def summary(checks):
    return f"first guess right {np.mean(np.equal(checks, 1)):.1%}, {np.mean(checks):.2f} checks an answer"


if __name__ == "__main__":
    parts = {
        "speed": speed,
        "reliability": reliability,
        "sarsa": sarsa,
        "held-out": held_out,
        "larger": larger,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
