"""Letting an editor find the edits for a plan, on this machine or on a cluster."""

import copy
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from redraft.edits import Edit, Segment
from redraft.errors import UsageError
from redraft.files.plan import Plan
from redraft.files.rewriting import Outcome, Reading, Rewriter
from redraft.files.running import on_threads, sum_up
from redraft.formats import Document, open_document

_ENOUGH_BYTES = 32_000
"""A whole passage in any script, and half of what a pipe holds."""


class SegmentEditor(Protocol):
    def edit_segments(
        self,
        segments: Iterable[Segment],
        *,
        min_confidence: float | None = None,
        protect: str | re.Pattern[str] | None = None,
        sources: Iterable[str] | None = None,
    ) -> Iterator[list[Edit]]: ...


@dataclass(frozen=True)
class Choices:
    """All that an output depends on besides its input and the editor."""

    reading: Reading
    min_confidence: float | None = None
    protect: str | re.Pattern[str] | None = None
    source: str | Path | None = None
    """A file with one line for each segment."""

    def rewriter(self, editor: SegmentEditor, settings: str | None, many: bool) -> Rewriter:
        def find(document: Document) -> Iterator[list[Edit]]:
            return editor.edit_segments(
                document.segments(),
                min_confidence=self.min_confidence,
                protect=self.protect,
                sources=read_sources(self.source, self.reading.encoding) if self.source else None,
            )

        return Rewriter(find, self.reading, settings, many)


def correct_plan(
    editor: SegmentEditor, plan: Plan, choices: Choices, settings: str | None, scheduler: str | None
) -> Outcome:
    """Files that an earlier run finished with the same `settings` are skipped."""
    if scheduler is not None:
        if not find_spec("distributed"):
            raise UsageError("--scheduler needs Dask; install it with: pip install 'redraft[cluster]'")
        from redraft.files.cluster import on_cluster

        return sum_up(plan, partial(on_cluster, scheduler, plan, editor, choices, settings))
    threaded, serial = copy.copy(editor), copy.copy(editor)
    threads = getattr(editor, "threads", 1)
    vars(serial).update(threads=1)
    if any(job.input is None for job in plan.jobs):
        vars(threaded).update(input_may_stall=_pipe_is_low)
    large, small = (choices.rewriter(each, settings, plan.many) for each in (threaded, serial))
    return sum_up(plan, partial(on_threads, plan, large, small, threads))


def _pipe_is_low() -> bool:
    """Whether standard input may lack the next passage. Finished text must not wait behind it."""
    with suppress(ImportError, OSError):
        from fcntl import ioctl
        from termios import FIONREAD

        return int.from_bytes(ioctl(0, FIONREAD, bytes(4)), sys.byteorder) < _ENOUGH_BYTES
    return True


def read_sources(path: str | Path, encoding: str | None) -> Iterator[str]:
    with open_document(path, "text", encoding=encoding) as document:
        yield from (segment.text for segment in document.segments())
