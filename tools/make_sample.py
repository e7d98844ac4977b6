"""Make the bundled sample: print sample_prose.txt on worn pages and read them back with Tesseract.

Needs Pillow and Debian's tesseract-ocr and fonts-liberation. Run: python tools/make_sample.py
The noise is seeded, so the same versions of those three give the same files.
"""

import io
import os
import subprocess
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

PROSE = Path(__file__).with_name("sample_prose.txt")
SAMPLE = Path(__file__).parents[1] / "src" / "redraft" / "sample"
FONT = "/usr/share/fonts/truetype/liberation/LiberationSerif-Regular.ttf"

SEED = 0
HELD_OUT_EVERY = 8  # pieces
CHARACTERS_PER_LINE = 72
FONT_SIZE, LINE_HEIGHT, MARGIN = 20, 28, 40  # pixels

Pair = tuple[str, str]  # draft, target


@dataclass(frozen=True)
class Wear:
    """How a page is spoilt: ink spreads, the paper has grain, and a scanner blurs and thresholds it."""

    ink_blur: float = 1.0
    noise: float = 25.0
    scanner_blur: float = 0.6
    threshold: int = 165


WORN = Wear()
CLEANER = Wear(ink_blur=0.9, noise=22.0)
# Pages take these in turn. The length shares no factor with HELD_OUT_EVERY, so both files get both kinds.
WEAR_CYCLE = (WORN, WORN, WORN, CLEANER, WORN)


def wrap(piece: str) -> list[str]:
    """Break a piece, which has one paragraph on each line, into printed lines."""
    return [
        line for paragraph in piece.splitlines() for line in textwrap.wrap(paragraph, CHARACTERS_PER_LINE)
    ]


def render(lines: list[str]) -> Image.Image:
    font = ImageFont.truetype(FONT, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
    width = int(max(font.getlength(line) for line in lines))
    page = Image.new("L", (width + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN), "white")
    draw = ImageDraw.Draw(page)
    for row, line in enumerate(lines):
        draw.text((MARGIN, MARGIN + row * LINE_HEIGHT), line, font=font, fill="black")
    return page


def degrade(page: Image.Image, wear: Wear, rng: np.random.Generator) -> Image.Image:
    inked = np.asarray(page.filter(ImageFilter.GaussianBlur(wear.ink_blur)))
    grainy = rng.normal(inked, wear.noise).clip(0, 255).astype(np.uint8)
    scanned = Image.fromarray(grainy).filter(ImageFilter.GaussianBlur(wear.scanner_blur))
    return scanned.point(lambda grey: 255 if grey > wear.threshold else 0)


def read_back(page: Image.Image) -> dict[int, str]:
    """Tesseract's text for each printed row, found by where its words lie on the page."""
    png = io.BytesIO()
    page.save(png, "PNG")
    table = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", "eng", "--psm", "6", "tsv"],
        input=png.getvalue(),
        stdout=subprocess.PIPE,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        check=True,
    ).stdout.decode()
    words: defaultdict[int, list[str]] = defaultdict(list)
    row = 0
    for record in table.splitlines()[1:]:
        level, *_, top, _width, height, _confidence, text = record.split("\t")
        if level == "4":  # a line's box, which comes just before its words
            row = (int(top) + int(height) // 2 - MARGIN) // LINE_HEIGHT
        elif text.strip():
            words[row].append(text.strip())
    return {row: " ".join(found) for row, found in words.items()}


def scan(piece: str, number: int) -> list[Pair]:
    """Print a piece on one page and pair each line with its reading. Lines not read at all are left out."""
    lines = wrap(piece)
    wear = WEAR_CYCLE[number % len(WEAR_CYCLE)]
    drafts = read_back(degrade(render(lines), wear, np.random.default_rng([SEED, number])))
    return [(drafts[row], line) for row, line in enumerate(lines) if row in drafts]


def write(path: Path, pairs: list[Pair]) -> None:
    path.write_text("".join(f"{draft}\t{target}\n" for draft, target in pairs), "utf-8", newline="\n")
    words = sum(len(target.split()) for _, target in pairs)
    errors = sum(Levenshtein.distance(draft, target) for draft, target in pairs)
    characters = sum(len(target) for _, target in pairs)
    print(f"{path.name}: {len(pairs)} rows, {words} words, CER {errors / characters:.2%}")


def main() -> None:
    train: list[Pair] = []
    test: list[Pair] = []
    for number, piece in enumerate(PROSE.read_text("utf-8").split("\n\n"), start=1):
        (train if number % HELD_OUT_EVERY else test).extend(scan(piece, number))
    write(SAMPLE / "train.tsv", train)
    write(SAMPLE / "test.tsv", test)


if __name__ == "__main__":
    main()
