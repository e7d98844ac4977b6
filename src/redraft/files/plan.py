"""Which file is written where. A call that could lose a file is refused here, before any work."""

import logging
import os
import stat
import sys
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from redraft.errors import DataError, UsageError
from redraft.formats import files_in

logger = logging.getLogger(__name__)

RECEIPTS = ".redraft"
"""The folder, within an output folder, that says which files are finished."""


class Job(NamedTuple):
    input: Path | None
    output: Path | None
    """None is the standard stream, here and for `input`."""
    receipt: Path | None = None
    size: int = 0
    """Of the input, in bytes, if it is a file."""

    def absolute(self) -> "Job":
        source, output, receipt = (path and path.absolute() for path in self[:3])
        return Job(source, output, receipt, self.size)


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    edits: Path | None
    many: bool
    """Whether a bad file is reported and passed over, not raised."""


def make_plan(
    inputs: Sequence[str | Path],
    output: str | Path | None,
    *,
    in_place: bool = False,
    edits: str | Path | None = None,
    source: str | Path | None = None,
    also_read: Iterable[Path] = (),
) -> Plan:
    if "" in (*inputs, output, edits, source):
        # As from a shell variable that was never set. It would mean the whole working folder.
        raise UsageError("a path is empty; name a file or a folder")
    if edits == "-":
        raise UsageError("--edits -: standard output is for the text; name a file for the edits")
    paths = [] if list(inputs) == ["-"] else list(map(Path, inputs))
    many = len(paths) > 1 or any(path.is_dir() for path in paths)
    if in_place and (output is not None or not paths):
        raise UsageError("--in-place changes the files that you name; give some, and no -o")
    if source and many:
        raise UsageError("--source goes with one input file; run once for each")
    target = None if output in (None, "-") else Path(output or "")
    into_folder = target and (many or target.is_dir() or str(output).endswith(("/", os.sep)))
    if target and into_folder and (not paths or target.is_file()):
        raise UsageError(f"{target}: -o must name a folder for several inputs, and a file for standard input")

    jobs = [] if paths else [Job(None, target)]
    for path in paths:
        if path.is_dir():
            folder = path if in_place else target
            if folder is None:
                raise UsageError(
                    f"{path} is a folder; name a folder for the output with -o, or use --in-place"
                )
            jobs += _folder_jobs(
                path, folder if in_place or len(paths) == 1 else folder / path.resolve().name, in_place
            )
        elif target and into_folder:
            # A pipe can be read only once, so it has no digest for a receipt.
            receipt = _receipt(target, Path(path.name)) if many and path.is_file() else None
            jobs.append(Job(path, target / path.name, receipt))
        else:
            jobs.append(Job(path, path if in_place else target))
    jobs = [
        job._replace(size=job.input.stat().st_size) if job.input and job.input.is_file() else job
        for job in jobs
    ]
    plan = Plan(jobs, Path(edits) if edits else None, many)
    _refuse_overwriting(plan, [*also_read, *([Path(source)] if source else [])], in_place)
    return plan


def _folder_jobs(folder: Path, output: Path, in_place: bool) -> list[Job]:
    documents, others = files_in(folder)
    if not in_place and output.resolve().is_relative_to(folder.resolve()):
        if output.resolve() == folder.resolve() or (
            any(output.glob("*")) and not (output / RECEIPTS).is_dir()
        ):
            raise UsageError(f"{output} is also an input; choose another -o, or use --in-place")
        earlier = folder / output.resolve().relative_to(folder.resolve())
        documents = [path for path in documents if not path.is_relative_to(earlier)]
    if not documents:
        raise DataError(
            f"{folder}: no file here has the extension of a format that redraft edits; name the files"
        )
    if others:
        logger.info("%s: left out %d of other kinds, such as %s", folder, len(others), others[0].name)
    names = (path.relative_to(folder) for path in documents)
    return [Job(folder / name, output / name, _receipt(output, name)) for name in names]


def _receipt(folder: Path, name: Path) -> Path:
    return folder / RECEIPTS / f"{name}.receipt"


def _refuse_overwriting(plan: Plan, also_read: list[Path], in_place: bool) -> None:
    kept = {_identity(path) for path in also_read}
    inputs = {_identity(job.input or sys.stdin) for job in plan.jobs}
    outputs: Sequence[Path | TextIO] = [job.output for job in plan.jobs if job.output] or [sys.stdout]
    written = set()
    for path in [*outputs, plan.edits] if plan.edits else outputs:
        name = path if isinstance(path, Path) else "standard output"
        if (identity := _identity(path)) is None:
            continue
        if identity in kept or (identity in inputs and (path is plan.edits or not in_place)):
            raise UsageError(f"{name} is also an input; write elsewhere (only --in-place changes originals)")
        if identity in written:
            raise UsageError(f"{name} would be written twice; give each output a name of its own")
        written.add(identity)


def _identity(file: Path | TextIO) -> Hashable:
    """Give what is equal for two names of one file. Terminals and pipes, which can be shared, give None."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return file.resolve() if isinstance(file, Path) else None
