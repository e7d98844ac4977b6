"""Learn from ALTO pages and a folder of imperfect ground truth, and compare with learning from the TSV.

ocr-bln600's training rows become pages. The truth is plain text with other line breaks and other file names,
and a tenth of it is missing: half of that as whole pages, and half as runs of lines.
"""

import argparse
import random
import tempfile
import textwrap
import time
import timeit
from functools import partial
from pathlib import Path

from formats import as_alto
from harness import evaluate, redraft
from rapidfuzz.distance import Levenshtein

from redraft.pairs import read_pairs

ROWS_ON_A_PAGE = 20
DRAFT_WIDTH, TRUTH_WIDTH = 55, 72
MISSING = 0.1


def wrapped(texts, width):
    return textwrap.wrap(
        " ".join(" ".join(texts).split()), width, break_on_hyphens=False, break_long_words=False
    )


def with_gap(lines, chance):
    """Take out one run of lines, of any length up to twice the share that is meant to go."""
    length = round(chance.uniform(0, MISSING) * len(lines))
    start = chance.randint(0, len(lines) - length)
    return lines[:start] + lines[start + length :]


def write_folders(rows, folder):
    """Give the two folders, and the rows and the surviving truth of each page that has any."""
    chance = random.Random(0)
    ocr, truth = folder / "ocr", folder / "gt"
    ocr.mkdir(parents=True)
    truth.mkdir()
    pages = [rows[start : start + ROWS_ON_A_PAGE] for start in range(0, len(rows), ROWS_ON_A_PAGE)]
    lost = set(chance.sample(range(len(pages)), round(len(pages) * MISSING / 2)))
    kept = []
    for number, page in enumerate(pages):
        alto = as_alto(wrapped((row.draft for row in page), DRAFT_WIDTH))
        (ocr / f"page_{number:04}.alto.xml").write_text(alto, "utf-8")
        if number not in lost:
            lines = with_gap(wrapped((row.target for row in page), TRUTH_WIDTH), chance)
            (truth / f"{number:04}.gt.txt").write_text("\n".join(lines) + "\n", "utf-8")
            kept.append((page, " ".join(lines)))
    return (ocr, truth), kept


def size(texts):
    return sum(len("".join(text.split())) for text in texts)


def cer(pairs):
    errors = sum(Levenshtein.distance(pair.draft, pair.target) for pair in pairs)
    return 100 * errors / sum(len(pair.target) for pair in pairs)


def is_right(pair, page):
    """Whether the two sides come from the same rows. Joining a hyphenated word drops a hyphen and a space."""

    def bare(*texts):
        return "".join("".join(texts).replace("-", "").split())

    runs = (page[start : start + length] for length in range(1, 7) for start in range(len(page)))
    return any(
        bare(pair.draft) in bare(*(row.draft for row in run))
        and bare(pair.target) in bare(*(row.target for row in run))
        and bare(pair.draft) not in bare(*(row.draft for row in run[1:]))
        and bare(pair.draft) not in bare(*(row.draft for row in run[:-1]))
        for run in runs
    )


def check_pairs(rows, folder):
    paths, kept = write_folders(rows, folder)
    pairs = read_pairs(paths)
    truth = size(text for _, text in kept)
    right = sum(is_right(pair, kept[pair.page][0]) for pair in pairs)
    print(f"truth missing from the folder: {1 - truth / size(row.target for row in rows):.1%}")
    print(f"of the rest, paired: {size(pair.target for pair in pairs) / truth:.1%}")
    print(f"pairs whose sides come from the same rows: {right / len(pairs):.2%} of {len(pairs):,}")
    print(f"CER of the drafts: {cer(pairs):.2f} as paired, {cer(rows):.2f} in the TSV")


def check_growth(rows, folder):
    """Time a tenth of the rows and all of them, as folders of pages and as two long text files."""
    seconds = {"folders": [], "two long files": []}
    for part in (rows[: len(rows) // 10], rows):
        here = folder / str(len(part))
        paths, kept = write_folders(part, here)
        files = here / "drafts.txt", here / "truth.txt"
        files[0].write_text("\n".join(wrapped((row.draft for row in part), DRAFT_WIDTH)), "utf-8")
        files[1].write_text("\n".join(wrapped((text for _, text in kept), TRUTH_WIDTH)), "utf-8")
        for name, data in zip(seconds, (paths, files), strict=True):
            seconds[name].append(
                min(
                    timeit.repeat(
                        partial(read_pairs, data), "import gc; gc.enable()", time.process_time, 2, 1
                    )
                )
            )
    growth = size(row.draft for row in rows) / size(row.draft for row in rows[: len(rows) // 10])
    for name, (small, large) in seconds.items():
        print(f"{name}: {growth:.1f} times the text takes {large / small:.1f} times as long ({large:.1f} s)")


def compare_training(rows, folder, data, minutes):
    scores = {}
    for name, paths in (("TSV", [data / "train.tsv"]), ("folders", write_folders(rows, folder)[0])):
        redraft("train", *paths, "-o", folder / name, "--minutes", minutes)
        scores[name] = evaluate(folder / name, data / "test.tsv")["editor"]
        print(f"{name}: CER {scores[name]['cer']['value']:.2f}, WER {scores[name]['wer']['value']:.2f}")
    print(f"folders minus TSV: {scores['folders']['cer']['value'] - scores['TSV']['cer']['value']:+.2f} CER")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["pairs", "growth", "training"])
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--minutes", type=float, default=5, help="for each of the two trainings")
    options = parser.parse_args()
    data = options.data / "ocr-bln600"
    rows = read_pairs(data / "train.tsv")
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "training":
            compare_training(rows, Path(scratch), data, options.minutes)
        else:
            {"pairs": check_pairs, "growth": check_growth}[options.what](rows, Path(scratch))


if __name__ == "__main__":
    main()
