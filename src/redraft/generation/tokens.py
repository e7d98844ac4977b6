"""Text to token numbers and back: whole words for the paper, subwords for users."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from redraft.generation.words import LONGEST_LINE

UNKNOWN, START, END = 0, 1, 2

Tokens = list[int]


class Vocabulary(Protocol):
    def __len__(self) -> int: ...

    def encode(self, text: str) -> Tokens: ...

    def decode(self, tokens: Tokens) -> str: ...


class Words:
    """The most frequent words between spaces. Any other is written `<unk>`."""

    def __init__(self, texts: Iterable[str], size: int) -> None:
        counts = Counter(word for text in texts for word in text.split())
        marks = ["<unk>", "<s>", "</s>"]
        self.words = [*marks, *(word for word, _ in counts.most_common() if word not in marks)][:size]
        self.numbers = {word: number for number, word in enumerate(self.words) if number != END}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, text: str) -> Tokens:
        return [self.numbers.get(word, UNKNOWN) for word in text.split()]

    def decode(self, tokens: Tokens) -> str:
        return " ".join(self.words[token] for token in tokens)


class Subwords:
    """SentencePiece units that cover every character of the training text, so no target is ever unknown."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, texts: Sequence[str], size: int) -> Self:
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, len(set("".join(texts))) + 100),
            max_sentence_length=4 * LONGEST_LINE,  # In bytes. Longer lines would be skipped.
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            unk_surface="",
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    def encode(self, text: str) -> Tokens:
        # As in training, any run of white space is one space. A no-break space would be an unknown token.
        return list(self._processor.encode(" ".join(text.split())))

    def decode(self, tokens: Tokens) -> str:
        return str(self._processor.decode(tokens))


def padded(sentences: Sequence[Tokens], filler: int = END) -> NDArray[np.int64]:
    """Give a table with a row for each sentence."""
    table = np.full((len(sentences), max(map(len, sentences))), filler, dtype=np.int64)
    for row, sentence in zip(table, sentences, strict=True):
        row[: len(sentence)] = sentence
    return table
