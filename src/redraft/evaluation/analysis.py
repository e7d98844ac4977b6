"""A closer look than scores give: which confusions, which rows, and what another threshold would do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from redraft.edits import apply_edits
from redraft.evaluation.scores import character_errors, fixed_and_broken
from redraft.revision import Revision

_LONGEST_CONFUSION = 6


class Outcome(NamedTuple):
    number: int
    draft: str
    output: str
    target: str

    @property
    def gain(self) -> int:
        """How many fewer character errors the output has than the draft."""
        return character_errors(self.draft, self.target) - character_errors(self.output, self.target)


class Point(NamedTuple):
    threshold: float
    fixed: int
    broken: int


class _Error(NamedTuple):
    confusion: tuple[str, str]
    """What stands, and what should."""
    places: range
    """In the target, both ends included."""


def confusions(outcomes: Iterable[Outcome]) -> dict[str, Counter[tuple[str, str]]]:
    """Count the short errors that were fixed, missed and introduced. One that changed shape was missed."""
    found: dict[str, Counter[tuple[str, str]]] = {
        name: Counter() for name in ("fixed", "missed", "introduced")
    }
    for _, draft, output, target in outcomes:
        before, after = list(_errors(draft, target)), list(_errors(output, target))
        # Two alignments may put one error in different places, as with a doubled letter.
        kept = Counter(error.confusion for error in before) & Counter(error.confusion for error in after)
        fixed = _clear_of(before, after, kept)
        found["fixed"].update(fixed)
        found["missed"].update(Counter(error.confusion for error in before) - fixed)
        found["introduced"].update(_clear_of(after, before, kept))
    return found


def _clear_of(
    errors: list[_Error], others: list[_Error], kept: Counter[tuple[str, str]]
) -> Counter[tuple[str, str]]:
    wrong = {place for error in others for place in error.places}
    clear = Counter(error.confusion for error in errors if wrong.isdisjoint(error.places))
    return clear & (Counter(error.confusion for error in errors) - kept)


def _errors(text: str, target: str) -> Iterator[_Error]:
    for same, run in groupby(Levenshtein.opcodes(text, target, score_hint=32), lambda s: s.tag == "equal"):
        steps = list(run)
        start, end = steps[0].dest_start, steps[-1].dest_end
        if not same:
            yield _Error(
                (text[steps[0].src_start : steps[-1].src_end], target[start:end]), range(start, end + 1)
            )


def commonest(counts: Counter[tuple[str, str]], limit: int) -> list[tuple[str, str, int]]:
    ranked = ((old, new, count) for (old, new), count in counts.most_common())
    return [row for row in ranked if max(map(len, row[:2])) <= _LONGEST_CONFUSION][:limit]


def threshold_curve(
    revisions: Sequence[Revision], targets: Sequence[str], thresholds: Sequence[float]
) -> list[Point]:
    """From revisions made with no threshold, keep at each threshold the edits that reach it."""
    fixed, broken = [0] * len(thresholds), [0] * len(thresholds)
    for revision, target in zip(revisions, targets, strict=True):
        by_number_kept = {0: (0, 0)}
        for place, threshold in enumerate(thresholds):
            edits = [edit for edit in revision.edits if edit.confidence >= threshold]
            if len(edits) not in by_number_kept:
                output = apply_edits(revision.draft, edits)
                by_number_kept[len(edits)] = fixed_and_broken(revision.draft, output, target)
            fixed[place] += by_number_kept[len(edits)][0]
            broken[place] += by_number_kept[len(edits)][1]
    return list(map(Point, thresholds, fixed, broken))
