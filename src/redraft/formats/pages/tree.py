"""Elements that remember where they stand in their source, so that only their changes are written anew."""

import copy
import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from redraft.edits import Edit
from redraft.formats.differences import differences
from redraft.formats.spelling import Spelling, escape_text

WHITESPACE = " \t\r\n"
_TAG = r"""<(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>"""
START_TAG = re.compile(_TAG)
_NAME = re.compile(r"<([^\s/>]+)")
_ATTRIBUTE = re.compile(r"""\s*([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)""")


def _meaning(special: str) -> str:
    if special.startswith("<![CDATA["):
        return special[9:-3]
    if special.startswith("&"):
        return html.unescape(special)
    # "]]>" is forbidden in text. Read as nothing, it shows up in the check that follows each splice.
    return " " if special[0] in WHITESPACE else ""


XML = Spelling(
    re.compile(rf"<!\[CDATA\[.*?\]\]>|<!--.*?-->|{_TAG}|&#?\w+;|\]\]>", re.S), _meaning, escape_text
)
HTML = Spelling(
    re.compile(
        rf"<!--.*?-->|<del\b.*?</del>|(?=</?[A-Za-z]){_TAG}|&#?\w+;|\]\]>|[ \t\r\n]{{2,}}|[\t\r\n]", re.S
    ),
    _meaning,
    escape_text,
)
_IN_VALUE = re.compile(r"&#?\w+;|\r\n")
_VALUE = {
    '"': Spelling(_IN_VALUE, _meaning, lambda text: escape_text(text).replace('"', "&quot;")),
    "'": Spelling(_IN_VALUE, _meaning, lambda text: escape_text(text).replace("'", "&#39;")),
}


@dataclass(slots=True, eq=False)
class Element:
    source: str = field(repr=False)
    name: str
    """Without any namespace prefix."""
    attributes: dict[str, str]
    parent: "Element | None" = field(repr=False)
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list, repr=False)
    _changed: bool = False
    _tag: str | None = None
    _content: str | None = None
    _replacement: "tuple[list[Element | str], int] | None" = None
    """What stands instead of the source from this element's start to the given offset."""

    def walk(self) -> Iterator["Element"]:
        """Yield this element and all below it, in document order."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            if element.children:
                waiting += element.children[::-1]

    def named(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]

    def ancestors(self) -> Iterator["Element"]:
        element = self
        while element.parent:
            yield (element := element.parent)

    @property
    def tag(self) -> str:
        return self._tag or self.source[self.start : self.content_start]

    @property
    def prefix(self) -> str:
        """The namespace prefix, with its colon."""
        return self.tag[1 : self._name_end() - len(self.name)]

    @property
    def content(self) -> str:
        return self.source[self.content_start : self.content_end] if self._content is None else self._content

    @content.setter
    def content(self, raw: str) -> None:
        self._content = raw
        self._touch()

    @property
    def indentation(self) -> str:
        """The white space that stands just before the element."""
        position = self.start
        while position and self.source[position - 1] in WHITESPACE:
            position -= 1
        return self.source[position : self.start]

    def edit(self, edits: Iterable[Edit], spelling: Spelling = XML) -> None:
        self.content = spelling.splice(self.content, list(edits))

    def set(self, name: str, value: str | None) -> None:
        """Change an attribute, add it, or with None remove it."""
        if self.attributes.get(name) == value:
            return
        tag = self.tag
        matches = list(_ATTRIBUTE.finditer(tag, self._name_end()))
        found = next((match for match in matches if match[1].lower() == name.lower()), None)
        if value is None:
            del self.attributes[name]
            self._tag = tag[: found.start()] + tag[found.end() :] if found else tag
        elif found:
            self.attributes[name] = value
            quote, raw = (found[2][0], found[2][1:-1]) if found[2][:1] in _VALUE else ('"', found[2])
            raw = _VALUE[quote].splice(raw, differences(_VALUE[quote].read(raw), value))
            self._tag = f"{tag[: found.start(2)]}{quote}{raw}{quote}{tag[found.end(2) :]}"
        else:
            self.attributes[name] = value
            end = matches[-1].end() if matches else self._name_end()
            self._tag = f'{tag[:end]} {name}="{html.escape(value)}"{tag[end:]}'
        self._touch()

    def replace(self, through: "Element", nodes: "list[Element | str]") -> None:
        """Put copied elements and raw markup in place of the siblings from this one `through` another."""
        self._replacement = nodes, through.end
        self._touch()

    def remove(self) -> None:
        self.replace(self, [])

    def copy(self) -> "Element":
        twin = copy.copy(self)
        twin.attributes = dict(self.attributes)
        twin.children = [child.copy() for child in self.children]
        for child in twin.children:
            child.parent = twin
        return twin

    def write(self) -> str:
        if not self._changed:
            return self.source[self.start : self.end]
        content = "".join(self._written_children()) if self._content is None else self._content
        return self.tag + content + self.source[self.content_end : self.end]

    def _written_children(self) -> Iterator[str]:
        position = self.content_start
        for child in self.children:
            if child.start < position or not child._changed:
                continue
            nodes, end = child._replacement or ([child], child.end)
            gap = self.source[position : child.start]
            yield gap if nodes else gap.rstrip(WHITESPACE)
            for node in nodes:
                yield node if isinstance(node, str) else node.write()
            position = end
        yield self.source[position : self.content_end]

    def _name_end(self) -> int:
        return match.end() if (match := _NAME.match(self.tag)) else 0

    def _touch(self) -> None:
        element: Element | None = self
        while element and not element._changed:
            element._changed = True
            element = element.parent
