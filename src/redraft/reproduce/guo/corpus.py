"""The regeneration task (§4.1): sentences, their split, and new sentences spliced from the training ones."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from redraft.candidates import Floats, Ints
from redraft.edits import Pair
from redraft.errors import DataError
from redraft.generation.drafter import Drafter
from redraft.generation.recipes import PAPER
from redraft.generation.tokens import Tokens, Words
from redraft.rewards import sentence_bleu

LONGEST = 30
PARTS = 12
"""Ten for training, one for validation and one unseen."""
PART_SIZE = 1000
FEWEST_SENTENCES = 10 * PARTS
NEW_PIECE_CHANCE = 0.5


@dataclass(frozen=True)
class Corpus:
    train: list[str]
    validation: list[str]
    seen: list[str]
    unseen: list[str]

    @classmethod
    def split(cls, lines: list[str], name: Path) -> Self:
        short = (" ".join(words) for line in lines if 0 < len(words := line.split()) <= LONGEST)
        sentences = list(dict.fromkeys(short))
        if len(sentences) < FEWEST_SENTENCES:
            raise DataError(
                f"{name}: has {len(sentences)} different lines of at most {LONGEST} words; "
                f"give at least {FEWEST_SENTENCES}, and {PARTS * PART_SIZE:,} to match the paper"
            )
        sentences = [sentences[index] for index in np.random.default_rng(0).permutation(len(sentences))]
        part = min(len(sentences) // PARTS, PART_SIZE)
        return cls(
            train=sentences[: 10 * part],
            validation=sentences[10 * part : 11 * part],
            seen=sentences[:part],
            unseen=sentences[11 * part : 12 * part],
        )

    @cached_property
    def words(self) -> Words:
        return Words(self.train, PAPER.vocabulary)

    @cached_property
    def encoded(self) -> list[Tokens]:
        return [self.words.encode(sentence) for sentence in self.train]

    def known(self, sentence: str) -> str:
        """The sentence with `<unk>` for each word outside the vocabulary."""
        return self.words.decode(self.words.encode(sentence))

    def drafted(self, drafter: Drafter, sentences: list[str]) -> list[Pair]:
        known = list(map(self.known, sentences))
        return list(map(Pair, drafter.draft(known), known, known))

    def bleu(self, sentences: list[str], outputs: list[str], strict: bool = False) -> Floats:
        """For each output. Unless `strict`, `<unk>` matches any word outside the vocabulary."""
        return np.array(
            list(map(sentence_bleu, outputs, sentences if strict else map(self.known, sentences)))
        )

    def sample(self, count: int, random: np.random.Generator) -> list[str]:
        return [self.train[index] for index in random.integers(len(self.train), size=count)]

    def invent(self, count: int, random: np.random.Generator) -> list[str]:
        """Sentences as long as the training ones, which no network has seen."""
        lengths = (len(sentence.split()) for sentence in self.sample(count, random))
        return [self.words.decode(self.spliced(1, length, random)[0].tolist()) for length in lengths]

    def spliced(self, count: int, length: int, random: np.random.Generator) -> Ints:
        """(count, length) tokens: runs of two words on average, begun and ended as real sentences are."""
        text, firsts, lasts = self._running_text
        begins = random.random((count, length)) < NEW_PIECE_CHANCE
        begins[:, 0] = True
        origins = random.integers(len(text), size=begins.shape)
        origins[:, 0] = random.choice(firsts, count)
        columns = np.arange(length)
        begun = np.maximum.accumulate(begins * columns, axis=1)
        places = np.take_along_axis(origins, begun, axis=1) + columns - begun
        places[:, -1] = random.choice(lasts, count)
        return np.asarray(text[places % len(text)])

    @cached_property
    def _running_text(self) -> tuple[Ints, Ints, Ints]:
        lengths = np.array([len(sentence) for sentence in self.encoded])
        return np.concatenate(self.encoded), lengths.cumsum() - lengths, lengths.cumsum() - 1
