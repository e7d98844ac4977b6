import pytest

from redraft.edits import Edit
from redraft.formats import open_document


def edits_in(text, changes):
    found = [
        Edit(start, start + len(old), old, new)
        for old, new in changes.items()
        if (start := text.find(old)) >= 0
    ]
    return sorted(found, key=lambda edit: edit.start)


class Workbench:
    """Saves a file, then reads or edits it."""

    def __init__(self, folder):
        self.folder = folder
        self.skipped = 0

    def save(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def segments(self, name, content, **options):
        with open_document(self.save(name, content), **options) as document:
            return list(document.segments())

    def texts(self, name, content, **options):
        return [segment.text for segment in self.segments(name, content, **options)]

    def edit(self, name, content, changes, **options):
        """Replace the first `old` of each segment by its `new`. Gives text for text, and bytes for bytes."""
        with open_document(self.save(name, content), **options) as document:
            parts = list(document.splice(edits_in(segment.text, changes) for segment in document.segments()))
        self.skipped = sum(part.skipped for part in parts)
        data = b"".join(part.data for part in parts)
        return data.decode() if isinstance(content, str) else data


@pytest.fixture
def bench(tmp_path):
    return Workbench(tmp_path)
