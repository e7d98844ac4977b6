import csv
import io
import json
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

import redraft
from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.pairs import read_pairs, workbook

ROWS = [
    ('"Corne in, said tbe rnan', '"Come in, said the man'),
    ("Shc drank a café crème; it was hot", "She drank a café crème; it was hot"),
    ('It cost £1,25O," he said', 'It cost £1,250," he said'),
    ("l2", "12"),
]
PAIRS = [Pair(*row) for row in ROWS]
HEADED = [("draft", "target"), *ROWS]
NUMBERED = [(number, *row) for number, row in enumerate(ROWS)]
SHARED = Path(__file__).parents[3] / "shared" / "data"


def tabs(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def spreadsheet(rows, delimiter=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **options).writerows(rows)
    return stream.getvalue()


def records(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def xlsx(*sheets):
    book, stream = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


SAVED = {
    "lone-quotation-marks.tsv": tabs(ROWS),
    "no-extension": tabs(ROWS),
    "header.tsv": tabs(HEADED),
    "decomposed.tsv": unicodedata.normalize("NFD", tabs(ROWS)),
    "empty-rows.tsv": tabs([ROWS[0], (), ("", ""), *ROWS[1:], ()]),
    "empty-columns.tsv": tabs(("", *row, "") for row in ROWS),
    "excel-unicode.txt": spreadsheet(HEADED, "\t").encode("utf-16"),
    "commas.csv": spreadsheet(ROWS),
    "all-quoted.csv": spreadsheet(HEADED, quoting=csv.QUOTE_ALL),
    "bom.csv": spreadsheet(HEADED, ";").encode("utf-8-sig"),
    "windows.csv": spreadsheet(HEADED, ";").encode("cp1252"),
    "title.csv": spreadsheet([("OCR", ""), ("", ""), ("Before", "After"), *ROWS]),
    "german-header.csv": spreadsheet([("Vorher", "Nachher"), *ROWS], ";"),
    "target-first.csv": spreadsheet(row[::-1] for row in HEADED),
    "more-columns.csv": spreadsheet([("Sample ID", "OCR Text", "Ground_Truth"), *NUMBERED]),
    "source-is-draft.csv": spreadsheet([("source", "target"), *ROWS]),
    "fields.jsonl": records(
        {"id": f"r{n}", "target": target, "draft": draft} for n, draft, target in NUMBERED
    ),
    "unknown-fields.jsonl": records({"a": draft, "b": target} for draft, target in ROWS),
    "bare.xlsx": xlsx(ROWS),
    "title-and-notes.xlsx": xlsx([["Notes"]], [["Corrections"], [], *HEADED[:-1], ("l2", 12)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_pairs(saved, name):
    assert read_pairs(saved(name, SAVED[name])) == PAIRS


@pytest.mark.parametrize("columns", [["Roh", "sauber"], ["2", "3"]])
def test_columns_are_chosen_by_name_or_number(saved, columns):
    path = saved("pairs.csv", spreadsheet([("Nr", "roh", "Sauber"), *NUMBERED]))
    assert read_pairs(path, columns=columns) == PAIRS


def test_three_columns_start_with_the_source(saved):
    row = "un chien noir", "a blak dog", "a black dog"
    wanted = [Pair("a blak dog", "a black dog", "un chien noir")]
    assert read_pairs(saved("bare.tsv", tabs([row]))) == wanted
    assert read_pairs(saved("named.tsv", tabs([("pe", "mt", "src"), row[::-1]]))) == wanted
    assert read_pairs([row]) == wanted


def test_a_word_list_keeps_its_first_row(saved):
    rows = [("vnnd", "und"), ("iz", "es"), ("text", "text"), ("kreütter", "kräuter")]
    for start in range(3):
        assert read_pairs(saved("words.tsv", tabs(rows[start:]))) == [Pair(*row) for row in rows[start:]]


def test_another_encoding_can_be_named(saved):
    path = saved("pairs.tsv", "домь\tдом\n".encode("cp1251"))
    assert read_pairs(path, encoding="cp1251") == [Pair("домь", "дом")]


def test_a_row_with_no_target_is_no_deletion(saved, caplog):
    assert read_pairs(saved("pairs.tsv", tabs([*ROWS, ("not yet done", "")]))) == PAIRS
    assert "left out 1 rows with no draft or no target, the first on line 5" in caplog.text


REFUSED = {
    "empty.tsv": ("", "no pairs"),
    "empty.jsonl": ("", "no pairs"),
    "header-only.csv": ("draft,target\n", "no pairs"),
    "binary.tsv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "encoding"),
    "one-column.txt": ("one line\nanother line\n", "line 1: 1 column"),
    "too-many.tsv": (tabs([*ROWS, ("a", "b", "c")]), "line 5: 3 columns"),
    "too-few.tsv": (tabs([*ROWS[:2], ("a",), *ROWS[2:]]), "line 3: 1 column"),
    "ids.tsv": (tabs(NUMBERED), "column 1 holds numbers.*--columns"),
    "remarks.tsv": (tabs((*row, "checked") for row in ROWS), "3 columns.*--columns"),
    "twice.csv": (spreadsheet([("draft", "target", "target"), ("a", "b", "c")]), "several columns"),
    "broken.jsonl": ('{"draft": "a", "target": "b"}\n{"draft"\n', "line 2: not JSON"),
    "broken.xlsx": (xlsx(ROWS)[:500], "not a readable workbook"),
    "page.srt": ("1\n00:00:01,000 --> 00:00:02,000\nHello\n", "two paths"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bad_files_get_one_line_that_names_them(saved, name):
    content, message = REFUSED[name]
    with pytest.raises(DataError, match=f"{name}.*{message}") as caught:
        read_pairs(saved(name, content))
    assert "\n" not in str(caught.value)


def test_a_missing_file_or_a_lone_folder_is_refused(tmp_path):
    with pytest.raises(DataError, match="nowhere: no such file"):
        read_pairs(tmp_path / "nowhere")
    with pytest.raises(DataError, match="two paths"):
        read_pairs(tmp_path)


def test_a_workbook_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to over"):
        read_pairs(saved("large.xlsx", xlsx(ROWS)))


def test_entities_in_a_workbook_are_not_expanded(tmp_path):
    path = tmp_path / "entities.xlsx"
    with zipfile.ZipFile(io.BytesIO(xlsx(ROWS))) as plain, zipfile.ZipFile(path, "w") as changed:
        for name in plain.namelist():
            part = plain.read(name)
            if b">l2<" in part:
                part = b'<!DOCTYPE x [<!ENTITY e "l2">]>' + part.replace(b">l2<", b">&e;<")
            changed.writestr(name, part)
    with pytest.raises(DataError, match="not a readable workbook"):
        read_pairs(path)


@pytest.mark.parametrize("columns", ["ab", ["1"], ["1", "1"]])
def test_wrong_columns_are_a_wrong_call(saved, columns):
    with pytest.raises(UsageError, match="--columns"):
        read_pairs(saved("pairs.tsv", tabs(ROWS)), columns=columns)


def test_tuples_lists_arrays_and_pairs_are_taken():
    for data in (ROWS, iter(ROWS), map(list, ROWS), np.array(ROWS), PAIRS):
        assert read_pairs(data) == PAIRS
    assert read_pairs([Pair("e\u0301", page=3)]) == [Pair("é", page=3)]


@pytest.mark.parametrize(
    "second", ["ab", ("a",), ("a", None), {"draft": "a", "target": "b"}, ("s", "a", "b")]
)
def test_a_bad_tuple_is_named(second):
    with pytest.raises(DataError, match="pair 2 "):
        read_pairs([("a", "b"), second])


SAMPLE = Path(redraft.__file__).parent / "sample"


@pytest.mark.parametrize(
    "path", [*SAMPLE.glob("*.tsv"), *SHARED.glob("*/dev.tsv")], ids=lambda p: p.parent.name
)
def test_unquoted_files_read_as_if_split_on_tabs(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1]]
    assert read_pairs(path) == read_pairs(rows)


def test_columns_that_a_header_turns_round_are_named(saved, caplog):
    caplog.set_level("INFO")
    assert read_pairs(saved("pairs.tsv", tabs([("Korrektur", "OCR"), *(row[::-1] for row in ROWS)]))) == PAIRS
    assert "the draft is in the second column" in caplog.text
