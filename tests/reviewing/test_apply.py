import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from redraft.cli import main
from redraft.edits import Edit
from redraft.errors import DataError
from redraft.formats import FORMATS
from redraft.reviewing.decisions import read_decisions

SAMPLES = Path(__file__).parents[3] / "shared" / "formats"
REAL_FILES = sorted(path for kind in FORMATS for path in SAMPLES.glob(f"{kind}/*.*"))
DOCUMENTS = {
    "text": "\ufeff😀 tbe rnan\r\n\r\nlie sat",
    "tsv": "id\ttext\n1\ttbe rnan\n2\tlie\n",
    "csv": 'id,text\n1,"tbe, ""rnan""\nlie"\n',
    "jsonl": '{"id": 1, "text": "\\u00e9 tbe\\nrnan"}\n',
    "alto": '<alto><TextLine ID="l"><String CONTENT="tbe"/><SP/><String CONTENT="rnan"/></TextLine></alto>',
    "page": '<PcGts><Page><TextRegion id="r"><TextLine id="l"><TextEquiv><Unicode>tbe &amp; rnan</Unicode>'
    "</TextEquiv></TextLine></TextRegion></Page></PcGts>",
    "hocr": '<html><span class="ocr_line" id="l"><span class="ocrx_word">tbe</span></span></html>',
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n- <i>tbe</i> rnan\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>tbe &amp; rnan\n",
}
ROW = {"file": "a.txt", "line": 1, "start": 0, "end": 3, "old": "tbe", "new": "the", "confidence": 0.9}


def run(command):
    return main(command.split())


def save_rows(*changes):
    Path("e.jsonl").write_text("".join(json.dumps(ROW | change) + "\n" for change in changes))


def assert_apply_repeats_correct(path):
    assert main(["correct", "model", str(path), "-o", "corrected", "--edits", "e.jsonl"]) == 0
    assert main(["apply", "e.jsonl", str(path), "-o", "applied"]) == 0
    assert Path("applied").read_bytes() == Path("corrected").read_bytes() != Path(path).read_bytes()


@pytest.mark.parametrize("format", FORMATS)
def test_apply_gives_the_bytes_that_correct_gave(write, format):
    write({f"a.{format}": DOCUMENTS[format]})
    assert_apply_repeats_correct(f"a.{format}")


@pytest.mark.skipif(not REAL_FILES, reason="the sample files are not at ../shared/formats")
@pytest.mark.parametrize("path", REAL_FILES, ids=lambda path: path.name)
def test_so_it_does_in_real_files_that_cannot_hold_every_edit(editor, path):
    chance = random.Random(0)

    def scatter(text):
        for start in range(chance.randrange(4), len(text) + 1, 4):
            old = text[start : start + chance.randrange(5)]
            if chance.random() < 0.3:
                yield Edit(start, start + len(old), old, chance.choice(["", " ", "a", "x y", "-", "<", "ſ"]))

    editor.edit_segments = lambda segments, **_: (list(scatter(segment.text)) for segment in segments)
    assert_apply_repeats_correct(path)


def test_rejected_edits_are_left_out_and_order_does_not_matter(write):
    write({"a.txt": "tbe tbe tbe\n"})
    save_rows({"start": 8, "end": 11, "decision": "accept"}, {"start": 4, "end": 7, "decision": "reject"}, {})
    assert redraft.apply("e.jsonl", "a.txt", "b.txt").made == 2
    assert Path("b.txt").read_text() == "the tbe the\n"


@pytest.mark.parametrize(
    "row",
    [
        {"old": "thc"},
        {"old": "thc", "decision": "reject"},
        {"line": 3},
        {"old": "", "start": 9, "end": 9},
        {"id": "l1"},
        {"after": " cat\ndown"},
        {"before": "on "},
    ],
)
def test_a_changed_file_is_named_and_not_written(write, capsys, row):
    write({"a.txt": "tbe cat\nsat\n"})
    save_rows(row)
    assert run("apply e.jsonl a.txt -o b.txt") == 1
    wanted = ROW | row
    assert f"a.txt, line {wanted['line']}: the edit {wanted['old']!r} → 'the'" in capsys.readouterr().err
    assert not Path("b.txt").exists()


def test_the_other_files_are_still_written(write):
    write({"in/a.txt": "tbe", "in/b.txt": "tbe", "in/c.txt": "fine"})
    run("correct model in -o corrected --edits e.jsonl")
    write({"in/a.txt": "so tbe"})
    assert run("apply e.jsonl in -o out") == 1
    assert {path.name: path.read_text() for path in Path("out").glob("*.txt")} == {
        "b.txt": "the",
        "c.txt": "fine",
    }


def test_edits_find_their_files_in_a_folder_that_has_moved(write):
    write({"in/1/p.txt": "tbe", "in/2/p.txt": "rnan", "in/3/p.txt": "fine"})
    run("correct model in -o corrected --edits e.jsonl")
    Path("in").rename("moved")
    assert run("apply e.jsonl moved -o out") == 0
    assert [Path(f"out/{number}/p.txt").read_text() for number in "123"] == ["the", "man", "fine"]


def test_edits_are_never_given_to_a_file_by_guess(write):
    write({"in/1/a.txt": "tbe", "in/2/a.txt": "tbe"})
    save_rows({})
    with pytest.raises(DataError, match="cannot tell"):
        redraft.apply("e.jsonl", "in", "out")
    save_rows({"file": "z.txt"})
    with pytest.raises(DataError, match=r"other files, such as z\.txt"):
        redraft.apply("e.jsonl", "in", "out")


def test_new_decisions_replace_the_output_of_old_ones(write):
    write({"in/a.txt": "tbe"})
    for decision, expected in ("accept", "the"), ("reject", "tbe"):
        save_rows({"decision": decision})
        redraft.apply("e.jsonl", "in", "out")
        assert Path("out/a.txt").read_text() == expected


def test_overlapping_edits_are_refused(write):
    write({"a.txt": "tbe"})
    save_rows({}, {"start": 1, "old": "be"})
    with pytest.raises(DataError, match="overlaps"):
        redraft.apply("e.jsonl", "a.txt", "b.txt")


def test_neither_the_input_nor_the_edits_can_be_overwritten(write):
    write({"a.txt": "tbe"})
    save_rows({})
    assert run("apply e.jsonl a.txt -o a.txt") == run("apply e.jsonl a.txt -o e.jsonl") == 2
    assert run("apply e.jsonl a.txt --in-place") == 0
    assert Path("a.txt").read_text() == "the"


def test_apply_works_in_a_pipe(editor):
    save_rows({"file": "-"})
    command = [sys.executable, "-m", "redraft", "apply", "e.jsonl"]
    assert subprocess.run(command, input=b"tbe end\n", capture_output=True).stdout == b"the end\n"


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"decision": "rejected"}, '"decision" must be'),
        ({"line": "1"}, '"line" must be a whole number'),
        ({"line": 0}, "counts from 1"),
        ({"end": 4}, '"old" must be as long'),
        ({"new": None}, '"new" is missing'),
        ({"new": "a\nb"}, "no line break"),
        ({"confidence": float("nan")}, "from 0 to 1"),
    ],
)
def test_a_bad_row_is_named(editor, row, complaint):
    save_rows({}, row)
    with pytest.raises(DataError, match=f"e.jsonl, line 2: .*{complaint}"):
        read_decisions("e.jsonl")


@pytest.mark.parametrize("content", [b"<!DOCTYPE html>", b"[1]", b"\xff\xfe\xfd"])
def test_another_kind_of_file_is_named(editor, content):
    Path("e.jsonl").write_bytes(content)
    with pytest.raises(DataError, match=r"line 1: (not JSON|not a JSON object)"):
        read_decisions("e.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_edits_saved_again_on_windows_with_the_options_first(write, encoding):
    write({"a.txt": "cafe"})
    row = '{"line": 1, "start": 0, "end": 4, "old": "cafe", "new": "café"}\r\n'
    Path("e.jsonl").write_bytes(row.encode(encoding))
    assert main(["apply", "e.jsonl", "-o", "b.txt", "a.txt"]) == 0
    assert Path("b.txt").read_text("utf-8") == "café"
