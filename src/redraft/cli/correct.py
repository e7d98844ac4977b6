"""Correct text inside files or folders, and leave all else in them as it is."""

import argparse
import hashlib
from pathlib import Path

from redraft.cli.file_arguments import (
    add_editing_arguments,
    add_file_arguments,
    add_reading_arguments,
    check_editing_arguments,
    report,
)

EXAMPLE = "redraft correct model pages/ -o corrected/ --edits edits.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a folder written by `redraft train`")
    add_file_arguments(parser)
    add("--edits", metavar="FILE.jsonl", help="list every edit made, one JSON object on each line")
    add("--words", metavar="FILE", type=Path, help="words to accept and to offer, such as names")
    add(
        "--scheduler", metavar="ADDRESS", help="spread a folder over the Dask cluster that has this scheduler"
    )
    add_editing_arguments(parser)
    add_reading_arguments(parser)


def run(options: argparse.Namespace) -> int:
    import redraft
    from redraft.files import Choices, Reading, correct_plan, make_plan
    from redraft.texts import read_texts

    check_editing_arguments(options)
    model_files = sorted(path for path in options.model.glob("*") if path.is_file())
    model_files += [options.words] if options.words else []
    plan = make_plan(
        options.inputs,
        options.output,
        in_place=options.in_place,
        edits=options.edits,
        source=options.source,
        also_read=model_files,
    )
    reading = Reading(options.format, options.column, options.encoding)
    choices = Choices(reading, options.min_confidence, options.protect, options.source)
    editor = redraft.load(options.model, threads=options.threads)
    if options.words:
        editor = editor.with_words(read_texts(options.words, options.encoding))
    settings = _fingerprint(model_files, choices) if plan.many else None
    return report(correct_plan(editor, plan, choices, settings, options.scheduler), bool(plan.jobs[0].output))


def _fingerprint(model_files: list[Path], choices: object) -> str:
    """Sum up all that an output depends on besides its input."""
    from importlib.metadata import version

    from redraft.files.receipts import digest

    return hashlib.sha256(repr([version("redraft"), choices, *map(digest, model_files)]).encode()).hexdigest()
