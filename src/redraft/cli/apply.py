"""Make the listed edits that are not rejected. Needs no model."""

import argparse

from redraft.cli.file_arguments import add_file_arguments, add_reading_arguments, report

EXAMPLE = "redraft apply review.jsonl pages/ -o corrected/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("edits", metavar="EDITS.jsonl", help="from a review page, or from `redraft correct --edits`")
    add_file_arguments(parser)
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
