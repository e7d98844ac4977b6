"""Making a list of edits in the files that it came from, with no model."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from redraft.edits import Edit, Segment
from redraft.errors import DataError
from redraft.files import Outcome, Reading, make_plan, rewrite_files
from redraft.formats import Document
from redraft.reviewing.context import RunningText
from redraft.reviewing.decisions import Decision, read_decisions

logger = logging.getLogger(__name__)


def apply(
    edits: str | Path,
    inputs: str | Path | Sequence[str | Path],
    output: str | Path | None,
    *,
    in_place: bool = False,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Outcome:
    """Make the edits that are not rejected, as `redraft apply` does with the options of the same names."""
    paths = [inputs] if isinstance(inputs, str | Path) else inputs
    plan = make_plan(paths, output, in_place=in_place, also_read=[Path(edits)])
    rows = read_decisions(edits)
    by_input = _share_out(rows, [str(job.input or "standard input") for job in plan.jobs], str(edits))
    reading = Reading(format, column, encoding)

    def find(document: Document) -> list[list[Edit]]:
        return _checked(by_input.get(document.name, []), list(document.segments()), document.name)

    settings = hashlib.sha256(repr([reading, by_input]).encode()).hexdigest()
    return rewrite_files(plan, find, reading, settings)


def _share_out(rows: list[Decision], inputs: list[str], source: str) -> dict[str, list[Decision]]:
    """Give each input its rows."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[row.file or "-"].append(row)
    matches = _match_files(by_name, inputs)
    if strays := [name for name in by_name if name not in matches]:
        if not matches:
            raise DataError(f"{source}: its edits are for other files, such as {strays[0]}; name those")
        logger.warning("%s: left out edits for %d other files, such as %s", source, len(strays), strays[0])
    return {path: by_name[name] for name, path in matches.items()}


def _match_files(names: Collection[str], inputs: Collection[str]) -> dict[str, str]:
    """Pair listed names with inputs by how their paths end, longest first, since folders can move."""
    if len(names) == len(inputs) == 1:
        return dict(zip(names, inputs, strict=True))
    parts = {path: Path(path).absolute().parts for path in (*names, *inputs)}
    matches: dict[str, str] = {}
    for depth in range(max(map(len, parts.values())), 0, -1):
        taken = set(matches.values())
        alike: dict[tuple[str, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for name in names:
            if name not in matches:
                alike[parts[name][-depth:]][0].append(name)
        for path in inputs:
            if path not in taken:
                alike[parts[path][-depth:]][1].append(path)
        for listed, given in alike.values():
            if listed and given:
                if len(listed) > 1 or len(given) > 1:
                    raise DataError(
                        f"{given[0]}: cannot tell whether this is the {listed[0]} of the edits; "
                        "run from the folder where they were made"
                    )
                matches[listed[0]] = given[0]
    return matches


def _checked(rows: list[Decision], segments: list[Segment], name: str) -> list[list[Edit]]:
    """Give each segment its edits, once every row, rejected or not, is known to fit the text."""
    text = RunningText(segments)
    edits: list[list[Edit]] = [[] for _ in segments]
    for row in sorted(rows, key=lambda row: (row.line, row.start, row.end)):
        place = f"{name}, line {row.line}: the edit {row.old!r} → {row.new!r} at {row.start}"
        if row.line > len(segments) or not _fits(row, segments[row.line - 1], text):
            raise DataError(
                f"{place} does not fit the text, so nothing was written for this file; "
                "give the original, read with the same options, or review it again"
            )
        if row.decision != "reject":
            line = edits[row.line - 1]
            if line and (line[-1].end > row.start or line[-1] == row.edit):
                raise DataError(f"{place} overlaps the one before; remove or reject one of them")
            line.append(row.edit)
    return edits


def _fits(row: Decision, segment: Segment, text: RunningText) -> bool:
    before, after, _ = text.around(row.edit)
    return (
        row.end <= len(segment.text)
        and segment.text[row.start : row.end] == row.old
        and row.id in (None, segment.id)
        and before.endswith(row.before)
        and after.startswith(row.after)
    )
