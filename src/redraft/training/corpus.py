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
    text: str
    """Right text that has no drafts. Each line has its end."""
    alphabet: Alphabet
    costs: Floats

    @classmethod
    def of(cls, pairs: Sequence[Pair], text: Sequence[str] = (), alphabet: Alphabet | None = None) -> Self:
        """`alphabet` is that of a model to go on from."""
        blocks = in_blocks(in_lines(pairs))
        lines = [line for block in blocks for line in block]
        if len(blocks) < 2:
            raise DataError("the drafts and targets do not line up; check that each pair is one text, twice")
        clean = "".join(f"{' '.join(line.split())}\n" for line in text if line.strip())
        if not any(character.isupper() for line in lines for character in line.target):
            clean = clean.lower()  # The pairs are in small letters, so that is how the model will read.
        found = Alphabet.of(
            clean + "\n".join(line.draft for line in lines), "\n".join(line.target for line in lines)
        )
        alphabet = alphabet.grown(found) if alphabet else found
        return cls(blocks, clean, alphabet, learn_costs(lines, alphabet))

    def align(self, blocks: Iterable[Block]) -> Alignment:
        return align([line for block in blocks for line in block], self.alphabet, self.costs)


def in_lines(pairs: Iterable[Pair]) -> list[Pair]:
    """No edit makes or moves a line end or a tab, so they become spaces. Long rows are cut."""
    lines = []
    for pair in pairs:
        draft, target = (" ".join(side.replace("\t", " ").splitlines()).strip() for side in pair[:2])
        lines += [Pair(*sides, page=pair.page) for sides in cut_at_anchors(draft, target)]
    usable = [line for line in lines if line.draft and max(len(line.draft), len(line.target)) <= LONGEST_LINE]
    if left_out := len(lines) - len(usable):
        log.warning("Left out %d stretches whose draft is empty or does not match its target.", left_out)
    return usable


def in_blocks(lines: Sequence[Pair]) -> list[Block]:
    """A page stays in one block, unless it is long enough to be a chapter, or is much of all there is."""
    total = characters([lines])
    limit = min(PASSAGE_LENGTH, total // _FEWEST_BLOCKS)
    page_limit = min(3 * PASSAGE_LENGTH, total // 6) if len({line.page for line in lines}) > 1 else limit
    blocks: list[list[Pair]] = []
    length = 0
    for line in lines:
        if not blocks or length + len(line.draft) > (
            page_limit if line.page == blocks[-1][-1].page else limit
        ):
            blocks.append([])
            length = 0
        blocks[-1].append(line)
        length += len(line.draft) + 1
    return list(blocks)


def characters(blocks: Iterable[Block]) -> int:
    return sum(len(line.draft) + 1 for block in blocks for line in block)
