"""Held-out lines, laid out in the ways that users' text comes, for the Q-network to practise on."""

from collections.abc import Iterator, Sequence

import numpy as np

from redraft.correction.alphabet import Alphabet
from redraft.edits import Pair
from redraft.learning.experience import Episode
from redraft.training.corpus import Block, Corpus

REWRAPPED, APART = 0.2, 0.25
"""Shares of blocks: with other line ends, and as short texts down to a few words."""
CLEAN = 0.3
"""Text with no errors comes on top, so that the Q-network learns to leave it be."""
FOREIGN = 0.05
"""So does text in a made-up language, which the proposers would gladly turn into the one that they know."""
_MOST_APART = 200


def lay_out(blocks: Sequence[Block], corpus: Corpus, random: np.random.Generator) -> list[Episode]:
    episodes: list[Episode] = []
    for block in blocks:
        clean = [Pair(line.target, line.target) for line in block if line.target]
        episodes += _in_some_layout(block, corpus, random)
        if clean and random.random() < CLEAN:
            episodes += _in_some_layout(clean, corpus, random)
        if clean and random.random() < FOREIGN:
            # Only as a passage: a few foreign words cannot be told from a few misread ones.
            episodes.append(_foreign(clean[: 1 + len(clean) // 2], corpus.alphabet, random))
    return episodes


def _in_some_layout(lines: Block, corpus: Corpus, random: np.random.Generator) -> list[Episode]:
    layout = random.random()
    if layout < REWRAPPED:
        return [list(_rewrap(lines, corpus, int(random.integers(30, 120))))]
    if layout > REWRAPPED + APART:
        return [lines]
    if random.random() < 0.4:
        lines = list(_rewrap(lines, corpus, int(random.integers(8, 40))))
    size = int(random.choice([1, 1, 1, 3, 10]))
    return [lines[start : start + size] for start in range(0, len(lines), size)][:_MOST_APART]


def _foreign(lines: Block, alphabet: Alphabet, random: np.random.Generator) -> Block:
    """Let some of the commonest letters change places."""
    common = [letter for letter in alphabet.characters if letter.islower()][:20]
    chosen = "".join(random.permutation(common)[:8])
    cipher = str.maketrans(chosen, chosen[1:] + chosen[:1])
    return [Pair(text := line.target.translate(cipher), text) for line in lines]


def _rewrap(lines: Block, corpus: Corpus, width: int) -> Iterator[Pair]:
    drafts, targets = [], []
    for draft, target, _ in corpus.align([lines]).phrases():
        drafts.append(draft)
        targets.append(target)
        if sum(map(len, drafts)) + len(drafts) > width:
            yield Pair(" ".join(drafts), " ".join(targets))
            drafts, targets = [], []
    if drafts:
        yield Pair(" ".join(drafts), " ".join(targets))
