"""Lines become the passages that an editor reads, and its changes become edits of those lines.

Where passages are cut follows from the text alone, so a pipe, a file and any batch give the same edits.
"""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from redraft.edits import Edit, Segment
from redraft.guard import Guard
from redraft.state import State, Step

PASSAGE_LENGTH = 8000
_HYPHENS = frozenset("-\u00ad\u2010¬⸗")


class Line:
    """A segment on its way through an editor, which reads it with its accents composed."""

    __slots__ = ("_offsets", "composed", "edits", "number", "segment", "source", "steps")

    def __init__(self, number: int, segment: Segment, source: str | None = None) -> None:
        self.number = number
        self.segment = segment
        self.source = source and unicodedata.normalize("NFC", source)
        self.composed = unicodedata.normalize("NFC", segment.text)
        self.edits: list[Edit] = []
        self.steps: list[Step] = []
        self._offsets = None if self.composed == segment.text else _original_offsets(segment.text)

    def edit(self, start: int, end: int, new: str, confidence: float) -> Edit | None:
        """Turn a replacement in the composed text into an edit, unless it would split a character."""
        text = self.segment.text
        if self._offsets is not None:
            start, end = self._offsets[start], self._offsets[end]
            if min(start, end) < 0:
                return None
            if unicodedata.is_normalized("NFD", text[max(start - 200, 0) : end + 200]):
                new = unicodedata.normalize("NFD", new)
        return Edit(start, end, text[start:end], new, confidence, self.number, None, self.segment.id)


class Piece(NamedTuple):
    """`length` characters of a line, from `start`, stand in the passage at `position`."""

    position: int
    line: Line
    start: int
    length: int

    def place(self, step: Step) -> Step:
        """Count a step's offsets from the start of this piece's line."""
        shift = self.start - self.position
        return Step(step.round, step.start + shift, step.end + shift, *step[3:-1], self.line.number)


@dataclass(slots=True)
class Passage:
    parts: list[str] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    finished: list[Line] = field(default_factory=list)
    """The lines that end in this passage."""
    length: int = 0

    def state(self) -> State:
        return State.of("".join(self.parts), self.pieces[0].line.source if self.pieces else None)

    def add(self, line: Line, start: int, end: int, separator: str) -> None:
        if self.pieces:
            self.parts.append(separator)
            self.length += len(separator)
        self.pieces.append(Piece(self.length, line, start, end - start))
        self.parts.append(line.composed[start:end])
        self.length += end - start

    def drop_hyphen(self) -> bool:
        """If the passage ends in the first half of a word, leave its hyphen out."""
        tail = self.parts[-1].rstrip() if self.parts else ""
        if len(tail) < 2 or tail[-1] not in _HYPHENS or not tail[-2].isalpha():
            return False
        self.parts[-1] = tail[:-1]
        self.pieces[-1] = self.pieces[-1]._replace(length=len(tail) - 1)
        self.length = self.pieces[-1].position + len(tail) - 1
        return True

    def record(self, final: State, guard: Guard) -> None:
        """Give the lines their edits, and the steps that made them."""
        positions = [piece.position for piece in self.pieces]
        for change in final.changes:
            steps = change.steps
            whole = final.draft[change.start : change.end], final.text[change.now_start : change.now_end]
            for start, old, new in _by_word(*_without_unchanged_words(change.start, *whole)):
                first = bisect_right(positions, start) - 1
                last = max(bisect_right(positions, start + len(old) - 1) - 1, first)
                edits = _share_out(self.pieces[first : last + 1], start, old, new, change.confidence)
                if not any(guard.forbids(line.segment.text, edit) for line, edit in edits):
                    for line, edit in edits:
                        line.edits.append(edit)
                        line.steps += (self.pieces[first].place(step) for step in steps)
                        steps = ()


def cut_passages(lines: Iterable[Line]) -> Iterator[Passage]:
    passage = Passage()
    for line in lines:
        text = line.composed
        reads_on = line.segment.continues and line.source is None
        indent = len(text) - len(text.lstrip())
        second_half = reads_on and _starts_small(text[indent : indent + 1])
        joined = second_half and passage.length < 2 * PASSAGE_LENGTH and passage.drop_hyphen()
        full = max(passage.length + len(text), len(passage.finished)) > PASSAGE_LENGTH
        if passage.finished and not joined and (full or not reads_on):
            yield passage
            passage = Passage()
        start = indent if joined else 0
        while len(text) - start > PASSAGE_LENGTH and line.source is None:
            end = text.rfind(" ", start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH)
            passage.add(line, start, end if end > 0 else start + PASSAGE_LENGTH, "")
            start = end + 1 if end > 0 else start + PASSAGE_LENGTH
            yield passage
            passage = Passage()
        if indent < len(text):
            passage.add(line, start, len(text), "" if joined else "\n")
        passage.finished.append(line)
    if passage.finished:
        yield passage


def split_lines(text: str) -> list[str]:
    """Lines at even places, and their ends at odd places."""
    return re.split(r"(\r\n|\r|\n)", text)


def _starts_small(character: str) -> bool:
    return character.isalpha() and not character.isupper()


def _without_unchanged_words(start: int, old: str, new: str) -> tuple[int, str, str]:
    if " " not in old and " " not in new:
        return start, old, new
    head = old.rfind(" ", 0, Prefix.similarity(old, new)) + 1
    old, new = old[head:], new[head:]
    tail = old[::-1].rfind(" ", 0, Postfix.similarity(old, new)) + 1
    return start + head, old[: len(old) - tail], new[: len(new) - tail]


def _by_word(start: int, old: str, new: str) -> Iterator[tuple[int, str, str]]:
    """Split a change at its spaces if it leaves them all in place, so that each word can be judged alone."""
    olds, news = old.split(" "), new.split(" ")
    apart = 1 < len(olds) == len(news) and all(olds) and all(news)
    if not (apart and sum(map(Levenshtein.distance, olds, news)) == Levenshtein.distance(old, new)):
        olds, news = [old], [new]
    for old_word, new_word in zip(olds, news, strict=True):
        yield start, old_word, new_word
        start += len(old_word) + 1


def _share_out(
    pieces: list[Piece], start: int, old: str, new: str, confidence: float
) -> list[tuple[Line, Edit]]:
    """Give each piece its part of a change. Nothing, if a word would no longer run over its hyphen."""
    edits = []
    for piece in pieces:
        part_old, part_new = old, new
        if piece is not pieces[-1]:
            cut = piece.position + piece.length - start
            block = next(block for block in Levenshtein.opcodes(old, new) if block.src_end > cut)
            new_cut = min(block.dest_start + cut - block.src_start, block.dest_end)
            part_old, part_new, old, new = old[:cut], new[:new_cut], old[cut:], new[new_cut:]
            if not (part_new[-1:].isalpha() and new[:1].isalpha() and old[:1].isalpha()):
                return []
        if part_old != part_new:
            offset = piece.start + start - piece.position
            edit = piece.line.edit(offset, offset + len(part_old), part_new, confidence)
            if edit is None:
                return []
            edits.append((piece.line, edit))
        start += len(part_old)
    return edits


def _original_offsets(text: str) -> Sequence[int]:
    """For each place in the composed text, its place in `text`, or -1 if it lies inside a character."""
    offsets = array("i", [0])
    for run in re.finditer(r"(?s)[\0-\x7f]+(?![^\0-\x7f])|.[^\0-\x7f]*", text):
        start = run.start()
        if unicodedata.is_normalized("NFC", run[0]):
            offsets.extend(range(start + 1, run.end() + 1))
            continue
        for end in range(start + 1, run.end() + 1):
            if (following := text[end : min(end + 1, run.end())]) and unicodedata.combining(following):
                continue
            cluster = unicodedata.normalize("NFC", text[start:end])
            apart = cluster + unicodedata.normalize("NFC", following)
            if unicodedata.normalize("NFC", cluster + following) == apart:
                offsets.extend([-1] * (len(cluster) - 1) + [start := end])
    return offsets
