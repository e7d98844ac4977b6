"""Write a web page on which a person accepts or rejects each edit."""

import argparse
import logging
from pathlib import Path

from redraft.cli.file_arguments import add_editing_arguments, add_reading_arguments, check_editing_arguments

logger = logging.getLogger(__name__)

EXAMPLE = "redraft review model pages/ -o review.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a folder written by `redraft train`")
    add("inputs", metavar="INPUT", nargs="+", help="files or folders")
    add("-o", "--output", metavar="FILE.html", required=True, help="the page, which needs no server")
    add_editing_arguments(parser)
    add_reading_arguments(parser)


def run(options: argparse.Namespace) -> int:
    import redraft

    check_editing_arguments(options)
    offered = redraft.review(
        redraft.load(options.model, threads=options.threads),
        options.inputs,
        options.output,
        min_confidence=options.min_confidence,
        protect=options.protect,
        source=options.source,
        format=options.format,
        column=options.column,
        encoding=options.encoding,
    )
    logger.info("edits to review: %s; open %s in a browser", f"{offered.edits:,}", options.output)
    return 1 if offered.failed else 0
