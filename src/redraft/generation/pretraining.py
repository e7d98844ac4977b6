"""Supervised training of the encoder-decoder (Guo, equation 4; Algorithm 1, lines 3 to 8)."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from redraft.generation.network import EncoderDecoder
from redraft.generation.tokens import END, START, Tokens, padded
from redraft.hardware import mixed_precision
from redraft.learning.muon import Muon
from redraft.training.labelling import IGNORED

WARM_UP = 0.02
RANDOM_CLASSES = 200


class Batch(NamedTuple):
    source: Tensor
    """(B, S): all of one length, so the encoder needs no padding."""
    target: Tensor
    """(B, T), each closed by END and filled with IGNORED."""

    def to(self, device: torch.device) -> "Batch":
        return Batch(self.source.to(device), self.target.to(device))


def batch_of(pairs: Sequence[tuple[Tokens, Tokens]]) -> Batch:
    sources = padded([[*source, END] for source, _ in pairs])
    targets = padded([[*target, END] for _, target in pairs], IGNORED)
    return Batch(torch.from_numpy(sources), torch.from_numpy(targets))


def epoch(pairs: Sequence[tuple[Tokens, Tokens]], tokens: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Give each pair once, in shuffled batches of about `tokens` source tokens."""
    by_length = defaultdict(list)
    for index in rng.permutation(len(pairs)):
        by_length[len(pairs[index][0]) + 1].append(pairs[index])
    groups = []
    for length, alike in by_length.items():
        # Roughly alike targets waste less on padding.
        alike.sort(key=lambda pair: len(pair[1]) + 4 * rng.random())
        size = -(-len(alike) // -(-len(alike) * length // tokens))
        groups += [alike[start : start + size] for start in range(0, len(alike), size)]
    for index in rng.permutation(len(groups)):
        yield batch_of(groups[index])


class Pretrainer:
    """Takes gradient steps on the softmax error."""

    def __init__(self, network: EncoderDecoder, targets: Iterable[Tokens]) -> None:
        # oneDNN and PyTorch each keep 1,024 compiled kernels. Batch shapes seldom repeat, so that only
        # wastes gigabytes. Both read their limit on first use.
        for limit in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
            os.environ.setdefault(limit, "16")
        self.network = network
        self.recipe = network.recipe
        self.optimisers = _optimisers(network)
        tokens = np.fromiter(chain.from_iterable([*target, END] for target in targets), np.int64)
        counts = torch.from_numpy(np.bincount(tokens, minlength=len(network.output_bias)))
        self.frequency = counts / counts.sum()

    def step(self, batch: Batch, progress: float) -> float:
        """Learn from one batch, `progress` of the way through training. Give the cost for each token."""
        recipe = self.recipe
        self.network.train()
        with mixed_precision():
            cost, tokens = self._cost(batch, sampled=progress < recipe.sampled_share)
        self.network.zero_grad()
        # AdaGrad's clip of 15 and its weight decay are on the scale of a sentence's cost.
        scale = len(batch.target) if recipe.optimiser == "adagrad" else recipe.batch_tokens
        torch.autograd.backward(cost / scale)
        nn.utils.clip_grad_norm_(self.network.parameters(), recipe.clip)
        pace = (
            1.0
            if recipe.optimiser == "adagrad"
            else min(progress / WARM_UP + 0.01, 1.0, 1.4 * (1 - progress))
        )
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.learning_rate * pace
            optimiser.step()
        self.network.eval()
        return cost.item() / tokens

    def _cost(self, batch: Batch, sampled: bool) -> tuple[Tensor, int]:
        memory, state = self.network.encode(batch.source)
        previous = nn.functional.pad(batch.target[:, :-1].clamp(min=0), (1, 0), value=START)
        outputs, _ = self.network.decode(previous, state, memory, torch.zeros_like(memory[:, :, 0]))
        real = batch.target != IGNORED
        outputs, targets = outputs[real], batch.target[real]
        if sampled:
            logits, targets = self._sampled_logits(outputs, targets)
        else:
            logits = self.network.logits(outputs)
        with torch.autocast("cpu", enabled=False):
            scores = logits.log_softmax(1)
            cost = -scores.gather(1, targets[:, None]).float().sum()
            if smoothing := self.recipe.label_smoothing:
                cost = (1 - smoothing) * cost - smoothing * scores.mean(1).float().sum()
        return cost, len(targets)

    def _sampled_logits(self, outputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Score only the batch's tokens and a few more, each corrected for its chance of being there."""
        size = len(self.frequency)
        drawn = torch.cat([targets, torch.randint(size, (RANDOM_CLASSES,), device=targets.device)])
        classes, places = torch.unique(drawn, return_inverse=True)
        chance = -torch.expm1(
            -len(targets) * self.frequency.to(classes.device)[classes] - RANDOM_CLASSES / size
        )
        logits = self.network.logits(outputs, classes)
        return logits - chance.log().to(logits.dtype), places[: len(targets)]


def _optimisers(network: EncoderDecoder) -> list[torch.optim.Optimizer]:
    recipe = network.recipe
    if recipe.optimiser == "adagrad":
        return [torch.optim.Adagrad(network.parameters(), weight_decay=recipe.weight_decay, fused=True)]
    if recipe.optimiser == "adam":
        return [
            torch.optim.AdamW(
                network.parameters(), betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True
            )
        ]
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for name, weight in network.named_parameters():
        (matrices if weight.ndim == 2 and "embedding" not in name else others).append(weight)
    return [
        Muon(matrices, weight_decay=recipe.weight_decay),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True),
    ]
