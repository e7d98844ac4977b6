"""The corrector's two networks, each defined once, and their export for ONNX Runtime."""

import io
import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from redraft.correction.corrector import Weights
from redraft.correction.lattice import KEEP
from redraft.graph import Graph
from redraft.learning.learner import OUTPUTS, Observation

DROPOUT = 0.1


class Tagger(nn.Module):
    """A residual two-layer bidirectional LSTM: what becomes of each character, and what follows it."""

    def __init__(self, symbols: int, changes: int, insertions: int, cells: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, 48)
        self.first = nn.LSTM(48, cells, bidirectional=True)
        self.second = nn.LSTM(2 * cells, cells, bidirectional=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.change = nn.Linear(2 * cells, changes)
        self.insertion = nn.Linear(2 * cells, insertions)
        with torch.no_grad():
            for head in self.change, self.insertion:
                head.bias[KEEP + 1 :] = -6.0  # Most characters are right.

    def forward(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        """(time, batch) to log chances of shape (time, batch, changes) and (time, batch, insertions)."""
        hidden = self.first(self.embedding(symbols))[0]
        if self.training:
            hidden = hidden * self.dropout(
                torch.ones_like(hidden[0])
            )  # One mask for all steps is far cheaper.
        hidden = hidden + self.second(hidden)[0]
        return self.change(hidden).float().log_softmax(-1), self.insertion(hidden).float().log_softmax(-1)


class FeatureNetwork(nn.Module):
    """(candidates, features) to (candidates, OUTPUTS)."""

    centre: Tensor
    spread: Tensor
    lowest: Tensor
    highest: Tensor

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        for name, value in ("centre", 0.0), ("spread", 1.0), ("lowest", -6.0), ("highest", 6.0):
            self.register_buffer(name, torch.full([features], value))
        self.layers = nn.Sequential(
            nn.Linear(features, width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Linear(width, OUTPUTS),
        )

    def standardise(self, features: Tensor) -> None:
        self.centre.copy_(features.mean(0))
        self.spread.copy_(features.std(0, correction=0).clamp(min=0.3))
        self.lowest.copy_(self.centre)
        self.highest.copy_(self.centre)
        self.widen(features)

    def widen(self, features: Tensor) -> None:
        """It never reads beyond what training showed. From a few short rows, it would misjudge pages."""
        shown = torch.cat([features, self.lowest[None], self.highest[None]])
        self.lowest.copy_(shown.amin(0).clamp(min=self.centre - 6 * self.spread))
        self.highest.copy_(shown.amax(0).clamp(max=self.centre + 6 * self.spread))

    def forward(self, features: Tensor) -> Tensor:
        outputs: Tensor = self.layers((features.clamp(self.lowest, self.highest) - self.centre) / self.spread)
        return outputs


class QNetwork(nn.Module):
    """For candidates that carry all that is known of them, so that their context goes unread."""

    def __init__(self, features: int, width: int = 64) -> None:
        super().__init__()
        self.body = FeatureNetwork(features, width)

    def forward(self, observation: Observation) -> Tensor:
        outputs: Tensor = self.body(observation.features)
        return outputs


def weights_of(network: nn.Module) -> Weights:
    return {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}


def inherit(network: nn.Module, weights: Weights) -> None:
    """Start from earlier weights. Rows for new characters and labels keep their first values."""
    for name, tensor in network.state_dict().items():
        tensor[: len(weights[name])] = torch.tensor(weights[name])


def export_tagger(tagger: Tagger) -> Graph:
    """In int8, which more than doubles its speed."""
    content = export(tagger, symbols=(torch.zeros((8, 2), dtype=torch.int32), [0, 1]))
    # The quantiser advises, on the root logger, a preparation that this graph does not need.
    logging.root.addFilter(quiet := logging.Filter("redraft"))
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "tagger.onnx")
            quantize_dynamic(
                onnx.load_from_string(content),
                path,
                op_types_to_quantize=["LSTM", "MatMul"],
                per_channel=True,
                reduce_range=True,  # Full-range weights overflow on CPUs without VNNI.
            )
            return Graph(path.read_bytes())
    finally:
        logging.root.removeFilter(quiet)


def export_q_network(network: nn.Module) -> Graph:
    assert isinstance(network, QNetwork)
    example = torch.zeros(2, len(network.body.centre))
    return Graph(export(network.body, features=(example, [0])))


def export(network: nn.Module, **inputs: tuple[Tensor, list[int]]) -> bytes:
    """Each input is an example, and the axes whose size may vary."""
    buffer = io.BytesIO()
    # The tracing exporter keeps an LSTM as one operator of any length. It warns that it is the older one.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(example for example, _ in inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()
