"""Files as people have them. Each format gives up its text and takes edits back, and knows no model."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from redraft.errors import DataError, UsageError
from redraft.formats.decoding import TextFile, open_text
from redraft.formats.document import Block, Document
from redraft.formats.jsonl import read_jsonl
from redraft.formats.pages.alto import Alto
from redraft.formats.pages.hocr import Hocr
from redraft.formats.pages.page import Page
from redraft.formats.subtitles import read_srt, read_vtt
from redraft.formats.tables import read_table
from redraft.formats.text import read_text

__all__ = ["FORMATS", "Document", "detect_format", "files_in", "open_document"]

_READERS: dict[str, Callable[[TextFile], Iterator[Block]]] = {
    "text": read_text,
    "alto": Alto.read,
    "page": Page.read,
    "hocr": Hocr.read,
    "srt": read_srt,
    "vtt": read_vtt,
}
_COLUMN_READERS: dict[str, Callable[[TextFile, str | None], Iterator[Block]]] = {
    "tsv": partial(read_table, "tsv"),
    "csv": partial(read_table, "csv"),
    "jsonl": read_jsonl,
}
FORMATS = (*_READERS, *_COLUMN_READERS)

_BY_SUFFIX = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".srt": "srt",
    ".vtt": "vtt",
    ".hocr": "hocr",
    ".alto": "alto",
}
_MARKUP_SUFFIXES = {".xml", ".html", ".htm", ".xhtml"}
_SUFFIXES = {"", ".txt", ".text", *_BY_SUFFIX, *_MARKUP_SUFFIXES}

_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
_BY_CONTENT = {
    "alto": _PROLOGUE + r"<(?:\w+:)?alto\b",
    "page": _PROLOGUE + r"<(?:\w+:)?PcGts\b",
    "hocr": r"""\s*<.*\bclass\s*=\s*["']?ocrx?_""",
    "vtt": r"WEBVTT\b",
    "srt": r"\s*\d+\s+\d+:\d+:[\d,.]+ *-->",
    "jsonl": r'\s*\{\s*"[^"\n]*"\s*:',
}


@contextmanager
def open_document(
    path: str | Path | None,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Iterator[Document]:
    """Open a file, or standard input for None. `column` is a name, or a number from 1."""
    if format is not None and format not in FORMATS:
        raise UsageError(f"--format {format}: no such format; choose from {', '.join(FORMATS)}")
    column = None if column is None else str(column)
    with open_text(None if path is None else Path(path), encoding) as file:
        format = format or detect_format(file, tabular=column is not None)
        blocks = _READERS[format](file) if format in _READERS else _COLUMN_READERS[format](file, column)
        yield Document(file, format, blocks)


def detect_format(file: TextFile, tabular: bool = False) -> str:
    """Tell the format by content, then by extension. With `tabular`, what is left is a table, not text."""
    suffix = Path(file.name).suffix.lower()
    for format, start in _BY_CONTENT.items():
        if re.match(start, file.head, re.DOTALL):
            return format
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in {*_MARKUP_SUFFIXES, ".json"} or re.match(r"\s*(<\?xml|<html|%PDF-|\{\\rtf)", file.head):
        raise DataError(
            f"{file.name}: not a format that redraft reads; "
            "save it as text, CSV or JSON Lines, or correct it with --format text"
        )
    if tabular:
        return "tsv" if "\t" in file.head else "csv"
    return "text"


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Give the files below a folder that have the extension of a format, and the rest, such as scans.

    Hidden files and folders are in neither list.
    """
    visible = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    return (
        [path for path in visible if path.suffix.lower() in _SUFFIXES],
        [path for path in visible if path.suffix.lower() not in _SUFFIXES],
    )
