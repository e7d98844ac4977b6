"""Plain text: each line is a segment."""

from collections.abc import Iterator
from functools import partial

from redraft.edits import Edit, Segment, apply_edits
from redraft.formats.decoding import TextFile
from redraft.formats.document import Block


def read_text(file: TextFile) -> Iterator[Block]:
    for line in file.lines():
        yield Block(line, [Segment(line.rstrip("\r\n"))], partial(_rewrite, line))


def _rewrite(line: str, edits: list[list[Edit]]) -> tuple[str, list[list[Edit]]]:
    return apply_edits(line, edits[0]), edits
