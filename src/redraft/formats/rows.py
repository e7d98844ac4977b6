"""Rows of a table as people save them: any usual delimiter, quoted or not, with or without a header."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from redraft.errors import DataError
from redraft.formats.decoding import MAX_CHARACTERS, TextFile

DRAFT_NAMES = ("draft", "ocr", "text")
"""What a column of text to correct is called, likeliest first."""
_HEADER_WORDS = {*DRAFT_NAMES, "id", "source", "target", "input", "output", "gt", "truth", "corrected"}

_SAMPLE_CHARACTERS = 1 << 18
_TOP_ROWS = 30

csv.field_size_limit(MAX_CHARACTERS)


class Row(NamedTuple):
    line: int
    """The line of the file on which the row starts, from 1."""
    cells: list[str]
    raw: str = ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool
    """Whether quotation marks wrap cells. In most tab-separated files they are only text."""


def read_rows(file: TextFile, format: str) -> tuple[Dialect, Iterator[Row]]:
    """Read a "tsv" or "csv" file. Every line is in some row, titles and empty rows too."""
    lines = file.lines()
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    dialect = _dialect(file, sample, format)
    return dialect, _parse(file, chain(sample, lines), dialect)


class Table:
    """Rows from any source, sorted into what stands above the data and the data itself.

    A row is known for the header by holding one of `names`, or a word that columns are often called.
    """

    def __init__(self, name: str, rows: Iterable[Row], names: Collection[str] = ()) -> None:
        self.name = name
        rest = iter(rows)
        top = list(islice(rest, _TOP_ROWS))
        place = _header_place(top, _HEADER_WORDS | {key(name) for name in names if not name.isdecimal()})
        self.header = None if place is None else [cell.strip() for cell in top[place].cells]
        start = _title_length(top) if place is None else place + 1
        self.above = top[:start]
        """The title and the header."""
        self.width = len(self.header) if self.header else _usual_width(top[start:])
        self._rest = chain(top[start:], rest)

    def rows(self) -> Iterator[Row]:
        """Yield the rows below the header, once. Those that are not `filled` may have any width."""
        needed = len("\t".join(self.header).rstrip().split("\t")) if self.header else self.width
        for row in self._rest:
            if row.filled and (len(row.cells) < needed or "".join(row.cells[self.width :]).strip()):
                found = (
                    f"{len(row.cells)} column{'s' * (len(row.cells) > 1)} where the table has {self.width}"
                )
                remedy = (
                    "complete or remove the row"
                    if len(row.cells) < needed
                    else "quote the cell that was split"
                )
                raise DataError(f"{self.name}, line {row.line}: {found}; {remedy}")
            yield row

    def column(self, wanted: str) -> int:
        """Give the index of the column with this name, or with this number from 1."""
        matches = [index for index, name in enumerate(self.header or []) if key(name) == key(wanted)]
        if len(matches) > 1:
            raise DataError(f"{self.name}: several columns are called {wanted!r}; choose by number")
        if matches:
            return matches[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        raise DataError(f"{self.name}: no column {wanted!r}; choose {self.choices()}")

    def choices(self) -> str:
        names = f"one of {', '.join(map(repr, self.header))}, or " if self.header else ""
        return f"{names}a number from 1 to {self.width}"


def key(name: str) -> str:
    """Give the form in which names of columns are compared."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


def _header_place(top: list[Row], words: set[str]) -> int | None:
    width = _usual_width(top)
    for place, row in enumerate(top):
        keys = {key(cell) for cell in row.cells if cell.strip()}
        if len(keys) == 1 and (row.filled > 1 or len(row.cells) < width):
            continue
        # Data can hold such a word too, so the row must also be where a header would be.
        first = all(above.filled < row.filled for above in top[:place])
        set_apart = place > 0 and not top[place - 1].filled
        if (first and keys & words) or (set_apart and len(keys & words) > 1):
            return place
    return None


def _title_length(top: list[Row]) -> int:
    """Count the rows above data that has no header: lone cells, which a spreadsheet pads with empty ones."""
    if _usual_width(top) == 1:
        return 0
    length = 0
    for place, row in enumerate(top):
        if row.filled > 1:
            break
        if not row.filled or len(row.cells) == 1 or row.raw.startswith("sep="):
            length = place + 1
    return length


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.filled)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _dialect(file: TextFile, sample: list[str], format: str) -> Dialect:
    def trial(delimiter: str, quoted: bool = True) -> list[Row]:
        rows: list[Row] = []
        with suppress(DataError):
            rows.extend(_parse(file, sample, Dialect(delimiter, quoted)))
        return rows

    def evenness(delimiter: str) -> int:
        # Without quoting too, so that one broken quotation is reported and does not hide the delimiter.
        rows = trial(delimiter)
        if not rows or rows[-1].line < len(sample) / 2:
            rows = trial(delimiter, quoted=False)
        width = _usual_width(rows)
        return sum(len(row.cells) == width for row in rows) if width > 1 and not _is_prose(rows) else 0

    def leaves_whole(delimiter: str) -> bool:
        rows = trial(delimiter)
        return _reads_all(rows, sample) and all(len(row.cells) <= 1 for row in rows)

    if stated := re.match(r"sep=(.)[\r\n]", file.head):
        delimiter = stated[1]
    elif format == "tsv" and any("\t" in line for line in sample):
        delimiter = "\t"
    else:
        delimiter = max("\t;,|", key=evenness)
        if not evenness(delimiter):
            # One column. Where a spreadsheet would use semicolons, it leaves commas bare, and the reverse.
            delimiter = next(filter(leaves_whole, ",;" if format == "csv" else ""), "\t")
    return Dialect(delimiter, delimiter != "\t" or _spreadsheet_quoting(trial("\t"), sample))


def _is_prose(rows: list[Row]) -> bool:
    """Tell whether the delimiter is only punctuation: some lines lack it, and spaces follow it."""

    def is_title(row: Row) -> bool:
        return len(row.cells) == 1 and key(row.cells[0]) not in DRAFT_NAMES

    body = list(dropwhile(is_title, (row for row in rows if row.filled)))
    later = [cell for row in body for cell in row.cells[1:] if cell]
    spaced = sum(cell.startswith(" ") for cell in later) > len(later) / 2
    return spaced and any(len(row.cells) == 1 for row in body)


def _reads_all(rows: list[Row], sample: list[str]) -> bool:
    """A sample that is cut short may end inside a quoted cell."""
    size = sum(map(len, sample))
    return sum(len(row.raw) for row in rows) >= size * (0.9 if size > _SAMPLE_CHARACTERS else 1)


def _spreadsheet_quoting(rows: list[Row], sample: list[str]) -> bool:
    """Tell whether tab-separated rows, read as if quoted, use their marks as a spreadsheet would."""
    if not _reads_all(rows, sample):
        return False
    width = _usual_width(rows)
    wrapped: list[str] = []
    bare: list[str] = []
    for row in rows:
        for cell, (start, end) in zip(row.cells, cell_spans(row, quoted=True), strict=True):
            (wrapped if end - start > len(cell) else bare).append(cell)
            # Two lone marks would swallow the rows between them, tabs and all.
            if re.search("[\r\n]", cell) and ("\t" in cell or len(row.cells) != width or width == 1):
                return False
    if any('"' in cell for cell in bare):
        return False
    return any(re.search('["\t\r\n]', cell) for cell in wrapped) or (
        len(wrapped) > 1
        and (not any(map(str.strip, bare)) or ("," not in "".join(bare) and all("," in c for c in wrapped)))
    )


def cell_spans(row: Row, quoted: bool) -> Iterator[tuple[int, int]]:
    """Yield where each cell stands in `row.raw`, with any quotation marks that wrap it."""
    start = 0
    for cell in row.cells:
        end = start + len(cell)
        if quoted and row.raw.startswith('"', start):
            end += cell.count('"') + 2
        yield start, end
        start = end + 1


def _parse(file: TextFile, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    taken: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    mark = '"' if dialect.quoted else None
    number = 1
    try:
        for cells in csv.reader(recorded(), delimiter=dialect.delimiter, quotechar=mark, strict=True):
            yield Row(number, cells, "".join(taken))
            number += len(taken)
            taken.clear()
    except csv.Error:
        raise file.error(
            number, "a quoted cell does not end properly; close it, and double any quotation mark inside it"
        ) from None
