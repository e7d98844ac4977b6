import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redraft.errors import DataError

ROWS = [["id", "draft"], ["1", 'Tbe "man", he said'], ["2", "one; two"], ["3", "café"]]
DRAFTS = [row[1] for row in ROWS[1:]]
quick = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("above", [[], [["My title"]], [["My title", ""], ["", ""]]])
def test_tables_as_spreadsheets_save_them(bench, delimiter, quoting, above):
    content = saved([*above, *ROWS, []], delimiter=delimiter, quoting=quoting)
    assert bench.texts("a.csv", content) == DRAFTS
    assert bench.edit("a.csv", content, {"Tbe": "The", "title": "x"}) == content.replace("Tbe", "The")


@pytest.mark.parametrize("column", ["2", "draft", " Draft"])
def test_a_column_by_name_or_number(bench, column):
    assert bench.texts("a.csv", "sep=;\n" + saved(ROWS, delimiter=";"), column=column) == DRAFTS


def test_data_that_says_text_is_no_header(bench):
    assert bench.texts("a.tsv", "ye\tthe\n\ntext\ttexts\n", column="1") == ["ye", "text"]
    assert bench.texts("a.tsv", "text\ttext\n", column="1") == ["text"]


@pytest.mark.parametrize("cells", [['"a', "b", 'c"'], ['"Stop"', "b", "c"], ['a"', '"', "c"]])
def test_quotation_marks_in_a_tsv_are_text(bench, cells):
    assert bench.texts("a.tsv", "".join(f"{cell}\tx\n" for cell in cells), column="1") == cells


def test_cells_do_not_read_on_but_their_lines_do(bench):
    content = 'id,text\r\n1,"a-\r\nb"\r\n2,c\r\n'
    assert bench.segments("a.csv", content) == [
        ("a-", False, "line 2"),
        ("b", True, "line 2"),
        ("c", False, "line 4"),
    ]
    assert bench.edit("a.csv", content, {"b": "B", "c": "c, d"}) == 'id,text\r\n1,"a-\r\nB"\r\n2,"c, d"\r\n'


@pytest.mark.parametrize(
    ("cell", "changes", "expected"),
    [
        ("x1+1 tbe", {"x": "=", "tbe": "the"}, "x1+1 the"),
        (" a@b", {"a": ""}, " a@b"),
        ("ab=1", {"a": "", "b": ""}, "a=1"),
        ("=SUM(A1)", {"A1": "Al"}, "=SUM(A1)"),
        ("- tbe", {"tbe": "the"}, "- the"),
    ],
)
def test_no_edit_makes_or_changes_a_formula(bench, cell, changes, expected):
    assert bench.edit("a.csv", f"id,text\n1,{cell}\n", changes) == f"id,text\n1,{expected}\n"


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.tsv", "a\tb\n", None, "--column: a number from 1 to 2"),
        ("a.csv", "id,text\n1,a\n", "body", "no column 'body'; choose one of 'id', 'text'"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", None, "line 3: 3 columns"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', None, "line 3: a quoted cell"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', None, "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "a"}\n', None, "line 2: no text in a field 'text'"),
        ("a.jsonl", "[1]\n", None, "line 1: not a JSON object"),
    ],
)
def test_bad_tables_name_the_cause(bench, name, content, column, message):
    with pytest.raises(DataError, match=message):
        bench.texts(name, content, column=column)


def test_json_keeps_its_spelling(bench):
    content = '{ "a":{"text":"tbe"}, "text" :"\\ud83d\\ude00 \\/ tbe\\ncafe","n":1.50}\n\n{"text": null}\n'
    expected = content.replace("/ tbe", '/ \\"the').replace("cafe", "caf\\u00e9")
    assert bench.edit("a.jsonl", content, {"tbe": '"the', "afe": "afé"}) == expected


CELL = st.text('ab ,;"\\é😀\n', max_size=8)
NEW = st.text('c ,;"\\é', max_size=3)


@quick
@given(st.lists(CELL, min_size=1, max_size=4), NEW, st.sampled_from(",;"))
def test_an_edited_csv_parses_to_the_edited_cells(bench, cells, new, delimiter):
    content = saved([["id", "text"], *(["1", f"{cell}X"] for cell in cells)], delimiter=delimiter)
    rows = csv.reader(io.StringIO(bench.edit("a.csv", content, {"X": new})), delimiter=delimiter)
    assert [row[1] for row in rows][1:] == [cell + new for cell in cells]


@quick
@given(CELL, NEW, st.booleans())
def test_edited_json_parses_to_the_edited_string(bench, cell, new, only_ascii):
    content = json.dumps({"id": cell, "text": f"{cell}X{cell}"}, ensure_ascii=only_ascii)
    assert json.loads(bench.edit("a.jsonl", content, {"X": new})) == {"id": cell, "text": cell + new + cell}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_tables_in_the_encodings_of_windows(bench, encoding):
    record = '{"text": "caf\xe9"}\r\n'
    for name, content in ("a.csv", saved(ROWS)), ("a.tsv", saved(ROWS, delimiter="\t")), ("a.jsonl", record):
        edited = bench.edit(name, content.encode(encoding), {"café": "thé"})
        assert edited == content.replace("café", "thé").encode(encoding)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("header", [[], ["text"]])
@pytest.mark.parametrize("cells", [["Tbe a, b", "c, d", "e"], ["Tbe a; b", "c", "d; e, f", "g; h"]])
def test_one_column_keeps_its_commas_and_semicolons(bench, delimiter, header, cells):
    cells = [*cells, 'a "quotation"']
    content = saved(([cell] for cell in header + cells), delimiter=delimiter)
    assert bench.texts("a.csv", content) == cells
    assert bench.edit("a.csv", content, {"Tbe": "The"}) == content.replace("Tbe", "The")


def test_one_column_under_its_name_may_have_a_comma_in_every_row(bench):
    assert bench.texts("a.csv", "text\na, b\nc, d\n") == ["a, b", "c, d"]
