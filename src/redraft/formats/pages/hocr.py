"""hOCR: each line is a segment, whether it holds words or only text."""

import re
from collections.abc import Iterator

from redraft.edits import Edit
from redraft.formats.decoding import TextFile
from redraft.formats.differences import carried, differences
from redraft.formats.pages.boxes import Box, numbers, written
from redraft.formats.pages.layout import Layout, Line
from redraft.formats.pages.parsing import parse_html
from redraft.formats.pages.tree import HTML, Element
from redraft.formats.pages.words import one_line
from redraft.formats.spelling import escape_text

# Tesseract gives the last three to lines, where the specification has them hold lines.
_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}
_BOX = re.compile(r"\bbbox((?:\s+-?[\d.]+){4})")
# Kraken puts a comma between properties, and inside `cuts`.
_STALE = re.compile(r"(?:^|[;,])\s*(?:x_bboxes|x_confs?|x_wconf|cuts|nlp)(?:[\s,]+[\d.eE+-]+(?![\w]))*")
_OUTLINE = re.compile(r"(?:^|;)\s*poly\b[^;]*")


class Hocr(Layout):
    _spaces_are_words = False
    """Kraken writes each space as a word, and the white space between its words is only indentation."""

    def parse(self, file: TextFile) -> Element:
        top = parse_html(file, file.read())
        if not any("ocr" in element.attributes.get("class", "") for element in top.walk()):
            raise file.error(1, "not hOCR, whose elements have classes such as ocr_line; check --format")
        return top

    def find_lines(self) -> Iterator[Line]:
        lines: dict[Element, dict[Element, str]] = {}
        _collect(self.top, None, lines)
        texts = [text for words in lines.values() if any(words.values()) for text in words.values()]
        self._spaces_are_words = texts.count("") > len(texts) / 5
        for element, found in lines.items():
            if not found and not any(child in lines for child in element.walk() if child is not element):
                yield Line(element, _text(element), [], [])
                continue
            words = {word: text for word, text in found.items() if text}
            text = " ".join(words.values())
            if self._spaces_are_words:
                text = re.sub(" +", " ", "".join(text or " " for text in found.values())).strip(" ")
            yield Line(element, text, list(words), list(words.values()))

    def respell(self, word: Element, old: str, new: str) -> None:
        _edit(word, old, differences(old, new))

    def box(self, word: Element) -> list[float]:
        return numbers(found[1].split()) if (found := _BOX.search(word.attributes.get("title", ""))) else []

    def place(self, word: Element, box: Box) -> None:
        _drop(word, _OUTLINE)
        if title := word.attributes.get("title"):
            word.set("title", _BOX.sub(f"bbox {' '.join(map(written, box))}", title))

    def space(self, before: Element, gap: Box | None) -> list[Element | str]:
        if not self._spaces_are_words:
            return [before.indentation or " "]
        title = f' title="bbox {" ".join(map(written, gap))}"' if gap else ""
        return [before.indentation, f'<span class="ocrx_word"{title}> </span>', before.indentation]

    def can_regroup(self, old: list[Element], new: list[str]) -> bool:
        between = HTML.read(old[0].source[old[0].start : old[-1].end])
        only_words = "".join(between.split()) == "".join("".join(map(_text, old)).split())
        return only_words and super().can_regroup(old, new)

    def finish(self, edits: dict[Line, list[Edit]]) -> None:
        for line, line_edits in edits.items():
            if line.words:
                _drop(line.element, _STALE)
            else:
                _edit(line.element, line.text, line_edits)


def _collect(parent: Element, line: Element | None, lines: dict[Element, dict[Element, str]]) -> None:
    """Gather each line's words. Words that are in no line make one of whatever holds them."""
    for child in parent.children:
        classes = child.attributes.get("class", "").split()
        if not _WORDS.isdisjoint(classes) and "ocrx_word" not in child.content:
            lines.setdefault(line or parent, {})[child] = _text(child)
        elif not _LINES.isdisjoint(classes):
            lines[child] = {}
            _collect(child, child, lines)
        elif child.name != "del":
            _collect(child, line, lines)


def _characters(element: Element) -> list[Element]:
    """Give the elements that hold one character each, if those are all that the text is in."""
    if "ocrx_cinfo" not in element.content:
        return []
    return [
        child
        for child in element.walk()
        if "x_bboxes" in child.attributes.get("title", "") and child is not element
    ]


def _text(element: Element) -> str:
    content = element.content
    if "ocrx_cinfo" in content:
        content = "".join(character.content for character in _characters(element)) or content
    return one_line(HTML.read(content)).strip(" ")


def _edit(element: Element, text: str, edits: list[Edit]) -> None:
    if _characters(element):
        # The characters' boxes go stale with the text.
        element.content = escape_text(text)
    element.edit(carried(edits, text, one_line(HTML.read(element.content))), HTML)
    _drop(element, _STALE)


def _drop(element: Element, properties: re.Pattern[str]) -> None:
    title = element.attributes.get("title", "")
    if (rest := properties.sub("", title)) != title:
        element.set("title", rest.lstrip("; ") or None)
