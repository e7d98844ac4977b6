"""Make the listed edits that are not rejected. Needs no model."""

import argparse

from redraft.cli.file_arguments import add_reading_arguments, report

EXAMPLE = "redraft apply review.jsonl pages/ -o corrected/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("edits", metavar="EDITS.jsonl", help="from a review page, or from `redraft correct --edits`")
    add("inputs", metavar="INPUT", nargs="*", help="the original files or folders (default: standard input)")
    add("-o", "--output", help="a file, or a folder for several files (default: standard output)")
    add("--in-place", action="store_true", help="replace the originals")
    add_reading_arguments(parser)


def run(options: argparse.Namespace) -> int:
    import redraft

    outcome = redraft.apply(
        options.edits,
        options.inputs,
        options.output,
        in_place=options.in_place,
        format=options.format,
        column=options.column,
        encoding=options.encoding,
    )
    return report(outcome, to_files=options.in_place or options.output not in (None, "-"))
