"""Writes that either finish or leave what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

SCRATCH = ".redraft-*.partial"
"""What an unfinished write is called. Only a killed process leaves one behind."""


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Give a binary file that replaces `path` when the block ends without an error."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must be written to and never replaced.
        with path.open("wb") as stream:
            yield stream
        return
    with _beside(path) as (path, scratch):
        with scratch.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give an empty folder that replaces `path` when the block ends without an error."""
    with _beside(path) as (path, scratch):
        scratch.mkdir()
        yield scratch
        # A rename cannot replace a full folder, so the old one steps aside until the new one stands.
        previous = scratch.with_suffix(".previous")
        try:
            if path.exists():
                path.rename(previous)
            scratch.rename(path)
        finally:
            if previous.exists() and not path.exists():
                previous.rename(path)
        shutil.rmtree(previous, ignore_errors=True)


@contextmanager
def _beside(named: Path) -> Iterator[tuple[Path, Path]]:
    """Give the real path behind any link, and a scratch path on the same disk that is cleared up."""
    path = named.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(SCRATCH.replace("*", secrets.token_hex(6)))
    try:
        yield path, scratch
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(str(scratch)):
            error.filename = str(named)
        raise
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        else:
            scratch.unlink(missing_ok=True)
