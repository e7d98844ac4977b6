"""TSV and CSV: each line of each cell in one column is a segment."""

import re
from collections.abc import Iterator
from functools import partial

from redraft.edits import Edit, Segment, apply_edits
from redraft.errors import DataError
from redraft.formats.decoding import TextFile
from redraft.formats.document import Block
from redraft.formats.rows import DRAFT_NAMES, Dialect, Row, Table, cell_spans, key, read_rows
from redraft.passages import split_lines

# What makes a spreadsheet run a cell, even behind spaces or in quotation marks.
_FORMULA = re.compile(r"""[\s"]*([=+@-]?)""")


def read_table(format: str, file: TextFile, column: str | None) -> Iterator[Block]:
    dialect, rows = read_rows(file, format)
    table = Table(file.name, rows, [column] if column else [])
    index = None
    for row in table.above:
        yield Block(row.raw)
    for row in table.rows():
        if not row.filled:
            yield Block(row.raw)
            continue
        if index is None:
            index = table.column(column) if column else _obvious_column(table)
        texts = split_lines(row.cells[index])[::2] if index < len(row.cells) else []
        segments = [Segment(text, place > 0, f"line {row.line}") for place, text in enumerate(texts)]
        yield Block(row.raw, segments, partial(_rewrite, row, index, dialect))


def _obvious_column(table: Table) -> int:
    if table.width == 1:
        return 0
    for name in DRAFT_NAMES:
        if name in map(key, table.header or []):
            return table.column(name)
    raise DataError(f"{table.name}: say which column to correct with --column: {table.choices()}")


def _rewrite(row: Row, index: int, dialect: Dialect, edits: list[list[Edit]]) -> tuple[str, list[list[Edit]]]:
    old = row.cells[index]
    held = edits
    if _formula_sign(old) == "=":
        return row.raw, []
    if _formula_sign(_edited(old, held)) not in ("", _formula_sign(old)):
        # Text that keeps its first letter or sign cannot become a formula.
        opening = len(old) - len(old.lstrip(' \t"'))
        held = [[edit for edit in edits[0] if edit.start > opening], *edits[1:]]
    new = _edited(old, held)
    emptied = not new.strip() and row.filled == 1
    if emptied or _formula_sign(new) not in ("", _formula_sign(old)):
        return row.raw, []
    start, end = list(cell_spans(row, dialect.quoted))[index]
    needs_quotes = dialect.delimiter in new or new.startswith('"') or new.count('"') > old.count('"')
    if dialect.quoted and (end - start > len(old) or needs_quotes):
        new = '"' + new.replace('"', '""') + '"'
    return row.raw[:start] + new + row.raw[end:], held


def _edited(cell: str, edits: list[list[Edit]]) -> str:
    parts = split_lines(cell)
    parts[::2] = map(apply_edits, parts[::2], edits)
    return "".join(parts)


def _formula_sign(cell: str) -> str:
    return match[1] if (match := _FORMULA.match(cell)) else ""
