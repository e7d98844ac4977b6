"""What the commands that work on files share: their options, and their last message."""

import argparse
import logging
import re
from typing import TYPE_CHECKING

from redraft.errors import UsageError, check_confidence

if TYPE_CHECKING:
    from redraft.files import Outcome

logger = logging.getLogger(__name__)


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    inputs = add(
        "inputs", metavar="INPUT", nargs="+", default=[], help="files or folders (default: standard input)"
    )
    # With nargs="*", Python 3.11 takes an option before the inputs to mean that there are none.
    inputs.required = False
    add("-o", "--output", help="a file, or a folder for several files (default: standard output)")
    add("--in-place", action="store_true", help="replace the originals")


def add_editing_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-confidence", metavar="P", type=float, help="from 0 to 1 (default: as chosen in training)")
    add("--protect", metavar="REGEX", help="leave alone whatever this matches")
    add("--source", metavar="SOURCES", help="for post-editing: the source of each line, one on each line")
    add("--threads", metavar="N", type=int, help="how many threads to use")


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", help="text, tsv, csv, jsonl, alto, page, hocr, srt or vtt (default: as the file shows)")
    add("--column", help="the column or JSON field to correct: a name, or a number from 1")
    add("--encoding", help="needed only if it is not declared, UTF-8, UTF-16 or Windows-1252")


def check_editing_arguments(options: argparse.Namespace) -> None:
    check_confidence(options.min_confidence)
    try:
        re.compile(options.protect or "")
    except re.error as error:
        raise UsageError(f"--protect: {error}; give a Python regular expression") from None


def report(outcome: "Outcome", to_files: bool) -> int:
    """Say what was done, unless all went well in a pipe, and give the exit status."""
    many = outcome.written + outcome.already_finished + len(outcome.failed) > 1
    counts = {
        "edits made": outcome.made,
        "edits skipped, which the format or encoding cannot hold": outcome.skipped,
        "files written": outcome.written * many,
        "files finished before": outcome.already_finished,
        "files failed": len(outcome.failed),
    }
    if to_files or many or outcome.skipped:
        logger.info("; ".join(f"{name}: {count:,}" for name, count in counts.items() if count) or "no edits")
    return 1 if outcome.failed else 0
