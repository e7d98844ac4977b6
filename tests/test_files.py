import json
import os
import re
import select
import shlex
import sys
import threading
from pathlib import Path

import pytest

import redraft
from redraft.cli import main
from redraft.edits import Edit
from redraft.errors import UsageError
from redraft.files import correct_file


class FakeEditor:
    """Turns "tbe" into "the", or into the source where there is one."""

    def __init__(self):
        self.seen = []

    def edit_segments(self, segments, *, min_confidence=None, protect=None, sources=None):
        for segment in segments:
            self.seen.append(segment.text)
            if segment.text == "interrupt":
                raise KeyboardInterrupt
            new = next(sources) if sources else "the"
            matches = re.finditer("tbe", segment.text) if (min_confidence or 0) <= 0.9 else []
            yield [Edit(*match.span(), "tbe", new, 0.9) for match in matches]


@pytest.fixture
def editor(tmp_path, monkeypatch):
    fake = FakeEditor()
    monkeypatch.setattr(redraft, "load", lambda path, threads: fake, raising=False)
    monkeypatch.chdir(tmp_path)
    write({"model/weights": "1", "in/a.txt": "a\ntbe a\n", "in/deep/b.csv": "id,text\n1,b tbe\n"})
    return fake


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def read(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".redraft" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def rows():
    return [json.loads(line) for line in Path("e.jsonl").read_text().splitlines()]


def correct(arguments):
    return main(["correct", "model", *shlex.split(arguments)])


CORRECTED = {"a.txt": "a\nthe a\n", "deep/b.csv": "id,text\n1,b the\n"}
CHANGE = {"old": "tbe", "new": "the", "confidence": 0.9}
ROWS = [
    {"file": "in/a.txt", "line": 2, "start": 0, "end": 3, **CHANGE},
    {"file": "in/deep/b.csv", "line": 1, "start": 2, "end": 5, **CHANGE, "id": "line 2"},
]


def test_a_folder_keeps_its_tree_and_lists_its_edits(editor):
    write({"in/scan.png": "\0", "in/.hidden.txt": "tbe"})
    assert correct("--edits e.jsonl in -o out") == 0
    assert read("out") == CORRECTED
    assert rows() == ROWS


def test_a_bad_file_is_reported_and_the_rest_go_on(editor, caplog):
    write({"in/0.txt": "tbe\n" * 20_000 + "\0"})
    assert correct("in -o out --edits e.jsonl") == 1
    assert "in/0.txt, line 20001" in caplog.text
    assert read("out") == CORRECTED
    assert rows() == ROWS


@pytest.mark.parametrize("where", ["-o out", "-o in/out", "--in-place"])
def test_a_rerun_skips_what_is_finished_and_still_lists_it(editor, where):
    correct(f"in {where}")
    editor.seen.clear()
    assert correct(f"in {where} --edits e.jsonl") == 0
    assert editor.seen == []
    assert rows() == ROWS


@pytest.mark.parametrize(
    ("changed", "options", "redone"),
    [({"in/a.txt": "new"}, "", 1), ({"model/weights": "2"}, "", 3), ({}, "--min-confidence 1", 3)],
)
def test_a_rerun_redoes_what_is_stale(editor, changed, options, redone):
    correct("in -o out")
    editor.seen.clear()
    write(changed)
    assert correct(f"in -o out {options}") == 0
    assert len(editor.seen) == redone


def test_work_done_on_an_output_is_never_overwritten(editor, caplog):
    correct("in -o out")
    write({"out/a.txt": "mine"})
    assert correct("in -o out") == 0
    assert "changed since it was written" in caplog.text
    assert correct("in -o out --min-confidence 1") == 1
    assert read("out")["a.txt"] == "mine"


def test_an_interruption_leaves_the_original_whole(editor):
    write({"c.txt": "tbe\ninterrupt\n"})
    before = read(".")
    assert correct("c.txt --in-place --edits e.jsonl") == 130
    assert read(".") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "in/a.txt -o in/a.txt",
        "in/a.txt -o link.txt",
        "in/a.txt -o in",
        "in -o in",
        "in -o in/deep",
        "in/a.txt -o x --edits in/a.txt",
        "in/a.txt --in-place --edits in/a.txt",
        "in/a.txt -o x --edits x",
        "in/a.txt -o model/weights",
        "in/a.txt --source other/a.txt -o other/a.txt",
        "in/a.txt other/a.txt -o out",
        "in",
        "in -o other/a.txt",
        "in/a.txt --in-place -o x",
        "in/a.txt --protect (",
        "in/a.txt --min-confidence 2",
        "in/a.txt --format pdf",
        "in/a.txt --edits -",
        "in/a.txt -o ''",
        "'' --in-place",
    ],
)
def test_wrong_calls_change_nothing(editor, arguments):
    write({"other/a.txt": "other"})
    Path("link.txt").symlink_to("in/a.txt")
    before = read(".")
    assert correct(arguments) == 2
    assert read(".") == before


def test_a_pipe_in_and_standard_output(editor, monkeypatch, capsysbinary):
    reader, writer = os.pipe()
    os.write(writer, b"\xef\xbb\xbftbe\r\n")
    os.close(writer)
    with os.fdopen(reader) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert correct("") == 0
    assert capsysbinary.readouterr().out == b"\xef\xbb\xbfthe\r\n"


def test_a_pipe_is_answered_before_it_ends(editor, monkeypatch):
    (source, feed), (answers, sink) = os.pipe(), os.pipe()
    os.write(feed, b"tbe\n" * 2000)
    with os.fdopen(source) as stdin, os.fdopen(sink, "w") as stdout, os.fdopen(answers, "rb") as answered:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys, "stdout", stdout)
        running = threading.Thread(target=correct, args=[""])
        running.start()
        early = select.select([answered], [], [], 30)[0]
        os.close(feed)
        running.join()
        assert early
        assert answered.read(8000) == b"the\n" * 2000


def test_a_missing_file_is_one_line(editor, capsys):
    assert correct("nothing.txt -o out.txt") == 1
    assert capsys.readouterr().err == "redraft: nothing.txt: No such file or directory; check the path\n"
    assert not Path("out.txt").exists()


def test_from_python_with_sources_and_a_skipped_edit(editor):
    write({"c.csv": "id,body\n1,tbe\n2,tbe\n", "sources.txt": "one\n=two\n"})
    outcome = correct_file(editor, "c.csv", "d.csv", column="body", source="sources.txt", edits="e.jsonl")
    assert Path("d.csv").read_text() == "id,body\n1,one\n2,tbe\n"
    assert (outcome.made, outcome.skipped) == (1, 1)
    assert [row["new"] for row in rows()] == ["one"]
    with pytest.raises(UsageError):
        correct_file(editor, "c.csv")


def test_small_files_run_side_by_side_and_give_what_one_thread_does(editor, monkeypatch):
    write({f"in/{number:02}.txt": "tbe\n" * (number + 1) for number in range(40)})
    write({"in/20-large.txt": "tbe\n" * 2000, "in/30-bad.txt": "tbe\0"})
    assert correct("in -o one --edits e.jsonl") == 1
    expected = rows()

    both, edit_segments = threading.Barrier(2, timeout=30), FakeEditor.edit_segments
    threads_given = {}

    def meeting(self, segments, **options):
        segments = list(segments)
        threads_given[len(segments)] = self.threads
        if len(segments) in (5, 6):
            both.wait()
        return edit_segments(self, segments, **options)

    monkeypatch.setattr(FakeEditor, "edit_segments", meeting)
    editor.threads = 2
    assert correct("in -o two --edits e.jsonl") == 1
    assert (read("two"), rows()) == (read("one"), expected)
    assert (threads_given[5], threads_given[2000]) == (1, 2)


@pytest.mark.parametrize("where", ["--in-place", "-o out"])
@pytest.mark.parametrize("renames", range(4))
def test_a_run_that_dies_at_any_rename_ends_alike_when_run_again(editor, monkeypatch, where, renames):
    correct(f"in {where} --min-confidence 1")
    replace, left = Path.replace, iter(range(renames))

    def dying(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        assert correct(f"in {where}") == 130
    assert correct(f"in {where} --edits e.jsonl") == 0
    assert read("out" if "out" in where else "in") == CORRECTED
    assert rows() == ROWS


def test_an_original_that_changes_meanwhile_is_kept(editor, monkeypatch):
    def meddling(segments, **options):
        edits = [[] for _ in segments]
        write({"in/a.txt": "mine"})
        return edits

    monkeypatch.setattr(editor, "edit_segments", meddling)
    assert correct("in --in-place") == 1
    assert read("in")["a.txt"] == "mine"
