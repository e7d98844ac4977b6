"""Top-n edits that carry their consequences: take another token, and let the decoder write on from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from redraft.candidates import Candidates, Floats, Scores
from redraft.generation.drafter import Drafter, top_tokens
from redraft.generation.judges import Judge
from redraft.generation.tokens import END, START, Tokens, padded
from redraft.generation.words import LONGEST_LINE, Sentence, Span, candidates_of, check_length, differences
from redraft.policy import Policy
from redraft.rewards import sentence_bleu
from redraft.state import State

POLICY = Policy(one_at_a_time=True, rounds=3)
TOP = 5
LONGEST_DRAFT = 17 * LONGEST_LINE
"""More characters than the drafter can write, since a subword has at most 16."""
CONSENSUS_SHARPNESS = 0.5


@dataclass(frozen=True)
class Rewrites:
    """A proposer. Since the rest of the sentence may change, its edits also insert, delete and reorder."""

    drafter: Drafter
    judges: Sequence[Judge]
    turns: int = 12
    """How many other tokens are tried in a sentence: those nearest in probability to the one there."""
    early: float = 0.0
    """From 0 to 1: how much the doubt over the tokens before counts against trying one."""

    @property
    def features(self) -> int:
        return 5 * len(self.judges) + 8

    def propose(self, states: Sequence[State]) -> Candidates:
        vocabulary = self.drafter.vocabulary
        sources = [vocabulary.encode(check_length(state.source or "")) for state in states]
        pools = [{" ".join(state.text.split()): None} for state in states]
        texts = [vocabulary.encode(check_length(state.text, limit=LONGEST_DRAFT)) for state in states]
        for row, tokens in self._detours(sources, texts):
            rewrite = " ".join(vocabulary.decode(tokens).split())
            pools[row] |= dict.fromkeys([rewrite, _first_change(states[row].text, rewrite)])

        outputs = [vocabulary.encode(text) for pool in pools for text in pool]
        owners = [source for source, pool in zip(sources, pools, strict=True) for _ in pool]
        verdicts = np.stack([judge(owners, outputs) for judge in self.judges], axis=1)
        lengths = np.array([len(output) + 1 for output in outputs], np.float32)

        spans, features = [], []
        for state, source, pool, end in zip(states, sources, pools, accumulate(map(len, pools)), strict=True):
            own = slice(end - len(pool), end)
            features.append(_features(list(pool), verdicts[own], lengths[own], len(source) + 1))
            spans.append([_span(state.text, text) for text in list(pool)[1:]])
        return candidates_of(spans, features)

    def _detours(self, sources: Sequence[Tokens], texts: Sequence[Tokens]) -> Iterator[tuple[int, Tokens]]:
        """Walk along each text, then go back to the closest calls and decide them the other way."""
        start = cursor = self.drafter.start(sources)
        table = padded([[START, *text, END] for text in texts])
        lengths = np.array([len(text) for text in texts])
        shape = (len(texts), table.shape[1] - 1)
        states = np.zeros((*shape, *start.state.shape[1:]), np.float32)
        others, margins = np.zeros((*shape, TOP), np.int64), np.full((*shape, TOP), -np.inf)
        rows, so_far = np.arange(len(texts)), np.zeros((len(texts), 1))
        for place in range(shape[1]):
            going = np.flatnonzero(lengths[rows] >= place)
            rows = rows[going]
            scores, cursor = self.drafter.step(cursor.take(going), table[rows, place])
            best, present = top_tokens(scores, TOP), table[rows, place + 1, None]
            score = np.take_along_axis(scores, present, 1)
            so_far[rows] += score
            margin = np.take_along_axis(scores, best, 1) - score + self.early * so_far[rows]
            states[rows, place], others[rows, place] = cursor.state, best
            margins[rows, place] = np.where(best == present, -np.inf, margin)

        closest = np.argsort(-margins.reshape(len(texts), -1), kind="stable")[:, : self.turns]
        rows = np.repeat(np.arange(len(texts)), closest.shape[1])
        places, ranks = np.divmod(closest.ravel(), TOP)
        real = np.isfinite(margins[rows, places, ranks])
        rows, places, ranks = rows[real], places[real], ranks[real]
        turns = others[rows, places, ranks]
        cursor = start.take(rows)._replace(state=states[rows, places])
        rests = self.drafter.finish(cursor, turns, self.drafter.limits(sources)[rows] - places - 1)
        for row, place, turn, rest in zip(rows.tolist(), places.tolist(), turns.tolist(), rests, strict=True):
            yield row, texts[row][:place] + ([] if turn == END else [turn, *rest])


def likelier(states: Sequence[State], candidates: Candidates) -> Scores:
    """No Q-network: a rewrite is worth what it gains in the first judge's score."""
    gain = candidates.features[:, 0]
    return Scores(gain, np.tanh(np.maximum(gain, 0)))


def _first_change(text: str, rewrite: str) -> str:
    """The text with only the rewrite's first run of changed words, which keeps later edits as they are."""
    old, new = text.split(), rewrite.split()
    for _, last, _, end in differences(old, new):
        return " ".join(new[:end] + old[last:])
    return rewrite


def _span(text: str, rewrite: str) -> Span:
    """From the first word that differs to the last."""
    old, new = Sentence(text), rewrite.split()
    head = Prefix.similarity(old.words, new)
    tail = Postfix.similarity(old.words[head:], new[head:])
    return old.span(head, len(old.words) - tail, " ".join(new[head : len(new) - tail]))


def _features(pool: list[str], verdicts: Floats, lengths: Floats, source_length: int) -> Floats:
    """Compare each rewrite with the text, which is first in the pool, and with the best rival."""
    overall = verdicts.mean(1)
    weights = np.exp(CONSENSUS_SHARPNESS * (overall - overall.max()))
    agreement = np.array([[sentence_bleu(text, other) for other in pool] for text in pool])
    consensus = 30 * agreement @ weights / weights.sum()
    merits = np.column_stack([verdicts, 10 * verdicts / lengths[:, None], overall, consensus])
    sizes = [
        lengths - lengths[0],
        10 * np.log(lengths / source_length),
        10 * (1 - agreement[:, 0]),
        np.full(len(pool), np.log(lengths[0])),
    ]
    features = np.column_stack(
        [merits - merits[0], merits - merits.max(0), verdicts / lengths[:, None], *sizes]
    )
    return np.arcsinh(features[1:] / 2).astype(np.float32)
