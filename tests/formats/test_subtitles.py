import pytest

from redraft.errors import DataError

SRT = """1
00:00:01,000 --> 00:00:02,000 X1:40
{\\an8}<i>Tbe rnan</i> & l
- MAN: 1 wi11

2
00:00:03,000 --> 00:00:04,000
l984
"""
VTT = """WEBVTT Tbe

NOTE Tbe

Tbe
00:01.000 --> 00:02.000 align:start
<v Tbe>Tbe&nbsp;rnan<00:01.500><c> said</c> -x>
"""


def test_only_what_is_said_is_text(bench):
    assert bench.segments("a.txt", SRT) == [
        ("Tbe rnan & l", True, "cue 1"),
        ("1 wi11", False, "cue 1"),
        ("l984", True, "cue 2"),
    ]
    assert bench.texts("a.txt", VTT) == ["Tbe\xa0rnan said -x>"]


def test_srt_keeps_tags_and_does_not_escape(bench):
    edited = bench.edit("a.srt", SRT, {"rnan & l": "man & I &", "1 wi11": "I will"})
    assert edited == SRT.replace("rnan</i> & l", "man</i> & I &").replace("1 wi11", "I will")


def test_vtt_escapes(bench):
    assert bench.edit("a.vtt", VTT, {"Tbe": "<The&"}) == VTT.replace(">Tbe", ">&lt;The&amp;")


@pytest.mark.parametrize(
    ("content", "changes"),
    [(SRT, {"l984": ""}), (SRT, {"wi11": "-->"}), (SRT, {"wi11": "<b>"}), (VTT, {"n s": "XYZ"})],
    ids=["empty line", "arrow", "tag", "across a timestamp"],
)
def test_edits_that_would_break_a_cue_are_skipped(bench, content, changes):
    assert bench.edit("a.txt", content, changes) == content
    assert bench.skipped == 1


def test_no_edit_leaves_an_arrow_in_vtt(bench):
    assert bench.edit("a.vtt", VTT, {"x": "-"}).count("-->") == 1


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_prose_is_not_subtitles(bench, name):
    with pytest.raises(DataError, match="--format"):
        bench.texts(name, "Only prose.\n")


@pytest.mark.parametrize("end", ["\n", "\r\r\n", "\n\n"])
@pytest.mark.parametrize("timing", ["00:00:03,000 --> 00:00:04,000", "00: 00: 03,000 -> 00: 00: 04,000"])
@pytest.mark.parametrize("number", ["11", "\ufeff11"])
def test_numbers_and_timings_of_a_loose_file_are_not_text(bench, end, timing, number):
    lines = ["10", "00:00:01,000 --> 00:00:02,000", "one", "", number, timing, "two"]
    assert bench.texts("a.srt", end.join(lines)) == ["one", "two"]
