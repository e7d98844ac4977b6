"""Run an editor over test pairs, as `redraft correct` or `redraft generate` would."""

import time
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, takewhile

from redraft.editor import Editor
from redraft.edits import Edit, Pair, Segment, apply_edits
from redraft.formats.differences import shifted
from redraft.passages import split_lines
from redraft.progress import progress_bar
from redraft.revision import Revision

_WARM_UP_CHARACTERS = 2000


def writes_drafts(editor: Editor) -> bool:
    return hasattr(editor, "generate_many")


def revisions(editor: Editor, pairs: Sequence[Pair]) -> Iterator[Revision]:
    """One for each pair. An edit's place counts from the start of its row, which may have several lines."""
    if writes_drafts(editor):
        sources = (" ".join((pair.source or pair.draft).splitlines()) for pair in pairs)
        return editor.generate_many(sources)  # type: ignore[attr-defined, no-any-return]
    return _corrections(editor, pairs)


def timed_revisions(editor: Editor, pairs: Sequence[Pair], label: str) -> tuple[list[Revision], float]:
    """Also give the characters of draft a second, once compiled code has been loaded."""
    lengths = accumulate(len(pair.draft) for pair in pairs)
    few = len(list(takewhile(lambda length: length < _WARM_UP_CHARACTERS, lengths))) + 1
    list(revisions(editor, pairs[:few]))
    done = []
    with progress_bar(label) as show:
        start = time.perf_counter()
        for revision in revisions(editor, pairs):
            done.append(revision)
            show(len(done) / len(pairs))
        seconds = time.perf_counter() - start
    return done, sum(len(revision.draft) for revision in done) / seconds


def _corrections(editor: Editor, pairs: Sequence[Pair]) -> Iterator[Revision]:
    """The rows of a page are the consecutive lines of one document."""
    rows = [split_lines(pair.draft) for pair in pairs]
    segments, sources = [], []
    for number, (pair, parts) in enumerate(zip(pairs, rows, strict=True)):
        same_page = pair.page == pairs[number - 1].page
        segments += [Segment(line, same_page or place > 0) for place, line in enumerate(parts[::2])]
        sources += [pair.source or ""] * len(parts[::2])
    lines = editor.edit_segments(segments, sources=sources if editor.needs_source else None)
    for pair, parts in zip(pairs, rows, strict=True):
        edits: list[Edit] = []
        for offset in islice(accumulate(map(len, parts), initial=0), 0, len(parts), 2):
            edits += shifted(next(lines), offset) if offset else next(lines)
        yield Revision(pair.draft, apply_edits(pair.draft, edits), edits, [])
