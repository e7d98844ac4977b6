"""How time and memory grow with the job, and how drafting compares with CTranslate2."""

import itertools
import sys
import tempfile
from pathlib import Path

import peers
from harness import COMMAND, evaluate, measure, ocr_pairs, parser, rows, up_to, write_lines
from sentencepiece import SentencePieceProcessor

YOYODYNE_SECONDS, YOYODYNE_ACCURACY = 600, 86.5
"""From a separate run on one core of the same kind of machine."""

# Passages go through the threads as ever, but after the first few the model reads only one in a hundred.
_STAND_IN = """
import itertools, sys
import redraft.editor
from redraft.cli import main
revised, turns = redraft.editor.revised, itertools.chain([0] * 20, itertools.cycle(range(100)))
redraft.editor.revised = lambda states, *rest: states if next(turns) else revised(states, *rest)
sys.exit(main())
"""


def memory(options, folder):
    """Peak memory of correcting plain text at one size and at a hundred times that, with -o and --edits."""
    program = [sys.executable, "-c", _STAND_IN] if options.stand_in else COMMAND
    pairs, peaks = ocr_pairs(options.data), []
    if options.mostly_right:
        known = [(target, target) for _, target in rows(options.data / "ocr-bln600/train.tsv")]
        pairs = pairs[:500] + known
    for size in 3e6 * options.scale, 300e6 * options.scale:
        text = write_lines(folder / "text.txt", (draft for draft, _ in up_to(size, itertools.cycle(pairs))))
        outputs = "-o", folder / "output.txt", "--edits", folder / "edits.jsonl"
        cost = measure(*program, "correct", options.model, text, *outputs, *options.threads)
        peaks.append(cost.megabytes)
        print(
            f"{size / 1e6:g} MB of text: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB at the peak",
            flush=True,
        )
    print(f"memory grew {peaks[1] / peaks[0]:.2f}×")


def pairs(options, folder):
    """Train on a tenth of BLN600's pairs and on all of them, with the same limit on time."""
    lines = ["\t".join(row) for row in rows(options.data / "ocr-bln600/train.tsv")]
    tenth, peaks = int(len(lines) * options.scale) // 10, []
    for count in tenth, 10 * tenth:
        data = write_lines(folder / "pairs.tsv", lines[:count])
        cost = train(data, folder / "model", options.minutes, options)
        peaks.append(cost.megabytes)
        share = cost.seconds / 60 / options.minutes
        print(
            f"{count:,} pairs: {cost.seconds:.0f} s, {share:.0%} of --minutes, {cost.megabytes:.0f} MB",
            flush=True,
        )
    print(f"memory grew {peaks[1] / peaks[0]:.2f}×")


def ridges(options, folder):
    """The shortest training that reaches yoyodyne's word accuracy."""
    data = options.data / "histnorm-de-ridges"
    for minutes in sorted(options.tries):
        cost = train(data / "train.tsv", folder / "model", minutes, options)
        accuracy = evaluate(folder / "model", data / f"{options.split}.tsv")["editor"]["exact"]["value"]
        print(
            f"--minutes {minutes}: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU-s, {accuracy:.2f}% right",
            flush=True,
        )
        if accuracy >= YOYODYNE_ACCURACY:
            print(f"1/{YOYODYNE_SECONDS / cost.seconds:.1f} of yoyodyne's time")
            return
    print(f"none reached {YOYODYNE_ACCURACY}")


def generate(options, folder):
    """Greedy drafts on one thread, start-up included. The peer is made to write as many subwords."""
    sources = [source for source, _ in rows(options.data / "multi30k-en-de/train.tsv")]
    sources = sources[: int(10_000 * options.scale)]
    text, drafts = write_lines(folder / "sources.txt", sources), folder / "drafts.txt"
    ours = measure(*COMMAND, "generate", options.writer, text, "--draft-only", "--threads", 1, output=drafts)
    subwords = SentencePieceProcessor(model_file=str(options.writer / "subwords.model"))
    read, written = (
        sum(map(len, subwords.encode(path.read_text("utf-8").split("\n")))) for path in (text, drafts)
    )
    # A forced output ends with no step for the end mark, so it gets one more subword in its place.
    theirs = measure(*peers.transformer_like(options.writer, (written + len(sources)) / read, folder), text)
    for name, cost in ("redraft", ours), ("CTranslate2 int8", theirs):
        print(f"{name}: {len(sources) / cost.seconds:,.0f} sentences a second, {cost.megabytes:.0f} MB")
    print(f"redraft has {theirs.seconds / ours.seconds:.2f}× its speed")


def train(data, model, minutes, options):
    return measure(*COMMAND, "train", data, "-o", model, "--minutes", minutes, *options.threads)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, pairs, ridges, generate)}
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("parts", nargs="+", choices=parts)
    add("--model", type=Path, help="for memory: a corrector")
    add(
        "--stand-in",
        action="store_true",
        help="for memory: correct a hundredth of the text, and copy the rest",
    )
    add("--mostly-right", action="store_true", help="for memory: text with few errors, which is quicker")
    add("--writer", type=Path, help="for generate: a writer trained on multi30k-en-de")
    add("--minutes", type=float, default=1, help="for pairs")
    add("--tries", metavar="MINUTES", type=float, nargs="+", default=[0.2, 0.3, 0.5, 0.9], help="for ridges")
    add("--threads", type=lambda count: ["--threads", count], default=[], help="for all but generate")
    add("--scale", type=float, default=1, help="less than 1 shrinks the inputs, for a trial")
    options = arguments.parse_args()
    for part, needed in ("memory", "model"), ("generate", "writer"):
        if part in options.parts and not getattr(options, needed):
            arguments.error(f"{part} needs --{needed}")
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](options, Path(scratch))
