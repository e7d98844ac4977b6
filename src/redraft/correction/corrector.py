"""The corrector: its parts, and how they lie in a model folder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import safetensors.numpy

from redraft.candidates import Candidates, Scores
from redraft.correction.alphabet import UNKNOWN, Alphabet
from redraft.correction.evidence import GAIN_IN_COMBINED
from redraft.correction.language import Language
from redraft.correction.lattice import Labels
from redraft.correction.memory import Memory
from redraft.correction.proposer import SpellingProposer
from redraft.correction.second_opinion import SecondOpinion
from redraft.correction.trie import NODE
from redraft.editor import Editor
from redraft.graph import Graph, GraphValues
from redraft.guard import Veto, words_in
from redraft.model_folder import ModelFolder
from redraft.policy import Policy
from redraft.state import State

Weights = dict[str, np.ndarray]

# On held-out OCR, a second round gained too little for halving the speed.
POLICY = Policy(rounds=1, line_toll=0.5)
_PRETRAINED = "pretrained."
_NOTICE = b"""language.safetensors holds words and their frequencies from wordfreq, by Robyn Speer, under
CC BY-SA 4.0: https://creativecommons.org/licenses/by-sa/4.0/
Its sources include Wikipedia, OpenSubtitles, Google Books Ngrams, and the freely available SUBTLEX lists of
Marc Brysbaert and others. All are named at https://github.com/rspeer/wordfreq#license
"""
_LISTED_SIGHTINGS = 10
"""A word from a user's list counts as if training had shown it this often."""


def proposer_values(states: Sequence[State], candidates: Candidates) -> Scores:
    """No Q-network: an edit is worth what it gains in the tagger's and the n-gram model's scores."""
    gain = candidates.features[:, GAIN_IN_COMBINED]
    return Scores(gain, np.tanh(np.maximum(gain, 0) / 8))


@dataclass(frozen=True)
class Thresholds:
    editor: float
    proposers_alone: float


class Corrector(Editor):
    proposer: SpellingProposer

    def __init__(
        self,
        proposer: SpellingProposer,
        q_network: Graph,
        thresholds: Thresholds,
        weights: dict[str, Weights],
        vetoes: frozenset[Veto] = frozenset(),
    ) -> None:
        """`weights` holds the float weights of each network, from which the graphs derive."""
        super().__init__(proposer, GraphValues(q_network), replace(POLICY, min_confidence=thresholds.editor))
        self.q_network = q_network
        self.thresholds = thresholds
        self.weights = weights
        self.vetoes = vetoes

    def with_words(self, words: Iterable[str]) -> Self:
        listed = [word for text in words for word in words_in(text)]
        editor, alphabet = super().with_words(listed), self.proposer.alphabet
        known = (word for word in listed if UNKNOWN not in alphabet.encode(word))
        text = "".join(f"{word}\n" * _LISTED_SIGHTINGS for word in known)
        editor.proposer = replace(self.proposer, language=self.proposer.language.with_words(text, alphabet))
        return editor

    def proposers_alone(self) -> Editor:
        editor = self.with_values(proposer_values, self.thresholds.proposers_alone)
        editor.proposer = replace(self.proposer, second_opinion=None)
        editor.policy = replace(editor.policy, line_toll=0.0)
        return editor

    def to_folder(self) -> ModelFolder:
        proposer = self.proposer
        tables: dict[str, Any] = {
            "labels": proposer.labels,
            "language": proposer.language,
            "memory": proposer.memory,
        }
        tensors = self.weights | {name: _plain(table._asdict()) for name, table in tables.items()}
        files = {f"{name}.safetensors": safetensors.numpy.save(arrays) for name, arrays in tensors.items()}
        files |= {"tagger.onnx": proposer.tagger.content, "q_network.onnx": self.q_network.content}
        if proposer.language.general.any():
            files["NOTICE.txt"] = _NOTICE
        if opinion := proposer.second_opinion:
            files["first_opinion.onnx"] = opinion.first_opinion.content
            files |= {_PRETRAINED + name: content for name, content in opinion.model.files.items()}
        settings = {"alphabet": asdict(proposer.alphabet), "thresholds": asdict(self.thresholds)}
        return ModelFolder("corrector", settings | {"vetoes": sorted(self.vetoes)}, files)

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        def tensors(name: str) -> dict[str, Any]:
            return _with_tries(safetensors.numpy.load(folder.files[f"{name}.safetensors"]))

        thorough = "first_opinion.onnx" in folder.files
        proposer = SpellingProposer(
            Alphabet(**folder.settings["alphabet"]),
            Graph(folder.files["tagger.onnx"]),
            Labels(**tensors("labels")),
            Language(**tensors("language")),
            Memory(**tensors("memory")),
            wide=thorough,
            second_opinion=_second_opinion(folder.files) if thorough else None,
        )
        weights = {name: tensors(name) for name in ["tagger", "q_network"] + thorough * ["first_opinion"]}
        thresholds = Thresholds(**folder.settings["thresholds"])
        vetoes = frozenset(map(tuple, folder.settings["vetoes"]))
        return cls(proposer, Graph(folder.files["q_network.onnx"]), thresholds, weights, vetoes)


def _second_opinion(files: Mapping[str, bytes]) -> SecondOpinion:
    from redraft.correction.pretrained import Pretrained

    own = {name.removeprefix(_PRETRAINED): files[name] for name in files if name.startswith(_PRETRAINED)}
    return SecondOpinion(Graph(files["first_opinion.onnx"]), Pretrained(own))


def _plain(arrays: Weights) -> Weights:
    """A tensor file has no records, so a trie is stored as its bytes."""
    return {name: array.view(np.uint8) if array.dtype == NODE else array for name, array in arrays.items()}


def _with_tries(arrays: Weights) -> Weights:
    """A copy lies in NumPy's own memory, whose large pages make look-ups quicker."""
    return {
        name: array.view(NODE).copy() if array.dtype == np.uint8 else array for name, array in arrays.items()
    }
