"""Algorithm 1, lines 9 to 31, put together from the shared loop, replay memory and learner."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Prefix
from torch import nn

from redraft.candidates import Proposer, Values
from redraft.edits import Pair
from redraft.generation.drafter import Drafter
from redraft.generation.network import Eager, EncoderDecoder
from redraft.generation.pretraining import Pretrainer
from redraft.generation.recipes import PAPER
from redraft.generation.training import export_network
from redraft.learning.budget import Clock
from redraft.learning.experience import STOP, Experience, Scoring, exploring, gather
from redraft.learning.learner import LearnerSettings, QLearner
from redraft.learning.replay import Priority, Replay
from redraft.loop import revised
from redraft.policy import Policy
from redraft.reproduce.guo.backward_lstm import BackwardLSTM
from redraft.reproduce.guo.corpus import Corpus
from redraft.reproduce.guo.drafting import real_batches
from redraft.reproduce.guo.top_words import MEASURES, SOURCE_MEASURES, TopWords
from redraft.rewards import smoothed_bleu
from redraft.schedules import linear
from redraft.state import State

POLICY = Policy(one_at_a_time=True, rounds=0, rounds_per_word=2)
LAST_EPSILON = 0.1
BATCH = 32
SCORING = Scoring(smoothed_bleu, every_candidate=False, shape=np.sign, success=0.92)
SETTINGS = LearnerSettings(discount=0.95, batch_size=BATCH, gradient_clip=PAPER.clip)
SENTENCES_AT_ONCE = 16
PREFIX_WEIGHT = 0.1
CHECKS = 3
STEPS_A_CHECKED_SENTENCE = 120
"""A check edits more validation sentences the longer training is, so its share of the work stays small."""


@dataclass(frozen=True)
class Decoding:
    """How the Q-network is trained. The defaults are §4.2's."""

    top: int = 1
    resizes: bool = False
    reads_source: bool = False
    practice: Policy = POLICY
    scoring: Scoring = SCORING
    settings: LearnerSettings = SETTINGS
    capacity: int = 500_000
    priority: Priority = "uniform"
    biased: bool = True
    exploring_steps: int = 2_000_000
    """Over these ε falls to 0.1. Training goes on for half as many again."""
    first_epsilon: float = 1.0
    steps_an_update: int = 8
    """The paper takes one step, and replays one. Batches are far quicker."""
    states: Literal["frozen", "joint", "no softmax"] = "frozen"
    """The encoder-decoder learns no more, from both errors, or from scratch by the Q error (§3.5)."""
    adam_rate: float | None = None
    """Use Adam and PyTorch's own initial weights, in place of the paper's AdaGrad and regularisers."""


def _bleu_and_prefix(pairs: Sequence[Pair], outputs: Sequence[str]) -> list[float]:
    """Mending the first wrong word may add no BLEU, but it puts the decoder's later lists right."""
    rows = zip(pairs, outputs, smoothed_bleu(pairs, outputs), strict=True)
    return [
        bleu + PREFIX_WEIGHT * Prefix.similarity(output.split(), pair.target.split())
        for pair, output, bleu in rows
    ]


# A test of the learner, with all that helps it: every action is scored, and ranked against the rest.
READING = Decoding(
    top=5,
    resizes=True,
    reads_source=True,
    practice=Policy(one_at_a_time=True, rounds=20),
    scoring=Scoring(_bleu_and_prefix, shape=lambda gains: np.arcsinh(20 * gains)),
    settings=LearnerSettings(discount=0.0, batch_size=16, listwise=1.0),
    first_epsilon=0.3,
    steps_an_update=1,
    adam_rate=0.004,
)


class Decoder(NamedTuple):
    """A drafter, and what edits its drafts."""

    drafter: Drafter
    proposer: Proposer
    values: Values
    policy: Policy = POLICY

    def decode(self, corpus: Corpus, sentences: list[str]) -> list[State]:
        finals = []
        for start in range(0, len(sentences), 128):
            pairs = corpus.drafted(self.drafter, sentences[start : start + 128])
            states = [State.of(pair.draft, pair.source) for pair in pairs]
            finals += revised(states, self.proposer, self.values, self.policy)
        return finals


def train_decoder(
    network: EncoderDecoder,
    corpus: Corpus,
    sentences: Callable[[int, np.random.Generator], list[str]],
    decoding: Decoding,
    clock: Clock,
) -> tuple[Decoder, list[dict[str, float]]]:
    """Give the decoder that did best on validation sentences, and the mean reward as training went on."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    if decoding.states == "joint":
        network = copy.deepcopy(network).requires_grad_()
    elif decoding.states == "no softmax":
        network = EncoderDecoder(network.recipe, len(corpus.words)).eval()
    drafter = Drafter(
        export_network(network) if decoding.states == "frozen" else Eager(network), corpus.words
    )
    proposer = TopWords(drafter, decoding.top, decoding.resizes, decoding.reads_source)
    learner = _learner(network, decoding, random)
    decoder = Decoder(drafter, proposer, learner.values)
    supervise = _supervision(network, corpus, random) if decoding.states == "joint" else lambda: None

    curve: list[dict[str, float]] = []
    checks: list[tuple[float, dict[str, torch.Tensor]]] = []
    validation = corpus.validation[: 1 + decoding.exploring_steps // STEPS_A_CHECKED_SENTENCE]
    waiting: list[Experience] = []
    for update, progress in enumerate(
        clock.steps(decoding.exploring_steps * 3 // 2 // decoding.steps_an_update, "Q-learning")
    ):
        if len(waiting) < decoding.steps_an_update:
            epsilon = linear(decoding.first_epsilon, LAST_EPSILON, 1.5 * progress)
            fresh = _play(
                decoder,
                corpus.drafted(drafter, sentences(SENTENCES_AT_ONCE, random)),
                decoding,
                epsilon,
                random,
            )
            earned = [float(each.rewards[each.taken]) for each in fresh if each.taken != STOP]
            curve.append(
                {"steps": update * decoding.steps_an_update, "reward": sum(earned) / SENTENCES_AT_ONCE}
            )
            waiting += fresh
        learner.replay.extend(waiting[: decoding.steps_an_update])
        del waiting[: decoding.steps_an_update]
        if not learner.replay:
            break  # Nothing was offered, as with a list of one.
        if decoding.adam_rate:
            learner.optimiser.param_groups[0]["lr"] = linear(decoding.adam_rate, 0, progress)
        learner.update()
        supervise()
        if progress * CHECKS >= len(checks) + 1:
            checks.append(_check(decoder, learner, corpus, validation))
    checks.append(_check(decoder, learner, corpus, validation))
    learner.network.load_state_dict(max(reversed(checks), key=lambda check: check[0])[1])
    return decoder, curve


def _learner(states: EncoderDecoder, decoding: Decoding, random: np.random.Generator) -> QLearner:
    measures = MEASURES + SOURCE_MEASURES * decoding.reads_source
    network = BackwardLSTM(states, measures, 0.0 if decoding.adam_rate else PAPER.dropout)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser: torch.optim.Optimizer
    if decoding.adam_rate:
        optimiser = torch.optim.Adam(weights, decoding.adam_rate, fused=True)
    else:
        for name, weight in network.named_parameters():
            if PAPER.initial_range and not name.startswith("states."):
                nn.init.uniform_(weight, -PAPER.initial_range, PAPER.initial_range)
        optimiser = torch.optim.Adagrad(
            weights, PAPER.learning_rate, weight_decay=PAPER.weight_decay, fused=True
        )
    return QLearner(
        network, optimiser, Replay(decoding.capacity, random, decoding.priority), decoding.settings
    )


def _supervision(
    network: EncoderDecoder, corpus: Corpus, random: np.random.Generator
) -> Callable[[], object]:
    trainer = Pretrainer(network, corpus.encoded)
    batches = real_batches(corpus, network.recipe.batch_tokens, random)
    return lambda: trainer.step(next(batches), 0.5)


def _play(
    decoder: Decoder, pairs: Sequence[Pair], decoding: Decoding, epsilon: float, random: np.random.Generator
) -> list[Experience]:
    """Edit sentences side by side, but give their steps sentence by sentence, as the paper takes them."""
    episodes = [[pair] for pair in pairs]
    policy = exploring(
        replace(decoding.practice, random=random), epsilon, episodes if decoding.biased else None
    )
    experiences = gather(episodes, decoder.proposer, decoder.values, policy, decoding.scoring)
    return sorted(experiences, key=lambda experience: hash(tuple(experience.options.context.source)))


def _check(
    decoder: Decoder, learner: QLearner, corpus: Corpus, sentences: list[str]
) -> tuple[float, dict[str, torch.Tensor]]:
    bleu = corpus.bleu(sentences, [final.text for final in decoder.decode(corpus, sentences)]).mean()
    return float(bleu), copy.deepcopy(learner.network.state_dict())
