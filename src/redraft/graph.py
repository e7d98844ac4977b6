"""An exported network, run by ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from redraft.candidates import Candidates, Scores
from redraft.state import State


class Graph:
    """Callers give it one passage at a time. Its int8 scales come from its input, so a call that mixed
    passages would make one text's edits depend on another."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The editor's own threads each take a passage.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        # The exporter drops inputs that a network never reads, so those must come last.
        outputs: list[NDArray[Any]] = self._session.run(None, dict(zip(self._inputs, arrays, strict=False)))
        return outputs


@dataclass(frozen=True)
class GraphValues:
    """The exported Q-network."""

    graph: Graph

    def __call__(self, states: Sequence[State], candidates: Candidates) -> Scores:
        passages = np.split(candidates.features, candidates.bounds(len(states))[1:-1])
        outputs = [self.graph(features)[0] for features in passages if len(features)]
        return Scores.of(np.concatenate(outputs) if outputs else np.zeros((0, 3), np.float32))
