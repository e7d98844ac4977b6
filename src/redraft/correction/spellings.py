"""The ways in which each slot might read: as it stands, as the beams spell it, and as the memory has it."""

from typing import NamedTuple

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.correction.alphabet import NEWLINE, SPACE
from redraft.correction.beam import Beam, Guide, Paths, search, take_best
from redraft.correction.compiled import compiled
from redraft.correction.language import ORDER, word_number
from redraft.correction.lattice import KEEP, LONGEST_INSERTION, Labels, Lattice
from redraft.correction.memory import LONGEST_PHRASE, MOST_REPLACEMENTS, Memory
from redraft.correction.neighbours import EDIT_COST, LONGEST, MOST_NEIGHBOURS, SHORTEST, find_neighbours
from redraft.correction.options import MOST_STEPS, Options, count_habits, habit, list_options
from redraft.correction.trie import MISSING, ROOT, advance

FROM_EACH_BEAM = 5
MOST_IN_SLOT = 1 + 2 * FROM_EACH_BEAM + 2 * MOST_REPLACEMENTS + MOST_NEIGHBOURS
SLACK = 2.5
"""Labels are listed this far beyond a beam's margin, and finished paths are taken this far within it."""
UNSEARCHED = -25.0
"""Stands for the tagger's score where only the memory offers a spelling."""

TAGGER, CONFUSION, EDITS, HABIT, STRAYED, REMEMBERED, PHRASE_SEEN, REMEMBERED_SHARE = range(8)
SCORES = 8


class Spellings(NamedTuple):
    first: Ints
    """Slot s has spellings `first[s]` to `first[s + 1]`. The first of them is the slot as it stands."""
    offsets: Ints
    """Spelling k is `symbols[offsets[k]:offsets[k + 1] - 1]`, and a line end follows it."""
    symbols: Ints
    scores: Floats
    """(spellings, SCORES)"""
    guess: Ints
    """The text with the first beam's best in each slot, as context for the others. Line ends are spaces."""
    guessed: Ints
    """(slots, 2): where each slot starts and ends in the guess."""


@compiled
def gather_spellings(
    lattice: Lattice,
    slots: Ints,
    labels: Labels,
    guides: tuple[Guide, Guide],
    memory: Memory,
    matches: Ints,
    capitals: Ints,
    options: Options,
    beam: Beam,
) -> Spellings:
    symbols = lattice.symbols
    room = MOST_IN_SLOT * (2 * (slots[:, 1] - slots[:, 0]).sum() + len(slots) * (LONGEST_PHRASE + 1))
    found = Spellings(
        np.zeros(len(slots) + 1, np.int32),
        np.zeros(len(slots) * MOST_IN_SLOT + 1, np.int32),
        np.empty(room, np.int32),
        np.zeros((len(slots) * MOST_IN_SLOT, SCORES), np.float32),
        np.empty(len(symbols) + room // MOST_IN_SLOT, np.int32),
        np.empty((len(slots), 2), np.int32),
    )
    scores, guess = found.scores, found.guess
    scratch = np.empty(MOST_STEPS * LONGEST_INSERTION, np.int32)
    habits, paths = count_habits(lattice), beam.paths
    match = read = written = 0
    for slot, (start, end) in enumerate(slots):
        draft = symbols[start:end]
        found.first[slot + 1] = found.first[slot]
        unchanged = _add(found, slot, draft, symbols[start - 1], symbols[end])
        kept = lattice.insertion[start - 1, 0]
        for place in range(start, end):
            kept += lattice.change[place, KEEP] + lattice.insertion[place, 0]
        scores[unchanged, TAGGER] = max(kept, 2 * UNSEARCHED)

        opening = _write(symbols[read:start], guess, written)
        best = -1
        list_options(lattice, start, end, -guides[0].margin - SLACK, options)
        for guide in guides:
            node = ROOT
            for place in range(max(opening - ORDER + 1, 0), opening):
                node, _ = advance(guide.trie, node, guide.reads[guess[place]], -np.inf)
            alive = search(draft, symbols[end], options, labels, guide, node, beam)
            last = 2 * len(draft) + 2
            floor = paths[last, 0]["score"] - guide.margin + SLACK
            for _ in range(FROM_EACH_BEAM):
                rank = take_best(paths, last, alive, floor)
                if rank < 0:
                    break
                begins, confusion, edits, habitual = _spell(draft, labels, habits, paths, rank, scratch)
                row = _add(found, slot, scratch[begins:], symbols[start - 1], symbols[end])
                best = row if best < 0 else best
                tagger = paths[last, rank]["tagger"]
                if row > unchanged and (scores[row, EDITS] == 0 or tagger > scores[row, TAGGER]):
                    scores[row, TAGGER], scores[row, CONFUSION] = tagger, confusion
                    scores[row, EDITS], scores[row, HABIT] = edits, habitual

        spelling = found.symbols[found.offsets[best] : found.offsets[best + 1] - 1] if best >= 0 else draft
        read, written = end, _write(spelling if len(spelling) else draft, guess, opening)
        found.guessed[slot] = opening, written

        while match < len(matches) and matches[match, 0] < end:
            if matches[match, 0] >= start and matches[match, 1] <= end:
                _add_remembered(found, slot, symbols, start, end, memory, matches[match], scratch)
            match += 1
        if best >= 0:
            _add_neighbours(found, slot, best, symbols[start - 1], symbols[end], guides[1], capitals, scratch)
    count = found.first[-1]
    offsets, guess = found.offsets[: count + 1], guess[: _write(symbols[read:], guess, written)]
    return Spellings(found.first, offsets, found.symbols[: offsets[-1]], scores[:count], guess, found.guessed)


@compiled
def _spell(
    draft: Ints, labels: Labels, habits: Floats, paths: Paths, rank: int, out: Ints
) -> tuple[int, float, int, float]:
    """Write a path's text at the end of `out`. Gives where it starts, and its CONFUSION, EDITS and HABIT."""
    changes, insertions, change_confusion, insertion_confusion = labels
    start, confusion, edits, habitual = len(out), 0.0, 0, 0.0
    rank = paths[2 * len(draft) + 2, rank]["parent"]
    for step in range(2 * len(draft), -1, -1):
        path = paths[step + 1, rank]
        label, rank = path["label"], path["parent"]
        symbol = draft[step // 2] if step & 1 else 0
        for place in range(changes[label, 0] if step & 1 else insertions[label, 0], 0, -1):
            start -= 1
            out[start] = (
                symbol if label == KEEP else changes[label, place] if step & 1 else insertions[label, place]
            )
        if label != KEEP:
            edits += 1
            confusion += change_confusion[symbol, label] if step & 1 else insertion_confusion[label]
            here = np.exp(path["tagger"] - paths[step, rank]["tagger"])
            habitual += np.log(max(habits[habit(symbol, label)] - here, 0) + 0.2)
    return start, confusion, edits, habitual


@compiled
def _write(text: Ints, guess: Ints, size: int) -> int:
    for place, symbol in enumerate(text):
        guess[size + place] = SPACE if symbol == NEWLINE else symbol
    return size + len(text)


@compiled
def _add_remembered(
    found: Spellings,
    slot: int,
    symbols: Ints,
    start: int,
    end: int,
    memory: Memory,
    match: Ints,
    scratch: Ints,
) -> None:
    node = match[2]
    seen = max(memory.phrases[node]["count"], 1)
    for entry in range(
        memory.first[node], min(memory.first[node + 1], memory.first[node] + MOST_REPLACEMENTS)
    ):
        size = 0
        new = memory.symbols[memory.offsets[entry] : memory.offsets[entry + 1]]
        for part in (symbols[start : match[0]], new, symbols[match[1] : end]):
            for symbol in part:
                scratch[size] = symbol
                size += 1
        row = _add(found, slot, scratch[:size], symbols[start - 1], symbols[end])
        share = min(memory.counts[entry] / seen, 1.0)
        if row > found.first[slot] and share > found.scores[row, REMEMBERED_SHARE]:
            found.scores[row, REMEMBERED] = np.log1p(memory.counts[entry])
            found.scores[row, PHRASE_SEEN] = np.log1p(seen)
            found.scores[row, REMEMBERED_SHARE] = share


@compiled
def _add_neighbours(
    found: Spellings,
    slot: int,
    best: int,
    before: int,
    after: int,
    words: Guide,
    capitals: Ints,
    scratch: Ints,
) -> None:
    """The best spelling, with a known word in the place of each unknown one."""
    text = found.symbols[found.offsets[best] : found.offsets[best + 1] - 1]
    scores, folded = found.scores, words.reads
    end = -1
    while end < len(text):
        start = end = end + 1
        while end < len(text) and folded[text[end]] != SPACE:
            end += 1
        if (
            not SHORTEST <= end - start <= LONGEST
            or word_number(words.trie, text, folded, start, end) != MISSING
        ):
            continue
        neighbours, distances = find_neighbours(folded[text[start:end]], words.trie, capitals)
        for number in np.flatnonzero(distances):
            size = _write(text[:start], scratch, 0)
            for place, symbol in enumerate(neighbours[number]):
                if symbol == SPACE:
                    break
                # The first letter has the case of the old first, and the rest that of one inside.
                old = text[end - 2 if place else start]
                scratch[size] = capitals[symbol] if folded[old] != old == capitals[old] else symbol
                size += 1
            size, row = _write(text[end:], scratch, size), found.first[slot + 1]
            if _add(found, slot, scratch[:size], before, after) == row:
                for column in TAGGER, CONFUSION, EDITS, HABIT:
                    scores[row, column] = scores[best, column]
                scores[row, TAGGER] -= EDIT_COST * distances[number]
                scores[row, STRAYED] = distances[number]


@compiled
def _add(found: Spellings, slot: int, text: Ints, before: int, after: int) -> int:
    """The row that holds this spelling, new if need be. -1 if it is unfit, or the slot is full."""
    first, offsets, symbols, scores, _, _ = found
    for row in range(first[slot], first[slot + 1]):
        same = offsets[row + 1] - offsets[row] - 1 == len(text)
        place = 0
        while same and place < len(text):
            same = symbols[offsets[row] + place] == text[place]
            place += 1
        if same:
            return row
    row = int(first[slot + 1])
    if row > first[slot]:
        longest = 2 * (offsets[first[slot] + 1] - offsets[first[slot]] - 1) + LONGEST_PHRASE
        if row - first[slot] == MOST_IN_SLOT or len(text) > longest or _strands_a_space(text, before, after):
            return -1
    for place, symbol in enumerate(text):
        symbols[offsets[row] + place] = symbol
    offsets[row + 1] = offsets[row] + len(text) + 1
    symbols[offsets[row + 1] - 1] = NEWLINE
    scores[row, TAGGER] = UNSEARCHED
    first[slot + 1] += 1
    return row


@compiled
def _strands_a_space(text: Ints, before: int, after: int) -> bool:
    for symbol in text:
        if symbol == SPACE and before <= SPACE:
            return True
        before = symbol
    return before <= SPACE and after <= SPACE and len(text) > 0
