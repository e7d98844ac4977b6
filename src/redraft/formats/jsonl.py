"""JSON Lines: each line of one field's string is a segment."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain
from typing import Any

from redraft.edits import Edit, Segment
from redraft.formats.decoding import TextFile
from redraft.formats.differences import shifted
from redraft.formats.document import Block
from redraft.formats.rows import DRAFT_NAMES, key
from redraft.formats.spelling import Spelling
from redraft.passages import split_lines

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_BETWEEN_VALUES = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


def read_records(file: TextFile) -> Iterator[tuple[int, str, dict[str, Any] | None]]:
    """Yield each line's number, characters and object, which for an empty line is None."""
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            yield number, line, None
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long a value"
            raise file.error(number, f"not JSON ({cause}); write one object on each line") from None
        if not isinstance(record, dict):
            raise file.error(number, "not a JSON object; write one object on each line")
        yield number, line, record


def read_jsonl(file: TextFile, column: str | None) -> Iterator[Block]:
    for number, line, record in read_records(file):
        if record is None:
            yield Block(line)
            continue
        names = {key(name): name for name in record}
        column = column or next((name for name in DRAFT_NAMES if name in names), None)
        field = column if column in record else names.get(key(column or ""))
        if field is None or not isinstance(record[field], str | None):
            problem = f"no text in a field {column!r}" if column else "which field is the text?"
            raise file.error(number, f"{problem} (it has {', '.join(map(repr, record))}); use --column")
        parts = [] if record[field] is None else split_lines(record[field])
        segments = [Segment(text, place > 0, f"line {number}") for place, text in enumerate(parts[::2])]
        yield Block(line, segments, partial(_rewrite, line, field, parts))


def _rewrite(
    line: str, field: str, parts: list[str], edits: list[list[Edit]]
) -> tuple[str, list[list[Edit]]]:
    offsets = list(accumulate(map(len, parts), initial=0))[::2]
    in_string = list(chain.from_iterable(map(shifted, edits, offsets)))
    # A file that escapes all that is not ASCII goes on doing so.
    only_ascii = line.isascii() and "\\u" in line
    spelling = Spelling(
        _ESCAPE,
        lambda escape: json.loads(f'"{escape}"'),
        lambda text: json.dumps(text, ensure_ascii=only_ascii)[1:-1],
    )
    start, end = _value_spans(line)[field]
    return line[: start + 1] + spelling.splice(line[start + 1 : end - 1], in_string) + line[end - 1 :], edits


def _value_spans(line: str) -> dict[str, tuple[int, int]]:
    """Say where each field's value stands in a line that is known to hold an object."""

    def skip(position: int) -> int:
        return gap.end() if (gap := _BETWEEN_VALUES.match(line, position)) else position

    spans = {}
    position = skip(line.index("{") + 1)
    while line[position] != "}":
        name, position = _DECODER.raw_decode(line, position)
        start = skip(position)
        end = _DECODER.raw_decode(line, start)[1]
        spans[name] = start, end
        position = skip(end)
    return spans
