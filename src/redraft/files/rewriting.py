"""Writing one file with edits made in it, wherever the edits come from and wherever it runs."""

import errno
import json
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

from redraft.atomic import atomic_file
from redraft.edits import Edit
from redraft.errors import DataError
from redraft.files.plan import Job
from redraft.files.receipts import Receipt, digest, is_finished, saved_rows
from redraft.formats import Document, open_document

logger = logging.getLogger(__name__)

_NO_WAY_TO_WRITE = errno.ENOSPC, errno.EDQUOT, errno.EPIPE

EditFinder = Callable[[Document], Iterable[Sequence[Edit]]]
"""Reads a document's segments and gives one sorted list of edits for each."""
Advance = Callable[[int], None]
"""Is told of each further number of bytes that are done."""


class Reading(NamedTuple):
    format: str | None = None
    column: str | int | None = None
    encoding: str | None = None


@dataclass
class Outcome:
    made: int = 0
    skipped: int = 0
    """Edits that a format or an encoding could not hold."""
    written: int = 0
    already_finished: int = 0
    failed: list[str] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.made += other.made
        self.skipped += other.skipped
        self.written += other.written
        self.already_finished += other.already_finished
        self.failed += other.failed


@dataclass(frozen=True)
class Rewriter:
    find: EditFinder
    reading: Reading
    settings: str | None
    """A file that was finished with the same ones is skipped."""
    many: bool
    """Whether a bad file is reported in its outcome, not raised."""

    def rewrite_file(self, job: Job, rows: IO[bytes] | None, advance: Advance) -> Outcome:
        """Do one job, and put its rows of `--edits` in `rows`, which a job with a receipt needs."""
        try:
            if job.input and job.output and job.receipt and rows:
                return self._write_once(job.input, job.output, job.receipt, rows, advance)
            with atomic_file(job.output) if job.output else nullcontext(sys.stdout.buffer) as stream:
                return self._write(job.input, stream, rows, advance)[0]
        except (DataError, OSError) as error:
            if not self.many or getattr(error, "errno", None) in _NO_WAY_TO_WRITE:
                raise
            message = failure(job, error)
            if job.output and job.output != job.input and job.output.is_file():
                message += f" ({job.output} is from an earlier run)"
            return Outcome(failed=[message])

    def _write_once(
        self, path: Path, output: Path, receipt_path: Path, rows: IO[bytes], advance: Advance
    ) -> Outcome:
        """Killed at any point and run again, this ends with the same file."""
        original = digest(path)
        if is_finished(receipt_path, self.settings, original, output, in_place=path == output):
            rows.writelines(saved_rows(receipt_path))
            advance(path.stat().st_size)
            return Outcome(already_finished=1)
        with atomic_file(output) as stream:
            outcome, written = self._write(path, stream, rows, advance)
            receipt = Receipt(self.settings or "", original, written)
            if path != output:
                # Beside the new output, the old receipt would make it look like someone's work.
                receipt_path.unlink(missing_ok=True)
            elif digest(path) == original:
                # The receipt goes first. A corrected original without one would be corrected again.
                receipt.write(receipt_path, rows)
            else:
                raise DataError(f"{path}: changed while it was being corrected, and kept; run again")
        if path != output:
            receipt.write(receipt_path, rows)
        return outcome

    def _write(
        self, path: Path | None, stream: BinaryIO, rows: IO[bytes] | None, advance: Advance
    ) -> tuple[Outcome, str]:
        """Also give the digest of what was written."""
        outcome, written, size = Outcome(written=1), sha256(), 0
        piped = stream is getattr(sys.stdout, "buffer", None)
        with open_document(path, *self.reading) as document:
            for data, made, skipped in document.splice(self.find(document)):
                stream.write(data)
                if piped:
                    stream.flush()
                if rows:
                    rows.writelines(map(_row, made))
                written.update(data)
                outcome.made += len(made)
                outcome.skipped += skipped
                size += len(data)
                advance(len(data))
        if not size:
            logger.warning("%s is empty, and so is its output", path or "standard input")
        return outcome, written.hexdigest()


def failure(job: Job, error: DataError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or job.input}: {error.strerror}; mend that and run again"
    return str(error)


def named_rows(job: Job, rows: Iterable[bytes]) -> Iterable[bytes]:
    """Rows get their `file` only as they go into `--edits`, since folders can move."""
    opening = b'{"file": ' + _json(str(job.input or "-")) + b", "
    return (opening + row.removeprefix(b"{") for row in rows)


def _row(edit: Edit) -> bytes:
    fields = {
        name: getattr(edit, name) for name in ("line", "start", "end", "old", "new", "confidence", "id")
    }
    return _json({name: value for name, value in fields.items() if value is not None}) + b"\n"


_encode = json.JSONEncoder(ensure_ascii=False).encode


def _json(value: object) -> bytes:
    # A lone surrogate, as in a file name that is not UTF-8, becomes the JSON escape for it.
    return _encode(value).encode(errors="backslashreplace")
