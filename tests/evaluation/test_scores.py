import subprocess
import sys
from pathlib import Path

import pytest
import sacrebleu

from redraft.errors import DataError, UsageError
from redraft.evaluation import System, evaluate
from redraft.evaluation.scores import Scorer, fixed_and_broken
from redraft.pairs import read_pairs

BLN600 = Path(__file__).parents[3] / "shared" / "data" / "ocr-bln600"
ROWS = [("tbe rnan", "the man"), ("a cat", "a cat"), ("tbe dag", "the dog"), ("no", "no")]


def test_three_systems_stand_side_by_side(editor):
    report = evaluate(editor, ROWS)
    systems = report.unchanged, report.proposers, report.editor
    assert [system.cer.value for system in systems] == pytest.approx([500 / 21, 200 / 21, 100 / 21])
    assert [system.wer.value for system in systems] == pytest.approx([400 / 7, 200 / 7, 100 / 7])
    assert [system.exact.value for system in systems] == [50, 50, 75]
    assert [(system.words_fixed, system.words_broken) for system in systems] == [(0, 0), (3, 1), (3, 0)]
    assert [system.rows_worse for system in systems] == [0, 25, 0]
    assert report.editor.characters_per_second > 0
    assert report.editor.bleu is None


def test_the_threshold_moves_only_the_editor_and_only_here(editor):
    report = evaluate(editor, ROWS, min_confidence=0.8)
    assert (report.editor.words_fixed, report.proposers.words_fixed, report.min_confidence) == (2, 3, 0.8)
    assert editor.policy.min_confidence == 0.5
    with pytest.raises(UsageError):
        evaluate(editor, ROWS, min_confidence=2)


def test_rows_are_corrected_as_one_document(editor):
    drafts = ["a rn-", "an and\ntbe dog", "tbe end"]
    outputs = evaluate(editor, [(draft, "target") for draft in drafts]).editor.outputs
    assert outputs == ["a m-", "an and\nthe dog", "the end"]
    assert "\n".join(outputs) == editor.correct("\n".join(drafts)).text


def test_intervals_repeat_and_narrow_with_more_rows(editor):
    few, again, many = (evaluate(editor, ROWS * times).editor.cer for times in (5, 5, 80))
    assert few == again
    assert few.interval[0] < many.interval[0] < many.value < many.interval[1] < few.interval[1]
    assert many.change_interval[0] < many.change < many.change_interval[1] < 0


def test_the_change_is_paired_by_row(editor):
    cer = evaluate(editor, ROWS, min_confidence=1).editor.cer
    assert cer.interval[0] < cer.interval[1]
    assert cer.change_interval == (0, 0)


@pytest.mark.parametrize("needs_source", [True, False])
def test_bleu_and_ter_are_sacrebleus(editor, needs_source):
    editor.needs_source = needs_source
    targets = ["Then the man went home, alone.", "Yes", "the cat sat on a mat all day"]
    drafts = ["then tbe rnan went home alone.", "No", "all day tbe cat sat on a mat"]
    system = evaluate(editor, zip(["source"] * 3, drafts, targets, strict=True)).editor
    ter = sacrebleu.TER(case_sensitive=True).corpus_score(system.outputs, [targets])
    assert system.bleu.value == pytest.approx(sacrebleu.corpus_bleu(system.outputs, [targets]).score)
    assert system.ter.value == pytest.approx(ter.score)


def test_a_writer_is_compared_with_its_own_drafts(editor):
    class Writer(type(editor)):
        def generate_many(self, sources):
            return self.correct_many({"der Mann": "tbe man"}[source] for source in sources)

    report = evaluate(Writer(editor.proposer, editor.values, editor.policy), [("der Mann", "the man")])
    assert (report.unchanged.outputs, report.editor.outputs) == (["tbe man"], ["the man"])
    assert (report.unchanged.ter.value, report.editor.ter.value) == (50, 0)


def test_missing_sources_or_targets_are_refused(editor):
    with pytest.raises(DataError, match="no targets"):
        evaluate(editor, [])
    editor.needs_source = True
    with pytest.raises(DataError, match="three columns"):
        evaluate(editor, ROWS)


@pytest.mark.parametrize(
    ("draft", "output", "wanted"),
    [
        ("a b c", "a b c", (0, 0)),
        ("ab c", "a b c", (2, 0)),
        ("a b x", "b c", (1, 1)),
        ("a a b c", "a b c", (0, 0)),
    ],
)
def test_fixed_and_broken_count_words_of_the_target(draft, output, wanted):
    assert fixed_and_broken(draft, output, "a b c") == wanted


@pytest.mark.skipif(not BLN600.exists(), reason="needs the benchmark data")
def test_published_outputs_get_their_known_scores():
    drafts, targets, *_ = zip(*read_pairs(BLN600 / "test.tsv"), strict=True)
    outputs = (BLN600 / "peers" / "llama-2-13b.txt").read_text("utf-8").split("\n")[:-1]
    system = System.of(Scorer(drafts, targets), outputs, None)
    assert f"{system.cer} {system.wer} {system.exact:.1f} {system.rows_worse:.1f}" == "5.55 8.67 54.9 8.8"


def test_evaluation_does_not_import_pytorch():
    check = "import sys, redraft.evaluation.page; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
