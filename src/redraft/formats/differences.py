"""Edits at their smallest, and their passage between two copies of a text that need not agree."""

from collections.abc import Iterable, Iterator

from rapidfuzz.distance import Levenshtein

from redraft.edits import Edit


def differences(old: str, new: str) -> list[Edit]:
    """Give the smallest edits that turn `old` into `new`."""
    return [
        Edit(
            step.src_start,
            step.src_end,
            old[step.src_start : step.src_end],
            new[step.dest_start : step.dest_end],
        )
        for step in Levenshtein.opcodes(old, new)
        if step.tag != "equal"
    ]


def narrowed(edits: Iterable[Edit]) -> list[Edit]:
    """Leave out of edits the characters that they would write again unchanged."""
    return [part for edit in edits for part in shifted(differences(edit.old, edit.new), edit.start)]


def shifted(edits: Iterable[Edit], offset: int) -> list[Edit]:
    # Spelled out, since `dataclasses.replace` takes several times as long.
    return [
        Edit(e.start + offset, e.end + offset, e.old, e.new, e.confidence, e.line, e.file, e.id)
        for e in edits
    ]


def carried(edits: Iterable[Edit], text: str, copy: str) -> Iterator[Edit]:
    """Yield the edits of `text` as edits of `copy`, but for those at places where the two disagree."""
    if (offset := copy.find(text)) >= 0:
        yield from shifted(narrowed(edits), offset)
        return
    agreed = [step for step in Levenshtein.opcodes(text, copy) if step.tag == "equal"]
    place = 0
    for edit in narrowed(edits):
        while place < len(agreed) and agreed[place].src_end < edit.end:
            place += 1
        if place < len(agreed) and agreed[place].src_start <= edit.start:
            yield from shifted([edit], agreed[place].dest_start - agreed[place].src_start)
