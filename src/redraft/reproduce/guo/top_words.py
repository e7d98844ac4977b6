"""The paper's actions (§3.2): a word from the decoder's ranked list replaces the one at its step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from redraft.candidates import Candidates, Floats, Ints
from redraft.generation.drafter import Drafter, top_tokens
from redraft.generation.tokens import END, START, Tokens
from redraft.generation.words import Sentence, candidates_of
from redraft.state import State

REPLACE, INSERT, DELETE = range(3)
NAMES = 2
"""A candidate's first columns name its step and its new word. The rest are measures."""
MEASURES = 7
SOURCE_MEASURES = 11


class Sentences(NamedTuple):
    """The paper's state, EnSen and DeSen, with the vector that the encoder made of the first."""

    source: Tokens
    text: Tokens
    vector: Floats


@dataclass(frozen=True)
class TopWords:
    drafter: Drafter
    top: int = 1
    resizes: bool = False
    """Also offer to insert each listed word, and to delete each word."""
    reads_source: bool = False
    """Tell the Q-network which words and word pairs the source holds. The paper does not."""

    def propose(self, states: Sequence[State]) -> Candidates:
        vocabulary = self.drafter.vocabulary
        sources = [vocabulary.encode(state.source or "") for state in states]
        texts = [vocabulary.encode(state.text) for state in states]
        cursor = self.drafter.start(sources)
        spans, features = [], []
        tables = self.drafter.read(cursor, np.arange(len(states)), texts)
        for state, source, text, scores in zip(states, sources, texts, tables, strict=True):
            present = np.array([*text, END])
            kinds, places, news = actions = self._actions(present, top_tokens(scores, self.top))
            sentence = Sentence(state.text)
            spans.append(
                [
                    sentence.span(
                        place, place + (kind != INSERT), "" if kind == DELETE else vocabulary.decode([new])
                    )
                    for kind, place, new in actions.T.tolist()
                ]
            )
            chances = scores[places, news], scores[places, present[places]], scores.max(1)[places]
            columns = [places, news, np.eye(3)[kinds], *np.arcsinh(chances), places / len(present)]
            if self.reads_source:
                columns.append(_against_source(source, text, actions))
            features.append(np.column_stack(columns))
        return candidates_of(spans, features, list(map(Sentences, sources, texts, cursor.memory[:, 0])))

    def _actions(self, present: Ints, listed: Ints) -> Ints:
        """(3, n): each action's kind, step and new word. A deletion's is the word that moves up."""
        real = (listed != START) & (listed != END)
        replaces = real & (listed != present[:, None]) & (present[:, None] != END)
        blocks = []
        for kind, allowed in (REPLACE, replaces), (INSERT, real & self.resizes):
            places = np.nonzero(allowed)[0]
            blocks.append(np.stack([np.full(len(places), kind), places, listed[allowed]]))
        if self.resizes:
            places = np.arange(len(present) - 1)
            blocks.append(np.stack([np.full(len(places), DELETE), places, present[1:]]))
        return np.concatenate(blocks, axis=1)


def _against_source(source: Tokens, text: Tokens, actions: Ints) -> Floats:
    """(n, SOURCE_MEASURES): how the words around each action, before and after it, occur in the source."""
    wanted = [START, *source, END, END]
    words = [START, *text, END, END]
    lacking = Counter(source)
    lacking.subtract(text)
    pairs = set(pairwise(wanted[:-1]))
    first_difference = Prefix.similarity(source, text)
    rows = []
    for kind, place, new in actions.T.tolist():
        left, old = words[place], words[place + 1]
        right = old if kind == INSERT else words[place + 2]
        rows.append(
            (
                kind != DELETE and lacking[new] > 0,
                kind != INSERT and lacking[old] < 0,
                (left, new) in pairs,
                kind != DELETE and (new, right) in pairs,
                (left, old) in pairs,
                kind != INSERT and (old, right) in pairs,
                wanted[place + 1 : place + 2] == [new],
                wanted[place + 1 : place + 2] == [old],
                np.sign(len(source) - len(text)),
                place >= len(source),
                place == first_difference,
            )
        )
    return np.array(rows, np.float32).reshape(-1, SOURCE_MEASURES)
