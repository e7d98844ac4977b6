"""What a trained corrector promises about any text."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redraft
from redraft.correction.evidence import MEASURES, NEARBY, UNKNOWN_WORDS
from redraft.passages import PASSAGE_LENGTH
from redraft.state import State

FRAGMENTS = [
    "tbe",
    "rnan",
    "rno-",
    "tber",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "e\u0301",
    "😀",
    "\ud800",
    "\0",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=20).map("".join)


def test_it_learns(corrector, toy_pairs):
    report = redraft.evaluate(corrector, toy_pairs(200, seed=1))
    assert report.editor.wer.value < report.unchanged.wer.value / 10


def test_a_revision_tells_its_edits_and_steps(corrector):
    revision = corrector.correct("Tbe rnan said")
    assert revision.text == "The man said"
    assert [(e.line, e.start, e.end, e.old, e.new) for e in revision.edits] == [
        (1, 0, 3, "Tbe", "The"),
        (1, 4, 8, "rnan", "man"),
    ]
    assert all(0.5 < edit.confidence <= 1 for edit in revision.edits)
    assert revision.steps[0].q >= revision.steps[1].q > 0


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_edits_rebuild_the_output(corrector, text):
    revision = corrector.correct(text, min_confidence=0)
    parts = re.split(r"(\r\n|\r|\n)", text)
    limits = {}
    for edit in reversed(revision.edits):
        line = parts[2 * edit.line - 2]
        assert line[edit.start : edit.end] == edit.old != edit.new
        assert edit.end <= limits.get(edit.line, len(line))
        limits[edit.line] = edit.start
        parts[2 * edit.line - 2] = line[: edit.start] + edit.new + line[edit.end :]
    assert "".join(parts) == revision.text


@pytest.mark.parametrize(
    "frame",
    [
        "{}",
        "{}\n",
        "  {}\t \r\n\r\n",
        "😀 {} 😀",
        "“{}”",
        "日本語 {} привет",
        "tbé {}\u00a0\u2028",
        "\x1b{}\0",
    ],
)
def test_what_is_not_edited_comes_back_as_it_was(corrector, frame):
    assert corrector.correct(frame.format("tbe  rnan")).text == frame.format("the  man")


def test_batches_and_threads_change_nothing(corrector_folder, toy_pairs):
    texts = [draft for draft, _ in toy_pairs(300, seed=2)]
    texts += ["", "\n".join(texts * 2), " ".join(texts)]
    alone = list(map(redraft.load(corrector_folder, threads=1).correct, texts))
    editor = redraft.load(corrector_folder, threads=3)
    assert list(editor.correct_many(texts)) == alone
    assert list(editor.correct_many(texts[::-1])) == alone[::-1]


def test_many_texts_are_read_lazily(corrector):
    endless = iter(lambda: "tbe rnan", None)
    assert next(corrector.correct_many(endless)).text == "the man"


@pytest.mark.parametrize("space", [" ", ""])
def test_a_line_may_be_longer_than_a_passage(corrector, space):
    text = f"{f'said{space}' * PASSAGE_LENGTH} tbe rnan"
    assert corrector.correct(text, min_confidence=0.5).text.endswith(" the man")


def test_a_hyphenated_word_is_judged_whole(corrector):
    assert corrector.correct("his mo-\nther said").edits == []
    assert (
        corrector.correct("his rno-\n  ther and both bro-\ntbers").text
        == "his mo-\n  ther and both bro-\nthers"
    )


def test_decomposed_accents_do_not_shift_edits(corrector):
    text = "été tbe rnan"
    revision = corrector.correct(unicodedata.normalize("NFD", text))
    assert revision.text == unicodedata.normalize("NFD", "été the man")


@pytest.mark.parametrize("pattern", ["rnan", "a", re.compile(r"\S+$")])
def test_protected_spans_stay(corrector, pattern):
    revision = corrector.correct("tbe rnan", protect=pattern)
    assert (revision.text, len(revision.steps)) == ("the rnan", 1)


def test_a_higher_threshold_only_removes_edits(corrector):
    text = "tbe rnan sbid thct bis motber hbd bougbt a smqll bome"
    edits = corrector.correct(text, min_confidence=0).edits
    middle = sorted(edit.confidence for edit in edits)[len(edits) // 2]
    assert corrector.correct(text, min_confidence=middle).edits == [
        e for e in edits if e.confidence >= middle
    ]


@pytest.mark.parametrize("options", [{"min_confidence": 2}, {"protect": "("}, {"source": "la source"}])
def test_a_wrong_call_is_refused(corrector, options):
    with pytest.raises(redraft.RedraftError):
        corrector.correct("tbe", **options)


def test_listed_words_are_accepted_and_offered(corrector):
    editor = corrector.with_words(["rnan, hammer"])
    assert editor.correct("tbe rnan").text == "the rnan"
    offered = editor.proposer.propose([State.of("the hamrner")])
    assert offered.features[offered.replacement.index("hammer"), UNKNOWN_WORDS] == 0
    assert corrector.correct("rnan").text == "man"


def test_steps_count_from_the_start_of_their_line(corrector):
    (step,) = corrector.correct("the man said\n\nhis motber").steps
    assert (step.line, step.start, step.end, step.old) == (3, 4, 10, "motber")


def test_a_repeated_line_does_not_vouch_for_its_errors(corrector):
    features = [
        corrector.proposer.propose([State.of("said tbe rnan to them\n" * times)]).features
        for times in (1, 50)
    ]
    assert features[0][:, MEASURES + NEARBY].min() == features[1][:, MEASURES + NEARBY].min() == 0
