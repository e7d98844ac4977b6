"""From edits of a line's text to changes of its words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redraft.edits import Edit, apply_edits
from redraft.formats.differences import shifted

Span = tuple[int, int]


class Run(NamedTuple):
    """The words from `start` up to `stop` become `text`, because of `edits`."""

    start: int
    stop: int
    text: str
    edits: list[Edit]


def one_line(text: str) -> str:
    return text.replace("\t", " ").replace("\r", " ").replace("\n", " ")


def find_spans(text: str, words: Sequence[str]) -> list[Span] | None:
    """Say where each word stands, if the text is these words and spaces."""
    spans = []
    position = 0
    for word in words:
        while text.startswith(" ", position):
            position += 1
        if not text.startswith(word, position):
            return None
        spans.append((position, position := position + len(word)))
    return spans if position == len(text) else None


def without_stray_spaces(text: str, edits: list[Edit]) -> list[Edit]:
    """Drop the edits that would double a space, put one at an end of the line, or leave it empty."""
    held = []
    position, before = 0, " "
    for edit in edits:
        left = text[edit.start - 1] if edit.start > position else before
        if "  " not in left + edit.new + (text[edit.end : edit.end + 1] or " "):
            held.append(edit)
            position, before = edit.end, (left + edit.new)[-1]
    return held


def runs(text: str, spans: list[Span], edits: list[Edit]) -> Iterator[Run]:
    """Group edits with the words that they change."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    groups: list[Run] = []
    for edit in edits:
        # An edit in the space between two words touches both.
        start = max(min(bisect_left(ends, edit.start), bisect_right(starts, edit.start) - 1), 0)
        stop = min(max(bisect_right(starts, edit.end), bisect_left(ends, edit.end) + 1), len(spans))
        if groups and start < groups[-1].stop:
            groups[-1].edits.append(edit)
            groups[-1] = groups[-1]._replace(stop=stop)
        else:
            groups.append(Run(start, stop, "", [edit]))
    for group in groups:
        offset = starts[group.start]
        new = apply_edits(text[offset : ends[group.stop - 1]], shifted(group.edits, -offset))
        yield _trimmed(group._replace(text=new), text, spans)


def _trimmed(run: Run, text: str, spans: list[Span]) -> Run:
    """Leave out the words at either end that the edits only touch."""
    start, stop, new, edits = run
    while stop - start > 1:
        head = text[spans[start][0] : spans[start + 1][0]]
        tail = text[spans[stop - 2][1] : spans[stop - 1][1]]
        if new.endswith(tail) and _parts(new[: -len(tail)][-1:], tail[0]):
            stop, new = stop - 1, new[: -len(tail)]
        elif new.startswith(head) and _parts(new[len(head) :][:1], head[-1]):
            start, new = start + 1, new[len(head) :]
        else:
            break
    return Run(start, stop, new, edits)


def _parts(inside: str, outside: str) -> bool:
    """Tell whether a run may end between these two characters."""
    return inside not in ("", " ") and not (inside + outside).isalnum()
