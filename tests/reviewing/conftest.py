import re
from pathlib import Path

import pytest

import redraft
from redraft.edits import Edit
from redraft.policy import Policy


class TableEditor:
    """Edits by a table of old: (new, confidence)."""

    policy = Policy(min_confidence=0.5)

    def __init__(self):
        self.table = {
            "tbe": ("the", 0.95),
            "rnan": ("man", 0.8),
            "lie": ("he", 0.6),
            "cot": ("cat", 0.55),
            "arid": ("and", 0.4),
            "sat": ("set", 0.1),
        }

    def edit_segments(self, segments, *, min_confidence=None, protect=None, sources=None):
        threshold = self.policy.min_confidence if min_confidence is None else min_confidence
        pattern = re.compile("|".join(map(re.escape, self.table)))
        for line, (text, _, name) in enumerate(segments, 1):
            found = [
                Edit(*match.span(), match[0], *self.table[match[0]], line, None, name)
                for match in pattern.finditer(text)
                if not (protect and re.search(protect, match[0]))
            ]
            yield [edit for edit in found if edit.confidence >= threshold]


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """The model that every command loads, in an empty working folder."""
    fake = TableEditor()
    monkeypatch.setattr(redraft, "load", lambda path, threads: fake, raising=False)
    monkeypatch.chdir(tmp_path)
    return fake


@pytest.fixture
def write(editor):
    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write
