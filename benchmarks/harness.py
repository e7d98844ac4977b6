"""What the benchmarks share: the command line, the data sets, and the options that name them."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "redraft"]

# On Linux a child's peak memory starts from its parent's, so a process that is still small starts it.
_LAUNCHER = """
import os, sys, time
output = [(os.POSIX_SPAWN_OPEN, 1, sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)]
began = time.monotonic()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=output), 0)
print(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At the peak."""


def measure(*command, output=os.devnull):
    """Run a new process, with its standard output going to a file."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, [output, *command])]
    return Cost(*map(float, subprocess.run(launcher, check=True, stdout=subprocess.PIPE).stdout.split()))


def parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="a folder of pair sets")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev only")
    return parser


def redraft(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def evaluate(model, pairs, *options):
    return json.loads(redraft("evaluate", model, pairs, "--json", *options))


def rows(path):
    return [line.split("\t") for line in path.read_text("utf-8").removesuffix("\n").split("\n")]


def ocr_pairs(data):
    """3.2 million characters of English OCR. BLN600's test set is first and whole, and no other row repeats.

    Too few drafts are unseen, so the last 1.2 million are ones that a BLN600 model was trained on.
    """
    test = rows(data / "ocr-bln600/test.tsv")
    names = (
        "ocr-bln600/dev",
        *(f"ocr-icdar2017-en/{each}" for each in ("test", "dev", "train")),
        "ocr-bln600/train",
    )
    seen = {draft for draft, _ in test}
    others = {
        draft: target for name in names for draft, target in rows(data / f"{name}.tsv") if draft not in seen
    }
    return [*map(tuple, test), *others.items()]


def up_to(characters, pairs):
    """The first pairs whose drafts have that many characters, as lines. At least one."""
    size = 0
    for pair in pairs:
        if size and size + len(pair[0]) + 1 > characters:
            return
        size += len(pair[0]) + 1
        yield pair


def write_lines(path, lines):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
