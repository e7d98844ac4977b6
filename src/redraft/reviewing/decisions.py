"""The JSON Lines that `correct --edits` writes, and that a review page adds decisions to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from redraft.edits import Edit
from redraft.formats.decoding import open_text
from redraft.formats.jsonl import read_records

_REQUIRED = ("line", "start", "end", "old", "new")
_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    **dict.fromkeys(("line", "start", "end"), ("a whole number", (int,))),
    **dict.fromkeys(
        ("old", "new", "file", "id", "decision", "proposed", "before", "after"), ("text", (str,))
    ),
    "confidence": ("a number", (int, float)),
    "by_slider": ("true or false", (bool,)),
}


@dataclass(frozen=True, slots=True)
class Decision:
    """One row: an edit, and what a person made of it."""

    line: int
    start: int
    end: int
    old: str
    new: str
    confidence: float = 1.0
    file: str | None = None
    id: str | None = None
    decision: Literal["accept", "reject"] | None = None
    """None where nobody has reviewed the edit."""
    by_slider: bool = False
    """Whether only the page's slider decided, so that there is nothing to learn."""
    proposed: str | None = None
    """The model's own `new`, where the person typed another."""
    before: str = ""
    after: str = ""
    """Up to 200 characters of the original on each side, with a line feed between segments that continue."""

    def __post_init__(self) -> None:
        for name, (description, types) in _KINDS.items():
            value = getattr(self, name)
            if value is not None and type(value) not in types:
                raise ValueError(f'"{name}" must be {description}')
        if self.decision not in (None, "accept", "reject"):
            raise ValueError('"decision" must be "accept" or "reject"')
        if self.line < 1 or self.start < 0:
            raise ValueError('"line" counts from 1, and "start" from 0')
        if self.end - self.start != len(self.old):
            raise ValueError('"old" must be as long as "start" to "end", in code points')
        if not 0 <= self.confidence <= 1:
            raise ValueError('"confidence" must be from 0 to 1')
        if "\n" in self.new or "\r" in self.new:
            raise ValueError('"new" must hold no line break')

    @property
    def edit(self) -> Edit:
        return Edit(self.start, self.end, self.old, self.new, self.confidence, self.line, self.file, self.id)


def read_decisions(path: str | Path) -> list[Decision]:
    """Read every row, in order. Blank lines and unknown fields are passed over."""
    decisions = []
    with open_text(Path(path)) as file:
        for number, _, fields in read_records(file):
            try:
                if fields is not None:
                    decisions.append(_parse(fields))
            except ValueError as error:
                raise file.error(
                    number, f"{error}; give a file from `correct --edits` or a review page"
                ) from None
    return decisions


def _parse(fields: dict[str, Any]) -> Decision:
    known = {name: value for name, value in fields.items() if name in _KINDS and value is not None}
    if missing := [name for name in _REQUIRED if name not in known]:
        raise ValueError(f'"{missing[0]}" is missing')
    return Decision(**known)
