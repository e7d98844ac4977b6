"""Pretrain the two encoder-decoders, and keep them so that a second run need not."""

import copy
import json
import logging
import zlib
from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.torch
import torch

from redraft.atomic import atomic_file
from redraft.generation.drafter import Drafter
from redraft.generation.network import Eager, EncoderDecoder
from redraft.generation.pretraining import Batch, Pretrainer, epoch
from redraft.generation.recipes import PAPER, Recipe
from redraft.generation.tokens import END
from redraft.generation.training import export_network
from redraft.learning.budget import Clock
from redraft.reproduce.guo.corpus import LONGEST, Corpus
from redraft.schedules import linear

logger = logging.getLogger(__name__)

CHECKS = 20
CHECKED_SENTENCES = 400
REAL_SHARE = 0.05
SHORT_AT_FIRST = 0.12
"""The share of training over which spliced sentences grow to their full length."""


class Pretrained(NamedTuple):
    network: EncoderDecoder
    drafter: Drafter
    curve: list[dict[str, float]]


def pretrained(corpus: Corpus, recipe: Recipe, epochs: int, minutes: float, path: Path) -> Pretrained:
    """Train until `epochs` or `minutes` run out, unless `path` holds a network trained just so."""
    torch.manual_seed(0)
    network = EncoderDecoder(recipe, len(corpus.words)).eval()
    key = repr((recipe, epochs, minutes, zlib.crc32("\n".join(corpus.train).encode())))
    if curve := _restore(network, key, path):
        logger.info("Reusing %s; delete it to train afresh.", path)
    else:
        curve = _pretrain(network, corpus, epochs, Clock.minutes(minutes))
        weights = {name: weight.detach() for name, weight in network.named_parameters()}
        with atomic_file(path) as file:
            file.write(safetensors.torch.save(weights, {key: json.dumps(curve)}))
    return Pretrained(network.requires_grad_(False), Drafter(export_network(network), corpus.words), curve)


def real_batches(corpus: Corpus, tokens: int, random: np.random.Generator) -> Iterator[Batch]:
    pairs = [(sentence, sentence) for sentence in corpus.encoded]
    return chain.from_iterable(epoch(pairs, tokens, random) for _ in count())


def _restore(network: EncoderDecoder, key: str, path: Path) -> list[dict[str, float]]:
    try:
        with safetensors.safe_open(path, "pt") as saved:
            curve: list[dict[str, float]] = json.loads((saved.metadata() or {})[key])
            for name, weight in network.named_parameters():
                weight.data = saved.get_tensor(name).clone()
    except (FileNotFoundError, KeyError, safetensors.SafetensorError):
        return []
    return curve


def _pretrain(network: EncoderDecoder, corpus: Corpus, epochs: int, clock: Clock) -> list[dict[str, float]]:
    """Leave the network with the weights that drafted the validation sentences best (§4.1)."""
    trainer = Pretrainer(network, corpus.encoded)
    drafter = Drafter(Eager(network), corpus.words)
    next_batch = _batches(corpus, network.recipe)
    epoch_tokens = sum(len(sentence) + 1 for sentence in corpus.encoded)
    validation = corpus.validation[:CHECKED_SENTENCES]
    curve: list[dict[str, float]] = []
    costs: list[float] = []
    tokens, best = 0, network.state_dict()

    def check() -> None:
        nonlocal best
        bleu = float(corpus.bleu(validation, drafter.draft(validation)).mean())
        if all(bleu >= point["bleu"] for point in curve):
            best = copy.deepcopy(network.state_dict())
        curve.append({"epochs": tokens / epoch_tokens, "cost": float(np.mean(costs)), "bleu": bleu})
        costs.clear()

    for progress in clock.steps(1 + epochs * epoch_tokens // network.recipe.batch_tokens, "Pretraining"):
        if progress * CHECKS >= len(curve) + 1:
            check()
        batch = next_batch(progress)
        costs.append(trainer.step(batch, progress))
        tokens += batch.source.numel()
    check()
    network.load_state_dict(best)
    return curve


def _batches(corpus: Corpus, recipe: Recipe) -> Callable[[float], Batch]:
    """The paper reads its sentences over and over. We mostly splice new ones, short ones first."""
    random = np.random.default_rng(0)
    real = real_batches(corpus, recipe.batch_tokens, random)

    def next_batch(progress: float) -> Batch:
        if recipe == PAPER or (progress > SHORT_AT_FIRST and random.random() < REAL_SHARE):
            return next(real)
        length = len(corpus.encoded[random.integers(len(corpus.encoded))])
        length = 1 + int((length - 1) * linear(6 / LONGEST, 1, progress / SHORT_AT_FIRST))
        sentences = corpus.spliced(recipe.batch_tokens // (length + 1), length, random)
        tokens = torch.from_numpy(np.pad(sentences, [(0, 0), (0, 1)], constant_values=END))
        return Batch(tokens, tokens)

    return next_batch
