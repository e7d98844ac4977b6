"""Text with no other side to it: drafts that have no targets, or right text that has no drafts."""

import os
from collections.abc import Iterable
from pathlib import Path

from redraft.errors import DataError
from redraft.formats import files_in, open_document

TextData = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""One path, or several items, each a text (`str`) or a file or folder (`Path`)."""


def read_texts(data: TextData, encoding: str | None = None, column: str | None = None) -> list[str]:
    """The lines or cells that are not blank, from files in any format that `correct` takes."""
    items = [Path(data)] if isinstance(data, str | os.PathLike) else list(data)
    texts = []
    for number, item in enumerate(items, 1):
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, os.PathLike):
            for file in files_in(Path(item))[0] if Path(item).is_dir() else [Path(item)]:
                with open_document(file, column=column, encoding=encoding) as document:
                    texts += [segment.text for segment in document.segments()]
        else:
            raise DataError(f"text {number} is {item!r:.60}; give strings or paths")
    if not (texts := [text for text in texts if text.strip()]):
        raise DataError(
            f"{items[0] if items and items[0] else 'the texts'}: no text here; give a file that has some"
        )
    return texts
