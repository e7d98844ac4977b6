"""Correct 3 MB of distinct OCR text on one thread, start-up included, beside dictionary tools."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import COMMAND, parser, rows, write_lines

WORD = re.compile(r"[A-Za-z]+")
CHARACTERS = 3_000_000

SYMSPELL = """
import re, sys
from symspellpy import SymSpell, Verbosity
speller = SymSpell()
speller.load_dictionary(sys.argv[1], 0, 1)
def fix(word):
    return speller.lookup(word[0], Verbosity.TOP, include_unknown=True, transfer_casing=True)[0].term
for line in open(sys.argv[2], encoding="utf-8"):
    sys.stdout.write(re.sub("[A-Za-z]+", fix, line))
"""
JAMSPELL = """
import jamspell, sys
speller = jamspell.TSpellCorrector()
assert speller.LoadLangModel(sys.argv[1])
for line in open(sys.argv[2], encoding="utf-8"):
    sys.stdout.write(speller.FixFragment(line))
"""


def measure(command):
    """Seconds and peak megabytes of a new process."""
    began = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:4]} failed")
    return time.monotonic() - began, usage.ru_maxrss / 1024


def ocr_text(data):
    lines, size = [], 0
    for name in (
        "ocr-bln600/test",
        "ocr-bln600/dev",
        *(f"ocr-icdar2017-en/{s}" for s in ("test", "dev", "train")),
    ):
        lines += [draft for draft, _ in rows(data / f"{name}.tsv")]
    # Too few English drafts are unseen, so the rest are ones that the models were trained on.
    lines += [draft for draft, _ in rows(data / "ocr-bln600/train.tsv")]
    return [line for line in dict.fromkeys(lines) if (size := size + len(line) + 1) <= CHARACTERS]


def peers(targets, folder):
    counts = Counter(WORD.findall(" ".join(targets).lower()))
    dictionary = write_lines(folder / "words.txt", (f"{word} {count}" for word, count in counts.items()))
    yield "symspellpy", [sys.executable, "-c", SYMSPELL, dictionary]
    if importlib.util.find_spec("jamspell"):
        import jamspell

        files = write_lines(folder / "targets.txt", targets), folder / "letters.txt", folder / "jamspell.bin"
        files[1].write_text("abcdefghijklmnopqrstuvwxyz")
        jamspell.TSpellCorrector().TrainLangModel(*map(str, files))
        yield "JamSpell", [sys.executable, "-c", JAMSPELL, files[2]]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("model", type=Path, help="trained on ocr-bln600")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        text = write_lines(folder / "text.txt", ocr_text(options.data))
        line = write_lines(folder / "line.txt", ["Tbe rnan said"])
        targets = [target for _, target in rows(options.data / "ocr-bln600/train.tsv")]
        commands = {
            f"redraft, {n} thread(s)": [*COMMAND, "correct", options.model, "--threads", n] for n in (1, 2)
        }
        commands = {name: [*command[:5], "{}", *command[5:]] for name, command in commands.items()}
        commands |= {name: [*command, "{}"] for name, command in peers(targets, folder)}
        size, results = len(text.read_text("utf-8")), {}
        for name, command in commands.items():
            measure([line if part == "{}" else part for part in command])  # Fills caches on disk.
            results[name] = measure([text if part == "{}" else part for part in command])
        ours = results["redraft, 1 thread(s)"][0]
        for name, (seconds, megabytes) in results.items():
            print(f"{name:<22}{size / seconds:>9,.0f} characters a second {megabytes:>5.0f} MB", end="")
            print(f"   redraft on one thread is {seconds / ours:.2f}× this")

        def quickest(*command):
            return min(measure(command)[0] for _ in range(3))

        numpy = quickest(sys.executable, "-c", "import numpy")
        print(f"--help takes {quickest(*COMMAND, '--help') / numpy:.1f}× importing NumPy", end=", ")
        print(f"and one line {quickest(*COMMAND, 'correct', options.model, line) / numpy:.1f}×")


if __name__ == "__main__":
    main()
