"""Edits, the only way that text changes, and the pieces of text that they address."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True, slots=True)
class Edit:
    """Replace `old`, at code points `start` to `end` of a line, with `new`."""

    start: int
    end: int
    old: str
    new: str
    confidence: float = 1.0
    """The chance that the edit helps."""
    line: int = 1
    """Counts from 1. In a table or a document, it counts the pieces of text."""
    file: str | None = None
    id: str | None = None
    """The format's own name for the piece of text."""


class Segment(NamedTuple):
    """A piece of text with no line break in it: a line, a cell, a cue line."""

    text: str
    continues: bool = True
    """Whether it reads on from the segment before, as lines of a page do and cells of a table do not."""
    id: str | None = None


class Pair(NamedTuple):
    """A draft, what it should have been (if known), and the source that it translates (if any)."""

    draft: str
    target: str = ""
    source: str | None = None
    page: int = 0
    """Pairs from one page are held out together."""


class Replacement(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def new(self) -> str: ...


def apply_edits(text: str, edits: Iterable[Replacement]) -> str:
    """Return one line with its edits made. They must be in order and must not overlap."""
    parts: list[str] = []
    position = 0
    for edit in edits:
        parts += text[position : edit.start], edit.new
        position = edit.end
    parts.append(text[position:])
    return "".join(parts)
