"""What a finished output was made from, so that a rerun can skip it and still list its edits.

A receipt is one line of JSON, followed by the file's rows of `--edits`.
"""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from redraft.atomic import atomic_file
from redraft.errors import DataError

logger = logging.getLogger(__name__)


class Receipt(NamedTuple):
    settings: str
    input: str
    output: str
    """A digest of the file's bytes, as is `input`."""

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        try:
            with path.open("rb") as stream:
                return cls(**json.loads(stream.readline()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, path: Path, rows: IO[bytes]) -> None:
        with atomic_file(path) as stream:
            stream.write(json.dumps(self._asdict()).encode() + b"\n")
            rows.seek(0)
            shutil.copyfileobj(rows, stream)


def is_finished(path: Path, settings: str | None, original: str, output: Path, *, in_place: bool) -> bool:
    """Whether the receipt at `path` shows `output` to be up to date. `original` is the input's digest."""
    receipt = Receipt.read(path)
    if receipt is None or not output.is_file():
        return False
    if in_place:
        return (receipt.settings, receipt.output) == (settings, original)
    current = (receipt.settings, receipt.input) == (settings, original)
    if digest(output) != receipt.output:
        # Someone may have worked on it, and that must not be lost.
        if not current:
            raise DataError(
                f"{output}: out of date, but changed since it was written; move it away to redo it"
            )
        logger.warning("%s: changed since it was written, and kept; delete it to redo it", output)
    return current


def saved_rows(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.readline()
        yield from stream


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
