"""What a finished output was made from, so that a rerun can skip it and still list its edits.

A receipt is one line of JSON, followed by the file's rows of `--edits`.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from redraft.atomic import atomic_file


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

    def write(self, path: Path, rows: BinaryIO) -> None:
        with atomic_file(path) as stream:
            stream.write(json.dumps(self._asdict()).encode() + b"\n")
            rows.seek(0)
            shutil.copyfileobj(rows, stream)


def saved_rows(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.readline()
        yield from stream


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
