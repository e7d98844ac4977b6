"""PAGE, 2010 to 2019: each TextLine is a segment, and an edit reaches its words and its region too."""

import re
from collections.abc import Iterator
from itertools import accumulate

from redraft.edits import Edit
from redraft.formats.decoding import TextFile
from redraft.formats.differences import carried, differences, shifted
from redraft.formats.pages.boxes import Box, numbers, written
from redraft.formats.pages.layout import Layout, Line
from redraft.formats.pages.parsing import parse_xml
from redraft.formats.pages.tree import XML, Element
from redraft.formats.pages.words import find_spans, one_line
from redraft.passages import split_lines

_OF_INTEREST = ("ReadingOrder", "TextLine", "TextRegion")
_TRANSKRIBUS_SPAN = re.compile(r"(\boffset:\s*)(\d{1,9})(;\s*length:\s*)(\d{1,9})")


class Page(Layout):
    reference_attribute = "regionRef"

    def parse(self, file: TextFile) -> Element:
        top = parse_xml(file, file.read(), opaque="Glyph")
        if not top.named("PcGts"):
            raise file.error(1, "not PAGE, whose root is <PcGts>; check --format")
        return top

    def find_lines(self) -> Iterator[Line]:
        elements = [element for element in self.top.walk() if element.name in _OF_INTEREST]
        orders = [element for element in elements if element.name == "ReadingOrder"]
        ranks = {
            name: rank for rank, name in enumerate(name for order in orders for name in _in_order(order))
        }

        def rank(element: Element) -> int:
            names = (holder.attributes.get("id") for holder in (element, *element.ancestors()))
            return next((ranks[name] for name in names if name in ranks), len(ranks))

        for element in sorted(elements, key=rank):
            if element.name == "TextLine":
                yield _line(element)
            elif element.name == "TextRegion" and not _has_lines(element):
                for row in split_lines(_text(element))[::2]:
                    yield Line(element, one_line(row).strip(" "), [], [])

    def respell(self, word: Element, old: str, new: str) -> None:
        _edit(word, list(carried(differences(old, new), old, one_line(_text(word)))))
        for glyph in word.named("Glyph"):
            glyph.remove()

    def box(self, word: Element) -> list[float]:
        for outline in word.named("Coords"):
            points = [point.attributes.get(axis, "") for point in outline.named("Point") for axis in "xy"]
            return numbers(points or outline.attributes.get("points", "").replace(",", " ").split())
        return []

    def place(self, word: Element, box: Box) -> None:
        corners = [(written(x), written(y)) for x, y in box.corners()]
        for outline in word.named("Coords"):
            if outline.named("Point"):
                outline.content = "".join(f'<{outline.prefix}Point x="{x}" y="{y}"/>' for x, y in corners)
            else:
                outline.set("points", " ".join(map(",".join, corners)))
        for alternative in _readings(word)[1:]:
            alternative.remove()

    def space(self, before: Element, gap: Box | None) -> list[Element | str]:
        return [before.indentation]

    def finish(self, edits: dict[Line, list[Edit]]) -> None:
        regions: dict[Element, list[Line]] = {}
        for line in self.lines:
            if line in edits and line.element.name == "TextLine":
                _edit(line.element, list(carried(edits[line], line.text, one_line(_text(line.element)))))
            for holder in (line.element, *line.element.ancestors()):
                if holder.name in ("TextRegion", "TableCell"):
                    regions.setdefault(holder, []).append(line)
        for region, lines in regions.items():
            if any(line in edits for line in lines):
                _edit(region, list(_in_region(_text(region), lines, edits)))


def _line(element: Element) -> Line:
    words = {word: text for word in element.named("Word") if (text := one_line(_text(word)).strip(" "))}
    spelled = list(words.values())
    text = one_line(_text(element)).strip(" ")
    # The line knows where the spaces are, since punctuation may be a Word. On the rest, the lower level wins.
    if words and not find_spans(text, spelled):
        text = " ".join(spelled)
    return Line(element, text, list(words), spelled)


def _has_lines(region: Element) -> bool:
    return any(child.name in ("TextLine", "TextRegion") for child in region.children)


def _index(element: Element) -> float:
    return next(iter(numbers([element.attributes.get("index", "")])), 0)


def _in_order(group: Element) -> Iterator[str]:
    for child in sorted(group.children, key=_index):
        if "regionRef" in child.attributes:
            yield child.attributes["regionRef"]
        yield from _in_order(child)


def _readings(element: Element) -> list[Element]:
    """Give an element's TextEquivs, the main one first."""
    readings = element.named("TextEquiv")
    return sorted(readings, key=_index) if len(readings) > 1 else readings


def _text(element: Element) -> str:
    for reading in _readings(element)[:1]:
        for text in reading.children:
            if text.name == "Unicode":
                return XML.read(text.content)
    return ""


def _edit(element: Element, edits: list[Edit]) -> None:
    if not edits:
        return
    reading = _readings(element)[0]
    for plain in reading.named("PlainText"):
        if content := XML.read(plain.content):
            plain.edit(carried(edits, one_line(_text(element)), one_line(content)))
    reading.named("Unicode")[0].edit(edits)
    reading.set("conf", None)

    def move(span: re.Match[str]) -> str:
        start = _moved(int(span[2]), edits, is_end=False)
        end = _moved(int(span[2]) + int(span[4]), edits, is_end=True)
        return f"{span[1]}{start}{span[3]}{max(end - start, 0)}"

    if custom := element.attributes.get("custom"):
        element.set("custom", _TRANSKRIBUS_SPAN.sub(move, custom))


def _moved(offset: int, edits: list[Edit], is_end: bool) -> int:
    """Follow one end of a tagged span through edits. Letters added at its edge join it."""
    growth = 0
    for edit in edits:
        if edit.start == edit.end == offset:
            passed = edit.new[:1].isalnum() if is_end else not edit.new[-1:].isalnum()
        elif edit.start < offset < edit.end:
            return growth + edit.start + min(offset - edit.start, len(edit.new))
        else:
            passed = edit.end <= offset
        growth += passed * (len(edit.new) - len(edit.old))
    return offset + growth


def _in_region(text: str, lines: list[Line], edits: dict[Line, list[Edit]]) -> Iterator[Edit]:
    """Yield the lines' edits as edits of their region's text. That may differ, so it is not rebuilt."""
    parts = split_lines(text)
    starts = accumulate(map(len, parts), initial=0)
    rows = [
        (start, one_line(part)) for start, part in zip(starts, parts, strict=False) if part.strip(" \t\r\n")
    ]
    if len(rows) == len(lines):
        for (start, row), line in zip(rows, lines, strict=True):
            if line in edits:
                yield from shifted(carried(edits[line], line.text, row), start)
        return
    text, position = one_line(text), 0
    for line in lines:
        if (start := text.find(line.text, position)) >= 0:
            yield from shifted(edits.get(line, []), start)
            position = start + len(line.text)
