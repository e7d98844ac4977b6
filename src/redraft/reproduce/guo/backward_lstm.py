"""The paper's Q-network (§3.3, equations 8 to 10)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from redraft.generation.network import EncoderDecoder
from redraft.generation.tokens import END, START, padded
from redraft.learning.learner import OUTPUTS, Observation
from redraft.reproduce.guo.top_words import NAMES, Sentences

HIDDEN = 64


class BackwardLSTM(nn.Module):
    """The decoder's states are the forward half of a bidirectional LSTM, and this adds the backward half.

    The paper has one output for each step. With several words listed at a step, the word is an input too.
    """

    def __init__(self, states: EncoderDecoder, measures: int, dropout: float = 0.0) -> None:
        super().__init__()
        cells = states.recipe.cells
        self.states = states
        self.backwards = nn.LSTM(cells, cells, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.of_step = nn.Linear(2 * cells, HIDDEN)
        self.of_word = nn.Linear(cells, HIDDEN, bias=False)
        self.of_measures = nn.Linear(measures, HIDDEN, bias=False)
        self.output = nn.Linear(HIDDEN, OUTPUTS)

    def forward(self, observation: Observation) -> Tensor:
        sentences: Sequence[Sentences] = observation.contexts
        vectors = self._vectors(sentences)
        inputs = torch.from_numpy(padded([[START, *each.text] for each in sentences]))
        first = self.states.first_state(vectors)
        forwards, _ = self.states.decode(inputs, first, vectors[:, None], torch.zeros(len(vectors), 1))

        # Each sentence is turned round within its own length, so padding stays at the end.
        lengths = torch.tensor([len(each.text) for each in sentences])
        turned = (lengths[:, None] - torch.arange(inputs.shape[1])).clamp(min=0)
        rows = torch.arange(len(sentences))[:, None]
        words = torch.from_numpy(padded([[END, *each.text[::-1]] for each in sentences]))
        embedded = self.states.target_embedding(words) * self.states.scale
        backwards, _ = self.backwards(embedded, (vectors.tanh()[None], vectors[None]))
        steps = self.of_step(self.dropout(torch.cat([forwards, backwards[rows, turned]], dim=2)))

        place, new = observation.features[:, :NAMES].long().unbind(1)
        listed, which = torch.unique(new, return_inverse=True)
        hidden = steps.flatten(0, 1).index_select(0, observation.owner * inputs.shape[1] + place)
        hidden += self.of_word(self.states.output_embedding(listed)).index_select(0, which)
        outputs: Tensor = self.output((hidden + self.of_measures(observation.features[:, NAMES:])).relu())
        return outputs

    def train(self, mode: bool = True) -> Self:
        """The encoder-decoder's dropout stays off, so that a state always looks the same (§4.2)."""
        super().train(mode)
        self.states.eval()
        return self

    def _vectors(self, sentences: Sequence[Sentences]) -> Tensor:
        if not self.states.output_bias.requires_grad:
            return torch.from_numpy(np.stack([each.vector for each in sentences]))
        # When the encoder learns too, the stored vectors are out of date.
        sources = torch.from_numpy(padded([[*each.source, END] for each in sentences]))
        hidden: Tensor = self.states.encoder(self.states.source_embedding(sources))[0]
        return hidden[torch.arange(len(sentences)), [len(each.source) for each in sentences]]
