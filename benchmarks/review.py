"""Time the review page in headless Chromium: python benchmarks/review.py [--edits N] [--screenshot MODEL]

The edits are made up, in the bundled sample's text, and all differ, so that each has a row of its own. A page
of 20 edits is timed in the same run, to show what the browser itself takes.
"""

import argparse
import os
import random
import shutil
import statistics
import tempfile
from contextlib import chdir
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright
from tabulate import tabulate

import redraft
from redraft.edits import Edit
from redraft.policy import Policy

SAMPLE = (files("redraft.sample") / "test.tsv").read_text("utf-8")
DRAFTS = [row.split("\t")[0] for row in SAMPLE.splitlines()]
KEYS = ["a", "r", "ArrowDown", "u", "+", "End", "a", "Home", "n", "n"] * 10
OPENINGS = 5

# Each time ends once the next frame has been painted.
TIMER = """
const painted = (since) => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - since))));
addEventListener("load", () => { window.timing = painted(0); });
addEventListener("keydown", (event) => { window.timing = painted(event.timeStamp); }, true);
"""


class MadeUpEditor:
    policy = Policy(min_confidence=0.5)

    def edit_segments(self, segments, **options):
        chance = random.Random(0)
        for line, segment in enumerate(segments, 1):
            word = segment.text.split(" ")[0]
            yield [Edit(0, len(word), word, f"{word}{line}", chance.uniform(0.25, 1), line)]


def measure(browser, count):
    Path("drafts.txt").write_text("\n".join(islice(cycle(filter(None, DRAFTS)), count)), "utf-8")
    redraft.review(MadeUpEditor(), "drafts.txt", "review.html")
    openings = []
    for _ in range(OPENINGS):
        page = browser.new_page()
        page.add_init_script(TIMER)
        page.goto(Path("review.html").resolve().as_uri())
        openings.append(page.evaluate("timing"))
        if len(openings) < OPENINGS:
            page.close()
    answers = []
    for key in KEYS:
        page.keyboard.press(key)
        answers.append(page.evaluate("timing"))
    if not page.inner_text("#tally").endswith(f" of {count:,} decided") or page.inner_text("#tally b") == "0":
        raise SystemExit("the page did not take the keys")
    page.close()
    megabytes = Path("review.html").stat().st_size / 1e6
    return [megabytes, statistics.median(openings), max(openings), statistics.median(answers), max(answers)]


def screenshot(browser, editor, picture):
    Path("scans.txt").write_text("\n".join(DRAFTS), "utf-8")
    redraft.review(editor, "scans.txt", "review.html")
    page = browser.new_page(viewport={"width": 1280, "height": 680}, device_scale_factor=1.5)
    page.goto(Path("review.html").resolve().as_uri())
    for key in "raa":
        page.keyboard.press(key)
    page.screenshot(path=picture)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=20_000)
    parser.add_argument("--screenshot", metavar="MODEL", type=Path, help="draw docs/figures/review.png")
    options = parser.parse_args()
    editor = options.screenshot and redraft.load(options.screenshot)
    picture = Path(__file__).resolve().parents[1] / "docs/figures/review.png"
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder, chdir(folder):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if editor:
            screenshot(browser, editor, picture)
            return
        small, large = measure(browser, 20), measure(browser, options.edits)
        ratios = [big / little for big, little in zip(large, small, strict=True)]
        headers = ["Edits", "MB", "Opens, median ms", "worst", "Key, median ms", "worst"]
        rows = [["20", *small], [f"{options.edits:,}", *large], ["ratio", *ratios]]
        print(tabulate(rows, headers, "github", floatfmt=".1f"))
        print(f"Chromium {browser.version}; load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
