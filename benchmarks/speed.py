"""Correct 3 MB of distinct OCR text beside the peers, start-up included, and plot errors against speed."""

import importlib.util
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import peers
from harness import COMMAND, Cost, measure, ocr_pairs, parser, rows, up_to, write_lines
from matplotlib.figure import Figure
from rapidfuzz.distance import Levenshtein

import redraft

ONE_THREAD, TWO_THREADS = "redraft", "redraft, two threads"
T5_CHARACTERS = 100_000
OURS, THEIRS = "#0b5cad", "#555555"


class Result(NamedTuple):
    rate: float
    """Characters a second."""
    cost: Cost
    outputs: list[str]


def run(command, pairs, folder):
    measure(*command, write_lines(folder / "text.txt", ["Tbe rnan said"]))  # Fills caches on disk.
    text, output = write_lines(folder / "text.txt", (draft for draft, _ in pairs)), folder / "output.txt"
    cost = measure(*command, text, output=output)
    outputs = output.read_text("utf-8").removesuffix("\n").split("\n")
    assert len(outputs) == len(pairs), f"{command[:4]} lost or added lines"
    return Result(sum(len(draft) + 1 for draft, _ in pairs) / cost.seconds, cost, outputs)


def cer(outputs, test):
    """The outputs may run on past the test set."""
    targets = [target for _, target in test]
    return 100 * sum(map(Levenshtein.distance, outputs, targets)) / sum(map(len, targets))


def correct(model, threads):
    return [*COMMAND, "correct", model, "--threads", threads]


def print_start_up(model, folder):
    def quickest(*command):
        return min(measure(*command).seconds for _ in range(3))

    line = write_lines(folder / "line.txt", ["Tbe rnan said"])
    numpy = quickest(sys.executable, "-c", "import numpy")
    print(f"--help takes {quickest(*COMMAND, '--help') / numpy:.1f}× importing NumPy", end=", ")
    print(f"and one line {quickest(*COMMAND, 'correct', model, line) / numpy:.1f}×")


def print_one_sentence(model, sentences):
    editor = redraft.load(model, threads=1)

    def quickest(revise):
        seconds = []
        for _ in range(2):
            began = time.perf_counter()
            list(revise(sentences))
            seconds.append(time.perf_counter() - began)
        return min(seconds) / len(sentences)

    alone, batched = quickest(lambda texts: map(editor.correct, texts)), quickest(editor.correct_many)
    print(f"one sentence takes {1000 * alone:.2f} ms, {alone / batched:.2f}× its share of a large batch")


def plot(points, t5_rate, levels, path):
    """`points` maps a name to a rate and a CER, and `levels` a name to a CER."""
    figure = Figure(figsize=(8, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    rates = [rate for rate, _ in points.values()]
    top = 1.12 * max(*levels.values(), *(errors for _, errors in points.values()))
    axes.set(xscale="log", xlim=(min(*rates, t5_rate) / 4, 3 * max(rates)), ylim=(0, top))
    axes.set_title("Correcting 19th-century newspaper OCR (BLN600) on a CPU", loc="left", weight="bold")
    axes.set_xlabel("Characters a second, on one thread unless stated (further right is faster)")
    axes.set_ylabel("Character error rate, % (lower is better)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)

    def label(text, place, offset, **style):
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.annotate(text, place, offset, textcoords="offset points", size=9, bbox=backing, **style)

    for name, errors in levels.items():
        axes.axhline(errors, color=THEIRS, linewidth=0.8, linestyle="--")
        label(f"{name}: {errors:.2f}", (axes.get_xlim()[0], errors), (5, 4), color=THEIRS)
    axes.axvline(t5_rate, color=THEIRS, linewidth=0.8, linestyle=":")
    label("T5-small, CTranslate2 int8\n(speed only)", (t5_rate, 0), (5, 6), color=THEIRS)
    for name, (rate, errors) in points.items():
        colour = OURS if name.startswith("redraft") else THEIRS
        axes.plot(rate, errors, "o", color=colour, markersize=8, zorder=4)
        side = {"va": "bottom"} if name == TWO_THREADS else {"va": "top"}
        offset = (0, 8 if name == TWO_THREADS else -8)
        label(f"{name}: {errors:.2f}", (rate, errors), offset, color=colour, ha="center", **side)
    figure.savefig(path)


def compare(options, folder):
    pairs = list(up_to(options.characters, ocr_pairs(options.data)))
    test = rows(options.data / "ocr-bln600/test.tsv")[: len(pairs)]
    targets = [target for _, target in rows(options.data / "ocr-bln600/train.tsv")]
    commands = {ONE_THREAD: correct(options.model, 1), TWO_THREADS: correct(options.model, 2)}
    for name, module, peer in (
        ("symspellpy", "symspellpy", peers.symspell),
        ("JamSpell", "jamspell", peers.jamspell),
    ):
        if importlib.util.find_spec(module):
            commands[name] = peer(targets, folder)
        else:
            print(f"{name} is not installed, and is left out")
    results = {name: run(command, pairs, folder) for name, command in commands.items()}
    assert results[ONE_THREAD].outputs == results[TWO_THREADS].outputs
    points = {name: (result.rate, cer(result.outputs, test)) for name, result in results.items()}
    t5_pairs = list(up_to(min(T5_CHARACTERS, options.characters), test))
    results["T5-small"] = run(peers.t5_small(folder), t5_pairs, folder)
    notes = [f"T5-small is timed on {sum(len(draft) + 1 for draft, _ in t5_pairs):,} characters"]

    if options.slow_model:
        part, name = list(up_to(options.slow_characters, test)), "redraft with a language model"
        if len(part) < len(test):
            name += f"\n(first {len(part):,} rows)"
            drafts, quick = cer([draft for draft, _ in part], part), cer(results[ONE_THREAD].outputs, part)
            notes.append(
                f"on the slow model's rows, CER is {drafts:.2f} unchanged and {quick:.2f} with redraft"
            )
        results[name] = run(correct(options.slow_model, 1), part, folder)
        points[name] = results[name].rate, cer(results[name].outputs, part)

    ours = results[ONE_THREAD].rate
    print(f"{'characters a second':>20}{'redraft over it':>17}{'peak MB':>9}{'CER':>7}")
    for name, (rate, cost, _) in results.items():
        errors = f"{points[name][1]:.2f}" if name in points else ""
        print(f"{rate:>20,.0f}{ours / rate:>16.2f}×{cost.megabytes:>9.0f}{errors:>7} ", *name.split())
    print(*notes, f"two threads are {results[TWO_THREADS].rate / ours:.2f}× one", sep="\n")

    llama = (options.data / "ocr-bln600/peers/llama-2-13b.txt").read_text("utf-8").split("\n")
    levels = {
        "uncorrected": cer([draft for draft, _ in test], test),
        "Llama-2-13B, fine-tuned (published; not timed)": cer(llama, test),
    }
    # A CER on some of the rows cannot stand beside those on all.
    points = {name: point for name, point in points.items() if "rows)" not in name}
    plot(points, results["T5-small"].rate, levels, options.figure)
    print_start_up(options.model, folder)
    print_one_sentence(options.model, [draft for draft, _ in test[:1000]])


if __name__ == "__main__":
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("model", type=Path, help="trained on ocr-bln600")
    add("slow_model", type=Path, nargs="?", help="trained with a language model; runs on the test set only")
    add("--characters", type=int, default=3_000_000, help="fewer, for a trial")
    add("--slow-characters", type=int, default=sys.maxsize, help="a cap for the slow model (default: none)")
    add("--figure", type=Path, default=Path(__file__).parents[1] / "docs/figures/speed.png")
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.parse_args(), Path(scratch))
