"""A finite language: the choices for each slot, what a sentence means, and the reward for an answer."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import product
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from redraft.errors import UsageError

MAX_SENTENCES, MAX_CHOICES, MAX_SLOTS = 2_000_000, 10_000, 30

Indices = NDArray[np.intp]
Floats = NDArray[np.float32]


class Language:
    """Every way to fill the slots. Sentences are numbered in the order of `itertools.product`.

    `meaning` takes one word for each slot. It returns anything hashable, or None for nonsense, and two
    sentences are synonyms if their meanings are equal. If meanings are numbers, `scale` is a bound on their
    differences, and makes a near miss cost less than a wide one. The word "" leaves its slot empty.
    """

    def __init__(
        self, slots: Iterable[Sequence[str]], meaning: Callable[..., Hashable], scale: float | None = None
    ) -> None:
        self.slots = [_checked(slot) for slot in slots]
        self.shape = tuple(len(slot) for slot in self.slots)
        self.scale = scale
        if scale is not None and not 0 < scale < math.inf:
            raise UsageError(f"scale is {scale}; give a number above 0, or none")
        check_size(self.shape)

        numbered: dict[Hashable, int] = {None: 0}
        meanings = (self._checked_meaning(meaning(*words), words) for words in product(*self.slots))
        self._meanings = np.fromiter((numbered.setdefault(each, len(numbered)) for each in meanings), np.intp)
        self._amounts = np.array([0, *list(numbered)[1:]], float) if scale else None
        self.sentences: Indices = np.flatnonzero(self._meanings)
        if not self.slots or not len(self.sentences):
            raise UsageError("no sentence of this language has a meaning; check the slots and the function")

    def choices(self, sentences: Indices) -> Indices:
        """Which choice fills each slot: (sentences,) to (slots, sentences)."""
        return np.array(np.unravel_index(sentences, self.shape))

    def text(self, sentence: int) -> str:
        chosen = np.unravel_index(sentence, self.shape)
        return " ".join(slot[i] for slot, i in zip(self.slots, chosen, strict=True) if slot[i])

    def find(self, text: str) -> int:
        """The number of the sentence that reads as `text`."""
        readings = [(0, text.split())]
        for slot in self.slots:
            readings = [
                (number * len(slot) + i, rest[len(words) :])
                for number, rest in readings
                for i, words in enumerate(map(str.split, slot))
                if rest[: len(words)] == words
            ]
        for number, rest in readings:
            if not rest and self._meanings[number]:
                return number
        example = self.text(self.sentences[-1])
        raise UsageError(f"{text!r} has no meaning in this language; write a sentence such as {example!r}")

    def same_meaning(self, questions: Indices | int, answers: Indices | int) -> NDArray[np.bool_]:
        return np.asarray(
            (self._meanings[questions] == self._meanings[answers]) & (self._meanings[answers] > 0)
        )

    def reward(self, questions: Indices | int, answers: Indices | int, *, copies: bool = False) -> Floats:
        """The paper's reward (§4): 1 for a synonym, -1 for nonsense, and otherwise minus the scaled miss.

        The paper pays for repeating the question. Here that earns -1, unless `copies` allows it.
        """
        asked, answered = self._meanings[questions], self._meanings[answers]
        miss = 1.0
        if self._amounts is not None:
            miss = np.minimum(np.abs(self._amounts[asked] - self._amounts[answered]) / self.scale, 1.0)
        refused = (answered == 0) | (np.equal(questions, answers) & (not copies))
        return np.where(refused, -1.0, np.where(asked == answered, 1.0, -miss)).astype(np.float32)

    def answerable(self) -> Indices:
        """The sentences that have a synonym other than themselves."""
        return self.sentences[np.bincount(self._meanings)[self._meanings[self.sentences]] > 1]

    def _checked_meaning(self, meaning: Hashable, words: tuple[str, ...]) -> Hashable:
        if not self.scale:
            if isinstance(meaning, Hashable):
                return meaning
        elif meaning is None or (isinstance(meaning, Real) and math.isfinite(meaning)):
            return meaning
        wanted = "a finite number" if self.scale else "something hashable, such as a tuple"
        raise UsageError(f"the meaning of {' '.join(words)!r} is {meaning!r:.60}; return {wanted}, or None")


def check_size(shape: Iterable[int]) -> None:
    size = 1
    for slots, choices in enumerate(shape, 1):
        size *= choices
        if size > MAX_SENTENCES:
            raise UsageError(
                f"the language has over {MAX_SENTENCES:,} sentences; make it narrower or shorter"
            )
        if choices > MAX_CHOICES or slots > MAX_SLOTS:
            raise UsageError(f"a language may have {MAX_SLOTS} slots of {MAX_CHOICES:,} choices; use fewer")


def _checked(slot: Sequence[str]) -> tuple[str, ...]:
    if isinstance(slot, str) or not all(isinstance(word, str) for word in slot) or len(set(slot)) < len(slot):
        raise UsageError(f"{slot!r:.60} is not a slot; give a list of different strings")
    return tuple(slot)
