"""One small corrector, trained once, on text whose errors are few in kind and so quickly learned."""

import random
import re

import pytest

import redraft

WORDS = re.findall(
    r"\w+",
    "the man said that his mother had bought a small home by the harbour when summer came and "
    "both brothers went to market with bread meat and some wine for them to share before evening",
)
CONFUSIONS = [("h", "b"), ("m", "rn"), ("e", "c")]


def make_pairs(count, seed=0):
    chance = random.Random(seed)

    def spoil(word):
        right, wrong = chance.choice(CONFUSIONS)
        return word.replace(right, wrong, 1) if chance.random() < 0.4 else word

    pairs = []
    for _ in range(count):
        words = chance.choices(WORDS, k=chance.randint(3, 9))
        words[0] = words[0].title() if chance.random() < 0.5 else words[0]
        pairs.append((" ".join(map(spoil, words)), " ".join(words)))
    return pairs


@pytest.fixture(scope="session", autouse=True)
def few_general_words():
    """The full list adds seconds to each training."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("redraft.training.general_words.USUAL_WORDS", 5000)
        patch.setattr("redraft.training.general_words.MOST_WORDS", 10_000)
        yield


@pytest.fixture(scope="session")
def toy_pairs():
    return make_pairs


@pytest.fixture(scope="session")
def corrector():
    return redraft.train(make_pairs(500), threads=1)


@pytest.fixture(scope="session")
def corrector_folder(corrector, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrector") / "model"
    corrector.save(folder)
    return folder
