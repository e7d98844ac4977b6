"""Supervised training of the tagger, on real drafts and on new ones."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, SPACE
from redraft.correction.lattice import KEEP
from redraft.learning.budget import Clock
from redraft.learning.precision import mixed_precision
from redraft.training.labelling import IGNORED, Tagged
from redraft.training.networks import Tagger
from redraft.training.noise import Noiser

CROP, BATCH = 64, 48
SYNTHETIC = 0.6
REWRAPPED = 0.25
LEARNING_RATE = 6e-3
MUON_RATE = 1e-2
_BATCHES_A_DRAW = 50


def fit_tagger(
    tagger: Tagger,
    real: Tagged,
    noiser: Noiser,
    steps: int,
    clock: Clock,
    random: np.random.Generator,
    pace: float = 1.0,
) -> None:
    matrices = [p for n, p in tagger.named_parameters() if "weight_" in n and MUON_RATE]
    others = [p for n, p in tagger.named_parameters() if not ("weight_" in n and MUON_RATE)]
    optimisers = [torch.optim.AdamW(others, LEARNING_RATE, (0.9, 0.98), weight_decay=0.03, fused=True)]
    if matrices:
        optimisers.append(
            torch.optim.Muon(matrices, MUON_RATE, weight_decay=0.03, adjust_lr_fn="match_rms_adamw")
        )
    tagger.train()
    for progress, batch in zip(
        clock.steps(steps, "Learning the errors"), _batches(real, noiser, random), strict=False
    ):
        symbols, change, insertion = batch
        with mixed_precision():
            change_chances, insertion_chances = tagger(symbols)
        loss = functional.nll_loss(change_chances.flatten(0, 1), change.flatten(), reduction="sum")
        loss += functional.nll_loss(insertion_chances.flatten(0, 1), insertion.flatten(), reduction="sum")
        tagger.zero_grad()
        (loss / symbols.numel()).backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = (
                pace * optimiser.defaults["lr"] * min(0.1 + progress / 0.02, 1, (1 - progress) / 0.7)
            )
            optimiser.step()


def _batches(real: Tagged, noiser: Noiser, random: np.random.Generator) -> Iterator[Tensor]:
    """Without end, each of shape (3, CROP, BATCH)."""
    cells = np.stack(real)
    crops = BATCH * _BATCHES_A_DRAW
    new_crops = int(SYNTHETIC * crops)
    while True:
        new = np.stack(noiser.draw(new_crops * CROP, random))
        starts = random.integers(cells.shape[1], size=crops - new_crops)
        drawn = np.concatenate([_crop(cells, starts), _crop(new, np.arange(new_crops) * CROP)], 2)
        _rewrap(drawn, random)
        yield from torch.from_numpy(drawn[:, :, random.permutation(crops)]).long().split(BATCH, 2)


def _crop(cells: Ints, starts: Ints) -> Ints:
    return cells.take(np.arange(CROP)[:, None] + starts, axis=1, mode="wrap")


def _rewrap(crops: Ints, random: np.random.Generator) -> None:
    """In some crops, move the line ends: in users' files they need not be where rows end."""
    symbols, change, _ = crops
    gaps = (symbols == NEWLINE) | ((symbols == SPACE) & (change == KEEP))
    gaps &= random.random(symbols.shape[1]) < REWRAPPED
    breaks = random.random(gaps.sum()) < 0.1
    symbols[gaps], change[gaps] = np.where(breaks, NEWLINE, SPACE), np.where(breaks, IGNORED, KEEP)
