"""Time each feature from the command line and from Python, on a short string, 3 MB, 30 MB and 10,000 files.

A command's time has its start-up. Python's is that of the call alone, with the model loaded and used once.
"""

import shutil
import subprocess
import tempfile
import textwrap
import time
from collections import deque
from itertools import count, cycle, islice
from pathlib import Path
from string import ascii_lowercase

from harness import COMMAND, measure, ocr_pairs, parser, rows, up_to, write_lines

import redraft
from redraft.pairs import read_pairs

CHARACTERS = {"short": 0, "3MB": 3e6, "30MB": 30e6, "files": 3e6}
FILES = 10_000


class Inputs:
    """Drafts and targets, each as one file or as a folder. The text repeats after 1.8 MB."""

    def __init__(self, pairs, size, options, folder):
        self.size, self.folder = size, folder
        self.pairs = list(up_to(CHARACTERS[size] * options.scale, pairs))
        self.characters = sum(len(draft) + 1 for draft, _ in self.pairs)
        self.files = max(int(FILES * options.scale), 1) if size == "files" else 1

    def side(self, column, width=None):
        """With a `width`, lines are broken anew, as a transcriber's would be."""
        lines = [pair[column] for pair in self.pairs]

        def write(path, lines):
            return write_lines(
                path, textwrap.wrap(" ".join(lines), width, break_on_hyphens=False) if width else lines
            )

        if self.size != "files":
            return write(self.folder / f"{column}.txt", lines)
        (folder := self.folder / str(column)).mkdir()
        for number in range(self.files):
            part = lines[number * len(lines) // self.files : (number + 1) * len(lines) // self.files]
            write(folder / f"{number:05}.txt", part)
        return folder


def sentences(options):
    """Rows short enough that each of the small files gets one or more."""
    return [pair for pair in ocr_pairs(options.data) if len(pair[0]) < 1000]


def correct(inputs, model, editor):
    drafts, output = inputs.side(0), inputs.folder / "output"
    yield "correct", ["correct", model, drafts, "-o", output]
    if inputs.size == "short":
        yield "editor.correct", lambda: editor.correct(inputs.pairs[0][0])
    else:
        yield "editor.correct_file", lambda: editor.correct_file(drafts, output)


def generate(inputs, model, writer):
    """Editing a draft takes a tenth of a second, so only the short string is edited."""
    if inputs.size == "files":
        return  # It takes one file.
    sources, path = [source for source, _ in inputs.pairs], inputs.side(0)
    yield "generate --draft-only", ["generate", model, path, "--draft-only"]
    yield "writer.generate_many, draft only", lambda: deque(writer.generate_many(sources, draft_only=True), 0)
    if inputs.size == "short":
        yield "generate", ["generate", model, path]
        yield "writer.generate", lambda: writer.generate(sources[0])


def evaluate(inputs, model, editor):
    data = (
        [inputs.side(0), inputs.side(1)]
        if inputs.size == "files"
        else [write_lines(inputs.folder / "pairs.tsv", map("\t".join, inputs.pairs))]
    )
    yield "evaluate", ["evaluate", model, *data]
    yield "redraft.evaluate", lambda: redraft.evaluate(editor, data)


def align(inputs, model, editor):
    """No command does this alone: `train` and `evaluate` do it when they are given two paths."""
    paths = inputs.side(0, width=60), inputs.side(1, width=90)
    yield "read_pairs", lambda: read_pairs(paths)


def review(inputs, model, editor):
    drafts, page, edits = inputs.side(0), inputs.folder / "review.html", inputs.folder / "edits.jsonl"
    if inputs.size != "30MB":  # That is past the limit of a page.
        yield "review", ["review", model, drafts, "-o", page]
        yield "redraft.review", lambda: redraft.review(editor, drafts, page)
        output = inputs.folder / "output"
        editor.correct_file(drafts, output, edits=edits)
        yield "apply", ["apply", edits, drafts, "-o", output]
        yield "redraft.apply", lambda: redraft.apply(edits, drafts, output)


def never_repeating(pairs):
    """Each pass has its letters shifted, since aligning anchors on what is unique."""
    for shift in count():
        table = str.maketrans(ascii_lowercase, "".join(islice(cycle(ascii_lowercase), shift, shift + 26)))
        yield from ((draft.translate(table), target.translate(table)) for draft, target in pairs)


def timed(way, inputs):
    """Seconds, CPU-seconds, and for a command its peak memory."""
    output = inputs.folder / "output"
    shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
    if not callable(way):
        cost = measure(*COMMAND, *way)
        return cost.seconds, cost.cpu_seconds, f"{cost.megabytes:.0f}"
    if inputs.size == "short":
        way()
    began, cpu_began = time.perf_counter(), time.process_time()
    way()
    return time.perf_counter() - began, time.process_time() - cpu_began, ""


def run(feature, options):
    model = options.writer if feature is generate else options.model
    editor = redraft.load(model)
    if feature is generate:
        pairs = rows(options.data / "multi30k-en-de/train.tsv")
    else:
        pairs = sentences(options)
        editor.correct(pairs[0][0])
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            endless = never_repeating(pairs) if feature is align else cycle(pairs)
            inputs = Inputs(endless, size, options, Path(scratch))
            for name, way in feature(inputs, model, editor):
                try:
                    seconds, cpu_seconds, megabytes = timed(way, inputs)
                except (subprocess.CalledProcessError, redraft.RedraftError) as error:
                    print(f"{name:<34}{size:>6}  refused: {error if callable(way) else 'see above'}")
                    continue
                rate = inputs.characters / seconds
                print(
                    f"{name:<34}{size:>6}{seconds:>10.3f}{cpu_seconds:>10.3f}{rate:>14,.0f}{megabytes:>9}",
                    flush=True,
                )


if __name__ == "__main__":
    features = {feature.__name__: feature for feature in (correct, generate, evaluate, align, review)}
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("model", type=Path, help="trained on ocr-bln600")
    add("--writer", type=Path, help="trained on multi30k-en-de; without it, generating is left out")
    add("--parts", nargs="+", choices=features, default=list(features))
    add("--sizes", nargs="+", choices=CHARACTERS, default=list(CHARACTERS))
    add("--scale", type=float, default=1, help="less than 1 shrinks the inputs, for a trial")
    options = arguments.parse_args()
    print(f"{'':<34}{'input':>6}{'seconds':>10}{'CPU-s':>10}{'characters/s':>14}{'peak MB':>9}")
    for part in options.parts:
        if options.writer or part != "generate":
            run(features[part], options)
