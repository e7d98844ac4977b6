"""Correct text inside files or folders, and leave all else in them as it is."""

import argparse
import hashlib
import logging
import re
from pathlib import Path

from redraft.errors import UsageError

logger = logging.getLogger(__name__)

EXAMPLE = "redraft correct model pages/ -o corrected/ --edits edits.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a folder written by `redraft train`")
    add("inputs", metavar="INPUT", nargs="*", help="files or folders (default: standard input)")
    add("-o", "--output", help="a file, or a folder for several files (default: standard output)")
    add("--in-place", action="store_true", help="replace the originals")
    add("--edits", metavar="FILE.jsonl", help="list every edit made, one JSON object on each line")
    add("--min-confidence", metavar="P", type=float, help="from 0 to 1 (default: as chosen in training)")
    add("--protect", metavar="REGEX", help="leave alone whatever this matches")
    add("--source", metavar="SOURCES", help="for post-editing: the source of each line, one on each line")
    add("--format", help="text, tsv, csv, jsonl, alto, page, hocr, srt or vtt (default: as the file shows)")
    add("--column", help="the column or JSON field to correct: a name, or a number from 1")
    add("--encoding", help="needed only if it is not declared, UTF-8, UTF-16 or Windows-1252")
    add("--threads", metavar="N", type=int, help="how many threads to use")


def run(options: argparse.Namespace) -> int:
    import redraft
    from redraft.files import Reading, edits_by, make_plan, rewrite_files

    _check(options)
    model_files = sorted(path for path in options.model.glob("*") if path.is_file())
    plan = make_plan(
        options.inputs,
        options.output,
        in_place=options.in_place,
        edits=options.edits,
        source=options.source,
        also_read=model_files,
    )
    reading = Reading(options.format, options.column, options.encoding)
    editor = redraft.load(options.model, threads=options.threads)
    find = edits_by(editor, options.min_confidence, options.protect, options.source, options.encoding)
    settings = (
        _fingerprint(model_files, options.min_confidence, options.protect, reading) if plan.many else None
    )
    outcome = rewrite_files(plan, find, reading, settings)

    counts = {
        "edits made": outcome.made,
        "edits skipped, which the format or encoding cannot hold": outcome.skipped,
        "files written": outcome.written * plan.many,
        "files finished before": outcome.already_finished,
        "files failed": len(outcome.failed),
    }
    if plan.jobs[0].output or plan.many or outcome.skipped:
        logger.info("; ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or "no edits")
    return 1 if outcome.failed else 0


def _check(options: argparse.Namespace) -> None:
    if options.min_confidence is not None and not 0 <= options.min_confidence <= 1:
        raise UsageError(f"--min-confidence {options.min_confidence}: give a number from 0 to 1")
    if options.threads is not None and options.threads < 1:
        raise UsageError(f"--threads {options.threads}: give 1 or more")
    try:
        re.compile(options.protect or "")
    except re.error as error:
        raise UsageError(f"--protect: {error}; give a Python regular expression") from None


def _fingerprint(model_files: list[Path], *choices: object) -> str:
    """Sum up all that an output depends on besides its input."""
    from importlib.metadata import version

    from redraft.files.receipts import digest

    return hashlib.sha256(repr([version("redraft"), choices, *map(digest, model_files)]).encode()).hexdigest()
