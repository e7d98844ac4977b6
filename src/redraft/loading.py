"""Open a model folder as the kind of editor that it holds."""

from pathlib import Path
from pkgutil import resolve_name

from redraft.editor import Editor
from redraft.errors import RedraftError
from redraft.model_folder import MANIFEST, ModelFolder, damaged
from redraft.parallel import thread_count

_KINDS = {
    "corrector": "redraft.correction.corrector:Corrector",
    "writer": "redraft.generation.writer:Writer",
    "post-editor": "redraft.generation.post_editor:PostEditor",
}


def load(path: str | Path, threads: int | None = None) -> Editor:
    """Open a saved model. It uses all cores unless `threads` says otherwise."""
    threads = thread_count(threads)
    folder = ModelFolder.read(Path(path))
    try:
        editor: Editor = resolve_name(_KINDS[folder.kind]).from_folder(folder)
    except RedraftError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(Path(path, MANIFEST)) from error
    editor.threads = threads
    return editor
