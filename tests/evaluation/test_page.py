import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

import redraft
from redraft.cli import main
from redraft.differences import for_html, for_terminal, word_differences
from redraft.evaluation import evaluate
from redraft.evaluation.analysis import Outcome, confusions, threshold_curve

ROWS = [("tbe rnan", "the man"), ("a cat", "a cat"), ("tbe dag", "the dog")]


@settings(derandomize=True, max_examples=100, database=None)
@given(st.text("ab \n天<"), st.text("ab \n天<"))
def test_a_difference_spells_both_texts(old, new):
    pieces = list(word_differences(old, new))
    assert "".join(text for kind, text in pieces if kind != "new") == old
    assert "".join(text for kind, text in pieces if kind != "old") == new


def test_differences_mark_whole_words_and_keep_text_as_text():
    assert for_terminal("tbe old rnan", "the old man", colour=False) == "[-tbe-]{+the+} old [-rnan-]{+man+}"
    assert for_terminal("今夭好", "今天好", colour=False) == "今[-夭-]{+天+}好"
    assert for_terminal("\033[2J", "\033[2J a") == "�[2J\033[32m a\033[0m"
    fragment = BeautifulSoup(for_html("<b> &amp;", "<i> &amp;"), "html.parser")
    assert [(tag.name, tag.text) for tag in fragment.find_all()] == [("del", "<b>"), ("ins", "<i>")]


def test_confusions_are_fixed_missed_or_introduced():
    found = confusions([Outcome(1, "rnan dag cat hxt", "man dag cot hyt", "man dog cat hat")])
    assert {name: set(counts) for name, counts in found.items()} == {
        "fixed": {("rn", "m")},
        "missed": {("a", "o"), ("x", "a")},
        "introduced": {("o", "a")},
    }


def test_the_curve_agrees_with_runs_at_each_threshold(editor):
    drafts, targets = zip(*ROWS, strict=True)
    curve = threshold_curve(list(editor.correct_many(drafts, min_confidence=0)), targets, [0, 0.5, 0.8, 1])
    assert len({point[1:] for point in curve}) == 4
    for point in curve:
        system = evaluate(editor, ROWS, min_confidence=point.threshold).editor
        assert (system.words_fixed, system.words_broken) == point[1:]


def test_the_page_is_self_contained_and_shows_markup_as_text(editor):
    markup = '<img src="x"><script>1</script>'
    rows = [*ROWS, (f"tbe {markup}", f"the {markup}"), (f"cat {markup}", "cat"), ("a <hr> b", "a b")]
    page = BeautifulSoup(evaluate(editor, rows, min_confidence=0).to_html(), "html.parser")
    assert not page.select("script, img, hr, link, [src], [href]")
    assert markup in page.text
    assert "<hr>" in page.text
    assert "Row 2: character errors up by 1" in page.text
    assert "Row 1: character errors down by 3" in page.text


def test_a_page_needs_no_edits(editor):
    assert "No row was made better" in evaluate(editor, [("same", "same")]).to_html()


@pytest.fixture
def command(editor, tmp_path, monkeypatch):
    monkeypatch.setattr("redraft.loading.load", lambda path, threads: editor)
    assert redraft.load("model", None) is editor
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test.tsv").write_text("".join(f"{draft}\t{target}\n" for draft, target in ROWS))
    return lambda *options: main(["evaluate", "model", "test.tsv", *options])


def test_the_command_prints_a_table_or_json_and_writes_the_page(command, capsys, tmp_path):
    assert command() == 0
    assert ["Words", "broken", "1", "0"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    assert command("--json", "--html", "report.html", "--min-confidence", "0.8") == 0
    assert json.loads(capsys.readouterr().out)["editor"]["words_fixed"] == 2
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("page", ["test.tsv", "model/model.json"])
def test_the_page_never_replaces_an_input(command, capsys, page):
    assert command("--html", page) == 2
    assert "is an input" in capsys.readouterr().err
