"""The arguments that say where pairs are, for every command that reads them."""

import argparse
from pathlib import Path


def add_pair_arguments(parser: argparse.ArgumentParser, nargs: str) -> None:
    """Add `data`, `columns` and `encoding`, each as `redraft.pairs.read_pairs` takes it."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs=nargs,
        type=Path,
        help="a file of pairs (TSV, CSV, xlsx, JSON Lines), or two files or folders: drafts, then targets",
    )
    parser.add_argument(
        "--columns",
        metavar="[SOURCE,]DRAFT,TARGET",
        type=lambda names: [name.strip() for name in names.split(",")],
        help="the columns or JSON fields to read: names, or numbers from 1",
    )
    parser.add_argument("--encoding", help="needed only if it is not declared, UTF-8, UTF-16 or Windows-1252")
