"""Which characters of a draft became which of its target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein, Prefix

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import SPACE, Alphabet, Flags, code_points
from redraft.correction.compiled import compiled
from redraft.correction.memory import Corrections
from redraft.edits import Pair

LINE_LENGTH = 250
LONGEST_LINE = 2000
"""A longer stretch with no anchor in it is not two versions of one text."""
_COSTED_SYMBOLS = 512
_GAP = 0
"""In the table of costs, the row and column that stand for nothing."""
_GAP_OPENING, _GAP_EXTENSION = 1.0, 0.6


@dataclass(frozen=True)
class Alignment:
    """Lines run together as two texts, each of which starts and ends with a line end."""

    draft: str
    target: str
    reach: Ints
    """Draft character i became `target[reach[i]:reach[i + 1]]`."""
    deleted: Flags
    """Where it is set, all of that is inserted. Elsewhere the first character takes its place."""

    @cached_property
    def kept(self) -> Flags:
        return np.asarray(
            ~self.deleted & (code_points(self.draft) == code_points(self.target)[self.reach[:-1]])
        )

    def phrases(self, spaced: bool = True) -> Iterator[tuple[str, str, str]]:
        """The draft and target between each two separators that both have, and the second separator."""
        codes = code_points(self.draft)
        cuts = np.flatnonzero(self.kept & ((codes == ord(" ")) | (codes == ord("\n")) | (not spaced)))
        places, reaches = cuts.tolist(), self.reach[cuts].tolist()
        for start, end, low, high in zip(places, places[1:], reaches, reaches[1:], strict=False):
            yield self.draft[start + 1 : end], self.target[low + 1 : high], self.draft[end]

    def corrections(self, spaced: bool) -> Corrections:
        """How often each phrase became another, without the punctuation around both."""
        changed = (phrase[:2] for phrase in self.phrases(spaced) if phrase[0] != phrase[1])
        return Corrections(bare(old, new) for old, new in changed)


def cut_at_anchors(draft: str, target: str) -> Iterator[tuple[str, str]]:
    """Cut a long row into lines where its two sides agree."""
    start = target_start = 0
    if len(draft) > 2 * LINE_LENGTH:
        for place, target_place, size in Levenshtein.opcodes(
            draft, target, score_hint=64
        ).as_matching_blocks():
            while size >= 6 and (low := max(place + 2, start + LINE_LENGTH)) < place + size - 2:
                space = draft.find(" ", low, min(place + size - 2, low + LINE_LENGTH))
                if space < 0 and " " in draft[start:low] and place + size - start < 2 * LINE_LENGTH:
                    break
                cut = low if space < 0 else space
                yield draft[start:cut], target[target_start : cut - place + target_place]
                start = cut + (space >= 0)
                target_start = start - place + target_place
    yield draft[start:], target[target_start:]


def learn_costs(lines: Sequence[Pair], alphabet: Alphabet) -> Floats:
    """Align at even costs, then make each confusion as cheap as it was common."""
    size = min(len(alphabet), _COSTED_SYMBOLS)
    even = np.ones((size, size), np.float32)
    even[SPACE, 1:] = even[1:, SPACE] = 1.5
    alignment = align(lines[:: 1 + sum(len(line.draft) for line in lines) // 400_000], alphabet, even)
    draft, target = (_costed(alphabet, text) for text in (alignment.draft, alignment.target))
    counts = np.zeros((size, size))
    became = np.where(alignment.deleted, _GAP, target[alignment.reach[:-1]])
    np.add.at(counts, (draft[~alignment.kept], became[~alignment.kept]), 1)
    inserted = np.ones(len(target), bool)
    inserted[alignment.reach[:-1][~alignment.deleted]] = False
    np.add.at(counts[_GAP], target[inserted], 1)
    seen = np.bincount(draft, minlength=size)[:, None] + 1.0
    seen = np.minimum(seen, np.bincount(target, minlength=size) + 1.0)
    seen[_GAP], seen[:, _GAP] = seen.max(0), seen.max(1)
    familiar = 1 + np.log(np.clip(counts / (seen + 20), 1e-3, 1)) / np.log(1e3)
    return np.asarray(even * (1.2 - familiar), np.float32)


def align(lines: Sequence[Pair], alphabet: Alphabet, costs: Floats) -> Alignment:
    draft = "".join(f"\n{line.draft}" for line in lines) + "\n"
    target = "".join(f"\n{line.target}" for line in lines) + "\n"
    sides = code_points(draft), code_points(target), _costed(alphabet, draft), _costed(alphabet, target)
    reach = np.zeros(len(draft) + 1, np.int64)
    deleted = np.zeros(len(draft), bool)
    start = target_start = 1
    for line in lines:
        end, target_end = start + len(line.draft), target_start + len(line.target)
        band = Levenshtein.distance(line.draft, line.target) + 1
        _align_line(*sides, start, end, target_start, target_end, band, costs, reach, deleted)
        reach[end] = target_end
        start, target_start = end + 1, target_end + 1
    reach[-1] = len(target)
    return Alignment(draft, target, reach, deleted)


def _costed(alphabet: Alphabet, text: str) -> Ints:
    return np.clip(alphabet.encode(text), 1, _COSTED_SYMBOLS - 1)


def bare(old: str, new: str) -> tuple[str, str]:
    """A correction without the signs that stand around both its sides."""
    for _ in range(2):
        shared = old[: Prefix.similarity(old[:-1], new)]
        signs = next((place for place, character in enumerate(shared) if character.isalnum()), len(shared))
        old, new = old[signs:][::-1], new[signs:][::-1]
    return old, new


@compiled
def _align_line(
    draft: Ints,
    target: Ints,
    draft_symbols: Ints,
    target_symbols: Ints,
    start: int,
    end: int,
    target_start: int,
    target_end: int,
    band: int,
    costs: Floats,
    reach: Ints,
    deleted: Flags,
) -> None:
    """Gotoh's affine gaps, in a band. Layer 0 ends in a match, 1 in a deletion, 2 in an insertion."""
    rows, columns = end - start, target_end - target_start
    # Column j of row i is stored at j - i + band + 1.
    total = np.full((rows + 1, 2 * band + 3, 3), np.inf, np.float32)
    came_from = np.zeros(total.shape, np.int8)
    total[0, band + 1, 0] = 0
    for i in range(rows + 1):
        for j in range(max(i - band, 0), min(i + band, columns) + 1):
            k = j - i + band + 1
            old, new = draft_symbols[start + i - 1], target_symbols[target_start + j - 1]
            for layer in range(3):
                if (i == 0 and layer != 2) or (j == 0 and layer != 1):
                    continue
                if layer == 0:
                    same = draft[start + i - 1] == target[target_start + j - 1]
                    cost, row, column = 0.0 if same else costs[old, new], i - 1, k
                elif layer == 1:
                    cost, row, column = costs[old, _GAP], i - 1, k + 1
                else:
                    cost, row, column = costs[_GAP, new], i, k - 1
                for before in range(3):
                    scale = 1.0 if layer == 0 else _GAP_EXTENSION if before == layer else _GAP_OPENING
                    if total[row, column, before] + scale * cost < total[i, k, layer] - 1e-4:
                        total[i, k, layer] = total[row, column, before] + scale * cost
                        came_from[i, k, layer] = before
    i, j = rows, columns
    layer = total[i, j - i + band + 1].argmin()
    while i > 0:
        before = came_from[i, j - i + band + 1, layer]
        i, j = i - (layer != 2), j - (layer != 1)
        if layer != 2:
            reach[start + i], deleted[start + i] = target_start + j, layer == 1
        layer = before
