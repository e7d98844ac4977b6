import subprocess
import sys

import numpy as np
import pytest
import torch

import redraft
from redraft.candidates import Scores
from redraft.cli import main
from redraft.edits import apply_edits
from redraft.generation.drafter import Drafter
from redraft.generation.judges import Likelihood
from redraft.generation.network import Eager, EncoderDecoder
from redraft.generation.recipes import Recipe
from redraft.generation.training import export_network


def sources_of(pairs):
    return [pair.draft for pair in pairs]


def always_edit(states, candidates):
    ones = np.ones(len(candidates), np.float32)
    return Scores(ones, ones)


@pytest.mark.parametrize("beam", [1, 4])
def test_it_translates_sentences_that_it_never_saw(writer, unseen, beam):
    texts = [revision.text for revision in writer.generate_many(sources_of(unseen), beam=beam)]
    assert np.mean([text == pair.target for text, pair in zip(texts, unseen, strict=True)]) > 0.8


def test_a_beam_finds_likelier_drafts_than_greedy_search(writer, unseen):
    torch.manual_seed(0)
    network = EncoderDecoder(Recipe(16, 0, "attention", "adam", 0.0, 0), len(writer.subwords)).eval()
    drafter = Drafter(Eager(network), writer.subwords)
    sources = [writer.subwords.encode(source) for source in sources_of(unseen)]

    def mean_likelihood(beam):
        drafts = drafter.write(sources, beam)
        return (Likelihood(drafter)(sources, drafts) / [len(draft) + 1 for draft in drafts]).mean()

    assert mean_likelihood(8) > mean_likelihood(1)


def test_the_exported_network_agrees_with_the_trained_one(writer, unseen):
    torch.manual_seed(0)
    network = EncoderDecoder(Recipe(16, 0, "attention", "adam", 0.0, 0), len(writer.subwords)).eval()
    sources, targets = ([writer.subwords.encode(pair[side]) for pair in unseen] for side in (0, 1))
    eager, exported = (
        Likelihood(Drafter(run, writer.subwords))(sources, targets)
        for run in (Eager(network), export_network(network))
    )
    assert exported == pytest.approx(eager, rel=1e-4)


def test_batching_changes_nothing(writer, unseen):
    restless = writer.with_values(always_edit, 0.0)
    sources = sources_of(unseen[:8])
    assert list(restless.generate_many(sources)) == [restless.generate(source) for source in sources]


def test_edits_rebuild_the_text_and_steps_trace_them(writer, unseen):
    revisions = list(writer.with_values(always_edit, 0.0).generate_many(sources_of(unseen[:8])))
    assert any(revision.steps for revision in revisions)
    for revision in revisions:
        assert apply_edits(revision.draft, revision.edits) == revision.text
        assert revision.draft == revision.text or revision.steps[0].round == 1


def test_a_wrong_word_is_offered_its_correction(writer):
    revision = writer.proposers_alone().correct("eins neun drei", "one two three")
    assert [(edit.old, edit.new) for edit in revision.edits] == [("neun", "zwei")]


def test_blank_lines_line_ends_and_unknown_scripts_are_safe(writer):
    assert (
        writer.generate("one two three\r\n\n \nsix four ten").text == "eins zwei drei\r\n\n \nsechs vier zehn"
    )
    assert writer.generate("").text == ""
    assert not set("⁇<\ufffd") & set(writer.generate("你好 🙂 one").text)


def test_a_seed_repeats_and_a_model_that_cannot_gain_says_so(translations, caplog):
    pairs = [pair[:2] for pair in translations[:12]]
    first, second = (redraft.train(pairs, generate=True, seed=3, threads=1) for _ in range(2))
    assert first.to_folder() == second.to_folder()
    assert "no edits" in caplog.text
    assert first.generate("one two three").edits == []


def test_the_command_generates_without_pytorch(writer_folder):
    program = (
        "import sys; from redraft.cli import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", program, "generate", writer_folder, "--trace"]
    result = subprocess.run(command, input=b"one two five\n\nsix four ten", capture_output=True, check=True)
    assert result.stdout.decode() == "eins zwei fünf\n\nsechs vier zehn"
    assert b"line 3: sechs vier zehn" in result.stderr


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("one two\n" + "one " * 600, [], 1, "line 2: has 2,400 characters"),
        ("one two\n", ["--beam", "0"], 2, "give 1 to 64"),
        ("one two\n", ["-o", "sources.txt"], 2, "is also an input"),
    ],
)
def test_bad_calls_lose_nothing(writer_folder, tmp_path, monkeypatch, capsys, text, options, status, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sources.txt").write_text(text)
    (tmp_path / "out.txt").write_text("earlier")
    assert main(["generate", str(writer_folder), "sources.txt", "-o", "out.txt", *options]) == status
    assert message in capsys.readouterr().err
    assert ((tmp_path / "sources.txt").read_text(), (tmp_path / "out.txt").read_text()) == (text, "earlier")


def test_a_saved_writer_is_the_same_writer(writer, writer_folder):
    assert redraft.load(writer_folder).to_folder() == writer.to_folder()


def test_any_white_space_reads_as_a_space(writer, unseen):
    (source,) = sources_of(unseen[:1])
    assert writer.generate(source.replace(" ", "\u00a0\t")).draft == writer.generate(source).draft
