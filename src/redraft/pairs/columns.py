"""Which columns of a table hold the source, the draft and the target."""

import logging
import re
from collections.abc import Sequence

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


def is_header(row: Row) -> bool:
    """Whether a row names both a draft and a target."""
    return _find(row.cells, _DRAFTS) is not None and _find(row.cells, _TARGETS) is not None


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
            "put a tab between draft and target, or give the targets as a second path"
        )
    labels = [index for index in used if _holds_identifiers(rows, index)]
    if len(used) == 2 and len(labels) != 1:
        return used[::-1] if target == used[0] or draft == used[1] else used
    if len(used) == 3 and not header and not labels:
        return used
    cause = f"column {labels[0] + 1} holds numbers or ids" if labels else f"it has {len(used)} columns"
    raise DataError(f"{table.name}: {cause}; choose with --columns DRAFT,TARGET, each {table.choices()}")


def _find(header: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [key(cell).removesuffix(" text") for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)


def _holds_identifiers(rows: Sequence[Row], index: int) -> bool:
    """The first row may be a header that nothing gave away."""
    cells = [row.cells[index].strip() for row in rows[1:] if index < len(row.cells)]
    return len(cells) > 1 and all(_IDENTIFIER.fullmatch(cell) for cell in cells if cell)
