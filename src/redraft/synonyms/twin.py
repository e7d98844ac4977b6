"""The default agent. One encoder reads both sentences, and an answer's value is minus its distance.

The paper's networks must discover each question's answer separately. Here every reward, even a miss, says
how far apart two sentences lie, and so teaches about both and about all that share their words. The agent
sees words and rewards, never a meaning.
"""

import math
from typing import Self

import numpy as np

from redraft.schedules import linear
from redraft.synonyms.language import Floats, Indices, Language

FEATURES, DIMENSIONS = 32, 8
# An epoch puts this many questions at most, so training takes about the same time in any language.
QUESTIONS = 512
REPLAY_BATCH, QUESTIONS_PER_UPDATE = 256, 64
RATE = 0.03
# Weight decay is shared out among the sentences, and stops growing below this many.
PRIOR, FEW_SENTENCES = 0.03, 300
_CHUNK = 8192


class TwinAgent:
    """Each word has FEATURES numbers in each slot. A sentence multiplies its words', then projects them.

    A product lets one word change what the others mean, and weight decay keeps few features in use. That is
    low-rank tensor completion, and is what carries over to sentences that training never met.
    """

    def __init__(self, language: Language, seed: int = 0) -> None:
        self.language = language
        self._random = np.random.default_rng(seed)
        self._first_word = np.cumsum([0, *language.shape[:-1]])[:, None]
        words = self._random.normal(1, 0.3, (sum(language.shape), FEATURES))
        projection = self._random.normal(0, 0.05, (DIMENSIONS, FEATURES))
        self.weights = np.concatenate([words, projection], dtype=np.float32)

    def train(self, epochs: int = 300, sentences: Indices | None = None) -> Self:
        """Answer each question once an epoch, and learn by replay. Only `sentences` are asked or answered."""
        sentences = self.language.sentences if sentences is None else sentences
        asked = min(len(sentences), QUESTIONS)
        pairs, rewards = np.empty((2, epochs * asked), np.intp), np.empty(epochs * asked, np.float32)
        adam, decay = _Adam(self.weights), PRIOR / max(len(sentences), FEW_SENTENCES)
        for epoch in range(epochs):
            questions = self._random.choice(sentences, asked, replace=False)
            answers = self._answer(questions, exploration=linear(1.0, 0.0, epoch / epochs))
            latest = slice(epoch * asked, (epoch + 1) * asked)
            pairs[:, latest] = questions, answers
            rewards[latest] = self.language.reward(questions, answers, copies=True)
            # The first answers are random, so their mean miss is a unit of distance that suits any reward.
            unit = float(np.maximum(-rewards[:asked], 0).mean()) or 1.0
            for _ in range(-(-asked // QUESTIONS_PER_UPDATE)):
                batch = self._random.integers(latest.stop, size=REPLAY_BATCH)
                gradient = self.gradient(pairs[:, batch], rewards[batch], unit)
                adam.step(gradient + decay * self.weights, linear(RATE, 0.0, epoch / epochs))
        return self

    def synonyms(self, text: str) -> list[str]:
        """Every other sentence that means the same, best first. Each is checked against the meaning."""
        question = self.language.find(text)
        guesses = self.rank(question)
        right = guesses[self.language.same_meaning(question, guesses)]
        # Where slots may be empty, two ways to fill them can read the same.
        answers = dict.fromkeys(map(self.language.text, right))
        answers.pop(self.language.text(question), None)
        return list(answers)

    def rank(self, question: int, *, copies: bool = False) -> Indices:
        """Every sentence, best answer first. These are guesses: nothing is checked."""
        answers = self.language.sentences
        if not copies:
            answers = answers[answers != question]
        offsets = self.locate(answers) - self.locate(np.array([question]))
        return answers[np.argsort(np.square(offsets).sum(axis=1), kind="stable")]

    def locate(self, sentences: Indices) -> Floats:
        """Encode: (sentences,) to (sentences, DIMENSIONS)."""
        points = np.empty((len(sentences), DIMENSIONS), np.float32)
        for start in range(0, len(sentences), _CHUNK):
            features = self.weights[self._words(sentences[start : start + _CHUNK])].prod(axis=0)
            points[start : start + _CHUNK] = features @ self.weights[-DIMENSIONS:].T
        return points

    def gradient(self, pairs: Indices, rewards: Floats, unit: float) -> Floats:
        """Of the mean Huber loss between each pair's distance and its miss. `pairs` is (2, batch).

        A synonym misses by 0. The lowest reward, -1, says only that the distance is at least that much.
        """
        words = self._words(pairs.ravel())
        factors, projection = self.weights[words], self.weights[-DIMENSIONS:]
        features = factors.prod(axis=0)
        questions, answers = np.split(features @ projection.T, 2)
        distances = np.sqrt(np.square(questions - answers).sum(axis=1) + 1e-8)
        errors = np.clip(distances - np.maximum(-rewards, 0) / unit, -1, rewards > -1)

        pull = (errors / distances / len(rewards))[:, None] * (questions - answers)
        by_point = np.concatenate([pull, -pull])
        by_feature = by_point @ projection
        gradient = np.zeros_like(self.weights)
        for slot, rows in enumerate(words):
            by_word = by_feature * math.prod([*factors[:slot], *factors[slot + 1 :]])
            cells = rows[:, None] * FEATURES + np.arange(FEATURES)
            gradient += np.bincount(cells.ravel(), by_word.ravel(), gradient.size).reshape(gradient.shape)
        gradient[-DIMENSIONS:] = by_point.T @ features
        return gradient

    def _answer(self, questions: Indices, exploration: float) -> Indices:
        """ε-greedy, among the epoch's other sentences."""
        points = self.locate(questions)
        distances = np.square(points).sum(axis=1) - 2 * points @ points.T
        np.fill_diagonal(distances, np.inf)
        exploring = self._random.random(len(questions)) < exploration
        return np.where(exploring, self._random.permutation(questions), questions[distances.argmin(axis=1)])

    def _words(self, sentences: Indices) -> Indices:
        """Rows of `weights`: (slots, sentences)."""
        rows: Indices = self.language.choices(sentences) + self._first_word
        return rows


class _Adam:
    def __init__(self, weights: Floats) -> None:
        self._weights, self._steps = weights, 0
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient**2 - self._square)
        mean, square = self._mean / (1 - 0.9**self._steps), self._square / (1 - 0.99**self._steps)
        self._weights -= rate * mean / (np.sqrt(square) + 1e-8)
