"""Writing and scoring sentences with a trained encoder-decoder (Guo, equation 5). NumPy only."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.generation.tokens import END, START, Tokens, Vocabulary, padded
from redraft.generation.words import LONGEST_LINE

SCORED_AT_ONCE = 512
"""Tokens. Each has a score for the whole vocabulary, so this bounds memory."""
SPARE_TOKENS = 5
HIDDEN = -1e4


class Network(Protocol):
    """`EncoderDecoder`'s `encode` and `forward` on arrays, run by PyTorch or by ONNX Runtime."""

    @property
    def encode(self) -> Callable[[Ints], Sequence[Floats]]: ...

    @property
    def decode(self) -> Callable[[Ints, Floats, Floats, Floats], Sequence[Floats]]: ...


class Cursor(NamedTuple):
    """Where the decoder stands in each of B sentences."""

    state: Floats
    memory: Floats
    padding: Floats

    def take(self, rows: Ints | Sequence[int] | slice) -> "Cursor":
        return Cursor(self.state[rows], self.memory[rows], self.padding[rows])


@dataclass(frozen=True)
class Drafter:
    network: Network
    vocabulary: Vocabulary
    growth: float = 1.0
    """A draft is cut off at about this many times its source's length."""

    def draft(self, sources: Sequence[str], beam: int = 1) -> list[str]:
        encoded = [self.vocabulary.encode(source) for source in sources]
        return [self.vocabulary.decode(draft) for draft in self.write(encoded, beam)]

    def write(self, sources: Sequence[Tokens], beam: int = 1) -> list[Tokens]:
        cursor, limits = self.start(sources), self.limits(sources)
        if beam == 1:
            return self.finish(cursor, np.full(len(sources), START), limits)
        return self._search(cursor, limits, beam)

    def limits(self, sources: Sequence[Tokens]) -> Ints:
        limits = [math.ceil(self.growth * len(source)) + SPARE_TOKENS for source in sources]
        return np.minimum(limits, LONGEST_LINE)

    def start(self, sources: Sequence[Tokens]) -> Cursor:
        """Encode sources, those of each length together."""
        by_length = defaultdict(list)
        for row, source in enumerate(sources):
            by_length[len(source)].append(row)
        groups = list(by_length.values())
        encoded = [self.network.encode(np.array([[*sources[row], END] for row in rows])) for rows in groups]
        longest, first = max(encoded, key=lambda outputs: outputs[0].shape[1])
        cursor = Cursor(
            np.zeros((len(sources), *first.shape[1:]), np.float32),
            np.zeros((len(sources), *longest.shape[1:]), np.float32),
            np.full((len(sources), longest.shape[1]), HIDDEN, np.float32),
        )
        for rows, (memory, state) in zip(groups, encoded, strict=True):
            cursor.state[rows] = state
            cursor.memory[rows, : memory.shape[1]] = memory
            cursor.padding[rows, : memory.shape[1]] = 0
        return cursor

    def step(self, cursor: Cursor, tokens: Ints) -> tuple[Floats, Cursor]:
        """Read one token in each sentence. Give the next one's log-probabilities (B, V)."""
        scores, state = self.network.decode(tokens[:, None], *cursor)
        return scores[:, 0], cursor._replace(state=state)

    def finish(self, cursor: Cursor, tokens: Ints, limits: Ints) -> list[Tokens]:
        """Read `tokens`, then write the likeliest token again and again: a beam of one."""
        written: list[Tokens] = [[] for _ in tokens]
        rows = np.arange(len(tokens))
        for length in count():
            if not (going := (tokens != END) & (length < limits[rows])).all():
                rows, tokens, cursor = rows[going], tokens[going], cursor.take(going)
            if not len(rows):
                break
            scores, cursor = self.step(cursor, tokens)
            tokens = scores.argmax(1)
            for row, token in zip(rows[tokens != END].tolist(), tokens[tokens != END].tolist(), strict=True):
                written[row].append(token)
        return written

    def read(self, cursor: Cursor, rows: Ints, sentences: Sequence[Tokens]) -> Iterator[Floats]:
        """Feed in each sentence from its row of `cursor`. Give its log-probabilities (T + 1, V)."""
        first = 0
        while first < len(sentences):
            chunk = sentences[first : first + 32]
            chunk = chunk[: 1 + SCORED_AT_ONCE // (1 + max(map(len, chunk)))]
            tokens = padded([[START, *sentence] for sentence in chunk])
            scores, _ = self.network.decode(tokens, *cursor.take(rows[first : first + len(chunk)]))
            yield from (table[: len(sentence) + 1] for table, sentence in zip(scores, chunk, strict=True))
            first += len(chunk)

    def _search(self, cursor: Cursor, limits: Ints, width: int) -> list[Tokens]:
        """Beam search. A finished sentence leaves the beam one narrower, and the best mean score wins."""
        finished: list[list[tuple[float, Tokens]]] = [[] for _ in limits]
        beams: list[tuple[int, float, Tokens]] = [(row, 0.0, [START]) for row in range(len(limits))]
        while beams:
            scores, cursor = self.step(cursor, np.array([tokens[-1] for _, _, tokens in beams]))
            best = top_tokens(scores, width)
            offers: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
            for place, (row, total, _) in enumerate(beams):
                offers[row] += [
                    (total + float(scores[place, token]), place, int(token)) for token in best[place]
                ]
            kept, parents = [], []
            for row, ranked in offers.items():
                for total, place, token in sorted(ranked, reverse=True)[: width - len(finished[row])]:
                    tokens = beams[place][2]
                    if token == END or len(tokens) > limits[row]:
                        finished[row].append((total / len(tokens), tokens[1:]))
                    else:
                        kept.append((row, total, [*tokens, token]))
                        parents.append(place)
            beams, cursor = kept, cursor.take(parents)
        return [max(sentences)[1] for sentences in finished]


def top_tokens(scores: Floats, n: int) -> Ints:
    """(rows, V) to (rows, n), the likeliest first."""
    # For a small n, repeated argmax is several times faster than a partition.
    scores, rows = scores.copy(), np.arange(len(scores))
    best = np.zeros((len(scores), min(n, scores.shape[1])), np.int64)
    for column in best.T:
        column[:] = scores.argmax(1)
        scores[rows, column] = -np.inf
    return best
