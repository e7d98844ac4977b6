"""Real exports, where they are at hand: they come back whole, and hold whatever edits they accept."""

import random
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from lxml import etree

from redraft.edits import Edit, apply_edits
from redraft.formats import open_document

SAMPLES = Path(__file__).parents[3] / "shared" / "formats"
FILES = sorted(path for path in SAMPLES.glob("*/**/*.*") if path.parent.name != "schemas")
PIECES = [
    "",
    "",
    "a",
    "rn",
    "Th",
    " ",
    " ",
    "x y",
    "é",
    "&",
    "<",
    ">",
    '"',
    "'",
    "-",
    "ſ",
    "א",
    "😀",
    "]]>",
    "-->",
]

pytestmark = pytest.mark.skipif(not FILES, reason="the sample files are not at ../shared/formats")
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SAMPLES)))


def random_edits(text, chance):
    edits = []
    start = chance.randrange(8)
    while start <= len(text):
        end = min(start + chance.choice([0, 1, 1, 1, 2, 3, 9]), len(text))
        if (new := chance.choice(PIECES)) != text[start:end]:
            edits.append(Edit(start, end, text[start:end], new))
        start = end + chance.randrange(not text[start:end], 14)
    return edits


class Offline(etree.Resolver):
    def resolve(self, url, public_id, context):
        return (
            self.resolve_filename(str(SAMPLES / "schemas" / "xlink.xsd"), context) if "xlink" in url else None
        )


@cache
def schema(namespace):
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Offline())
    trees = (etree.parse(path, parser) for path in (SAMPLES / "schemas").glob("*.xsd"))
    return etree.XMLSchema(next(tree for tree in trees if tree.getroot().get("targetNamespace") == namespace))


def schema_errors(path):
    tree = etree.parse(path)
    validator = schema(etree.QName(tree.getroot()).namespace)
    validator.validate(tree)
    return Counter(error.message for error in validator.error_log)


@each_file
def test_no_edits_give_the_same_bytes(path):
    with open_document(path) as document:
        segments = list(document.segments())
        assert b"".join(part.data for part in document.splice([] for _ in segments)) == path.read_bytes()
    assert segments
    assert path.parent.name in (document.format, "gt", "ocr")


@each_file
@pytest.mark.parametrize("seed", range(2))
def test_random_edits_are_read_back_and_keep_the_schema(path, seed, tmp_path):
    chance = random.Random(f"{path.name} {seed}")
    with open_document(path) as document:
        texts = [segment.text for segment in document.segments()]
        parts = list(document.splice([random_edits(text, chance) for text in texts]))
    made = [edit for part in parts for edit in part.made]
    output = tmp_path / path.name
    output.write_bytes(b"".join(part.data for part in parts))

    assert len(made) > sum(part.skipped for part in parts) / 2
    expected = [apply_edits(text, (e for e in made if e.line == line)) for line, text in enumerate(texts, 1)]
    with open_document(output) as again:
        assert [segment.text for segment in again.segments()] == expected
    if document.format in ("alto", "page"):
        assert not schema_errors(output) - schema_errors(path)
    if document.format == "hocr":
        assert not repeated_ids(output) - repeated_ids(path)


def repeated_ids(path):
    ids = Counter(re.findall(rb"""\bid=["']([^"']+)""", path.read_bytes()))
    return {name for name, count in ids.items() if count > 1}
