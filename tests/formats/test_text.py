import io
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redraft.errors import DataError, UsageError
from redraft.formats import decoding, open_document

TEXT = "Tbe café\r\n“quoted”\rlast"
CUE = "00:00:01,000 --> 00:00:02,000\nHello\n"


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_encoding_bom_and_line_ends_stay(bench, bom, encoding):
    data = (bom + TEXT).encode(encoding)
    assert bench.texts("a.txt", data) == ["Tbe café", "“quoted”", "last"]
    assert bench.edit("a.txt", data, {"Tbe": "Thé"}) == (bom + TEXT.replace("Tbe", "Thé")).encode(encoding)


def test_only_three_line_ends_count(bench):
    assert bench.texts("a.txt", "a\x0bb\x0cc\x85d\u2028e\n\nf") == ["a\x0bb\x0cc\x85d\u2028e", "", "f"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("before", [65_534, 65_535, 200_000])
def test_a_late_accent_settles_the_encoding(bench, encoding, before):
    assert bench.texts("a.txt", ("a" * before + "é à\n").encode(encoding))[0].endswith("é à")


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "shift_jis"])
def test_any_other_encoding_can_be_named(bench, encoding):
    assert bench.edit("a.txt", "да\n".encode(encoding), {"д": "н"}, encoding=encoding) == "на\n".encode(
        encoding
    )


@pytest.mark.parametrize("name", ["klingon", "rot13", "idna"])
def test_an_unknown_encoding_is_a_wrong_call(bench, name):
    with pytest.raises(UsageError, match="no such encoding"):
        bench.texts("a.txt", "a", encoding=name)


@pytest.mark.parametrize("new", ["ſ", "\n", "\x01"])
def test_an_edit_that_cannot_be_written_is_skipped(bench, new):
    assert bench.edit("a.txt", b"caf\xe9 so", {"c": "C", "s": new}) == b"Caf\xe9 so"
    assert bench.skipped == 1


@pytest.mark.parametrize(
    ("data", "line"),
    [(b"\x89PNG\r\n\x1a\n\0\0", 3), ("é\n".encode() * 50_000 + b"\xff", 50_001)],
    ids=["binary", "damaged"],
)
def test_what_is_not_text_is_refused_with_its_line(bench, data, line):
    with pytest.raises(DataError, match=f"a.txt, line {line}: .*--encoding"):
        bench.texts("a.txt", data)


def test_a_line_past_the_limit_is_refused(bench, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_CHARACTERS", 100_000)
    with pytest.raises(DataError, match="line 2: past the limit"):
        bench.texts("a.txt", "a\n" + "b" * 200_000)


def test_a_line_of_ten_megabytes(bench):
    assert bench.edit("a.txt", "word " * 2_000_000 + "tbe", {"tbe": "the"}) == "word " * 2_000_000 + "the"


def test_output_starts_before_the_input_ends(bench):
    with open_document(bench.save("a.txt", b"line\n" * 100_000 + b"\0")) as document:
        parts = document.splice([] for _ in document.segments())
        assert next(part.data for part in parts if part.data) == b"line\n"


@pytest.mark.parametrize("name", ["mets.xml", "index.html"])
def test_other_markup_is_not_mistaken_for_text(bench, name):
    with pytest.raises(DataError, match="--format"):
        bench.texts(name, "<a>b</a>")
    assert bench.texts(name, "<a>b</a>", format="text") == ["<a>b</a>"]


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_comes_back(bench, text):
    assert bench.edit("a.txt", text, {}, format="text") == text


def test_reading_as_windows_1252_is_said_aloud(bench, caplog):
    caplog.set_level("INFO")
    bench.texts("a.txt", "да".encode("cp1251"))
    assert "read as Windows-1252" in caplog.text


@pytest.mark.parametrize("damage", [b"\xe9", b"\xc3", "“".encode()[:2]])
def test_damaged_utf_8_is_not_taken_for_windows_1252(bench, damage):
    with pytest.raises(DataError, match="line 2: a byte that is not utf-8"):
        bench.texts("a.txt", "café crème\n".encode() + damage)


def test_windows_1252_may_hold_some_utf_8_by_chance(bench):
    assert bench.texts("a.txt", "„groß“ und schön".encode("cp1252")) == ["„groß“ und schön"]


def test_a_pipe_that_is_written_bit_by_bit_shows_its_format():
    parts = iter([b"\xff", "\ufeff1\n".encode("utf-16-le")[1:], CUE.encode("utf-16-le")])
    trickle = SimpleNamespace(read=lambda size: next(parts, b""))
    head = io.BufferedReader(decoding._Pipe(trickle)).peek()
    assert head.decode("utf-16") == "1\n" + CUE
