"""The whole of training a writer: encoder-decoders first, then a Q-network on sentences kept from them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np
import torch
from torch import Tensor, nn

from redraft.edits import Pair
from redraft.errors import DataError
from redraft.generation.judges import DIRECTIONS, Direction, oriented
from redraft.generation.network import EncoderDecoder
from redraft.generation.pretraining import Pretrainer, epoch
from redraft.generation.recipes import DEFAULT, Recipe
from redraft.generation.rewrites import Rewrites
from redraft.generation.tokens import Subwords, Tokens
from redraft.generation.words import composed
from redraft.generation.writer import Exported, Writer, rewrites_by
from redraft.graph import Graph, GraphValues
from redraft.learning.budget import Clock
from redraft.learning.experience import Scoring
from redraft.learning.run import Run
from redraft.policy import Policy
from redraft.rewards import sentence_bleu
from redraft.training.networks import export, export_q_network
from redraft.training.practice import Round, Task, in_rounds, learn_to_choose, safe_threshold

EPOCHS: dict[Direction, int] = {"forward": 20, "mirrored": 16, "inverse": 10}
PRACTICE, TRIAL = 1200, 600
"""The most sentences that teach the Q-network, and that set its threshold."""
HELD_OUT_SHARE = 0.1
SPARE_WORDS = 3.5


def train_writer(
    pairs: Sequence[Pair], *, dev: Sequence[Pair] | None, run: Run, clock: Clock, seed: int
) -> Writer:
    """A pair's draft is the source here."""
    random = np.random.default_rng(seed)
    seen, practice, trial = _split(_tidy(pairs), _tidy(dev or []), random)
    if not seen:
        raise DataError("no pair has both a source and a target; check the columns")
    tokens = sum(len(pair.draft) + len(pair.target) for pair in seen) // 8
    recipe = _recipe_for(tokens)
    subwords = Subwords.learn([text for pair in seen for text in pair[:2]], recipe.vocabulary)
    encoded = [(subwords.encode(pair.draft), subwords.encode(pair.target)) for pair in seen]
    growth = float(np.quantile([len(target) / max(len(source), 1) for source, target in encoded], 0.995))

    networks = {}
    supervised = clock.share(0.91)
    for place, direction in enumerate(DIRECTIONS):
        stage = supervised.share(EPOCHS[direction] / sum(EPOCHS[later] for later in DIRECTIONS[place:]))
        network = EncoderDecoder(recipe, len(subwords))
        _pretrain(network, direction, encoded, run, stage, random)
        networks[direction] = export_network(network)

    proposer = rewrites_by(networks, subwords, growth)
    task = rewriting_task(proposer)
    q_network = export_q_network(
        learn_to_choose(task, _drafted(proposer, practice), clock.share(0.65), random)
    )
    threshold = safe_threshold(task, _drafted(proposer, trial), GraphValues(q_network), clock.share(0.7))
    return Writer(networks, subwords, growth, q_network, threshold)


def rewriting_task(proposer: Rewrites) -> Task:
    """Against one reference, a good rewrite often loses by chance. So the network is kept simple, it values
    one step at a time, and a loss counts no more than a gain."""
    policy = Policy(one_at_a_time=True)
    return Task(proposer.features, policy, Scoring(corpus_share), weight_decay=3.0, harm=1.0)


def corpus_share(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Smoothed BLEU, weighted by length as a corpus score is.

    Smoothing flatters short outputs, so the brevity penalty asks for more words, the more the worse they are.
    """
    shares = []
    for pair, output in zip(pairs, outputs, strict=True):
        wanted, written = len(pair.target.split()), max(len(output.split()), 1)
        bleu = sentence_bleu(output, pair.target)
        missing = max(wanted + SPARE_WORDS * (1 - bleu) - written, 0) - max(wanted - written, 0)
        shares.append(wanted * bleu * math.exp(-missing / written))
    return shares


def export_network(network: EncoderDecoder) -> Exported:
    tokens = torch.zeros((2, 3), dtype=torch.int64)
    with torch.no_grad():
        memory, state = network.encode(tokens)
    decoder = export(
        network,
        tokens=(tokens, [0, 1]),
        state=(state, [0]),
        memory=(memory, [0, 1]),
        padding=(torch.zeros(memory.shape[:2]), [0, 1]),
    )
    return Exported(Graph(export(_Encoder(network), source=(tokens, [0, 1]))), Graph(decoder))


class _Encoder(nn.Module):
    """The exporter traces only `forward`."""

    def __init__(self, network: EncoderDecoder) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.encode(source)


def _tidy(pairs: Sequence[Pair]) -> list[Pair]:
    sides = ([" ".join(text.split()) for text in pair[:2]] for pair in composed(pairs))
    return [Pair(source, target) for source, target in sides if source and target]


def _split(pairs: list[Pair], dev: list[Pair], random: np.random.Generator) -> tuple[list[Pair], ...]:
    """Pairs for the encoder-decoders, for the Q-network and for the threshold. Repeats stay on one side."""
    sources = list(dict.fromkeys(pair.draft for pair in pairs))
    wanted = min(PRACTICE + (0 if dev else TRIAL), int(HELD_OUT_SHARE * len(sources)))
    held_out = {sources[index] for index in random.permutation(len(sources))[:wanted]}
    seen = [pair for pair in pairs if pair.draft not in held_out]
    unseen = list({pair.draft: pair for pair in pairs if pair.draft in held_out}.values())
    cut = len(unseen) if dev else len(unseen) * PRACTICE // (PRACTICE + TRIAL)
    return seen, unseen[:cut], dev[: 2 * TRIAL] or unseen[cut:]


def _recipe_for(tokens: int) -> Recipe:
    """Little text needs fewer subwords, and smaller batches to make enough steps."""
    return replace(
        DEFAULT,
        cells=DEFAULT.cells if tokens > 50_000 else DEFAULT.cells // 2,
        vocabulary=min(DEFAULT.vocabulary, 300 + tokens // 50),
        batch_tokens=min(DEFAULT.batch_tokens, 100 + tokens // 200),
    )


def _pretrain(
    network: EncoderDecoder,
    direction: Direction,
    encoded: Sequence[tuple[Tokens, Tokens]],
    run: Run,
    clock: Clock,
    random: np.random.Generator,
) -> None:
    pairs = [oriented(direction, *pair) for pair in encoded]
    size = network.recipe.batch_tokens
    trainer = Pretrainer(network, (written for _, written in pairs))
    steps = EPOCHS[direction] * sum(1 for _ in epoch(pairs, size, random))
    batches = chain.from_iterable(epoch(pairs, size, random) for _ in count())
    label = f"Learning to write ({direction})"
    for progress in run.stage(network, trainer.optimisers, steps, label, clock, random):
        trainer.step(next(batches).to(run.device), progress)


def _drafted(proposer: Rewrites, pairs: Sequence[Pair]) -> list[Round]:
    drafts = proposer.drafter.draft([pair.draft for pair in pairs]) if pairs else []
    return in_rounds(
        proposer, [Pair(draft, pair.target, pair.draft) for draft, pair in zip(drafts, pairs, strict=True)]
    )
