"""Training pairs, made ready: cut into lines, grouped into blocks, and with their confusions learned."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from redraft.candidates import Floats
from redraft.correction.alphabet import Alphabet
from redraft.edits import Pair
from redraft.errors import DataError
from redraft.passages import PASSAGE_LENGTH
from redraft.training.alignment import LONGEST_LINE, Alignment, align, cut_at_anchors, learn_costs

Block = Sequence[Pair]
"""Neighbouring lines. They are held out together, since they share names and topics."""

_FEWEST_BLOCKS = 48

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    blocks: list[Block]
    alphabet: Alphabet
    costs: Floats

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        blocks = in_blocks(pairs)
        lines = [line for block in blocks for line in block]
        if len(blocks) < 2 or all(line.draft == line.target for line in lines):
            raise DataError("the drafts and targets do not line up; check that each pair is one text, twice")
        alphabet = Alphabet.of(text for line in lines for text in (line.draft, line.target))
        return cls(blocks, alphabet, learn_costs(lines, alphabet))

    def align(self, blocks: Iterable[Block]) -> Alignment:
        return align([line for block in blocks for line in block], self.alphabet, self.costs)


def in_blocks(pairs: Sequence[Pair]) -> list[Block]:
    lines = [line for pair in pairs for line in cut_at_anchors(_on_one_line(pair))]
    usable = [line for line in lines if line.draft and max(len(line.draft), len(line.target)) <= LONGEST_LINE]
    if left_out := len(lines) - len(usable):
        log.warning("Left out %d stretches whose draft is empty or does not match its target.", left_out)
    limit = min(PASSAGE_LENGTH, characters([usable]) // _FEWEST_BLOCKS)
    blocks: list[list[Pair]] = []
    length = limit
    for line in usable:
        length += len(line.draft) + 1
        if length > limit:
            blocks.append([])
            length = len(line.draft) + 1
        blocks[-1].append(line)
    return list(blocks)


def characters(blocks: Iterable[Block]) -> int:
    return sum(len(line.draft) + 1 for block in blocks for line in block)


def _on_one_line(pair: Pair) -> Pair:
    """No edit makes or moves a line end or a tab, so there is nothing to learn from them."""
    draft, target = (" ".join(text.replace("\t", " ").splitlines()).strip() for text in pair[:2])
    return Pair(draft, target)
