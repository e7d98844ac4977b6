"""Train on each named set with default settings, and print its rows of the accuracy table."""

import tempfile
import time
from pathlib import Path

from harness import evaluate, parser, redraft, rows, write_lines
from rapidfuzz.distance import Levenshtein

from redraft import load
from redraft.evaluation.scores import Scorer

THRESHOLDS = [step / 20 for step in range(14)]


def clean_text_changed(model, targets, folder):
    """Characters in 100."""
    corrected = redraft("correct", model, write_lines(folder / "clean.txt", targets), "--format", "text")
    changed = sum(map(Levenshtein.distance, corrected.split("\n"), targets))
    return 100 * changed / sum(map(len, targets))


def best_wer_of_proposers(model, drafts, targets):
    """With the answer key to choose their threshold, which flatters them."""
    alone, scorer = load(model).proposers_alone(), Scorer(drafts, targets)
    outputs = (alone.correct("\n".join(drafts), min_confidence=each).text.split("\n") for each in THRESHOLDS)
    return min(scorer.scores(output)["wer"].value for output in outputs)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("sets", nargs="+", metavar="SET:MINUTES", help="for example ocr-bln600:5")
    arguments.add_argument("--threads", help="for training")
    arguments.add_argument("--keep", type=Path, help="a folder in which to keep the models")
    arguments.add_argument("--language-model", metavar="NAME")
    arguments.add_argument("--targets-only", action="store_true", help="train on no drafts")
    arguments.add_argument("--sweep", action="store_true", help="also find the proposers' best threshold")
    options = arguments.parse_args()
    for name, minutes in (each.split(":") for each in options.sets):
        with tempfile.TemporaryDirectory() as scratch:
            model, pairs = (
                (options.keep or Path(scratch)) / name,
                options.data / name / f"{options.split}.tsv",
            )
            given = [options.data / name / "train.tsv"]
            if options.targets_only:
                text = (target for _, target in rows(given[0]))
                given = ["--text", write_lines(Path(scratch, "targets.txt"), text)]
            given += ["--threads", options.threads] if options.threads else []
            given += ["--language-model", options.language_model] if options.language_model else []
            began = time.monotonic()
            redraft("train", *given, "-o", model, "--minutes", minutes)
            seconds = time.monotonic() - began
            report = evaluate(model, pairs)
            print(f"{name}: trained in {seconds:.0f} s, threshold {report['min_confidence']}")
            for system in ("unchanged", "proposers", "editor"):
                scores = (f"{key} {report[system][key]['value']:.2f}" for key in ("cer", "wer", "exact"))
                print(f"  {system:<10}", *scores, f"rows worse {report[system]['rows_worse']:.2f}")
            drafts, targets = zip(*rows(pairs), strict=True)
            if not options.language_model:
                print(f"  clean text changed {clean_text_changed(model, targets, Path(scratch)):.3f}")
            if options.sweep:
                print(f"  proposers' best WER {best_wer_of_proposers(model, drafts, targets):.2f}")
            print(flush=True)


if __name__ == "__main__":
    main()
