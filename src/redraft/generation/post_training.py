"""Training a post-editor: each fifth of the rows is edited with counts from the others."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from redraft.edits import Pair
from redraft.generation.lexicon import Lexicon
from redraft.generation.phrases import FEATURES, Phrases
from redraft.generation.post_editor import PostEditor
from redraft.generation.words import composed
from redraft.graph import GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import Scoring
from redraft.policy import Policy
from redraft.training.networks import export_q_network
from redraft.training.practice import Round, Task, in_rounds, learn_to_choose, safe_threshold
from redraft.training.q_network import soften

FOLDS = 5
ENOUGH_ROWS = 10_000
"""Folds are held out until the Q-network has this many to learn from."""


def word_distance(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Minus the wrong words: translation edit rate's count, without its shifts."""
    both = zip(pairs, outputs, strict=True)
    return [-Levenshtein.distance(output.split(), pair.target.split()) for pair, output in both]


TASK = Task(FEATURES, Policy(), Scoring(word_distance, shape=soften))


def train_post_editor(
    pairs: Sequence[Pair], *, dev: Sequence[Pair] | None, clock: Clock, seed: int
) -> PostEditor:
    random = np.random.default_rng(seed)
    pairs = composed(pairs)
    lexicon = Lexicon.count(pairs)
    # Rows with one source fall in one fold, or the counts would know its answer.
    sources = list(dict.fromkeys(pair.source for pair in pairs))
    fold_of = dict(zip(sources, random.permutation(len(sources)) % FOLDS, strict=True))
    folds: list[list[Round]] = []
    wanted = min(FOLDS, 2 + ENOUGH_ROWS * FOLDS // len(pairs))
    for fold, _ in enumerate(clock.share(0.2).steps(wanted, "Counting")):
        seen = [pair for pair in pairs if fold_of[pair.source] != fold]
        unseen = [pair for pair in pairs if fold_of[pair.source] == fold][:ENOUGH_ROWS]
        folds.append(in_rounds(Phrases(Lexicon.count(seen)), unseen) if seen else [])

    practice = [each for fold in folds for each in fold]
    if dev:
        trial = in_rounds(Phrases(lexicon), composed(dev))
    else:
        trial = practice[::FOLDS]
        del practice[::FOLDS]
    q_network = export_q_network(learn_to_choose(TASK, practice, clock.share(0.8), random))
    threshold = safe_threshold(TASK, trial, GraphValues(q_network), clock.share(0.7))
    return PostEditor(lexicon, q_network, threshold)
