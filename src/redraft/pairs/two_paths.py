"""Drafts in one file or folder and targets in another, in any mix of formats."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from redraft.edits import Pair, Segment
from redraft.errors import DataError, UsageError
from redraft.formats import files_in, open_document
from redraft.pairs.lines import align_lines, running_text
from redraft.pairs.names import match_names
from redraft.progress import progress_bar

logger = logging.getLogger(__name__)

_LEAST_SHARED = 0.3
"""Two pages that share less of the shorter one are not the same page, or one of them is noise."""
_LINE_BY_LINE_MARGIN = 0.99


@dataclass(frozen=True)
class Page:
    path: Path
    drafts: list[Segment]
    targets: list[Segment]

    @cached_property
    def whole(self) -> Pair:
        return Pair(running_text(self.drafts), running_text(self.targets))

    def by_content(self) -> list[Pair]:
        draft, target = self.whole[:2]
        pairs = align_lines(draft, target)
        shared = _size(pair.draft for pair in pairs)
        return pairs if shared >= _LEAST_SHARED * min(_size([draft]), _size([target])) else []

    def by_line(self) -> list[Pair] | None:
        """None unless both sides have as many lines, with the empty ones or without."""
        sides = [[_composed(line.text.strip()) for line in side] for side in (self.drafts, self.targets)]
        for side in sides:
            while side and not side[-1]:
                side.pop()
        if len(sides[0]) != len(sides[1]):
            sides = [list(filter(None, side)) for side in sides]
        if len(sides[0]) != len(sides[1]):
            return None
        return [Pair(draft, target) for draft, target in zip(*sides, strict=True) if draft and target]


def read_two_paths(drafts: Path, targets: Path, columns: Sequence[str], encoding: str | None) -> list[Pair]:
    if drafts.samefile(targets):
        raise UsageError(f"{drafts} is given twice; give the drafts and then the targets")
    if len(columns) > 2:
        raise UsageError("two paths hold no source; put source, draft and target in one file")
    draft_column, target_column = columns or (None, None)
    matches = _match_files(drafts, targets)
    pages, aligned = [], []
    with progress_bar("Pairing lines") as show:
        for done, (name, ours, theirs) in enumerate(matches, 1):
            try:
                page = Page(name, _read(ours, draft_column, encoding), _read(theirs, target_column, encoding))
            except DataError as error:
                if len(matches) == 1:
                    raise
                logger.warning("Left out %s", error)
                continue
            pages.append(page)
            aligned.append(page.by_content())
            show(done / len(matches))
    parallel = _line_parallel(pages, aligned)
    paired = parallel or aligned
    pairs = [pair._replace(page=number) for number, found in enumerate(paired) for pair in found]
    if not pairs:
        lines = sum(len(page.drafts) for page in pages), sum(len(page.targets) for page in pages)
        raise DataError(
            f"{drafts} ({lines[0]:,} lines) and {targets} ({lines[1]:,} lines) share no text; "
            "give two versions of one text, or files that match line for line"
        )
    _name_some(
        "whose two sides share too little text",
        [p.path for p, found in zip(pages, paired, strict=True) if not found],
    )
    logger.info(
        "Paired %s lines %s, from %s of %s pairs of files; "
        "left out %s of the draft text and %s of the target text.",
        f"{len(pairs):,}",
        "by position" if parallel else "by content",
        sum(map(bool, paired)),
        len(matches),
        _left_out((pair.draft for pair in pairs), (page.whole.draft for page in pages)),
        _left_out((pair.target for pair in pairs), (page.whole.target for page in pages)),
    )
    return pairs


def _match_files(drafts: Path, targets: Path) -> list[tuple[Path, list[Path], list[Path]]]:
    """Give each page's name and the files of its two sides. Against one file, a folder is one long page."""
    ours, theirs = _files(drafts), _files(targets)
    if not (drafts.is_dir() and targets.is_dir()):
        return [(drafts, ours, theirs)]
    # One folder may lie inside the other.
    if drafts in targets.parents:
        ours = [path for path in ours if targets not in path.parents]
    if targets in drafts.parents:
        theirs = [path for path in theirs if drafts not in path.parents]
    names = match_names(
        [path.relative_to(drafts) for path in ours], [path.relative_to(targets) for path in theirs]
    )
    matches = {drafts / draft: targets / target for draft, target in names.items()}
    if not matches:
        raise DataError(f"no file in {drafts} has a namesake in {targets}; name both sides of a page alike")
    _name_some("with no partner", sorted({*ours, *theirs} - {*matches, *matches.values()}))
    return [(draft, [draft], [target]) for draft, target in matches.items()]


def _files(path: Path) -> list[Path]:
    files = files_in(path)[0] if path.is_dir() else [path]
    if not files:
        raise DataError(f"{path}: no text, pages, subtitles or tables in it; check the path")
    return files


def _read(paths: Iterable[Path], column: str | None, encoding: str | None) -> list[Segment]:
    segments: list[Segment] = []
    for path in paths:
        with open_document(path, column=column, encoding=encoding) as document:
            segments += document.segments()
    return segments


def _line_parallel(pages: Sequence[Page], aligned: list[list[Pair]]) -> list[list[Pair]] | None:
    """Equal counts of lines may be chance, so they hold only if content pairs the lines no better."""
    parallel = []
    for page in pages:
        if (pairs := page.by_line()) is None:
            return None
        parallel.append(pairs)
    return parallel if _agreement(parallel) >= _LINE_BY_LINE_MARGIN * _agreement(aligned) else None


def _agreement(paired: list[list[Pair]]) -> int:
    """Count the characters that are the same on both sides."""
    return sum(
        Levenshtein.similarity(pair.draft.replace(" ", ""), pair.target.replace(" ", ""), score_hint=32)
        for pairs in paired
        for pair in pairs
    )


def _name_some(why: str, paths: Sequence[Path]) -> None:
    if paths:
        names = ", ".join(map(str, paths[:3])) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
        logger.warning("Left out files %s: %s", why, names)


def _left_out(kept: Iterable[str], whole: Iterable[str]) -> str:
    return f"{max(1 - _size(kept) / _size(whole), 0):.1%}"


def _size(texts: Iterable[str]) -> int:
    return sum(len(text) - text.count(" ") - text.count("\n") for text in texts)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
