"""Table 1, Figures 2 and 3, and the comparisons that §3.5 reports without numbers."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from redraft import sample
from redraft.atomic import atomic_file
from redraft.candidates import Candidates, Scores
from redraft.formats.decoding import open_text
from redraft.generation import rewrites
from redraft.generation.drafter import Drafter
from redraft.generation.judges import Likelihood, Resemblance
from redraft.generation.recipes import ONE_VECTOR, PAPER
from redraft.generation.training import rewriting_task
from redraft.graph import GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import exploring
from redraft.pairs import read_pairs
from redraft.reproduce.guo import figures
from redraft.reproduce.guo.algorithm import BATCH, READING, Decoder, Decoding, train_decoder
from redraft.reproduce.guo.corpus import Corpus
from redraft.reproduce.guo.drafting import Pretrained, pretrained
from redraft.rewards import sentence_bleu
from redraft.state import State
from redraft.training.networks import export_q_network
from redraft.training.practice import in_rounds, learn_to_choose

logger = logging.getLogger(__name__)

PAPER_TABLE = {"seen": {"draft": 0.425, "edited": 0.494}, "unseen": {"draft": 0.107, "edited": 0.228}}
TEST_EPSILONS = (0.0, 0.05, 0.1, 0.2, 0.5)
RESAMPLES = 1000

COMPARISONS: dict[str, dict[str, Any]] = {
    "as in the paper": {},
    "joint training": {"states": "joint"},
    "no softmax signal": {"states": "no softmax"},
    "no replay": {"capacity": BATCH},
    "plain exploration": {"biased": False},
    "replay by reward": {"priority": "reward"},
    "replay by BLEU": {"priority": "score"},
    "replay by TD error": {"priority": "error"},
}

Results = dict[str, Any]


@dataclass(frozen=True)
class Scale:
    """How much is run. Steps are those over which ε falls, of which the paper has 2,000,000."""

    paper_epochs: int = 20
    best_minutes: float = 20.0
    table_steps: int = 20_000
    comparison_steps: int = 5000
    reading_steps: int = 2500
    rewriting_sentences: int = 3000
    table_sentences: int = 1000
    comparison_sentences: int = 200
    minutes_each: float = 10.0
    """A cap on every other piece of training, which only a slow machine should reach."""


QUICK = Scale(4, 0.6, 600, 200, 100, 200, 50, 20, 0.25)


def reproduce(output: Path, data: Path | None = None, quick: bool = False) -> None:
    if data is None:
        lines = [pair.target for pair in read_pairs(sample.TRAIN)]
    else:
        with open_text(data) as file:
            lines = list(file.lines())
    corpus = Corpus.split(lines, data or sample.TRAIN)
    output.mkdir(parents=True, exist_ok=True)
    # Gates that have closed leave numbers so small that the CPU takes a slow path.
    torch.set_flush_denormal(True)
    try:
        results = run_experiments(corpus, QUICK if quick else Scale(), output)
    finally:
        torch.set_flush_denormal(False)
    tables = figures.tables(results)
    for name, text in ("results.json", json.dumps(results, indent=1)), ("tables.md", tables):
        with atomic_file(output / name) as stream:
            stream.write(text.encode() + b"\n")
    figures.draw(results, output)
    logger.info("%s\n\nWrote results.json, tables.md and two figures to %s", tables, output)


def run_experiments(corpus: Corpus, scale: Scale, output: Path) -> Results:
    logger.info(
        f"ε falls over {scale.table_steps:,} steps ({scale.comparison_steps:,} to compare), not 2,000,000."
    )
    paper = pretrained(
        corpus, PAPER, scale.paper_epochs, scale.minutes_each, output / "drafter-paper.safetensors"
    )
    best = pretrained(corpus, ONE_VECTOR, 1000, scale.best_minutes, output / "drafter-best.safetensors")
    tests = {"seen": corpus.seen[: scale.table_sentences], "unseen": corpus.unseen[: scale.table_sentences]}
    few = corpus.unseen[: scale.comparison_sentences]
    table: Results = {}

    def add_row(name: str, decoder: Decoder, splits: Sequence[str] = tuple(tests)) -> None:
        table[name] = {split: measure(decoder, corpus, tests[split]) for split in splits}
        logger.info("%s, unseen: %s", name, figures.summary(table[name]["unseen"]))

    def trained(base: Pretrained, decoding: Decoding, steps: int) -> tuple[Decoder, list[dict[str, float]]]:
        # Our drafter gets most sentences right, and little is learned from those.
        sentences = (
            corpus.sample if base is paper else lambda count, random: _misdrafted(corpus, base, count, random)
        )
        decoding = replace(decoding, exploring_steps=steps)
        return train_decoder(base.network, corpus, sentences, decoding, Clock.minutes(scale.minutes_each))

    rewriter = _rewriter(corpus, best.drafter, scale)
    add_row("our recipe", rewriter)
    add_row("our recipe, likelihood in place of Q", rewriter._replace(values=rewrites.likelier), ["unseen"])
    add_row("paper's recipe, top 1", trained(paper, Decoding(), scale.table_steps)[0])
    top_five, rewards = trained(paper, Decoding(top=5), scale.table_steps)
    add_row("paper's recipe, top 5", top_five)
    reader, _ = trained(best, READING, scale.reading_steps)
    add_row("our drafter, top 5, Q reads the source", reader)
    add_row("our drafter, top 5, oracle", reader._replace(values=oracle), ["unseen"])

    comparisons: Results = {}
    for name, changes in COMPARISONS.items():
        comparisons[name] = {}
        for column, reads in ("blind", False), ("reading", True):
            decoder, _ = trained(
                paper, Decoding(top=5, reads_source=reads, **changes), scale.comparison_steps
            )
            comparisons[name][column] = measure(decoder, corpus, few)
            logger.info("%s, %s: %s", name, column, figures.summary(comparisons[name][column]))

    explorers = {
        epsilon: top_five._replace(policy=exploring(top_five.policy, epsilon)) for epsilon in TEST_EPSILONS
    }
    return {
        **table["our recipe"],
        "table": table,
        "paper": PAPER_TABLE,
        "comparisons": comparisons,
        "test_exploration": {
            epsilon: measure(decoder, corpus, few) for epsilon, decoder in explorers.items()
        },
        "curves": {"paper": paper.curve, "best": best.curve, "reward": rewards},
        "scale": asdict(scale) | {"training_sentences": len(corpus.train)},
    }


def measure(decoder: Decoder, corpus: Corpus, sentences: list[str]) -> Results:
    """Mean smoothed BLEU, and a paired bootstrap interval (95%) for what editing gained."""
    finals = decoder.decode(corpus, sentences)
    drafts, texts = [final.draft for final in finals], [final.text for final in finals]
    before, after = corpus.bleu(sentences, drafts), corpus.bleu(sentences, texts)
    gains = np.random.default_rng(0).choice(after - before, (RESAMPLES, len(sentences))).mean(1)
    return {
        "draft": before.mean(),
        "edited": after.mean(),
        "gain_interval": np.percentile(gains, [2.5, 97.5]).tolist(),
        "strict_draft": corpus.bleu(sentences, drafts, strict=True).mean(),
        "strict_edited": corpus.bleu(sentences, texts, strict=True).mean(),
        "steps": np.mean([len(final.steps) for final in finals]),
        "sentences": len(sentences),
    }


def oracle(states: Sequence[State], candidates: Candidates) -> Scores:
    """With the answer in hand, an edit is worth what it gains at once."""
    gains = np.zeros(len(candidates), np.float32)
    bounds = candidates.bounds(len(states))
    for row, state in enumerate(states):
        target = state.source or ""
        now = sentence_bleu(state.text, target)
        for index in range(bounds[row], bounds[row + 1]) if now < 1 else ():
            parts = state.text[: candidates.start[index]], state.text[candidates.end[index] :]
            gains[index] = sentence_bleu(candidates.replacement[index].join(parts), target) - now
    return Scores(gains, np.ones_like(gains))


def _rewriter(corpus: Corpus, drafter: Drafter, scale: Scale) -> Decoder:
    """The editing that `redraft generate` does, with judges that know only the source's vector and length."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    proposer = rewrites.Rewrites(drafter, [Likelihood(drafter), Resemblance(drafter)], early=1.0)
    rounds = in_rounds(proposer, corpus.drafted(drafter, corpus.invent(scale.rewriting_sentences, random)))
    network = learn_to_choose(rewriting_task(proposer), rounds, Clock.minutes(scale.minutes_each), random)
    return Decoder(drafter, proposer, GraphValues(export_q_network(network)), rewrites.POLICY)


def _misdrafted(corpus: Corpus, base: Pretrained, count: int, random: np.random.Generator) -> list[str]:
    """Invented sentences, those first whose drafts are wrong."""
    pairs = corpus.drafted(base.drafter, corpus.invent(2 * count, random))
    return [pair.target for pair in sorted(pairs, key=lambda pair: pair.draft == pair.target)[:count]]
