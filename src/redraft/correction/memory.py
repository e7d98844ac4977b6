"""The memory of seen corrections: words and phrases, and what each became."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import SPACE, UNKNOWN, Alphabet
from redraft.correction.compiled import compiled
from redraft.correction.trie import MISSING, ROOT, Trie, build_trie, child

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


def remember(corrections: Counter[tuple[str, str]], drafts: Ints, alphabet: Alphabet) -> Memory:
    usable = [
        (old, new, count)
        for (old, new), count in corrections.most_common()
        if old and max(len(old), len(new)) <= LONGEST_PHRASE and UNKNOWN not in alphabet.encode(old + new)
    ]
    lengths = np.array([len(old) for old, _, _ in usable], np.int64)
    olds = alphabet.encode("".join(old for old, _, _ in usable))
    phrases, nodes = build_trie(olds, np.cumsum(lengths) - lengths, lengths)
    order = np.argsort(nodes, kind="stable")
    usable = [usable[place] for place in order]
    memory = Memory(
        phrases,
        np.searchsorted(nodes[order], np.arange(len(phrases))).astype(np.int32),
        np.array([count for _, _, count in usable], np.int32),
        np.cumsum([0] + [len(new) for _, new, _ in usable], dtype=np.int32),
        alphabet.encode("".join(new for _, new, _ in usable)),
    )
    seen = recall(memory, drafts, alphabet.folded)[:, 2]
    phrases["count"] = np.bincount(seen, minlength=len(phrases))
    return memory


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
