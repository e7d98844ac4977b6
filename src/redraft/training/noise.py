"""New drafts for the tagger: right text, spoiled in the ways in which the real drafts were.

No error model is fitted. At each character, the noiser looks up a place in the real targets that reads the
same, and copies what the real draft has there. That keeps each error's rate, context and burstiness.
"""

from collections import Counter
from collections.abc import Sequence
from operator import countOf

import numpy as np

from redraft.candidates import Ints
from redraft.correction.alphabet import NEWLINE, SPACE, Alphabet
from redraft.correction.compiled import compiled
from redraft.correction.lattice import KEEP
from redraft.guard import words_in
from redraft.training.alignment import Alignment
from redraft.training.labelling import IGNORED, Tagged

SWAPPED_WORDS = 0.3
"""Swapped for other words, so that the tagger cannot learn the targets by heart."""
GENERAL = 10
"""The odds that such a word is a general one, in multiples of the chance that a word is new."""
IN_CONTEXT = 0.7
"""How often a look-up asks for the same neighbours too."""
GOES_ON = 0.6
"""How often copying goes on from where it was."""


class Noiser:
    def __init__(
        self,
        alignment: Alignment,
        tagged: Tagged,
        alphabet: Alphabet,
        more_text: str = "",
        more_words: Sequence[str] = (),
    ) -> None:
        """`more_text` has no drafts, and ends with a line end. `more_words` only take other words' places."""
        running = alignment.target + more_text
        text = running + "".join(f"{word} " for word in more_words)
        self._cells = np.stack(tagged, 1)
        self._target = target = alphabet.encode(text)
        self._units = _units(alignment, tagged)
        plain = np.where(target == NEWLINE, SPACE, target).astype(np.int64)
        trigrams = (np.roll(plain, 1) * len(alphabet) + plain) * len(alphabet) + np.roll(plain, -1)
        keys = target, trigrams * 2 + (target == NEWLINE)
        self._alike = np.stack([_groups(key, len(alignment.target)) for key in keys])

        gaps = np.flatnonzero(plain == SPACE)
        self._gaps, self._lengths = gaps[1:], np.diff(gaps) - 1
        words = running[1:-1].replace("\n", " ").split(" ")
        self._running = len(words)
        # New words are about as common as words that were seen once (Good and Turing). Where they are rare,
        # the tagger does better to trust its vocabulary.
        sightings = Counter(words_in(running.lower()))
        unseen = countOf(sightings.values(), 1) / (sightings.total() + 1)
        self._novelty = (2 * unseen) ** 2
        # Rare words come up more than they do in text: they are the ones that need the practice.
        numbers = {word: number for number, word in enumerate(words)}
        kinds = np.array([numbers[word] for word in words])
        own, general = np.bincount(kinds)[kinds] ** -0.5, np.arange(100, 100 + len(more_words)) ** -0.5
        self._popularity = np.cumsum([*own / own.sum(), *general / general.sum() * GENERAL * unseen])

    def draw(self, characters: int, random: np.random.Generator) -> Tagged:
        """About this many characters."""
        run = 24
        runs = 1 + int(characters / (self._lengths.mean() + 1) / run)
        firsts = random.integers(self._running, size=(runs, 1))
        words = ((firsts + np.arange(run)) % self._running).ravel()
        others, donors = np.searchsorted(
            self._popularity, random.random((2, len(words))) * self._popularity[-1]
        )
        heads = np.where(random.random(len(words)) < SWAPPED_WORDS, others, words)
        # A made-up word is the head of one word and the tail of another.
        tails = np.where(random.random(len(words)) < self._novelty, donors, heads)
        cuts = random.random(len(words))
        head_lengths = np.round(cuts * self._lengths[heads]).astype(int)
        tail_lengths = self._lengths[tails] - np.round(cuts * self._lengths[tails]).astype(int)
        gaps = self._gaps
        starts = np.stack(
            [gaps[heads] - self._lengths[heads], gaps[tails] - tail_lengths, gaps[words]], 1
        ).ravel()
        lengths = np.stack([head_lengths, tail_lengths, np.ones_like(words)], 1).ravel()
        places = np.arange(lengths.sum()) + np.repeat(starts + lengths - np.cumsum(lengths), lengths)
        cells = _spoil(places, self._target, self._alike, self._units, self._cells, random)
        return Tagged(*cells.T)


def _groups(keys: Ints, real: int) -> Ints:
    """(n, 3): all places sorted by key. Then, for each place, where its key starts in that order, and how
    many of the first `real` places have it."""
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    real_sizes = np.bincount(group[:real], minlength=len(sizes))
    columns = np.argsort(group, kind="stable"), (np.cumsum(sizes) - sizes)[group], real_sizes[group]
    return np.stack(columns, 1).astype(np.int32)


def _units(alignment: Alignment, tagged: Tagged) -> Ints:
    """(target, 3): for each place, the first and last cell of what can be copied from it, and its length.

    A cell is a draft character with its labels. Length 0 marks a place where no copy can start.
    """
    cells = np.arange(len(tagged.symbols))
    writes = np.diff(alignment.reach) > 0
    next_writer = np.minimum.accumulate(np.where(writes, cells, cells[-1])[::-1])[::-1]
    # A deletion belongs with a substitution that follows it, as when "rn" stands for "m".
    leads = ~writes & ~alignment.kept[next_writer]
    starts = np.flatnonzero((writes | leads) & ~np.roll(leads, 1))
    ends = np.append(starts[1:], len(cells))
    unteachable = (tagged.insertion == IGNORED) | ((tagged.change == IGNORED) & ~alignment.kept)
    usable = np.add.reduceat(unteachable, starts) == 0
    starts, ends = starts[usable], ends[usable]
    units = np.zeros((len(alignment.target), 3), np.int32)
    units[alignment.reach[starts]] = np.stack(
        [starts, ends, alignment.reach[ends] - alignment.reach[starts]], 1
    )
    return units


@compiled
def _spoil(
    places: Ints, target: Ints, alike: Ints, units: Ints, cells: Ints, random: np.random.Generator
) -> Ints:
    """The text is `target[places]`. Gives (n, 3) cells."""
    out = np.empty((2 * len(places), 3), np.int32)
    size = done = 0
    model = len(units)
    while done < len(places) and size < len(out):
        place, length = places[done], 0
        for attempt in range(4):
            if attempt or model >= len(units) or target[model] != target[place] or random.random() > GOES_ON:
                table = int(random.random() < IN_CONTEXT and alike[1, place, 2] > 2)
                model = alike[
                    table, alike[table, place, 1] + int(random.random() * alike[table, place, 2]), 0
                ]
            if model >= len(units):
                break
            length = units[model, 2] if done + units[model, 2] <= len(places) else 0
            for step in range(length):
                if target[model + step] != target[places[done + step]]:
                    length = 0
            if length:
                break
        if length:
            for cell in range(units[model, 0], min(units[model, 1], units[model, 0] + len(out) - size)):
                out[size, 0], out[size, 1], out[size, 2] = cells[cell, 0], cells[cell, 1], cells[cell, 2]
                size += 1
        else:
            out[size, 0], out[size, 1], out[size, 2] = target[place], KEEP, 0
            size += 1
        done += max(length, 1)
        model += max(length, 1)
    return out[:size]
