"""The one interface of all formats: a document gives up its text, and takes edits back.

A format is a function that cuts a file into `Block`s.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee
from typing import NamedTuple

from redraft.edits import Edit, Segment
from redraft.formats.decoding import TextFile

Rewrite = Callable[[list[list[Edit]]], tuple[str, list[list[Edit]]]]
"""Takes each segment's edits. Gives the block's new characters, and the edits that it could hold."""

# Line breaks and tabs would change a file's structure, and XML forbids the rest.
_UNWRITABLE = re.compile("[\0-\x1f\ufffe\uffff]")


class Block(NamedTuple):
    """A stretch of a file that can be rewritten on its own: a line, a row, or a whole XML document."""

    raw: str
    segments: Sequence[Segment] = ()
    rewrite: Rewrite | None = None


class Spliced(NamedTuple):
    """The next bytes of the output, and the edits made in them, each with its `file`, `line` and `id`."""

    data: bytes
    made: list[Edit]
    skipped: int = 0


class Document:
    """A file that is read once. `splice` may trail `segments`, and only what lies between is in memory."""

    def __init__(self, file: TextFile, format: str, blocks: Iterator[Block]) -> None:
        self.name = file.name
        self.format = format
        self._file = file
        self._ahead, self._behind = tee(blocks)

    def segments(self) -> Iterator[Segment]:
        """Yield the pieces of text, in reading order."""
        for block in self._ahead:
            yield from block.segments

    def splice(self, edits: Iterable[Sequence[Edit]]) -> Iterator[Spliced]:
        """Yield the file with its edits made, given one sorted list of edits for each segment.

        An edit that the format or the encoding cannot hold is skipped.
        """
        encode = codecs.getincrementalencoder(self._file.encoding)().encode
        yield Spliced(encode(self._file.bom), [])
        remaining = iter(edits)
        passed = 0
        for block in self._behind:
            offered = list(islice(remaining, len(block.segments)))
            if len(offered) < len(block.segments):
                raise ValueError(f"{self.name} has more segments than there are lists of edits")
            writable = [[edit for edit in line if self._can_write(edit.new)] for line in offered]
            raw, held = block.rewrite(writable) if block.rewrite and any(writable) else (block.raw, [])
            made = [
                replace(edit, line=passed + place, file=self.name, id=segment.id)
                for place, (segment, line) in enumerate(zip(block.segments, held, strict=False), 1)
                for edit in line
            ]
            passed += len(offered)
            yield Spliced(encode(raw), made, sum(map(len, offered)) - len(made))
        # Whatever gives the edits may have a last check to make, such as that no sources are left over.
        if next(remaining, None) is not None:
            raise ValueError(f"{self.name} has fewer segments than there are lists of edits")
        yield Spliced(encode("", True), [])

    def _can_write(self, text: str) -> bool:
        try:
            text.encode(self._file.encoding)
        except UnicodeEncodeError:
            return False
        return not _UNWRITABLE.search(text)
