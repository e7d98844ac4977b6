"""What a review page holds: the edits of some files, and the text around them."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from redraft.edits import Edit, Segment
from redraft.errors import DataError, UsageError
from redraft.files import Plan, Reading
from redraft.files.rewriting import failure
from redraft.formats import open_document
from redraft.progress import progress_bar
from redraft.reviewing.context import RunningText

logger = logging.getLogger(__name__)

MAX_EDITS = 100_000


class Listed(NamedTuple):
    """An edit as decisions.js reads it. The last three count UTF-16 units, as JavaScript does."""

    file: int
    line: int
    start: int
    old: str
    new: str
    confidence: float
    id: str | None
    before: int
    after: int
    """The lengths of the context on each side."""
    context_end: int
    """Where it ends in the joined excerpts."""


@dataclass
class Contents:
    files: list[str] = field(default_factory=list)
    edits: list[Listed] = field(default_factory=list)
    excerpts: list[str] = field(default_factory=list)
    """The text that lies near any edit, each character once."""
    failed: list[str] = field(default_factory=list)

    def add(self, name: str, segments: list[Segment], edits: list[Edit]) -> None:
        text = RunningText(segments)
        covered = 0
        length = self.edits[-1].context_end if self.edits else 0
        for edit in edits:
            before, after, end = text.around(edit)
            context = before + edit.old + after
            self.excerpts.append(context[max(len(context) - (end - covered), 0) :])
            covered = end
            length += _units(self.excerpts[-1])
            own = edit.line, edit.start, edit.old, edit.new, edit.confidence, edit.id
            self.edits.append(Listed(len(self.files), *own, _units(before), _units(after), length))
        self.files.append(name)


def gather(plan: Plan, find: Callable[[list[Segment]], Iterable[list[Edit]]], reading: Reading) -> Contents:
    """Read a plan's inputs. `find` gives each segment its edits, which know their `line` and `id`."""
    contents = Contents()
    with progress_bar("finding edits") as show:
        for done, job in enumerate(plan.jobs):
            try:
                with open_document(job.input, *reading) as document:
                    segments = list(document.segments())
                edits: list[Edit] = []
                for number, found in enumerate(find(segments), 1):
                    edits += found
                    show((done + number / len(segments)) / len(plan.jobs))
                    if len(contents.edits) + len(edits) > MAX_EDITS:
                        raise UsageError(f"{job.input}: a page holds {MAX_EDITS:,} edits; review in parts")
                contents.add(document.name, segments, edits)
            except (DataError, OSError) as error:
                if not plan.many:
                    raise
                contents.failed.append(failure(job, error))
                logger.error("redraft: %s", contents.failed[-1])
    if not contents.files:
        raise DataError("none of the files could be read, so no page was written")
    return contents


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
