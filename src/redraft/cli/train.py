"""Learn a model from pairs of drafts and their corrections."""

import argparse
import logging
import time
from pathlib import Path

from redraft.cli.pair_arguments import add_pair_arguments

log = logging.getLogger(__name__)

EXAMPLE = "redraft train pairs.tsv -o model --minutes 5"

_SECONDS_TO_SAVE = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pair_arguments(parser, "*")
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", type=Path, required=True, help="the folder to write the model to")
    add("--dev", metavar="FILE", type=Path, help="pairs to choose the threshold on (default: part of DATA)")
    add("--text", metavar="FILE", nargs="+", type=Path, help="right text or word lists; enough on its own")
    add("--from", metavar="MODEL", dest="from_model", type=Path, help="go on from this model")
    add("--reward", metavar="MODULE:FUNCTION", help="with --from: DATA is drafts, and this scores outputs")
    add("--feedback", metavar="EDITS.jsonl", type=Path, help="with --from: learn from a review's decisions")
    add("--language-model", metavar="NAME", help="a Hugging Face name or a folder: slow, but more thorough")
    add("--generate", action="store_true", help="the pairs are sources and targets: learn to write drafts")
    add("--minutes", metavar="N", type=float, help="a limit on the time (default: follows from the data)")
    add("--seed", metavar="N", type=int, default=0, help="without --minutes, it fixes the model (default: 0)")
    add("--threads", metavar="N", type=int, help="how many threads to use (default: one for each core)")
    add("--device", metavar="NAME", help="such as cpu or cuda:1 (default: a CUDA GPU if there is one)")
    add("--resume", action="store_true", help="go on from where this same command was stopped")


def run(options: argparse.Namespace) -> None:
    began = time.monotonic()
    from redraft.cli.allocator import keep_freed_memory
    from redraft.model_folder import check_writable

    check_writable(options.output)
    keep_freed_memory()
    from redraft.learning.run import Checkpoints
    from redraft.trainer import train

    checkpoints = Path(f"{options.output.resolve()}.checkpoints")
    minutes = options.minutes
    if minutes is not None and minutes > 0:
        minutes = max(minutes - (time.monotonic() - began + _SECONDS_TO_SAVE) / 60, minutes / 100)
    editor = train(
        options.data or None,
        dev=options.dev,
        text=options.text,
        from_model=options.from_model,
        reward=options.reward,
        feedback=options.feedback,
        generate=options.generate,
        language_model=options.language_model,
        minutes=minutes,
        seed=options.seed,
        threads=options.threads,
        device=options.device,
        checkpoints=checkpoints,
        resume=options.resume,
        columns=options.columns,
        encoding=options.encoding,
    )
    editor.save(options.output)
    if not (options.reward or options.feedback):  # They keep none, so any are another training's.
        Checkpoints(checkpoints).clear()
    log.info("Saved %s after %.0f seconds.", options.output, time.monotonic() - began)
