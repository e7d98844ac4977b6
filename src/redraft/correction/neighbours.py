"""Known words near an unknown one. The lattice often stops a step or two short of a garbled word."""

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import SPACE
from redraft.correction.compiled import compiled
from redraft.correction.trie import MISSING, ROOT, Trie, child

SHORTEST, LONGEST = 4, 24
MOST_EDITS, MOST_NEIGHBOURS = 2, 3
EDIT_COST = 5.0
RAREST = -14.0
"""The log frequency of the rarest word that is worth the most edits."""


@compiled
def find_neighbours(word: Ints, words: Trie, capitals: Ints) -> tuple[Ints, Ints]:
    """For a folded word: (MOST_NEIGHBOURS, LONGEST) words, each closed by SPACE, and their edits, or 0."""
    found = np.empty((MOST_NEIGHBOURS, LONGEST + MOST_EDITS + 1), np.int32)
    edits_of = np.zeros(MOST_NEIGHBOURS, np.int32)
    nodes = np.full(MOST_NEIGHBOURS, MISSING)
    scores: Floats = np.full(MOST_NEIGHBOURS, RAREST - MOST_EDITS * EDIT_COST)
    worst = 0
    written = np.empty(found.shape[1], np.int32)
    # Depth first, so `written` always holds the way to the node at hand.
    stack = [(ROOT, 0, 0, 0, 0.0)]
    while stack:
        node, depth, read, edits, score = stack.pop()
        if score <= scores[worst]:
            continue
        if depth:
            written[depth - 1] = words[node]["symbol"]
        if depth and written[depth - 1] == SPACE:
            if edits and depth > 1:
                place = worst
                for other in range(MOST_NEIGHBOURS):
                    place = other if nodes[other] == node else place
                if score > scores[place]:
                    found[place], edits_of[place], nodes[place], scores[place] = written, edits, node, score
                    worst = int(scores.argmin())
            continue
        wanted = word[read] if read < len(word) else SPACE
        if edits < MOST_EDITS and score - EDIT_COST > scores[worst]:
            if read < len(word):
                stack.append((node, depth, read + 1, edits + 1, score - EDIT_COST))
            for other in range(words[node]["first"], words[node + 1]["first"]):
                symbol, edited = words[other]["symbol"], score + words[other]["weight"] - EDIT_COST
                if not capitals[symbol] or edited <= scores[worst]:
                    continue
                # The letter is inserted, or stands for the wanted one. After a last edit, the next must fit.
                for then in range(read, min(read + (symbol != wanted), len(word)) + 1):
                    following = word[then] if then < len(word) else SPACE
                    if edits + 1 < MOST_EDITS or child(words, other, following) != MISSING:
                        stack.append((other, depth + 1, then, edits + 1, edited))
        same = child(words, node, wanted)
        if same != MISSING and (capitals[wanted] or wanted == SPACE):
            stack.append((int(same), depth + 1, read + 1, edits, score + words[same]["weight"]))
    return found, edits_of
