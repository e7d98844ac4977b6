"""Translate and post-edit through the command line: python benchmarks/generation.py {translate,post-edit}"""

import tempfile
import time
from pathlib import Path

import harness
import numpy as np
from sacrebleu import BLEU, TER

METRIC = BLEU(tokenize="none", force=True)


def train(folder, model, options, *more):
    if not model.exists():
        began = time.monotonic()
        more = (*more, "--dev", folder / "dev.tsv", "--minutes", options.minutes)
        harness.redraft("train", folder / "train.tsv", "-o", model, *more)
        print(f"trained in {(time.monotonic() - began) / 60:.1f} minutes")


def resampled_bleu(outputs, targets):
    """Corpus BLEU on 1,000 resamples of the rows, which are the same for every system."""
    scores = (
        METRIC.corpus_score([output], [[target]]) for output, target in zip(outputs, targets, strict=True)
    )
    counts = np.array([[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in scores])
    draws = np.random.default_rng(0).integers(len(counts), size=(1000, len(counts)))
    sums = counts[draws].sum(1).tolist()
    return np.array([BLEU.compute_bleu(row[:4], row[4:8], *row[8:]).score for row in sums])


def translate(options, model, scratch):
    folder = options.data / "multi30k-en-de"
    train(folder, model, options, "--generate")
    sources, targets = zip(*harness.rows(folder / f"{options.split}.tsv"), strict=True)
    path = harness.write_lines(scratch / "sources.txt", sources)
    systems = {"greedy": ["--draft-only"], "beam of 5": ["--draft-only", "--beam", 5], "edited": []}
    scores, samples = {}, {}
    for name, arguments in systems.items():
        began = time.monotonic()
        outputs = harness.redraft("generate", model, path, *arguments).splitlines()
        rate = len(outputs) / (time.monotonic() - began)
        scores[name], samples[name] = (
            METRIC.corpus_score(outputs, [targets]).score,
            resampled_bleu(outputs, targets),
        )
        print(f"{name}: BLEU {scores[name]:.2f}, {rate:.0f} sentences a second")
    for name in "greedy", "beam of 5":
        low, high = np.percentile(samples["edited"] - samples[name], [2.5, 97.5])
        print(f"edited over {name}: {scores['edited'] - scores[name]:+.2f} ({low:+.2f} to {high:+.2f})")


def post_edit(options, model, scratch):
    folder = options.data / "mlqe-pe-ro-en"
    train(folder, model, options)
    sources, drafts, targets = zip(*harness.rows(folder / f"{options.split}.tsv"), strict=True)
    paths = (
        harness.write_lines(scratch / "drafts.txt", drafts),
        harness.write_lines(scratch / "sources.txt", sources),
    )
    edited = harness.redraft("correct", model, paths[0], "--source", paths[1]).splitlines()
    for name, outputs in ("unchanged", drafts), ("edited", edited):
        ter, bleu = (metric.corpus_score(outputs, [targets]) for metric in (TER(case_sensitive=True), METRIC))
        print(f"{name}: TER {ter.score:.2f}, BLEU {bleu.score:.2f}, length ratio {bleu.ratio:.3f}")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("task", choices=["translate", "post-edit"])
    parser.add_argument("--minutes", type=float, default=40)
    parser.add_argument("--model", type=Path, help="keep the model here, or reuse the one that is here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = translate if options.task == "translate" else post_edit
        run(options, options.model or Path(scratch, "model"), Path(scratch))
