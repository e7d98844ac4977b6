"""Supervised training of the tagger, on real drafts and on new ones."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, SPACE
from redraft.correction.lattice import KEEP
from redraft.hardware import mixed_precision
from redraft.learning.budget import Clock
from redraft.learning.muon import Muon
from redraft.learning.run import Run
from redraft.schedules import linear
from redraft.training.labelling import IGNORED, Tagged
from redraft.training.networks import Tagger
from redraft.training.noise import Noiser

CROP, BATCH = 64, 40
REWRAPPED = 0.25
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.08
_BATCHES_A_DRAW = 50


def fit_tagger(
    tagger: Tagger,
    batches: Iterator[Tensor],
    steps: int,
    pace: float,
    run: Run,
    clock: Clock,
    random: np.random.Generator,
) -> None:
    """`pace` scales the learning rate: below 1 for a tagger that has been trained before."""
    # For the same time, Muon on the LSTM's matrices reaches a clearly lower loss than AdamW.
    matrices = [weight for name, weight in tagger.named_parameters() if ".weight_" in name]
    others = [weight for name, weight in tagger.named_parameters() if ".weight_" not in name]
    optimisers = [
        Muon(matrices, LEARNING_RATE, WEIGHT_DECAY),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True),
    ]
    tagger.train()
    for progress in run.stage(tagger, optimisers, steps, "Learning the errors", clock, random):
        symbols, *labels = next(batches).to(run.device)
        with mixed_precision():
            heads = tagger(symbols)
        loss = sum(
            functional.nll_loss(chances.flatten(0, 1), right.flatten(), reduction="sum")
            for chances, right in zip(heads, labels, strict=True)
        )
        tagger.zero_grad()
        torch.autograd.backward(loss / symbols.numel())
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        warm_up, cool_down = linear(0.1, 1, progress / 0.02), linear(1, 0, (progress - 0.3) / 0.7)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = pace * LEARNING_RATE * warm_up * cool_down
            optimiser.step()


def batches(real: Tagged, noiser: Noiser, synthetic: float, random: np.random.Generator) -> Iterator[Tensor]:
    """Without end, each of shape (3, CROP, BATCH)."""
    cells = np.stack(real)
    crops = BATCH * _BATCHES_A_DRAW
    new_crops = int(synthetic * crops)
    while True:
        new = np.stack(noiser.draw(new_crops * CROP, random))
        starts = random.integers(cells.shape[1], size=crops - new_crops)
        drawn = np.concatenate([_crop(cells, starts), _crop(new, np.arange(new_crops) * CROP)], 2)
        _rewrap(drawn, random)
        yield from torch.split(torch.from_numpy(drawn[:, :, random.permutation(crops)]).long(), BATCH, 2)


def _crop(cells: Ints, starts: Ints) -> Ints:
    return cells.take(np.arange(CROP)[:, None] + starts, axis=1, mode="wrap")


def _rewrap(crops: Ints, random: np.random.Generator) -> None:
    """In some crops, move the line ends: in users' files they need not be where rows end."""
    symbols, change, _ = crops
    gaps = (symbols == NEWLINE) | ((symbols == SPACE) & (change == KEEP))
    gaps &= random.random(symbols.shape[1]) < REWRAPPED
    breaks = random.random(gaps.sum()) < 0.1
    symbols[gaps], change[gaps] = np.where(breaks, NEWLINE, SPACE), np.where(breaks, IGNORED, KEEP)
