"""Which columns of a table hold the source, the draft and the target."""

import logging
import re
from collections.abc import Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from redraft.errors import DataError, UsageError
from redraft.formats.rows import Row, Table, key

logger = logging.getLogger(__name__)

_SOURCES = ("source", "src")
# Likeliest first. With no other draft, the source is the draft.
_DRAFTS = (
    *("draft", "ocr", "asr", "mt", "hypothesis", "noisy", "raw", "wrong", "incorrect", "before"),
    *("original", "input", *_SOURCES, "text"),
)
_TARGETS = (
    *("target", "tgt", "gt", "ground truth", "truth", "gold", "reference", "corrected", "correction"),
    *("correct", "pe", "post edit", "clean", "fixed", "normalized", "normalised", "after", "output"),
)
_IDENTIFIER = re.compile(r"\S*\d\S*")
_LABEL = re.compile(r"[^\W\d]+( [^\W\d]+){0,2}")
_SAMPLE_ROWS = 200


def is_header(row: Row) -> bool:
    """Whether a row names both a draft and a target."""
    return _find(row.cells, _DRAFTS) is not None and _find(row.cells, _TARGETS) is not None


def looks_like_header(first: Row, rows: Sequence[Row]) -> bool:
    """Whether a row holds a few unlike words, in any language, above rows of much longer text."""
    labels = [cell.strip() for cell in first.cells if cell.strip()]
    return (
        len(labels) > 1
        and all(map(_LABEL.fullmatch, labels))
        and Levenshtein.normalized_similarity(*labels[-2:]) < 0.5
        and len(rows) > 1
        and fmean(max(map(len, row.cells)) for row in rows[:_SAMPLE_ROWS]) > 2 * max(10, *map(len, labels))
    )


def choose_columns(table: Table, rows: Sequence[Row], wanted: Sequence[str]) -> list[int]:
    """Give the indices of (draft, target) or (source, draft, target)."""
    if wanted:
        chosen = [table.column(name) for name in wanted]
        if len(set(chosen)) < len(chosen):
            raise UsageError(f"--columns {','.join(wanted)}: a column comes twice; name different ones")
        return chosen
    header = table.header or []
    source, draft, target = (_find(header, names) for names in (_SOURCES, _DRAFTS, _TARGETS))
    if draft is not None and target is not None:
        chosen = [draft, target] if source is None or source == draft else [source, draft, target]
        if len(header) > 2:
            logger.info("%s: using columns %s", table.name, ", ".join(repr(header[at]) for at in chosen))
        # Asking by name refuses a name that two columns share.
        return [table.column(header[index]) for index in chosen]

    used = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell.strip()})
    if len(used) < 2:
        raise DataError(
            f"{table.name}, line {rows[0].line}: 1 column where a pair needs 2; "
            "give a draft and its target in each row, or the targets as a second path"
        )
    labels = [index for index in used if _holds_identifiers(rows, index)]
    if len(used) == 2 and len(labels) != 1:
        if target == used[0] or draft == used[1]:
            logger.info(
                "%s: by its header, the draft is in the second column; if not, use --columns", table.name
            )
            return used[::-1]
        return used
    # A draft is more like its target than like its source.
    if len(used) == 3 and not (header or labels) and _likeness(rows, *used[1:]) > _likeness(rows, *used[:2]):
        return used
    cause = f"column {labels[0] + 1} holds numbers or ids" if labels else f"it has {len(used)} columns"
    raise DataError(f"{table.name}: {cause}; choose with --columns DRAFT,TARGET, each {table.choices()}")


def _find(header: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [key(cell).removesuffix(" text") for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)


def _likeness(rows: Sequence[Row], one: int, other: int) -> float:
    cells = (row.cells for row in rows[:_SAMPLE_ROWS] if len(row.cells) > other)
    return sum(Levenshtein.normalized_similarity(row[one], row[other], score_hint=0.9) for row in cells)


def _holds_identifiers(rows: Sequence[Row], index: int) -> bool:
    """The first row may be a header that nothing gave away."""
    cells = [cell for row in rows[1:] for cell in row.cells[index : index + 1] if cell.strip()]
    return len(cells) > 1 and all(_IDENTIFIER.fullmatch(cell.strip()) for cell in cells)
