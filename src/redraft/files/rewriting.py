"""Writing files with edits made in them, wherever the edits come from."""

import errno
import json
import logging
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from redraft.atomic import atomic_file
from redraft.edits import Edit
from redraft.errors import DataError
from redraft.files.plan import Job, Plan
from redraft.files.receipts import Receipt, digest, saved_rows
from redraft.formats import Document, open_document
from redraft.formats.document import Spliced
from redraft.progress import progress_bar

logger = logging.getLogger(__name__)

_NO_WAY_TO_WRITE = errno.ENOSPC, errno.EDQUOT, errno.EPIPE

EditFinder = Callable[[Document], Iterable[Sequence[Edit]]]
"""Reads a document's segments and gives one sorted list of edits for each."""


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


def rewrite_file(
    path: Path | None, output: Path | None, find: EditFinder, reading: Reading
) -> Iterator[Spliced]:
    """Write one file, yielding each stretch as it goes. `output` appears only once all has been yielded."""
    with (
        atomic_file(output) if output else nullcontext(sys.stdout.buffer) as stream,
        open_document(path, *reading) as document,
    ):
        for spliced in document.splice(find(document)):
            stream.write(spliced.data)
            if output is None:
                stream.flush()
            yield spliced


def rewrite_files(plan: Plan, find: EditFinder, reading: Reading, settings: str | None = None) -> Outcome:
    """Carry out a plan. Files that an earlier run finished with the same `settings` are skipped."""
    sizes = [job.input.stat().st_size if job.input and job.input.is_file() else 0 for job in plan.jobs]
    with atomic_file(plan.edits) if plan.edits else nullcontext() as log, progress_bar("correcting") as show:
        total = sum(sizes)
        run = _Run(find, reading, settings, log, lambda done: show(done / total) if total else None)
        for job, size in zip(plan.jobs, sizes, strict=True):
            try:
                run.do(job)
            except (DataError, OSError) as error:
                if not plan.many or getattr(error, "errno", None) in _NO_WAY_TO_WRITE:
                    raise
                run.fail(job, error)
            run.bytes_done += size
    return run.outcome


def failure(job: Job, error: DataError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or job.input}: {error.strerror}; mend that and run again"
    return str(error)


@dataclass
class _Run:
    find: EditFinder
    reading: Reading
    settings: str | None
    log: BinaryIO | None
    show: Callable[[int], None]
    bytes_done: int = 0
    outcome: Outcome = field(default_factory=Outcome)

    def do(self, job: Job) -> None:
        with tempfile.TemporaryFile() as rows:
            if not (job.input and job.output and job.receipt):
                self._write(job, rows)
            elif self._is_finished(job.input, job.output, job.receipt, original := digest(job.input)):
                self.outcome.already_finished += 1
                self._list(job, saved_rows(job.receipt))
                return
            else:
                self._write(job, rows)
                Receipt(self.settings or "", original, digest(job.output)).write(job.receipt, rows)
            rows.seek(0)
            self._list(job, rows)

    def fail(self, job: Job, error: DataError | OSError) -> None:
        message = failure(job, error)
        if job.output and job.output != job.input and job.output.is_file():
            message += f" ({job.output} is from an earlier run)"
        logger.error("redraft: %s", message)
        self.outcome.failed.append(message)

    def _write(self, job: Job, rows: BinaryIO) -> None:
        made = skipped = size = 0
        for spliced in rewrite_file(job.input, job.output, self.find, self.reading):
            if self.log or job.receipt:
                rows.writelines(map(_row, spliced.made))
            made += len(spliced.made)
            skipped += spliced.skipped
            size += len(spliced.data)
            self.show(self.bytes_done + size)
        if not size:
            logger.warning("%s is empty, and so is its output", job.input or "standard input")
        self.outcome.made += made
        self.outcome.skipped += skipped
        self.outcome.written += 1

    def _is_finished(self, path: Path, output: Path, receipt_path: Path, original: str) -> bool:
        receipt = Receipt.read(receipt_path)
        if receipt is None or not output.is_file():
            return False
        if path == output:
            return (receipt.settings, receipt.output) == (self.settings, original)
        current = (receipt.settings, receipt.input) == (self.settings, original)
        if digest(output) != receipt.output:
            # Someone may have worked on it, and that must not be lost.
            if not current:
                raise DataError(
                    f"{output}: out of date, but changed since it was written; move it away to redo it"
                )
            logger.warning("%s: changed since it was written, and kept; delete it to redo it", output)
        return current

    def _list(self, job: Job, rows: Iterable[bytes]) -> None:
        """Add a finished file's rows to `--edits`. They get `file` only here, since folders can move."""
        if self.log:
            opening = b'{"file": ' + _json(str(job.input or "-")) + b", "
            self.log.writelines(opening + row.removeprefix(b"{") for row in rows)


def _row(edit: Edit) -> bytes:
    fields = {
        name: getattr(edit, name) for name in ("line", "start", "end", "old", "new", "confidence", "id")
    }
    return _json({name: value for name, value in fields.items() if value is not None}) + b"\n"


def _json(value: object) -> bytes:
    # A lone surrogate, as in a file name that is not UTF-8, becomes the JSON escape for it.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")
