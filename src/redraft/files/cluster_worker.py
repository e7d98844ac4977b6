"""What runs on a Dask worker: it is given the editor once, and then one file at a time."""

import logging
import threading
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from distributed import WorkerPlugin, get_worker

from redraft.editor import Editor
from redraft.errors import DataError
from redraft.files.correcting import Choices
from redraft.files.plan import Job
from redraft.files.rewriting import Outcome, Rewriter
from redraft.files.running import in_turn
from redraft.graph import GraphValues
from redraft.model_folder import ModelFolder

Messages = list[tuple[int, str]]
"""Each with its logging level."""

_opening = threading.Lock()
_messages = threading.local()


class _Collector(logging.Handler):
    """Keeps what a task logs, which the user would otherwise have to find in a worker's log."""

    def emit(self, record: logging.LogRecord) -> None:
        getattr(_messages, "collected", []).append((record.levelno, record.getMessage()))


_COLLECTOR = _Collector()


@dataclass
class Assignment(WorkerPlugin):
    """All that one run's tasks share."""

    kind: type[Editor]
    model: ModelFolder
    unsaved: dict[str, Any]
    """The editor's attributes that a model folder does not hold, such as the words of `--words`."""
    choices: Choices
    settings: str
    marker: Path
    """Exists during the run. A worker that cannot see it has other files under the same paths, or none."""
    version: str

    @classmethod
    def of(cls, editor: Editor, choices: Choices, settings: str, marker: Path) -> Self:
        unsaved = {"accepted": editor.accepted, "policy": editor.policy, "threads": 1}
        if not isinstance(editor.values, GraphValues):
            unsaved["values"] = editor.values
        return cls(type(editor), editor.to_folder(), unsaved, choices, settings, marker, version("redraft"))

    def setup(self, worker: object) -> None:
        logging.getLogger("redraft").setLevel(logging.INFO)
        logging.getLogger("redraft").addHandler(_COLLECTOR)

    @cached_property
    def rewriter(self) -> Rewriter:
        """Opened by the first task. In `setup` it would stop the worker's heartbeat."""
        if (own := version("redraft")) != self.version:
            raise DataError(f"a worker has redraft {own}; install {self.version} on every worker")
        editor = self.kind.from_folder(self.model)
        vars(editor).update(self.unsaved)
        return self.choices.rewriter(editor, self.settings, many=True)


def do_job(name: str, job: Job) -> tuple[Outcome, Messages]:
    """The rows of `--edits` stay in the receipt, so a result is small whatever the size of the file."""
    worker = get_worker()
    assignment = worker.plugins[name]
    assert isinstance(assignment, Assignment) and job.input
    for path in assignment.marker, job.input.parent:
        if not path.exists():
            raise DataError(
                f"the worker at {worker.address} cannot see {path}; "
                "keep inputs and outputs on a file system that every worker has under the same path"
            )
    with _opening:
        rewriter = assignment.rewriter
    _messages.collected = []
    ((outcome, _),) = in_turn([job], rewriter, False, lambda size: None)
    return outcome, vars(_messages).pop("collected")
