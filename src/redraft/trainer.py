"""`redraft.train`: check what was given, and hand it to the right kind of training."""

import hashlib
import logging
import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import torch

from redraft.correction.corrector import Corrector
from redraft.editor import Editor
from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.hardware import choose_device, torch_threads
from redraft.learning.budget import Clock
from redraft.learning.run import Checkpoints, Run
from redraft.loading import load
from redraft.pairs import PairData, read_pairs
from redraft.parallel import thread_count
from redraft.reviewing.decisions import read_decisions
from redraft.texts import TextData, read_texts
from redraft.training.corrector import train_corrector
from redraft.training.feedback import train_on_feedback
from redraft.training.reward_only import train_on_reward
from redraft.training.typical_errors import typical_pairs
from redraft.user_reward import RewardFunction, find_reward, read_examples

if TYPE_CHECKING:
    from redraft.correction.pretrained import Pretrained

FEWEST_PAIRS = 10
_ENOUGH_CHARACTERS = 2500
"""A few whole pages do as well as ten lines."""

log = logging.getLogger(__name__)


def train(
    data: PairData | TextData | None = None,
    *,
    dev: PairData | None = None,
    text: TextData | None = None,
    generate: bool = False,
    from_model: Editor | str | Path | None = None,
    reward: str | RewardFunction | None = None,
    feedback: str | Path | None = None,
    language_model: str | Path | None = None,
    minutes: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str | None = None,
    checkpoints: str | Path | None = None,
    resume: bool = False,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Editor:
    """Learn from (draft, target) or (source, draft, target) tuples, a file of them, or two paths.

    The other arguments are the options of `redraft train`, and `from_model` is its `--from`.
    `checkpoints` is a folder in which to keep what `resume` goes on from.
    Without `minutes`, the same data, seed and threads give the same model on a CPU.
    """
    given = {"DATA": data, "--dev": dev, "--text": text, "--generate": generate or None, "--from": from_model}
    _check_call(given | {"--reward": reward, "--feedback": feedback, "--language-model": language_model})
    if resume and checkpoints is None:
        raise UsageError("resume needs the folder of checkpoints that the stopped run was given")
    with _training_run(minutes, seed, threads) as clock:
        before = None if from_model is None else _corrector(from_model)
        editor: Editor
        if before and feedback is not None:
            decisions = [row for row in read_decisions(feedback) if row.decision and not row.by_slider]
            if not decisions:
                raise DataError(
                    f"{feedback}: nobody accepted or rejected an edit; use `redraft review` first"
                )
            editor = train_on_feedback(before, decisions, clock, seed)
        elif before and reward is not None:
            scorer = find_reward(reward)
            drafts = read_examples(data, scorer, columns, encoding)
            editor = train_on_reward(before, drafts, scorer, clock, seed)
        else:
            lines = [] if text is None else read_texts(text, encoding)
            clean = [unicodedata.normalize("NFC", line) for line in lines]
            if data is None:
                pairs, clean = typical_pairs(clean, np.random.default_rng(seed)), []
            else:
                pairs = read_pairs(cast(PairData, data), columns=columns, encoding=encoding)
            dev_pairs = None if dev is None else read_pairs(dev, columns=columns, encoding=encoding)
            _check_pairs(pairs, dev_pairs, _name(text if data is None else data), generate)
            run = Run(choose_device(device))
            if checkpoints is not None:
                start = before and [weight.tobytes() for weight in before.weights["tagger"].values()]
                facts = version("redraft"), pairs, clean, start, generate, seed
                kept = Checkpoints(Path(checkpoints), hashlib.sha256(ascii(facts).encode()).hexdigest())
                kept.begin(resume)
                run = Run(run.device, kept)
            editor = _train_on_pairs(
                pairs, dev_pairs, clean, before, generate, language_model, run, clock, seed
            )
    if editor.policy.min_confidence > 1:
        log.warning(
            "This model could not beat the unchanged drafts on held-out text, so it will make no edits. "
            "More data or more minutes may help%s.",
            "" if generate else "; --min-confidence overrides this",
        )
    editor.threads = thread_count(threads)
    return editor


def _train_on_pairs(
    pairs: list[Pair],
    dev: list[Pair] | None,
    text: list[str],
    before: Corrector | None,
    generate: bool,
    language_model: str | Path | None,
    run: Run,
    clock: Clock,
    seed: int,
) -> Editor:
    if not generate and pairs[0].source is None:
        pretrained = _pretrained(language_model, before)
        return train_corrector(
            pairs, dev=dev, run=run, clock=clock, seed=seed, text=text, before=before, pretrained=pretrained
        )
    if before or text or language_model:
        raise UsageError(
            "--from, --text and --language-model take pairs of two columns; "
            "leave them out to train a post-editor"
        )
    from redraft.generation.post_training import train_post_editor
    from redraft.generation.training import train_writer

    if generate:
        return train_writer(pairs, dev=dev, run=run, clock=clock, seed=seed)
    return train_post_editor(pairs, dev=dev, clock=clock, seed=seed)


def _pretrained(name: str | Path | None, before: Corrector | None) -> "Pretrained | None":
    """A model that had a language model keeps it."""
    if name is None:
        opinion = before.proposer.second_opinion if before else None
        return opinion.model if opinion else None
    from redraft.correction.pretrained import Pretrained

    return Pretrained.fetch(name)


@contextmanager
def _training_run(minutes: float | None, seed: int, threads: int | None) -> Iterator[Clock]:
    """Seed PyTorch and set its threads, and give both back to the caller's program as they were."""
    if minutes is not None and not 0 < minutes < math.inf:
        raise UsageError(f"--minutes {minutes}: give a number above 0")
    if not 0 <= seed < 2**63:
        raise UsageError(f"--seed {seed}: give a whole number from 0")
    with torch_threads(thread_count(threads)), torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        yield Clock.minutes(minutes)


def _check_call(options: dict[str, object]) -> None:
    given = {name for name, value in options.items() if value is not None}
    # Each way of training, with what it needs and what else it takes.
    ways = {
        "--feedback": ({"--from"}, set()),
        "--reward": ({"--from", "DATA"}, set()),
        "--generate": ({"DATA"}, {"--dev"}),
        "DATA": (set(), {"--dev", "--text", "--from", "--language-model"}),
        "--text": (set(), {"--dev", "--from", "--language-model"}),
    }
    way = next((way for way in ways if way in given), None)
    if way is None:
        raise UsageError("nothing to learn from; give DATA, --text or --feedback")
    needed, allowed = ways[way]
    if missing := sorted(needed - given):
        raise UsageError(f"{way} needs {' and '.join(missing)}")
    if extra := sorted(given - needed - allowed - {way}):
        raise UsageError(f"{way} does not go with {extra[0]}; leave one out")


def _check_pairs(pairs: Sequence[Pair], dev: Sequence[Pair] | None, name: str, generate: bool) -> None:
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


def _corrector(model: Editor | str | Path) -> Corrector:
    editor = model if isinstance(model, Editor) else load(model)
    if not isinstance(editor, Corrector):
        raise UsageError("--from takes a corrector, not a model that generates or post-edits")
    return editor


def _name(data: object) -> str:
    first = data[0] if isinstance(data, list | tuple) and data else data
    return str(first) if isinstance(first, Path) or isinstance(data, str) else "the pairs"
