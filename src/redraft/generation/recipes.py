"""The settings of the encoder-decoder: the paper's, our best under the paper's limits, and the default."""

from dataclasses import dataclass
from typing import Literal

from redraft.errors import UsageError


@dataclass(frozen=True)
class Recipe:
    """How an encoder-decoder is built and pretrained."""

    cells: int
    """Also the size of the embeddings and of the source vector."""
    vocabulary: int
    view: Literal["start", "vector", "attention"]
    """The decoder sees the source as a vector to start from, that vector at each step, or every token."""
    optimiser: Literal["adagrad", "muon", "adam"]
    learning_rate: float
    batch_tokens: int
    dropout: float = 0.0
    weight_decay: float = 0.0
    clip: float = 1.0
    label_smoothing: float = 0.0
    initial_range: float | None = None
    """Draw every weight uniformly from plus or minus this."""
    tied: bool = True
    """Whether one table embeds source and target tokens and scores the output."""
    sampled_share: float = 0.9
    """The share of training that uses a sampled softmax. The rest uses the full one."""

    def __post_init__(self) -> None:
        if self.cells < 2 or self.cells % 2:
            raise UsageError(f"cells is {self.cells}; give an even number, half for each direction")
        if not 0 <= self.dropout < 1:
            raise UsageError(f"dropout is {self.dropout}; give a share from 0 up to 1")


# §4.2. The paper gives no batch size; this is about 32 sentences.
PAPER = Recipe(
    cells=100,
    vocabulary=10_000,
    view="start",
    optimiser="adagrad",
    learning_rate=0.05,
    batch_tokens=640,
    dropout=0.2,
    weight_decay=0.00016,
    clip=15.0,
    initial_range=0.15,
    tied=False,
    sampled_share=0.0,
)

ONE_VECTOR = Recipe(
    cells=100,
    vocabulary=10_000,
    view="vector",
    optimiser="muon",
    learning_rate=0.0025,
    batch_tokens=3000,
    weight_decay=0.05,
    sampled_share=0.97,
)

DEFAULT = Recipe(
    cells=256,
    vocabulary=8_000,
    view="attention",
    optimiser="adam",
    learning_rate=0.003,
    batch_tokens=1000,
    dropout=0.3,
    weight_decay=0.05,
    label_smoothing=0.1,
)
