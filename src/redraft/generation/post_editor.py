"""The model of `train` on three columns: it edits another system's translation, with the source in view."""

import json
from typing import Self

from redraft.editor import Editor
from redraft.generation.lexicon import Lexicon
from redraft.generation.phrases import Phrases, usual_rewrites
from redraft.graph import Graph, GraphValues
from redraft.model_folder import ModelFolder
from redraft.policy import Policy


class PostEditor(Editor):
    needs_source = True
    proposer: Phrases

    def __init__(self, lexicon: Lexicon, q_network: Graph, threshold: float) -> None:
        super().__init__(Phrases(lexicon), GraphValues(q_network), Policy(min_confidence=threshold))
        self.q_network = q_network

    def proposers_alone(self) -> Editor:
        return self.with_values(usual_rewrites, 0.0)

    def to_folder(self) -> ModelFolder:
        lexicon = json.dumps(vars(self.proposer.lexicon)).encode()
        files = {"lexicon.json": lexicon, "q_network.onnx": self.q_network.content}
        return ModelFolder("post-editor", {"threshold": self.policy.min_confidence}, files)

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        lexicon = Lexicon(**json.loads(folder.files["lexicon.json"]))
        return cls(lexicon, Graph(folder.files["q_network.onnx"]), folder.settings["threshold"])
