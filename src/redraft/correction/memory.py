"""The memory of seen corrections: words and phrases, and what each became."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import SPACE, UNKNOWN, Alphabet
from redraft.correction.compiled import compiled
from redraft.correction.trie import MISSING, ROOT, Sequences, Trie, build_trie, child, paths_to

Corrections = Counter[tuple[str, str]]
"""How often each phrase became another."""

LONGEST_PHRASE = 40
MOST_REPLACEMENTS = 3


class Memory(NamedTuple):
    phrases: Trie
    """A node's count is how often its phrase stood in a draft, changed or not."""
    first: Ints
    """Node k's corrections are `first[k]` to `first[k + 1]`, commonest first."""
    counts: Ints
    offsets: Ints
    """Correction c reads `symbols[offsets[c]:offsets[c + 1]]`."""
    symbols: Ints


def remember(
    corrections: Corrections, drafts: str, alphabet: Alphabet, before: Memory | None = None
) -> Memory:
    """Store the corrections that were made in `drafts`, on top of any earlier ones."""
    earlier, seen_earlier = _contents(before, alphabet) if before else (Corrections(), {})
    usable = [
        (old, new, count)
        for (old, new), count in (corrections + earlier).most_common()
        if _fits(old, new, alphabet)
    ]
    lengths = np.array([len(old) for old, _, _ in usable], np.int64)
    olds = alphabet.encode("".join(old for old, _, _ in usable))
    phrases, nodes = build_trie(Sequences.once(olds, np.cumsum(lengths) - lengths, lengths))
    phrases["count"] = 0
    phrases["count"][nodes] = [seen_earlier.get(old, 0) for old, _, _ in usable]
    order = np.argsort(nodes, kind="stable")
    usable = [usable[place] for place in order]
    memory = Memory(
        phrases,
        np.searchsorted(nodes[order], np.arange(len(phrases))).astype(np.int32),
        np.array([count for _, _, count in usable], np.int32),
        np.cumsum([0] + [len(new) for _, new, _ in usable], dtype=np.int32),
        alphabet.encode("".join(new for _, new, _ in usable)),
    )
    seen = recall(memory, alphabet.encode(f"\n{drafts}\n"), alphabet.folded)[:, 2]
    phrases["count"] += np.bincount(seen, minlength=len(phrases))
    return memory


def _fits(old: str, new: str, alphabet: Alphabet) -> bool:
    # A space at the edge of a phrase is a slip of the alignment.
    whole_words = old == old.strip() != "" and new == new.strip()
    return (
        whole_words
        and max(len(old), len(new)) <= LONGEST_PHRASE
        and UNKNOWN not in alphabet.encode(old + new)
    )


def _contents(memory: Memory, alphabet: Alphabet) -> tuple[Corrections, dict[str, int]]:
    """The corrections, and how often each phrase was seen."""
    paths = paths_to(memory.phrases, np.repeat(np.arange(len(memory.first) - 1), np.diff(memory.first)))
    spelled, replacements = alphabet.decode(paths.symbols), alphabet.decode(memory.symbols)
    olds = [
        spelled[start : start + length] for start, length in zip(paths.starts, paths.lengths, strict=True)
    ]
    news = [replacements[start:end] for start, end in pairwise(memory.offsets)]
    corrections = dict(zip(zip(olds, news, strict=True), memory.counts.tolist(), strict=True))
    return Corrections(corrections), dict(zip(olds, paths.counts.tolist(), strict=True))


@compiled
def recall(memory: Memory, symbols: Ints, folded: Ints) -> Ints:
    """(matches, 3): the start, end and node of each remembered phrase that stands as whole words."""
    phrases, first = memory.phrases, memory.first
    found = []
    for start in range(1, len(symbols) - 1):
        if folded[symbols[start - 1]] != SPACE and folded[symbols[start]] != SPACE:
            continue
        node = ROOT
        for end in range(start + 1, len(symbols)):
            node = child(phrases, node, symbols[end - 1])
            if node == MISSING:
                break
            whole = folded[symbols[end]] == SPACE or folded[symbols[end - 1]] == SPACE
            if whole and first[node] < first[node + 1]:
                found.append((start, end, node))
    matches = np.empty((len(found), 3), np.int32)
    for place, match in enumerate(found):
        matches[place, 0], matches[place, 1], matches[place, 2] = match
    return matches
