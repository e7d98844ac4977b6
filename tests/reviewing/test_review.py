from pathlib import Path

import pytest

import redraft
from redraft.cli import main
from redraft.edits import Edit
from redraft.errors import UsageError
from redraft.reviewing import contents


def test_near_misses_reach_down_to_half_the_threshold(editor, write):
    write({"a.txt": "tbe arid sat"})
    offered = [redraft.review(editor, "a.txt", "r.html", min_confidence=p).edits for p in (0.2, None, 0.9)]
    assert offered == [3, 2, 1]


def test_the_page_holds_nearby_text_once_and_far_text_not_at_all(editor, write):
    write({"a.txt": "tbe landmark tbe\nrnan lie\n" + "filler\n" * 50 + "faraway"})
    redraft.review(editor, "a.txt", "r.html")
    page = Path("r.html").read_text()
    assert (page.count("landmark"), page.count("faraway")) == (1, 0)


def test_a_bad_file_is_reported_and_the_rest_are_offered(write, caplog):
    write({"in/a.txt": "tbe", "in/b.xml": "<unknown/>"})
    assert main(["review", "model", "in", "-o", "r.html"]) == 1
    assert "b.xml" in caplog.text
    assert '"tbe","the"' in Path("r.html").read_text()


@pytest.mark.parametrize("arguments", ["a.html -o a.html", "a.html -o r.txt", "- -o r.html"])
def test_a_wrong_call_writes_nothing(write, arguments):
    write({"a.html": "tbe"})
    assert main(["review", "model", *arguments.split()]) == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.html": "tbe"}


def test_too_many_edits_are_refused(editor, write, monkeypatch):
    monkeypatch.setattr(contents, "MAX_EDITS", 3)
    write({"in/a.txt": "tbe tbe", "in/b.txt": "tbe tbe"})
    with pytest.raises(UsageError, match="review in parts"):
        redraft.review(editor, "in", "r.html")
    assert not Path("r.html").exists()


def test_a_revision_shows_in_a_notebook_as_an_escaped_difference():
    shown = redraft.Revision("<b> tbe", "<b> the", [], [])._repr_html_()
    assert "&lt;b&gt;" in shown
    assert shown.index(">tbe</del>") < shown.index(">the</ins>")


def test_what_is_protected_is_not_offered(write):
    write({"a.txt": "tbe rnan"})
    assert main(["review", "model", "a.txt", "-o", "r.html", "--protect", "rn.n"]) == 0
    assert '"tbe","the"' in Path("r.html").read_text()
    assert '"rnan","man"' not in Path("r.html").read_text()


def test_each_line_is_reviewed_with_its_source(editor, write):
    def copy_source(segments, *, sources, **options):
        for line, (segment, source) in enumerate(zip(segments, sources, strict=True), 1):
            yield [Edit(0, len(segment.text), segment.text, source, 0.9, line)]

    editor.edit_segments = copy_source
    write({"a.txt": "one\ntwo\n", "sources.txt": "un\r\ndeux\r\n"})
    assert main(["review", "model", "a.txt", "--source", "sources.txt", "-o", "r.html"]) == 0
    assert '"one","un"' in Path("r.html").read_text()
    assert '"two","deux"' in Path("r.html").read_text()
