"""Each line of a draft with its part of a target, whose lines may break elsewhere or be missing."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from redraft.edits import Pair, Segment
from redraft.pairs.stretches import Stretch, shared_stretches
from redraft.passages import Line, cut_passages
from redraft.word_edges import UNSPACED, WORD_EDGE

_LEAST_SIMILARITY = 0.4
_BREAK_IN_UNSPACED = re.compile(f"(?<={UNSPACED})\n(?={UNSPACED})")


def running_text(segments: Sequence[Segment]) -> str:
    """The text as an editor reads it: composed, with hyphenated words joined, and here singly spaced."""
    lines = (Line(0, segment._replace(text=" ".join(segment.text.split()))) for segment in segments)
    return "\n".join("".join(passage.parts) for passage in cut_passages(lines) if passage.parts)


def align_lines(draft: str, target: str) -> list[Pair]:
    """Pair two running texts. What only one of them has is left out."""
    target = _BREAK_IN_UNSPACED.sub("", target)
    flat = draft.replace("\n", " "), target.replace("\n", " ")
    pairs = []
    for stretch in shared_stretches(*flat):
        cuts = _cuts(stretch, draft, *flat)
        for (start, target_start), (end, target_end) in pairwise(cuts):
            old = flat[0][start:end].strip()
            new = _without_extra_lines(old, target[target_start:target_end].strip())
            if old and Levenshtein.normalized_similarity(old, new) >= _LEAST_SIMILARITY:
                pairs.append(Pair(old, new))
    return pairs


def _cuts(stretch: Stretch, lines: str, draft: str, target: str) -> list[tuple[int, int]]:
    """Where the draft's lines end, on both sides. A line that ends inside a target's word runs on."""
    edges = [
        (here, there)
        for here, there in _counterparts(stretch, draft, target)
        if WORD_EDGE.match(draft, here) and WORD_EDGE.match(target, there)
    ]
    return [*edges[:1], *(edge for edge in edges[1:-1] if lines[edge[0]] == "\n"), *edges[-1:]]


def _counterparts(stretch: Stretch, draft: str, target: str) -> Iterator[tuple[int, int]]:
    """Yield each place in the stretch's draft with its place in the target."""
    here, there = stretch.draft.start, stretch.target.start
    yield here, there
    for match in stretch.matches:
        for step in Levenshtein.opcodes(draft[here : match.draft], target[there : match.target]):
            for offset in range(step.src_end - step.src_start):
                yield here + step.src_start + offset, there + min(step.dest_start + offset, step.dest_end)
        here, there = match.draft + match.length, match.target + match.length
        yield from zip(range(match.draft, here), range(match.target, there), strict=True)
    yield here, there


def _without_extra_lines(draft: str, target: str) -> str:
    """Drop a short first or last line, such as a page number, that the draft has nothing for."""
    whole = target.replace("\n", " ")
    distance = Levenshtein.distance(draft, whole, score_hint=32)
    for kept in (whole[target.find("\n") + 1 :], whole[: max(target.rfind("\n"), 0)]):
        extra = len(whole) - len(kept)
        if kept and extra and Levenshtein.distance(draft, kept, score_hint=32) <= distance - extra:
            return kept
    return whole
