"""The editor that users hold: texts in, revisions out."""

import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

from redraft.candidates import Proposer, Values
from redraft.edits import Edit, Segment, apply_edits
from redraft.errors import DataError, UsageError, check_confidence
from redraft.guard import Guard, Pattern, Veto, words_in
from redraft.loop import revised
from redraft.model_folder import ModelFolder
from redraft.parallel import ordered_map, thread_count
from redraft.passages import PASSAGE_LENGTH, Line, Passage, cut_passages, split_lines
from redraft.policy import Policy
from redraft.revision import Revision
from redraft.state import State

if TYPE_CHECKING:
    from _typeshed import StrPath

    from redraft.files import FileOptions, Outcome

_BATCH_PASSAGES = 128


class Editor(ABC):
    """A frozen proposer, a Q-network and a policy. Each kind of model is a subclass that can save them."""

    needs_source: ClassVar[bool] = False

    def __init__(self, proposer: Proposer, values: Values, policy: Policy) -> None:
        self.proposer = proposer
        self.values = values
        self.policy = policy
        self.threads = thread_count()
        self.input_may_stall: Callable[[], bool] = lambda: False
        self.vetoes: frozenset[Veto] = frozenset()
        self.accepted: frozenset[str] = frozenset()

    @abstractmethod
    def to_folder(self) -> ModelFolder: ...

    @classmethod
    @abstractmethod
    def from_folder(cls, folder: ModelFolder) -> Self: ...

    @abstractmethod
    def proposers_alone(self) -> "Editor":
        """The same editor without its Q-network, as a baseline."""

    def save(self, path: "StrPath") -> None:
        self.to_folder().write(Path(path))

    def with_values(self, values: Values, min_confidence: float) -> Self:
        editor = copy.copy(self)
        editor.values, editor.policy = values, replace(self.policy, min_confidence=min_confidence)
        return editor

    def with_words(self, words: Iterable[str]) -> Self:
        """A copy that leaves these words alone. A corrector also offers them. Saving keeps only the offer."""
        editor = copy.copy(self)
        editor.accepted = self.accepted.union(*map(words_in, words))
        return editor

    def correct(
        self,
        text: str,
        source: str | None = None,
        *,
        min_confidence: float | None = None,
        protect: Pattern | None = None,
    ) -> Revision:
        """Revise one text, of any length. No edit touches what `protect` matches in a line."""
        sources = None if source is None else [source]
        serial = copy.copy(self)
        if len(text) <= PASSAGE_LENGTH:
            serial.threads = 1  # One passage is done before a pool has started.
        return next(serial.correct_many([text], sources, min_confidence=min_confidence, protect=protect))

    def correct_many(
        self,
        texts: Iterable[str],
        sources: Iterable[str] | None = None,
        *,
        min_confidence: float | None = None,
        protect: Pattern | None = None,
    ) -> Iterator[Revision]:
        """Revise texts lazily, in batches and in order. Each gets the edits that it would get alone."""
        if isinstance(texts, str):
            raise UsageError("correct_many takes several texts; for one, call correct")
        waiting: deque[list[str]] = deque()

        def read() -> Iterator[Line]:
            for text, source in self._with_sources(texts, sources):
                waiting.append(parts := split_lines(text))
                segments = [Segment(line, place > 0) for place, line in enumerate(parts[::2])]
                yield from self._lines(segments, None if source is None else split_lines(source)[::2])

        lines = self._revise(read(), min_confidence, protect)
        for first in lines:
            parts = waiting.popleft()
            yield _revision(parts, list(chain([first], islice(lines, len(parts) // 2))))

    def edit_segments(
        self,
        segments: Iterable[Segment],
        *,
        min_confidence: float | None = None,
        protect: Pattern | None = None,
        sources: Iterable[str] | None = None,
    ) -> Iterator[list[Edit]]:
        """Lazily give each segment of a document its edits. Context crosses segments that continue."""
        return (line.edits for line in self._revise(self._lines(segments, sources), min_confidence, protect))

    def correct_file(
        self, path: str | Path, output: str | Path | None = None, **options: Unpack["FileOptions"]
    ) -> "Outcome":
        """Correct a file or a folder, as `redraft correct` does with the options of the same names."""
        from redraft.files import correct_file

        return correct_file(self, path, output, **options)

    def _lines(self, segments: Iterable[Segment], sources: Iterable[str] | None) -> Iterator[Line]:
        for number, (segment, source) in enumerate(self._with_sources(segments, sources), 1):
            yield Line(number, segment, source)

    def _with_sources(
        self, drafts: Iterable[Any], sources: Iterable[str] | None
    ) -> Iterator[tuple[Any, Any]]:
        if self.needs_source and sources is None:
            raise DataError("this model post-edits, so it needs each draft's source; give them with --source")
        if sources is not None and not self.needs_source:
            raise DataError("this model was trained without sources; leave out --source")
        for count, (draft, source) in enumerate(zip_longest(drafts, sources or ())):
            if sources is not None and (draft is None or source is None):
                ended = "drafts" if draft is None else "sources"
                raise DataError(f"the {ended} end first, after {count} lines; give one source for each draft")
            yield draft, source

    def _revise(
        self, lines: Iterable[Line], min_confidence: float | None, protect: Pattern | None
    ) -> Iterator[Line]:
        check_confidence(min_confidence)
        policy = (
            self.policy if min_confidence is None else replace(self.policy, min_confidence=min_confidence)
        )
        guard = Guard(protect, self.accepted, self.vetoes)

        def run(batch: list[Passage]) -> Iterator[tuple[Passage, State]]:
            read = [passage.state() for passage in batch if passage.pieces]
            finals = iter(revised(read, self.proposer, self.values, policy))
            return ((passage, next(finals) if passage.pieces else State.of("")) for passage in batch)

        batches = ordered_map(run, _batches(cut_passages(lines)), self.threads, self.input_may_stall)
        for passage, final in chain.from_iterable(batches):
            passage.record(final, guard)
            yield from passage.finished


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    batch: list[Passage] = []
    length = 0
    for passage in passages:
        batch.append(passage)
        length += passage.length + len(passage.finished)
        if length >= PASSAGE_LENGTH // 2 or len(batch) == _BATCH_PASSAGES:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _revision(parts: list[str], lines: Sequence[Line]) -> Revision:
    draft = "".join(parts)
    parts[::2] = [apply_edits(line.segment.text, line.edits) for line in lines]
    steps = sorted((step for line in lines for step in line.steps), key=lambda step: (step.round, -step.q))
    return Revision(draft, "".join(parts), [edit for line in lines for edit in line.edits], steps)
