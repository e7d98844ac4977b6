"""Write a line for each line of source text, with a model from `train --generate`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from redraft.atomic import atomic_file
from redraft.errors import UsageError

if TYPE_CHECKING:
    from redraft.revision import Revision

EXAMPLE = "redraft generate model english.txt -o german.txt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a folder written by `redraft train --generate`")
    add("input", metavar="INPUT", nargs="?", help="one source on each line (default: standard input)")
    add("-o", "--output", help="the file to write, in UTF-8 (default: standard output)")
    add("--draft-only", action="store_true", help="give the decoder's own output, without editing it")
    add(
        "--beam",
        metavar="N",
        type=int,
        default=1,
        help="draft by a beam search this wide (default: greedily)",
    )
    add(
        "--trace",
        action="store_true",
        help="show each draft and each step that revised it, on standard error",
    )
    add("--encoding", help="of the input; needed only if it is not UTF-8, UTF-16 or Windows-1252")
    add("--threads", metavar="N", type=int, help="how many threads to use")


def run(options: argparse.Namespace) -> None:
    from redraft.files import make_plan
    from redraft.formats.decoding import open_text
    from redraft.generation.words import check_length
    from redraft.generation.writer import Writer
    from redraft.loading import load
    from redraft.progress import progress_bar

    inputs = [options.input] if options.input else []
    if options.input and Path(options.input).is_dir():
        raise UsageError(f"{options.input} is a folder; name one text file")
    (job,) = make_plan(inputs, options.output, also_read=options.model.glob("*")).jobs
    writer = load(options.model, options.threads)
    if not isinstance(writer, Writer):
        raise UsageError(
            f"{options.model} corrects and does not generate; use `redraft correct`, or train with --generate"
        )

    size = job.input.stat().st_size if job.input else 0
    with (
        open_text(job.input, options.encoding) as file,
        atomic_file(job.output) if job.output else nullcontext(sys.stdout.buffer) as output,
        progress_bar("generating") as show,
    ):

        def sources() -> Iterator[str]:
            read = 0
            for number, line in enumerate(file.lines(), 1):
                check_length(line.rstrip("\r\n"), f"{file.name}, line {number}")
                read += len(line)
                if size:
                    show(read / size)
                yield line

        revisions = writer.generate_many(sources(), draft_only=options.draft_only, beam=options.beam)
        for number, revision in enumerate(revisions, 1):
            output.write(revision.text.encode())
            if options.trace:
                print(*_trace(number, revision), sep="\n", file=sys.stderr)


def _trace(number: int, revision: "Revision") -> Iterator[str]:
    yield f"line {number}: {revision.draft.rstrip()}"
    for step in revision.steps:
        scores = f"Q {step.q:.2f}, confidence {step.confidence:.2f}"
        yield f"  step {step.round}: {step.old!r} -> {step.new!r} ({scores})"
