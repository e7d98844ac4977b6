"""Learn from corrections, then fix text by editing it.

Names load on first use, so that the command line starts at once and correcting never imports PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.editor import Editor
    from redraft.edits import Edit
    from redraft.errors import DataError, RedraftError, UsageError
    from redraft.evaluation import evaluate
    from redraft.loading import load
    from redraft.reviewing import apply, review
    from redraft.revision import Revision
    from redraft.trainer import train

__all__ = [
    "DataError",
    "Edit",
    "Editor",
    "RedraftError",
    "Revision",
    "UsageError",
    "apply",
    "evaluate",
    "load",
    "review",
    "train",
]

_HOMES = {
    "DataError": "errors",
    "Edit": "edits",
    "Editor": "editor",
    "RedraftError": "errors",
    "Revision": "revision",
    "UsageError": "errors",
    "apply": "reviewing",
    "evaluate": "evaluation",
    "load": "loading",
    "review": "reviewing",
    "train": "trainer",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'redraft' has no attribute {name!r}")
        return getattr(import_module(f"redraft.{_HOMES[name]}"), name)
