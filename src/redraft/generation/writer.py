"""The model of `train --generate`: it drafts from a source, then edits its own draft."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, tee
from typing import NamedTuple, Self
from unicodedata import normalize

from redraft.editor import Editor
from redraft.errors import UsageError
from redraft.generation.drafter import Drafter
from redraft.generation.judges import DIRECTIONS, Direction, Likelihood
from redraft.generation.rewrites import POLICY, Rewrites, likelier
from redraft.generation.tokens import Subwords
from redraft.generation.words import check_length
from redraft.graph import Graph, GraphValues
from redraft.model_folder import ModelFolder
from redraft.parallel import ordered_map
from redraft.passages import split_lines
from redraft.revision import Revision

WIDEST_BEAM = 64
_BATCH_HYPOTHESES = 128


class Exported(NamedTuple):
    """An encoder-decoder, run by ONNX Runtime."""

    encode: Graph
    decode: Graph


def rewrites_by(networks: Mapping[Direction, Exported], subwords: Subwords, growth: float) -> Rewrites:
    """The forward network proposes, and all of them judge."""
    drafters = {direction: Drafter(network, subwords, growth) for direction, network in networks.items()}
    judges = [Likelihood(drafters[direction], direction) for direction in DIRECTIONS]
    return Rewrites(drafters["forward"], judges)


class Writer(Editor):
    needs_source = True
    proposer: Rewrites

    def __init__(
        self,
        networks: Mapping[Direction, Exported],
        subwords: Subwords,
        growth: float,
        q_network: Graph,
        threshold: float,
    ) -> None:
        policy = replace(POLICY, min_confidence=threshold)
        super().__init__(rewrites_by(networks, subwords, growth), GraphValues(q_network), policy)
        self.networks = networks
        self.subwords = subwords
        self.q_network = q_network

    def generate(self, source: str, *, draft_only: bool = False, beam: int = 1) -> Revision:
        """Write a line for each line of `source`. The revision's draft is the decoder's own output."""
        return next(self.generate_many([source], draft_only=draft_only, beam=beam))

    def generate_many(
        self, sources: Iterable[str], *, draft_only: bool = False, beam: int = 1
    ) -> Iterator[Revision]:
        """The same for many sources: lazily, in batches and in order."""
        if isinstance(sources, str):
            raise UsageError("generate_many takes several sources; for one, call generate")
        if not 1 <= beam <= WIDEST_BEAM:
            raise UsageError(f"a beam of {beam} cannot be searched; give 1 to {WIDEST_BEAM}")
        to_draft, to_edit = tee(sources)
        remaining = iter(to_draft)
        batches = iter(lambda: list(islice(remaining, _BATCH_HYPOTHESES // beam)), [])
        drafts = chain.from_iterable(
            ordered_map(lambda batch: self._draft(batch, beam), batches, self.threads)
        )
        if draft_only or self.policy.min_confidence > 1:
            return (Revision(draft, draft, [], []) for draft, _ in zip(drafts, to_edit, strict=True))
        return self.correct_many(drafts, to_edit)

    def proposers_alone(self) -> Editor:
        return self.with_values(likelier, 0.0)

    def to_folder(self) -> ModelFolder:
        files = {"subwords.model": self.subwords.model, "q_network.onnx": self.q_network.content}
        for direction, network in self.networks.items():
            files |= {f"{direction}-{part}.onnx": graph.content for part, graph in network._asdict().items()}
        settings = {"growth": self.proposer.drafter.growth, "threshold": self.policy.min_confidence}
        return ModelFolder("writer", settings, files)

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        networks = {
            direction: Exported(
                *(Graph(folder.files[f"{direction}-{part}.onnx"]) for part in Exported._fields)
            )
            for direction in DIRECTIONS
        }
        subwords, q_network = Subwords(folder.files["subwords.model"]), Graph(folder.files["q_network.onnx"])
        return cls(networks, subwords, folder.settings["growth"], q_network, folder.settings["threshold"])

    def _draft(self, sources: list[str], beam: int) -> list[str]:
        """Blank lines and line ends come through as they are."""
        texts = [split_lines(source) for source in sources]
        lines = [normalize("NFC", check_length(line)) for parts in texts for line in parts if line.strip()]
        size = _BATCH_HYPOTHESES // beam
        batches = (lines[start : start + size] for start in range(0, len(lines), size))
        drafts = chain.from_iterable(self.proposer.drafter.draft(batch, beam) for batch in batches)
        return ["".join(next(drafts) if part.strip() else part for part in parts) for parts in texts]
