"""What ALTO, PAGE and hOCR share: lines of words that can be respelled, merged, split or deleted."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import ClassVar

from redraft.edits import Edit, Segment
from redraft.errors import DataError
from redraft.formats.decoding import TextFile
from redraft.formats.document import Block
from redraft.formats.pages.boxes import Box, around, divide
from redraft.formats.pages.tree import Element
from redraft.formats.pages.words import Run, Span, find_spans, runs, without_stray_spaces

MAX_LINE = 20_000
HYPHENS = "-\xad‐‑¬⸗="


@dataclass(eq=False)
class Line:
    element: Element
    text: str
    words: list[Element]
    spelled: list[str]
    """Each word's text. With spaces and `hyphen`, they make up `text`."""
    hyphen: str = ""
    """One that ends the line and belongs to no word."""


class Layout(ABC):
    """A format says how its words are read and changed. Which words an edit changes is decided here."""

    id_attribute: ClassVar[str] = "id"
    reference_attribute: ClassVar[str] = ""

    def __init__(self, file: TextFile) -> None:
        self.top = self.parse(file)
        self.lines = [line for line in self.find_lines() if line.text]
        self._heirs: dict[str, str] = {}
        """The id that takes over from each one that is gone."""
        self._id_numbers: dict[str, Iterator[int]] = {}
        if any(len(line.text) > MAX_LINE for line in self.lines):
            raise DataError(
                f"{file.name}: a text line is past the limit of {MAX_LINE:,} characters; break it"
            )

    @classmethod
    def read(cls, file: TextFile) -> Iterator[Block]:
        layout = cls(file)
        segments = [
            Segment(line.text, True, line.element.attributes.get(cls.id_attribute)) for line in layout.lines
        ]
        yield Block(layout.top.source, segments, layout._rewrite)

    @abstractmethod
    def parse(self, file: TextFile) -> Element: ...

    @abstractmethod
    def find_lines(self) -> Iterator[Line]: ...

    @abstractmethod
    def respell(self, word: Element, old: str, new: str) -> None:
        """Change a word's text, and drop what described the old one."""

    @abstractmethod
    def box(self, word: Element) -> list[float]:
        """Give the points of a word's outline, as x, y, x, y."""

    @abstractmethod
    def place(self, word: Element, box: Box) -> None: ...

    @abstractmethod
    def space(self, before: Element, gap: Box | None) -> list[Element | str]:
        """Give what stands between the parts of a split word."""

    @abstractmethod
    def finish(self, edits: dict[Line, list[Edit]]) -> None:
        """Update whatever else depends on the edited lines."""

    def can_regroup(self, old: list[Element], new: list[str]) -> bool:
        return all(word.parent is old[0].parent for word in old)

    def regrouped(self, old: list[Element], new: list[Element]) -> None:  # noqa: B027
        """Hear that copies of one word have replaced a run of words."""

    def new_id(self, like: str) -> str:
        numbers = self._id_numbers.setdefault(like, count(2))
        fresh = next(name for number in numbers if (name := f"{like}_{number}") not in self._ids)
        self._ids.add(fresh)
        return fresh

    @cached_property
    def _ids(self) -> set[str]:
        return {element.attributes.get(self.id_attribute, "") for element in self.top.walk()}

    @cached_property
    def _words_are_lines(self) -> bool:
        return all(len(line.words) <= 1 for line in self.lines) and any(
            " " in line.text for line in self.lines
        )

    def _rewrite(self, edits: list[list[Edit]]) -> tuple[str, list[list[Edit]]]:
        held = {line: self._edit(line, some) for line, some in zip(self.lines, edits, strict=True) if some}
        self.finish({line: some for line, some in held.items() if some})
        if self._heirs and self.reference_attribute and self.reference_attribute in self.top.source:
            for element in self.top.walk():
                if heir := self._heirs.get(element.attributes.get(self.reference_attribute, "")):
                    element.set(self.reference_attribute, heir)
        return self.top.write(), [held.get(line, []) for line in self.lines]

    def _edit(self, line: Line, edits: list[Edit]) -> list[Edit]:
        edits = without_stray_spaces(line.text, edits)
        spans = find_spans(line.text.removesuffix(line.hyphen), line.spelled)
        if not spans:
            return edits
        spans[-1] = spans[-1][0], len(line.text)
        return [
            edit
            for run in runs(line.text, spans, edits)
            if self._change(line, spans, run)
            for edit in run.edits
        ]

    def _change(self, line: Line, spans: list[Span], run: Run) -> bool:
        """Make a run of words say their new text, if they can."""
        text = run.text
        if line.hyphen and run.stop == len(spans):
            text = text.removesuffix(line.hyphen)
            if text == run.text or text[-1:] in ("", " ", *HYPHENS):
                return False
        words, old = line.words[run.start : run.stop], line.spelled[run.start : run.stop]
        whole = len(old) == 1 and (" " in old[0] or self._words_are_lines)
        new = [text] if whole else text.split(" ")
        spaced = all(right[0] - left[1] == 1 for left, right in pairwise(spans[run.start : run.stop]))
        if len(new) == len(old) and spaced and (new == old or "".join(new) != "".join(old)):
            for word, before, after in zip(words, old, new, strict=True):
                if before != after:
                    self.respell(word, before, after)
            return True
        if not all(new) or not self.can_regroup(words, new):
            return False
        self._regroup(words, old, new)
        return True

    def _regroup(self, words: list[Element], old: list[str], new: list[str]) -> None:
        nodes: list[Element | str]
        if len(new) == 1 and new[0] in old:
            # The other words were deleted, so this one keeps its own box.
            copies = [words[old.index(new[0])].copy()]
            nodes = [*copies]
        else:
            copies, nodes = self._divided(words, old[0], new)
        if heir := copies[0].attributes.get(self.id_attribute):
            self._heirs |= {name: heir for word in words if (name := word.attributes.get(self.id_attribute))}
        self.regrouped(words, copies)
        words[0].replace(words[-1], nodes)

    def _divided(
        self, words: list[Element], first: str, new: list[str]
    ) -> tuple[list[Element], list[Element | str]]:
        """Give a copy of the first word for each new one, without and with the spaces between them."""
        union = around([value for word in words for value in self.box(word)])
        boxes = divide(union, new) if union else []
        copies = [words[0].copy() for _ in new]
        nodes: list[Element | str] = []
        for index, (word, text) in enumerate(zip(copies, new, strict=True)):
            self.respell(word, first, text)
            if boxes:
                self.place(word, boxes[index])
            if index:
                for element in word.walk():
                    if name := element.attributes.get(self.id_attribute):
                        element.set(self.id_attribute, self.new_id(name))
                nodes += self.space(words[0], boxes[index - 1].between(boxes[index]) if boxes else None)
            nodes.append(word)
        return copies, nodes
