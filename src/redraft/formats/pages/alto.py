"""ALTO, versions 2 to 4: each TextLine is a segment."""

from collections.abc import Iterator
from functools import cached_property

from redraft.edits import Edit, apply_edits
from redraft.formats.decoding import TextFile
from redraft.formats.differences import carried, differences
from redraft.formats.pages.boxes import Box, numbers, written
from redraft.formats.pages.layout import HYPHENS, Layout, Line
from redraft.formats.pages.parsing import parse_xml
from redraft.formats.pages.tree import Element
from redraft.formats.pages.words import one_line

_FIRST, _SECOND = "HypPart1", "HypPart2"


class Alto(Layout):
    id_attribute = "ID"
    reference_attribute = "REF"

    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        self._halves = {word: word for line in self.lines for word in line.words if _half(word)}
        """Each half of a hyphenated word, and the String that holds it now."""
        self._as_read = {word: _text(word) for word in self._halves}

    def parse(self, file: TextFile) -> Element:
        top = parse_xml(file, file.read(), opaque="Glyph")
        if not top.named("alto"):
            raise file.error(1, "not ALTO, whose root is <alto>; check --format")
        return top

    def find_lines(self) -> Iterator[Line]:
        for element in self.top.walk():
            if element.name == "TextLine":
                words = {word: text for word in element.named("String") if (text := _text(word))}
                text = " ".join(words.values())
                marks = [mark.attributes.get("CONTENT", "") for mark in element.named("HYP")]
                hyphen = ""
                if text and text[-1] not in HYPHENS and (marks or _half(next(reversed(words))) == _FIRST):
                    hyphen = marks[0] if marks and marks[0] in set(HYPHENS) else "-"
                yield Line(element, text + hyphen, list(words), list(words.values()), hyphen)

    def respell(self, word: Element, old: str, new: str) -> None:
        word.set("CONTENT", one_line(word.attributes["CONTENT"]).replace(old, new, 1))
        word.set("WC", None)
        word.set("CC", None)

    def box(self, word: Element) -> list[float]:
        if found := numbers(word.attributes.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")):
            left, top, width, height = found
            return [left, top, left + width, top + height]
        return []

    def place(self, word: Element, box: Box) -> None:
        sizes = {
            "HPOS": box.left,
            "VPOS": box.top,
            "WIDTH": box.right - box.left,
            "HEIGHT": box.bottom - box.top,
        }
        for name, value in sizes.items():
            word.set(name, written(value))
        # Its outline, glyphs and alternatives were those of one old word.
        for child in word.children:
            child.remove()

    def space(self, before: Element, gap: Box | None) -> list[Element | str]:
        if not self._writes_spaces:
            return [before.indentation]
        sizes = {"WIDTH": gap.right - gap.left, "HPOS": gap.left, "VPOS": gap.top} if gap else {}
        attributes = "".join(f' {name}="{written(value)}"' for name, value in sizes.items())
        return [before.indentation, f"<{before.prefix}SP{attributes}/>", before.indentation]

    def can_regroup(self, old: list[Element], new: list[str]) -> bool:
        # One String cannot be a half of two words, and a half cannot go without the other.
        halves = [word for word in old if _half(word)]
        deleted = [word for word in old if not _half(word) and [_text(word)] == new]
        return len(halves) <= len(new) and not (halves and deleted)

    def regrouped(self, old: list[Element], new: list[Element]) -> None:
        heirs = {new[-1] if _half(word) == _FIRST else new[0]: word for word in old if _half(word)}
        self._halves |= {word: heir for heir, word in heirs.items()}
        for word in new:
            if word in heirs or _half(word) or len(new) > 1:
                for name in ("SUBS_TYPE", "SUBS_CONTENT"):
                    word.set(name, heirs[word].attributes.get(name) if word in heirs else None)

    def finish(self, edits: dict[Line, list[Edit]]) -> None:
        words: list[list[Element]] = []
        for half in self._halves:
            if _half(half) == _SECOND and words and [_half(word) for word in words[-1]] == [_FIRST]:
                words[-1].append(half)
            else:
                words.append([half])
        for halves in words:
            now = [self._halves[half] for half in halves]
            old, new = "".join(self._as_read[half] for half in halves), "".join(map(_text, now))
            for half in now:
                if old != new and (whole := half.attributes.get("SUBS_CONTENT")):
                    half.set("SUBS_CONTENT", apply_edits(whole, carried(differences(old, new), old, whole)))

    @cached_property
    def _writes_spaces(self) -> bool:
        crowded = [line.element for line in self.lines if len(line.words) > 1]
        return not crowded or any(element.named("SP") for element in crowded)


def _text(word: Element) -> str:
    return one_line(word.attributes.get("CONTENT", "")).strip(" ")


def _half(word: Element) -> str | None:
    kind = word.attributes.get("SUBS_TYPE")
    return kind if kind in (_FIRST, _SECOND) else None
