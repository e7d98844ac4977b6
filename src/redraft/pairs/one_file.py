"""One file of pairs: TSV, CSV, JSON Lines or an Excel workbook."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from redraft.edits import Pair
from redraft.errors import DataError
from redraft.formats import detect_format
from redraft.formats.decoding import TextFile, open_text
from redraft.formats.jsonl import read_records
from redraft.formats.rows import Row, Table, read_rows
from redraft.pairs.columns import choose_columns, is_header, looks_like_header
from redraft.pairs.workbook import WORKBOOK_SUFFIXES, read_workbook

logger = logging.getLogger(__name__)

_TITLE_ROWS = 10


def read_pair_file(path: Path, columns: Sequence[str], encoding: str | None) -> list[Pair]:
    table = _table(path, columns, encoding)
    rows = [row for row in table.rows() if row.filled]
    if not rows:
        raise DataError(f"{path}: no pairs in it; write a draft, a tab and its target on each line")
    indices = choose_columns(table, rows, columns)
    pairs, lacking = [], []
    for row in rows:
        *source, draft, target = (_text(row, index) for index in indices)
        if draft and target:
            pairs.append(Pair(draft, target, source[0] if source else None))
        else:
            lacking.append(row.line)
    if not pairs:
        raise DataError(f"{path}: no row has both a draft and a target; fill them in, or use --columns")
    if lacking:
        message = "%s: left out %d rows with no draft or no target, the first on line %d"
        logger.warning(message, path, len(lacking), lacking[0])
    return pairs


def _table(path: Path, columns: Sequence[str], encoding: str | None) -> Table:
    if path.is_dir():
        raise DataError(f"{path}: a folder holds one side only; give two paths, drafts and then targets")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _below_title(str(path), read_workbook(path), columns)
    with open_text(path, encoding) as file:
        format = detect_format(file, tabular=True)
        if format == "jsonl":
            rows = list(_record_rows(file))
            return Table(file.name, rows, rows[0].cells if rows else ())
        if format not in ("tsv", "csv"):
            raise DataError(f"{path}: this holds one side only; give two paths, drafts and then targets")
        return _below_title(file.name, read_rows(file, format)[1], columns)


def _below_title(name: str, rows: Iterable[Row], columns: Sequence[str]) -> Table:
    rows = list(rows)
    for place, row in enumerate(rows[:_TITLE_ROWS]):
        if is_header(row):
            return Table(name, rows[place:], row.cells)
    table = Table(name, rows, columns)
    below = [row for row in rows[len(table.above) :] if row.filled > 1]
    if below and not table.header and looks_like_header(below[0], below[1:]):
        logger.info("%s, line %d: taken for a header, with the draft before the target", name, below[0].line)
        return Table(name, rows[rows.index(below[0]) :], below[0].cells)
    return table


def _record_rows(file: TextFile) -> Iterator[Row]:
    """JSON Lines as a table, under a header of the fields that hold text."""
    records = [(number, record) for number, _, record in read_records(file) if record is not None]
    fields = {name: None for _, record in records for name, value in record.items() if isinstance(value, str)}
    yield Row(1, list(fields))
    for number, record in records:
        yield Row(number, ["" if record.get(name) is None else str(record[name]) for name in fields])


def _text(row: Row, index: int) -> str:
    return re.sub("\r\n?", "\n", row.cells[index]).strip() if index < len(row.cells) else ""
