"""Training and test pairs, from wherever people keep them: one file, two files or folders, or tuples."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.pairs.one_file import read_pair_file
from redraft.pairs.two_paths import read_two_paths

__all__ = ["PairData", "read_pairs"]

PairData = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Iterable[Pair | Sequence[str]]
"""One path, two paths (drafts, then targets), or (draft, target) or (source, draft, target) tuples."""


def read_pairs(
    data: PairData, *, columns: Sequence[str] | None = None, encoding: str | None = None
) -> list[Pair]:
    """Give the pairs with their accents composed. `columns` holds names, or numbers from 1."""
    if columns is not None and (isinstance(columns, str) or len(columns) not in (2, 3)):
        raise UsageError("--columns takes DRAFT,TARGET or SOURCE,DRAFT,TARGET; in Python, a list of them")
    names = [str(column) for column in columns or ()]
    given: list[Any] = list(data) if isinstance(data, Iterable) and not _is_path(data) else [data]
    pairs: Iterable[Pair]
    if not given or not all(map(_is_path, given)):
        pairs = _from_tuples(given)
    elif len(given) > 2:
        raise UsageError(f"{len(given)} paths given; give one file of pairs, or drafts and then targets")
    elif missing := [path for path in given if not os.path.exists(path)]:  # noqa: PTH110 (Path.exists raises)
        raise DataError(f"{missing[0]}: no such file or folder; check the path")
    elif len(given) == 1:
        pairs = read_pair_file(Path(given[0]), names, encoding)
    else:
        pairs = read_two_paths(Path(given[0]), Path(given[1]), names, encoding)
    return [_composed(pair) for pair in pairs]


def _is_path(thing: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(thing, str | os.PathLike)


def _from_tuples(rows: Sequence[Any]) -> Iterator[Pair]:
    first_has_source = None
    for number, row in enumerate(rows, 1):
        if isinstance(row, Pair):
            pair = row
        elif _is_texts(row) and len(row) in (2, 3):
            *source, draft, target = row
            pair = Pair(draft, target, *source)
        else:
            raise DataError(
                f"pair {number} is {row!r:.60}; give strings, as (draft, target) or (source, draft, target)"
            )
        if first_has_source is None:
            first_has_source = pair.source is not None
        if first_has_source != (pair.source is not None):
            raise DataError(f"pair {number} differs in length from pair 1; give all a source, or none")
        yield pair


def _is_texts(row: Any) -> bool:
    # A string, a dict and a set would unpack too, into nonsense. An array's row is no Sequence.
    ordered = hasattr(row, "__len__") and not isinstance(row, str | dict | set | frozenset)
    return ordered and all(isinstance(cell, str) for cell in row)


def _composed(pair: Pair) -> Pair:
    draft, target, source = (text and unicodedata.normalize("NFC", text) for text in pair[:3])
    return Pair(draft or "", target or "", source, pair.page)
