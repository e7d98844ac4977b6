"""The frozen proposers of the corrector, as one `Proposer`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from redraft.candidates import Candidates, Ints
from redraft.correction import evidence
from redraft.correction.alphabet import NEWLINE, SPACE, Alphabet, Flags, Reading
from redraft.correction.beam import Beam, Guide
from redraft.correction.language import Language
from redraft.correction.lattice import Labels, cut_slots, tag
from redraft.correction.memory import Memory, recall
from redraft.correction.options import Options
from redraft.correction.second_opinion import SecondOpinion
from redraft.correction.spellings import gather_spellings
from redraft.graph import Graph
from redraft.parallel import ordered_map
from redraft.state import State


@dataclass(frozen=True)
class SpellingProposer:
    alphabet: Alphabet
    tagger: Graph
    labels: Labels
    language: Language
    memory: Memory
    wide: bool = False
    """Whether to search several times as long."""
    second_opinion: SecondOpinion | None = None
    threads: int = 1
    """For training. An editor has threads of its own."""

    def propose(self, states: Sequence[State]) -> Candidates:
        parts = list(ordered_map(self._propose, states, min(self.threads, len(states))))
        return Candidates(
            np.repeat(np.arange(len(states)), list(map(len, parts))),
            np.concatenate([part.start for part in parts]),
            np.concatenate([part.end for part in parts]),
            [replacement for part in parts for replacement in part.replacement],
            np.concatenate([part.features for part in parts]),
        )

    def _propose(self, state: State) -> Candidates:
        alphabet, folded = self.alphabet, self.alphabet.folded
        reading = alphabet.read(state.text)
        lattice = tag(self.tagger, reading.symbols)
        matches = recall(self.memory, reading.symbols, folded)
        slots = cut_slots(lattice, reading.locked, self.memory, matches, alphabet.spaced)
        room = Options.empty(), Beam.of(max(guide.width for guide in self._guides))
        found = gather_spellings(
            lattice, slots, self.labels, self._guides, self.memory, matches, alphabet.capitals, *room
        )
        measures = evidence.measure(found, slots, reading.symbols, self.language, folded, alphabet.kinds)
        features = evidence.compare(measures, found, slots, lattice, folded, alphabet.kinds)

        lengths = np.diff(found.offsets)
        start, end, offered = _spans(reading, np.repeat(slots, np.diff(found.first), axis=0), lengths == 1)
        edited = np.ones(len(measures), bool)
        edited[found.first[:-1]] = False
        offered &= edited
        start, end, features = start[offered], end[offered], features[offered[edited]]
        replacements = alphabet.decode(found.symbols[np.repeat(offered, lengths)]).split("\n")[:-1]
        if reading.lowered:
            spans = zip(start.tolist(), end.tolist(), replacements, strict=True)
            replacements = [alphabet.restore_case(state.text[low:high], new) for low, high, new in spans]
        for change in state.changes:
            features[(start <= change.now_end) & (end >= change.now_start), evidence.ALREADY_EDITED] = 1
        candidates = Candidates(np.zeros(len(start), int), start, end, replacements, features)
        return self.second_opinion.shortlist(state, candidates) if self.second_opinion else candidates

    @cached_property
    def _guides(self) -> tuple[Guide, Guide]:
        """One beam follows the n-gram model and can spell new words. One keeps to the vocabulary."""
        as_running_text = np.arange(len(self.alphabet), dtype=np.int32)
        as_running_text[NEWLINE] = SPACE
        guides = (
            Guide(self.language.characters, as_running_text, weight=1.0, bonus=2.5, width=96, margin=8.3),
            Guide(self.language.words, self.alphabet.folded, weight=0.8, bonus=1.8, width=48, margin=7.5),
        )
        first, second = (
            guide._replace(width=3 * guide.width, margin=guide.margin + 5) if self.wide else guide
            for guide in guides
        )
        return first, second


def _spans(reading: Reading, slots: Ints, deleted: Flags) -> tuple[Ints, Ints, Flags]:
    """Slots as offsets in the text, and whether each may be offered.

    A deleted word takes one of its two spaces with it. If it can take neither, it stays.
    """
    symbols, locked, origin, _ = reading
    first, last = slots.T
    blank = symbols <= SPACE
    loose = blank & ~locked
    whole_word = deleted & blank[first - 1] & blank[last]
    takes_next = whole_word & loose[last]
    takes_previous = whole_word & loose[first - 1] & ~takes_next
    return (
        origin[first] - takes_previous,
        origin[last] + takes_next,
        ~whole_word | takes_next | takes_previous,
    )
