"""Measure the formats: python benchmarks/formats.py {speed,growth,tesseract,hyphens} [MODEL]

MODEL is trained on ocr-bln600. `growth` needs none. `tesseract` needs what tools/make_sample.py needs.
"""

import argparse
import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import Counter
from html import escape
from itertools import cycle
from pathlib import Path

import redraft
from redraft.edits import Edit
from redraft.files import correct_file
from redraft.formats import open_document
from redraft.formats.differences import narrowed

LINES_ON_A_PAGE = 40


def printed_lines(data, characters, column=0):
    rows = (data / "ocr-bln600" / "test.tsv").read_text("utf-8").splitlines()
    lines = (line for row in rows for line in textwrap.wrap(row.split("\t")[column], 60))
    for line in cycle(" ".join(line.split()) for line in lines):
        if (characters := characters - len(line)) < 0:
            return
        yield line


def pages(lines):
    return [lines[start : start + LINES_ON_A_PAGE] for start in range(0, len(lines), LINES_ON_A_PAGE)]


def placed(line, row):
    """Each word with an id and a box."""
    for match in re.finditer(r"\S+", line):
        yield escape(match[0]), f"w{row}_{match.start()}", match.start() * 20, match.end() * 20


def as_csv(lines):
    stream = io.StringIO()
    csv.writer(stream).writerows([("id", "text"), *enumerate(lines)])
    return stream.getvalue()


def as_alto(lines):
    def text_line(row, line):
        strings = (
            f'<String ID="{name}" HPOS="{left}" VPOS="0" WIDTH="{right - left}" HEIGHT="30" WC="0.9" '
            f'CONTENT="{word}"/>'
            for word, name, left, right in placed(line, row)
        )
        space = '<SP WIDTH="20" VPOS="0" HPOS="0"/>\n'
        return f'<TextLine ID="l{row}">{space.join(strings)}</TextLine>\n'

    return f"<alto><TextBlock>{''.join(map(text_line, range(len(lines)), lines))}</TextBlock></alto>"


def as_page(lines):
    def reading(text):
        return f'<TextEquiv conf="0.9"><Unicode>{text}</Unicode></TextEquiv>'

    def text_line(row, line):
        words = "\n".join(
            f'<Word id="{name}"><Coords points="{left},0 {right},0 {right},30 {left},30"/>'
            f"{reading(word)}</Word>"
            for word, name, left, right in placed(line, row)
        )
        return f'<TextLine id="l{row}">{words}{reading(escape(line))}</TextLine>\n'

    def region(rows):
        whole = reading(escape("\n".join(line for _, line in rows)))
        return f"<TextRegion>{''.join(text_line(*row) for row in rows)}{whole}</TextRegion>"

    return f"<PcGts>{''.join(map(region, pages(list(enumerate(lines)))))}</PcGts>"


def as_hocr(lines):
    def text_line(row, line):
        words = "\n".join(
            f"<span class='ocrx_word' id='{name}' title='bbox {left} 0 {right} 30; x_wconf 90'>{word}</span>"
            for word, name, left, right in placed(line, row)
        )
        return f"<span class='ocr_line' id='l{row}'>{words}</span>\n"

    return f"<html><body>{''.join(map(text_line, range(len(lines)), lines))}</body></html>"


def as_cues(lines, comma):
    timing = f"00:00:01{comma}000 --> 00:00:02{comma}000"
    return "".join(f"{row}\n{timing}\n{line}\n\n" for row, line in enumerate(lines, 1))


WRITERS = {
    "text.txt": lambda lines: "".join(f"{line}\n" for line in lines),
    "tsv.tsv": lambda lines: "id\ttext\n" + "".join(f"{row}\t{line}\n" for row, line in enumerate(lines)),
    "csv.csv": as_csv,
    "jsonl.jsonl": lambda lines: "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in lines),
    "srt.srt": lambda lines: as_cues(lines, ","),
    "vtt.vtt": lambda lines: "WEBVTT\n\n" + as_cues([escape(line, False) for line in lines], "."),
    "alto.xml": as_alto,
    "page.xml": as_page,
    "hocr.hocr": as_hocr,
}


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def texts(path):
    with open_document(path) as document:
        return [segment.text for segment in document.segments()]


def cpu_seconds(editor, path, scratch):
    """The better of two runs."""
    times = []
    for _ in range(2):
        start = time.process_time()
        correct_file(editor, path, scratch / "output")
        times.append(time.process_time() - start)
    return min(times)


def speed(options, scratch):
    """Each format's rate as a share of plain text's, without start-up: written files, then real ones."""
    editor = redraft.load(options.model, threads=1)
    lines = list(printed_lines(options.data, 100_000))
    seconds = {
        name: cpu_seconds(editor, saved(scratch / name, write(lines)), scratch)
        for name, write in WRITERS.items()
    }
    print(f"plain text: {sum(map(len, lines)) / seconds['text.txt']:,.0f} characters a CPU-second")
    for name, taken in seconds.items():
        print(f"{Path(name).stem:6} {seconds['text.txt'] / taken:.2f}")
    for kind in ("alto", "page", "hocr", "srt", "vtt"):
        marked_up = plain = 0
        shares = {}
        for path in sorted((options.samples / kind).glob("*")):
            own = cpu_seconds(editor, path, scratch)
            as_text = cpu_seconds(editor, saved(scratch / "real.txt", "\n".join(texts(path))), scratch)
            marked_up, plain, shares[path.name] = marked_up + own, plain + as_text, as_text / own
        slow = {name: round(share, 2) for name, share in shares.items() if share < 0.5}
        print(f"real {kind:5} {plain / marked_up:.2f}; files under a half: {slow}")


class StandIn:
    """Edits one word in ten at no cost, so that a model's time and memory hide nothing."""

    def edit_segments(self, segments, **options):
        for segment in segments:
            yield [
                Edit(*match.span(), match[0], "tbe")
                for match in re.finditer(r"\b(?:the|and)\b", segment.text)
            ]


def alone(options, scratch):
    """One run in a process of its own, for `growth`. Here MODEL is the input."""
    correct_file(StandIn(), options.model, scratch / "output")
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(time.process_time(), int(peak) / 1024)


def growth(options, scratch):
    """CPU time and peak memory of a whole process, at one size and at ten times that."""
    for name in [*WRITERS, "folder"]:
        size = 100_000 if name.endswith((".xml", ".hocr")) or name == "folder" else 1_000_000
        costs = []
        for characters in (size, 10 * size):
            lines, path = list(printed_lines(options.data, characters)), scratch / f"{characters}-{name}"
            if name == "folder":
                for number, page in enumerate(pages(lines)):
                    saved(path / f"{number}.xml", as_alto(page))
            else:
                saved(path, WRITERS[name](lines))
            costs.append(
                map(float, subprocess.check_output([sys.executable, __file__, "alone", path]).split())
            )
        (seconds, later), (memory, more) = zip(*costs, strict=True)
        print(f"{Path(name).stem:6} {size:>9,}: time x{later / seconds:.1f}, {memory:.0f} to {more:.0f} MB")


def tesseract(options, scratch, count=6):
    """Print pages, read each back as text, hOCR and ALTO, and compare the corrected lines."""
    import numpy as np

    sys.path.append(str(Path(__file__).parents[1] / "tools"))
    from make_sample import WORN, degrade, render

    editor = redraft.load(options.model, threads=1)
    totals = Counter()
    for number, lines in enumerate(pages(list(printed_lines(options.data, 20_000, column=1)))[:count]):
        degrade(render(lines), WORN, np.random.default_rng(number)).save(scratch / "scan.png")
        command = ["tesseract", scratch / "scan.png", scratch / "scan", "--psm", "6", "txt", "hocr", "alto"]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
        corrected = {}
        for kind in ("txt", "hocr", "xml"):
            outcome = correct_file(editor, scratch / f"scan.{kind}", scratch / f"corrected.{kind}")
            corrected[kind] = [text for text in texts(scratch / f"corrected.{kind}") if text.strip()]
            totals.update({f"{kind} made": outcome.made, f"{kind} skipped": outcome.skipped})
        for versions in zip(*corrected.values(), strict=True):
            totals.update({"lines": 1, "lines that differ": len(set(versions)) > 1})
    print(dict(totals))


def hyphens(options, scratch):
    """How often known words of the English ALTO sample are changed, by whether they run over a line end.

    The page has no ground truth. A word counts as right if the training targets hold it, and as broken
    if it then changes.
    """
    rows = (options.data / "ocr-bln600" / "train.tsv").read_text("utf-8").splitlines()
    known = {word for row in rows for word in re.findall(r"[a-z]+", row.split("\t")[1].lower())}
    editor = redraft.load(options.model, threads=1)
    with open_document(options.samples / "alto" / "v2-abbyy-english-news.xml") as document:
        segments = list(document.segments())
    for label, read in (
        ("joined", segments),
        ("by halves", [part._replace(continues=False) for part in segments]),
    ):
        words = []
        for segment, edits in zip(segments, editor.edit_segments(read), strict=True):
            for match in re.finditer(r"\S+", segment.text):
                changed = any(
                    edit.start <= match.end() and edit.end >= match.start() for edit in narrowed(edits)
                )
                if match.start() == 0 and words and re.search(r"\w-$", words[-1][0]):
                    first, _, first_changed = words.pop()
                    words.append((first[:-1] + match[0], "hyphenated", changed or first_changed))
                else:
                    words.append((match[0], "other", changed))
        right = [(kind, changed) for word, kind, changed in words if word.lower().strip(".,;:") in known]
        for kind in ("hyphenated", "other"):
            changes = [changed for its_kind, changed in right if its_kind == kind]
            print(f"{label}, {kind}: {sum(changes)} of {len(changes)} broken")


def main():
    measures = {measure.__name__: measure for measure in (speed, growth, tesseract, hyphens, alone)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--samples", type=Path, default=Path("../shared/formats"))
    options = parser.parse_args()
    if options.model is None and options.measure != "growth":
        parser.error(f"{options.measure} needs a model")
    with tempfile.TemporaryDirectory() as scratch:
        measures[options.measure](options, Path(scratch))


if __name__ == "__main__":
    main()
