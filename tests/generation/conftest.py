import random

import pytest
import torch

import redraft
from redraft.edits import Pair

ENGLISH = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
GERMAN = "eins zwei drei vier fünf sechs sieben acht neun zehn".split()  # noqa: SIM905


def counting(rows, seed):
    """Distinct runs of numbers, in English and in German."""
    generator = random.Random(seed)
    runs = {tuple(generator.sample(range(10), generator.randint(3, 5))): None for _ in range(rows)}
    return [Pair(*(" ".join(words[n] for n in run) for words in (ENGLISH, GERMAN))) for run in runs]


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="package")
def translations():
    return counting(330, seed=0)


@pytest.fixture(scope="package")
def unseen(translations):
    return [pair for pair in counting(40, seed=1) if pair not in translations]


@pytest.fixture(scope="package")
def writer(translations):
    return redraft.train([pair[:2] for pair in translations], generate=True, threads=1)


@pytest.fixture(scope="package")
def writer_folder(writer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer") / "model"
    writer.save(folder)
    return folder
