"""The rows of an Excel workbook."""

import logging
import warnings
import zipfile
from contextlib import closing
from pathlib import Path

from redraft.errors import DataError
from redraft.formats.rows import Row

logger = logging.getLogger(__name__)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_UNPACKED_BYTES = 1 << 30
MAX_COLUMNS = 256


def read_workbook(path: Path) -> list[Row]:
    """Read the visible sheet that has the most rows. A formula gives the value that was saved with it."""
    try:
        sheets = _sheets(path)
    except (DataError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise DataError(f"{path}: not a readable workbook; save it again as .xlsx, or as CSV") from error
    if not sheets:
        return []
    name = max(sheets, key=lambda name: len(sheets[name]))
    if len(sheets) > 1:
        logger.warning("%s: using only the longest of its %d sheets, %r", path, len(sheets), name)
    width = max(len(row.cells) for row in sheets[name])
    return [Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in sheets[name]]


def _sheets(path: Path) -> dict[str, list[Row]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(f"{path}: unpacks to over {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")
    sheets: dict[str, list[Row]] = {}
    # Its warnings are about styles and extensions, which do not bear on the text.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as workbook,
    ):
        for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs state them wrongly.
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                if any(values[MAX_COLUMNS:]):
                    raise DataError(f"{path}, line {number}: over {MAX_COLUMNS} columns; delete the others")
                cells = ["" if value is None else unescape(str(value)) for value in values[:MAX_COLUMNS]]
                if any(cells):
                    sheets.setdefault(sheet.title, []).append(Row(number, cells))
    return sheets
