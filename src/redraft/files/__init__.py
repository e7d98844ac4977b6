"""Correcting files and folders: where output goes, what is finished, and the list of edits."""

import re
from pathlib import Path
from typing import TypedDict

from redraft.errors import UsageError
from redraft.files.correcting import Choices, SegmentEditor, correct_plan, read_sources
from redraft.files.plan import Plan, make_plan
from redraft.files.rewriting import Outcome, Reading
from redraft.files.running import rewrite_files

__all__ = [
    "Choices",
    "FileOptions",
    "Outcome",
    "Plan",
    "Reading",
    "correct_file",
    "correct_plan",
    "make_plan",
    "read_sources",
    "rewrite_files",
]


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
    scheduler: str | None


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
    scheduler: str | None = None,
) -> Outcome:
    """Correct a file or a folder, as `redraft correct` does with the options of the same names."""
    if output is None and not in_place:
        raise UsageError(f"{path}: name an output, or pass in_place=True")
    plan = make_plan([path], output, in_place=in_place, edits=edits, source=source)
    choices = Choices(Reading(format, column, encoding), min_confidence, protect, source)
    return correct_plan(editor, plan, choices, None, scheduler)
