"""The encoder-decoder LSTM, which Guo calls the state generation function (§3.1)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from redraft.candidates import Floats, Ints
from redraft.generation.recipes import Recipe

LONGEST_MEMORY = 30
ATTENTION_SCALE = 0.25


class EncoderDecoder(nn.Module):
    """Shapes: B sentences, S source tokens, T target tokens, C cells, V tokens in the vocabulary."""

    def __init__(self, recipe: Recipe, vocabulary_size: int) -> None:
        super().__init__()
        self.recipe = recipe
        cells = recipe.cells
        self.attends = recipe.view == "attention"
        self.source_embedding = nn.Embedding(vocabulary_size, cells)
        self.target_embedding = self.source_embedding if recipe.tied else nn.Embedding(vocabulary_size, cells)
        self.output_embedding = self.source_embedding if recipe.tied else nn.Embedding(vocabulary_size, cells)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.scale = cells**0.5 if recipe.tied else 1.0
        nn.init.normal_(self.source_embedding.weight, std=0.5 * cells**-0.5)

        if self.attends:
            self.encoder = nn.LSTM(cells, cells // 2, num_layers=2, batch_first=True, bidirectional=True)
            self.query = nn.Linear(cells, cells, bias=False)
            self.upper_decoder = nn.LSTM(2 * cells, cells, batch_first=True)
        else:
            self.encoder = nn.LSTM(cells, cells, batch_first=True)
        self.decoder = nn.LSTM(2 * cells if recipe.view == "vector" else cells, cells, batch_first=True)
        width = 2 * cells if self.attends else cells
        self.readout = nn.Linear(width, cells) if recipe.tied else nn.Identity()
        self.norm = nn.LayerNorm(cells) if recipe.tied else nn.Identity()
        if recipe.view == "vector":
            _lengthen_memory(self.encoder, self.decoder)
        if recipe.initial_range:
            for weight in self.parameters():
                nn.init.uniform_(weight, -recipe.initial_range, recipe.initial_range)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Read sources (B, S). Give what the decoder may see (B, S or 1, C), and its first state."""
        embedded = self._drop(self.source_embedding(source) * self.scale)
        # Read backwards, the first words are the freshest when decoding starts (Sutskever et al., 2014).
        states, (_, cell) = self.encoder(embedded.flip(1) if self.recipe.view == "vector" else embedded)
        if self.attends:
            return self._drop(states + 0.5 * embedded), self.first_state(states.mean(1))
        vector = cell[0] if self.recipe.view == "vector" else states[:, -1]
        return vector[:, None], self.first_state(vector)

    def first_state(self, vector: Tensor) -> Tensor:
        """(B, C) to the hidden and cell state of each decoder layer."""
        blank = torch.zeros_like(vector)
        layers = {
            "start": [vector, blank],
            "vector": [vector.tanh(), vector],
            "attention": [vector, vector, blank, blank],
        }
        return torch.stack(layers[self.recipe.view], dim=1)

    def decode(self, tokens: Tensor, state: Tensor, memory: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """Read `tokens` (B, T) on from `state` (B, 2 a layer, C). `padding` (B, S) masks attention.

        Give the outputs (B, T, C) and the last state.
        """
        embedded = self._drop(self.target_embedding(tokens) * self.scale)
        if self.recipe.view == "vector":
            embedded = torch.cat([embedded, memory.expand(-1, tokens.shape[1], -1)], dim=2)
        outputs, last = _run(self.decoder, embedded, state[:, :2])
        if not self.attends:
            return self.norm(self.readout(self._drop(outputs))), last
        outputs = self._drop(outputs)
        attention = (
            self.query(outputs) @ memory.transpose(1, 2) * ATTENTION_SCALE + padding[:, None]
        ).softmax(2)
        context = attention @ memory
        upper, upper_last = _run(self.upper_decoder, torch.cat([outputs, context], dim=2), state[:, 2:])
        outputs = self.readout(torch.cat([self._drop(upper) + outputs, context], dim=2))
        return self.norm(outputs), torch.cat([last, upper_last], dim=1)

    def forward(
        self, tokens: Tensor, state: Tensor, memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`decode`, then the softmax of equation 3: log-probabilities (B, T, V), and the last state."""
        outputs, state = self.decode(tokens, state, memory, padding)
        return self.logits(outputs).log_softmax(2), state

    def logits(self, outputs: Tensor, classes: Tensor | slice = slice(None)) -> Tensor:
        """Score the whole vocabulary, or some `classes` of it."""
        return nn.functional.linear(outputs, self.output_embedding.weight[classes], self.output_bias[classes])

    def _drop(self, states: Tensor) -> Tensor:
        """One dropout mask for all of a sentence's steps, since random numbers are dear on a CPU."""
        if not self.training or not self.recipe.dropout:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.recipe.dropout)


@dataclass(frozen=True)
class Eager:
    """Lets a `Drafter` use the network as it stands, without exporting it."""

    network: EncoderDecoder

    @torch.no_grad()
    def encode(self, source: Ints) -> list[Floats]:
        return [output.numpy() for output in self.network.encode(torch.from_numpy(source))]

    @torch.no_grad()
    def decode(self, tokens: Ints, state: Floats, memory: Floats, padding: Floats) -> list[Floats]:
        inputs = map(torch.from_numpy, (tokens, state, memory, padding))
        return [output.numpy() for output in self.network(*inputs)]


@torch.no_grad()
def _lengthen_memory(*lstms: nn.LSTM) -> None:
    """Start the gates so that cells hold a word for 1 to 30 steps (Tallec and Ollivier, 2018)."""
    bias = torch.empty(lstms[0].hidden_size).uniform_(1, LONGEST_MEMORY).log()
    for lstm in lstms:
        input_gate, forget_gate, _, _ = lstm.get_parameter("bias_ih_l0").chunk(4)
        input_gate.copy_(-bias / 2)
        forget_gate.copy_(bias)


def _run(lstm: nn.LSTM, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    outputs, (hidden, cell) = lstm(inputs, (state[:, 0][None].contiguous(), state[:, 1][None].contiguous()))
    return outputs, torch.stack([hidden[0], cell[0]], dim=1)
