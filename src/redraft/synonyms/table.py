"""The look-up table Q-learner that the paper compares its networks with (§1)."""

import numpy as np

from redraft.synonyms.language import Floats, Indices, Language

RATE, DISCOUNT, EXPLORATION = 0.1, 0.9, 0.01


class TableAgent:
    """Writes an answer slot by slot. Each slot has a table of (question, what is written so far, choice).

    Questions share no cells, so an epoch answers them all at once.
    """

    def __init__(self, language: Language, seed: int = 0, *, copies: bool = False) -> None:
        self.language, self.copies = language, copies
        self._random = np.random.default_rng(seed)
        self._questions = np.arange(len(language.sentences))
        prefixes = np.cumprod([1, *language.shape[:-1]])
        self.tables: list[Floats] = [
            np.zeros((len(self._questions), written, choices), np.float32)
            for written, choices in zip(prefixes, language.shape, strict=True)
        ]

    def epoch(self) -> None:
        questions, written = self._questions, np.zeros_like(self._questions)
        for table, following in zip(self.tables, [*self.tables[1:], None], strict=True):
            values = table[questions, written]
            best = values == values.max(axis=1, keepdims=True)
            allowed = best | (self._random.random((len(questions), 1)) < EXPLORATION)
            choice = (allowed + self._random.random(values.shape)).argmax(axis=1)
            cell = questions, written, choice
            written = written * table.shape[2] + choice
            if following is None:
                target = self.language.reward(self.language.sentences, written, copies=self.copies)
            else:
                target = DISCOUNT * following[questions, written].max(axis=1)
            table[cell] += RATE * (target - table[cell])

    def answers(self) -> Indices:
        """The greedy answer to each of the language's sentences."""
        written = np.zeros_like(self._questions)
        for table in self.tables:
            written = written * table.shape[2] + table[self._questions, written].argmax(axis=1)
        return written
