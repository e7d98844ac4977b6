"""`redraft.train`: check what was given, and hand it to the right kind of training."""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from redraft.editor import Editor
from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.learning.budget import Clock
from redraft.pairs import PairData, read_pairs
from redraft.parallel import all_cores

FEWEST_PAIRS = 10
_ENOUGH_CHARACTERS = 2500
"""A few whole pages do as well as ten lines."""

log = logging.getLogger(__name__)


def train(
    data: PairData,
    *,
    dev: PairData | None = None,
    generate: bool = False,
    minutes: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Editor:
    """Learn from (draft, target) or (source, draft, target) tuples, a file of them, or two paths.

    `minutes` limits the wall-clock time. Without it, the same data, seed and threads give the same model.
    With `generate`, the pairs are (source, target), and the model writes its own drafts.
    """
    with training_run(minutes, seed, threads) as clock:
        pairs = read_pairs(data, columns=columns, encoding=encoding)
        dev_pairs = None if dev is None else read_pairs(dev, columns=columns, encoding=encoding)
        _check(pairs, dev_pairs, _name(data), generate)
        editor: Editor
        if generate:
            from redraft.generation.training import train_writer

            editor = train_writer(pairs, dev=dev_pairs, clock=clock, seed=seed)
        elif pairs[0].source is not None:
            from redraft.generation.training import train_post_editor

            editor = train_post_editor(pairs, dev=dev_pairs, clock=clock, seed=seed)
        else:
            from redraft.training.corrector import train_corrector

            editor = train_corrector(pairs, dev=dev_pairs, clock=clock, seed=seed)
    if editor.policy.min_confidence > 1:
        log.warning(
            "This model could not beat the unchanged drafts on held-out text, so it will make no edits. "
            "More pairs or more minutes may help; --min-confidence overrides this."
        )
    editor.threads = threads or editor.threads
    return editor


@contextmanager
def training_run(minutes: float | None, seed: int, threads: int | None) -> Iterator[Clock]:
    """Seed PyTorch and set its threads, and give both back to the caller's program as they were."""
    if minutes is not None and not 0 < minutes < math.inf:
        raise UsageError(f"--minutes {minutes}: give a number above 0")
    if not 0 <= seed < 2**63:
        raise UsageError(f"--seed {seed}: give a whole number from 0")
    if threads is not None and threads < 1:
        raise UsageError(f"--threads {threads}: give 1 or more")
    threads_before = torch.get_num_threads()
    torch.set_num_threads(threads or all_cores())
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():  # type: ignore[no-untyped-call]
            torch.manual_seed(seed)
            yield Clock.minutes(minutes)
    finally:
        torch.set_num_threads(threads_before)


def _check(pairs: Sequence[Pair], dev: Sequence[Pair] | None, name: str, generate: bool) -> None:
    if len(pairs) < FEWEST_PAIRS and sum(len(pair.draft) for pair in pairs) < _ENOUGH_CHARACTERS:
        raise DataError(
            f"{name}: too few pairs to learn from ({len(pairs)}); give at least {FEWEST_PAIRS}, "
            "and hundreds if you can"
        )
    has_source = pairs[0].source is not None
    if generate and has_source:
        raise DataError(f"{name}: --generate takes two columns, source and target; name them with --columns")
    if not generate and all(pair.draft == pair.target for pair in pairs):
        raise DataError(
            f"{name}: every draft equals its target, so there is nothing to learn; add corrections"
        )
    if dev is not None and (not dev or (dev[0].source is not None) != has_source):
        raise DataError(f"--dev: give pairs with the same columns as {name}")


def _name(data: PairData) -> str:
    first = data[0] if isinstance(data, list | tuple) and data else data
    return os.fspath(first) if isinstance(first, str | os.PathLike) else "the pairs"
