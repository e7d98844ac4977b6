"""Score a model on pairs that it has not seen, beside the unchanged drafts."""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from redraft.atomic import atomic_file
from redraft.cli.pair_arguments import add_pair_arguments
from redraft.errors import UsageError

EXAMPLE = "redraft evaluate model test.tsv --html report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a folder written by `redraft train`")
    add_pair_arguments(parser, "+")
    add("--json", action="store_true", help="print the scores as JSON, in place of a table")
    add("--html", metavar="FILE", type=Path, help="also write a page of scores, confusions and examples")
    add("--min-confidence", metavar="P", type=float, help="from 0 to 1 (default: as chosen in training)")
    add("--threads", metavar="N", type=int, help="how many threads to use")


def run(options: argparse.Namespace) -> None:
    import redraft
    from redraft.pairs import read_pairs

    if options.html:
        _check_page(options.html, [options.model, *options.data])
    editor = redraft.load(options.model, threads=options.threads)
    pairs = read_pairs(options.data, columns=options.columns, encoding=options.encoding)
    # Opened first, so that a page that cannot be written fails before the long part.
    with atomic_file(options.html) if options.html else nullcontext() as page:
        report = redraft.evaluate(editor, pairs, min_confidence=options.min_confidence)
        print(json.dumps(report.to_dict(), indent=2) if options.json else report)
        if page:
            page.write(report.to_html().encode(errors="replace"))


def _check_page(page: Path, inputs: list[Path]) -> None:
    for path in inputs:
        if page.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"--html {page} would change {path}, which is an input; write it elsewhere")
