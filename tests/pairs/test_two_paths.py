import logging
import random
import textwrap
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redraft
from redraft.edits import Pair
from redraft.errors import DataError, UsageError
from redraft.pairs import read_pairs
from redraft.pairs.lines import align_lines
from redraft.pairs.names import match_names

REAL = Path(__file__).parents[3] / "shared" / "formats" / "pairs"
LINES = [
    Pair("Tbe ferry left the harbour at a quarter past", "The ferry left the harbour at a quarter past"),
    Pair("six, with nine passcngers and a goat on", "six, with nine passengers and a goat on"),
    Pair("board. Nobody had tbought to ask who would", "board. Nobody had thought to ask who would"),
    Pair("feed it during the long crossing to tbe", "feed it during the long crossing to the"),
    Pair("islands, so the rnate gave up his lunch.", "islands, so the mate gave up his lunch."),
]
DRAFTS, TARGETS = [pair.draft for pair in LINES], [pair.target for pair in LINES]
OTHER = ["Rain fell for three weeks without a pause,", "until every cellar in our village was full."]


def rewrapped(lines, width=30):
    return textwrap.wrap(" ".join(lines), width, break_on_hyphens=False)


def alto(lines):
    rows = ("".join(f'<String CONTENT="{escape(word)}"/>' for word in line.split()) for line in lines)
    return [f"<alto>{''.join(f'<TextLine>{row}</TextLine>' for row in rows)}</alto>"]


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")
        return path

    return write


@pytest.fixture
def paired(write):
    return lambda drafts, targets: read_pairs(
        [write("drafts.txt", drafts), str(write("targets.txt", targets))]
    )


@pytest.mark.parametrize(
    "targets",
    [
        TARGETS,
        rewrapped(TARGETS),
        [" ".join(TARGETS)],
        [*TARGETS[:2], *OTHER, *TARGETS[2:]],
        [*TARGETS[:2], "17", *TARGETS[2:]],
        [*TARGETS[3:], *TARGETS[:3]],
        ["The ferry left the har-", "bour at a quarter past", *TARGETS[1:]],
    ],
    ids=["same lines", "other breaks", "one line", "more text", "page number", "other order", "hyphen"],
)
def test_each_draft_line_finds_its_target(paired, targets):
    assert paired(DRAFTS, targets) == LINES


def test_text_that_the_target_lacks_is_no_deletion(paired):
    assert paired(DRAFTS, rewrapped(TARGETS[:2] + TARGETS[3:], 25)) == LINES[:2] + LINES[3:]
    assert paired([*DRAFTS[:2], "17", *DRAFTS[2:]], TARGETS) == LINES


def test_equal_counts_do_not_hide_a_shift(paired):
    assert paired(DRAFTS, [*TARGETS[1:], OTHER[0]]) == LINES[1:]


def test_a_hyphenated_draft_word_is_one_word(paired):
    assert paired(["Tbe ferry left the har-", "bour at a quarter past", *DRAFTS[1:]], TARGETS) == LINES


def test_line_breaks_add_no_spaces_to_chinese(paired):
    target = "今天早上天气很好我们一起去公园散步看见许多人在湖边钓鱼孩子们在草地上放风筝"
    draft = target.replace("天气", "夭气").replace("风筝", "凤筝")
    wanted = [Pair(draft[:20], target[:20]), Pair(draft[20:], target[20:])]
    assert paired([draft[:20], draft[20:]], [target[:9], target[9:27], target[27:]]) == wanted


def test_repeated_text_is_still_paired(paired):
    assert paired(DRAFTS * 5, rewrapped(TARGETS * 5)) == LINES * 5


@pytest.mark.parametrize(
    "rows",
    [
        [("vnnd", "und"), ("iz", "es"), ("ſo-", "so"), ("yhn", "ihn")],
        [("a dog runs in New York City", "ein Hund rennt in New York City"), ("two men", "zwei Männer")],
    ],
)
def test_parallel_files_pair_by_line_however_unlike(paired, rows):
    drafts, targets = zip(*rows, strict=True)
    assert paired(drafts, [*targets, ""]) == [Pair(*row) for row in rows]


def test_unlike_files_of_unequal_length_are_refused(paired):
    with pytest.raises(DataError, match=r"\(5 lines\).*\(2 lines\) share no text"):
        paired(DRAFTS, OTHER)


def test_folders_pair_by_name_and_say_what_was_left_out(write, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    write("ocr/1.alto.xml", alto(DRAFTS))
    write("gt/1.gt.txt", rewrapped(TARGETS))
    write("ocr/2.alto.xml", alto(OTHER))
    write("gt/2.gt.srt", ["1", "00:00:01,000 --> 00:00:02,000", *OTHER])
    write("ocr/3.alto.xml", alto(DRAFTS))
    write("gt/3.gt.txt", OTHER)
    write("ocr/4.alto.xml", ["<alto><broken"])
    write("gt/4.gt.txt", OTHER)
    write("ocr/5.alto.xml", alto(DRAFTS))
    pairs = read_pairs([tmp_path / "ocr", tmp_path / "gt"])
    assert pairs == LINES + [Pair(line, line, page=1) for line in OTHER]
    unmatched, unreadable, unlike, summary = caplog.messages
    assert ("5.alto" in unmatched, "4.alto" in unreadable, "3.alto" in unlike) == (True, True, True)
    assert "7 lines by content, from 2 of 4 pairs of files" in summary


def test_a_folder_pairs_with_one_long_file(write, tmp_path):
    write("ocr/1.xml", alto(DRAFTS[:2]))
    write("ocr/2.xml", alto(DRAFTS[2:]))
    assert read_pairs([tmp_path / "ocr", write("truth.txt", rewrapped(TARGETS))]) == LINES


def test_one_path_twice_is_a_wrong_call(write):
    with pytest.raises(UsageError, match="given twice"):
        read_pairs([write("drafts.txt", DRAFTS)] * 2)


@pytest.mark.parametrize(
    "names",
    [
        {"a/1.xml": "a/1.txt", "b/1.xml": "b/1.txt"},
        {"Preface_ocr_HOCR.html": "preface_gt_PAGE.xml", "index_ocr.html": "index_gt.txt"},
        {"front.tesseract.xml": "front.gt.txt", "back.tesseract.xml": "back.gt.txt"},
        {"OCR-D-OCR-TESS_0008.xml": "OCR-D-GT_0008.xml", "OCR-D-OCR-TESS_0009.xml": "OCR-D-GT_0009.xml"},
        {"tess.hocr": "sample.txt"},
    ],
)
def test_names_match_without_their_suffixes(names):
    wanted = {Path(draft): Path(target) for draft, target in names.items()}
    assert match_names(list(wanted), list(wanted.values())[::-1]) == wanted


def test_pages_of_different_volumes_do_not_match():
    drafts, targets = [Path("v1/p1.xml"), Path("v2/p1.xml")], [Path("v1/p1.txt"), Path("v3/p1.txt")]
    assert match_names(drafts, targets) == {drafts[0]: targets[0]}


def test_real_ocr_is_recovered_from_rewrapped_truth_with_gaps(paired):
    rows = read_pairs(Path(redraft.__file__).parent / "sample" / "test.tsv")
    kept = [row for row in rows if random.Random(row.target).random() > 0.1]
    pairs = paired([row.draft for row in rows], rewrapped((row.target for row in kept), 50))
    assert len(set(pairs) & set(kept)) > 0.9 * len(kept)
    assert len(pairs) <= len(kept) + 1


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(*[st.lists(st.sampled_from([*DRAFTS, *TARGETS, "\n", " ", "a", "天", "é-"])).map("".join)] * 2)
def test_alignment_invents_no_text_and_uses_none_twice(draft, target):
    pairs = align_lines(draft, target)
    for side, text in enumerate((draft, target)):
        found = ["".join(pair[side].split()) for pair in pairs]
        assert all(part in "".join(text.split()) for part in found)
        assert sum(map(len, found)) <= len("".join(text.split()))


@pytest.mark.skipif(not REAL.exists(), reason="needs the real pages")
@pytest.mark.parametrize(
    ("name", "pages", "lines"),
    [("alice", 1, 37), ("impact", 2, 50), ("kant", 2, 36), ("larex", 1, 35), ("sbb", 1, 28), ("ulb", 1, 70)],
)
def test_real_pages_pair_up_and_noise_is_rejected(name, pages, lines):
    pairs = read_pairs([REAL / name / "ocr", REAL / name / "gt"])
    assert len({pair.page for pair in pairs}) == pages
    assert len(pairs) >= lines
