"""What the benchmarks share: the command line, the data sets, and the options that name them."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "redraft"]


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


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path
