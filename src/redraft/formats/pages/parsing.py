"""Trees of elements from expat and `html.parser`, which report positions. Neither fetches anything."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from xml.parsers import expat

from redraft.errors import DataError
from redraft.formats.decoding import TextFile
from redraft.formats.pages.tree import START_TAG, Element

MAX_DEPTH = 200

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


class _Builder:
    def __init__(self, file: TextFile, source: str) -> None:
        self.file = file
        self.source = source
        self.top = Element(source, "", {}, None, 0, 0, len(source), len(source))
        self.open = [self.top]

    def start(self, name: str, attributes: dict[str, str], start: int, content_start: int) -> None:
        if len(self.open) > MAX_DEPTH:
            line = self.source.count("\n", 0, start) + 1
            raise self.file.error(
                line, f"past the limit of {MAX_DEPTH} nested elements; look for unclosed tags"
            )
        parent = self.open[-1]
        element = Element(self.source, name, attributes, parent, start, content_start)
        parent.children.append(element)
        self.open.append(element)

    def end(self, position: int, has_tag: bool) -> None:
        element = self.open.pop()
        element.content_end = position
        element.end = self.source.index(">", position) + 1 if has_tag else position


@contextmanager
def _without_collection() -> Iterator[None]:
    """A growing tree holds no garbage, and looking for some again and again would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def parse_xml(file: TextFile, source: str, opaque: str = "") -> Element:
    """Give a nameless element that holds the document. To save time, `opaque` ones get no children."""
    builder = _Builder(file, source)
    data = source.encode()
    parser = expat.ParserCreate("utf-8")
    parser.specified_attributes = True
    seen_bytes = seen_characters = 0
    only_ascii = source.isascii()

    def position() -> int:
        nonlocal seen_bytes, seen_characters
        index = parser.CurrentByteIndex
        if only_ascii:
            return index
        seen_characters += len(data[seen_bytes:index].decode())
        seen_bytes = index
        return seen_characters

    def start(name: str, attributes: dict[str, str]) -> None:
        place = position()
        tag = START_TAG.match(source, place)
        builder.start(name.rpartition(":")[2], attributes, place, tag.end() if tag else place)
        if builder.open[-1].name == opaque:
            parser.StartElementHandler = None
            parser.EndElementHandler = end_opaque

    def end(name: str) -> None:
        content_start = builder.open[-1].content_start
        if source[content_start - 2] == "/":
            builder.end(content_start, has_tag=False)
        else:
            builder.end(position(), has_tag=True)

    def end_opaque(name: str) -> None:
        if name.endswith(opaque) and name.rpartition(":")[2] == opaque:
            parser.StartElementHandler, parser.EndElementHandler = start, end
            end(name)

    def refuse_entity(*declaration: object) -> None:
        raise file.error(parser.CurrentLineNumber, "entities are not expanded; write their text out in full")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise file.error(error.lineno, f"broken XML ({cause}); mend it, or export the file again") from None
    return builder.top


def parse_html(file: TextFile, source: str) -> Element:
    try:
        # Most hOCR is also XML, which expat reads several times faster.
        return parse_xml(file, source)
    except DataError:
        return _HtmlParser(_Builder(file, source)).parse()


class _HtmlParser(HTMLParser):
    def __init__(self, builder: _Builder) -> None:
        super().__init__()
        self._builder = builder
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", builder.source))]

    def parse(self) -> Element:
        try:
            self.feed(self._builder.source)
            unread = "<" in self._builder.source[self._position() :]
        except AssertionError:  # Its way to reject a declaration that it does not know.
            unread = True
        if unread or any("ocr" in element.attributes.get("class", "") for element in self._builder.open):
            raise self._builder.file.error(self.getpos()[0], "broken HTML; mend it, or export the file again")
        while len(self._builder.open) > 1:
            self._builder.end(len(self._builder.source), has_tag=False)
        return self._builder.top

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start = self._position()
        raw = self.get_starttag_text() or ""
        if tag == "p" == self._builder.open[-1].name:
            self._builder.end(start, has_tag=False)
        self._builder.start(tag, {name: value or "" for name, value in attrs}, start, start + len(raw))
        if tag in _VOID or raw.endswith("/>"):
            self._builder.end(start + len(raw), has_tag=False)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if any(element.name == tag for element in reversed(self._builder.open)):
            while self._builder.open[-1].name != tag:
                self._builder.end(self._position(), has_tag=False)
            self._builder.end(self._position(), has_tag=True)

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column
