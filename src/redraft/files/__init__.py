"""Correcting files and folders: where output goes, what is finished, and the list of edits."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, TypedDict

from redraft.edits import Edit, Segment
from redraft.errors import UsageError
from redraft.files.plan import Plan, make_plan
from redraft.files.rewriting import EditFinder, Outcome, Reading, rewrite_files
from redraft.formats import Document, open_document

__all__ = [
    "EditFinder",
    "FileOptions",
    "Outcome",
    "Plan",
    "Reading",
    "correct_file",
    "edits_by",
    "make_plan",
    "read_sources",
    "rewrite_files",
]


class SegmentEditor(Protocol):
    def edit_segments(
        self,
        segments: Iterable[Segment],
        *,
        min_confidence: float | None = None,
        protect: str | re.Pattern[str] | None = None,
        sources: Iterable[str] | None = None,
    ) -> Iterator[list[Edit]]: ...


class FileOptions(TypedDict, total=False):
    """The keywords of `correct_file`, for callers that pass them on."""

    in_place: bool
    edits: str | Path | None
    min_confidence: float | None
    protect: str | re.Pattern[str] | None
    source: str | Path | None
    format: str | None
    column: str | int | None
    encoding: str | None


def correct_file(
    editor: SegmentEditor,
    path: str | Path,
    output: str | Path | None = None,
    *,
    in_place: bool = False,
    edits: str | Path | None = None,
    min_confidence: float | None = None,
    protect: str | re.Pattern[str] | None = None,
    source: str | Path | None = None,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Outcome:
    """Correct a file or a folder, as `redraft correct` does with the options of the same names."""
    if output is None and not in_place:
        raise UsageError(f"{path}: name an output, or pass in_place=True")
    plan = make_plan([path], output, in_place=in_place, edits=edits, source=source)
    reading = Reading(format, column, encoding)
    return rewrite_files(plan, edits_by(editor, min_confidence, protect, source, encoding), reading)


def edits_by(
    editor: SegmentEditor,
    min_confidence: float | None = None,
    protect: str | re.Pattern[str] | None = None,
    source: str | Path | None = None,
    encoding: str | None = None,
) -> EditFinder:
    """Let an editor find the edits. `source` is a file with one line for each segment."""

    def find(document: Document) -> Iterator[list[Edit]]:
        return editor.edit_segments(
            document.segments(),
            min_confidence=min_confidence,
            protect=protect,
            sources=read_sources(source, encoding) if source else None,
        )

    return find


def read_sources(path: str | Path, encoding: str | None) -> Iterator[str]:
    with open_document(path, "text", encoding=encoding) as document:
        yield from (segment.text for segment in document.segments())
