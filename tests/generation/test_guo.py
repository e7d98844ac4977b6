import copy
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from redraft.candidates import Scores
from redraft.cli import main
from redraft.generation.recipes import PAPER
from redraft.learning.budget import Clock
from redraft.reproduce.guo import experiments
from redraft.reproduce.guo.algorithm import READING, Decoder, Decoding, train_decoder
from redraft.reproduce.guo.corpus import Corpus
from redraft.reproduce.guo.drafting import pretrained
from redraft.reproduce.guo.top_words import TopWords

SMALL = replace(PAPER, cells=16, batch_tokens=100)


@pytest.fixture(scope="module")
def corpus(translations):
    return Corpus.split([pair.draft for pair in translations], Path("numbers"))


@pytest.fixture(scope="module")
def base(corpus, tmp_path_factory):
    return pretrained(corpus, SMALL, 3, 10.0, tmp_path_factory.mktemp("guo") / "drafter.safetensors")


def edit_whenever_possible(states, candidates):
    ones = np.ones(len(candidates), np.float32)
    return Scores(ones, ones)


@pytest.mark.parametrize(("top", "moves"), [(1, False), (2, True)])
def test_a_greedy_draft_is_a_fixed_point_of_top_one(corpus, base, top, moves):
    decoder = Decoder(base.drafter, TopWords(base.drafter, top), edit_whenever_possible)
    finals = decoder.decode(corpus, corpus.train)
    assert any(final.steps for final in finals) == moves
    assert all(len(final.steps) <= 2 * len(final.draft.split()) for final in finals)


@pytest.mark.parametrize(("states", "changes"), [("frozen", False), ("joint", True)])
def test_the_encoder_decoder_stays_frozen_unless_trained_jointly(corpus, base, states, changes):
    before = copy.deepcopy(base.network.state_dict())
    decoding = Decoding(top=5, exploring_steps=60, states=states)
    decoder, _ = train_decoder(base.network, corpus, corpus.sample, decoding, Clock())
    used = decoder.values.__self__.network.states.state_dict()
    assert any(not torch.equal(before[name], used[name]) for name in before) == changes
    assert all(torch.equal(before[name], weight) for name, weight in base.network.state_dict().items())


def test_a_q_network_that_reads_the_source_goes_half_way_to_the_oracle(corpus, base):
    decoding = replace(READING, exploring_steps=400, adam_rate=0.02)
    decoder, _ = train_decoder(base.network, corpus, corpus.sample, decoding, Clock())
    learned = experiments.measure(decoder, corpus, corpus.unseen)
    ceiling = experiments.measure(decoder._replace(values=experiments.oracle), corpus, corpus.unseen)
    assert learned["edited"] > (learned["draft"] + ceiling["edited"]) / 2 > learned["draft"]


def test_unknown_words_match_only_in_the_lenient_score(corpus):
    sentence, output = ["one two zebra three"], ["one two <unk> three"]
    assert corpus.bleu(sentence, output) == 1 > corpus.bleu(sentence, output, strict=True)


def test_a_drafter_is_reused_only_for_the_same_training(corpus, tmp_path):
    path = tmp_path / "drafter.safetensors"
    first = pretrained(corpus, SMALL, 1, 10.0, path)
    written = path.stat().st_ino
    again = pretrained(corpus, SMALL, 1, 10.0, path)
    assert path.stat().st_ino == written
    assert torch.equal(again.network.output_bias, first.network.output_bias)
    assert not torch.equal(
        pretrained(corpus, SMALL, 2, 10.0, path).network.output_bias, first.network.output_bias
    )


def test_the_command_writes_results_and_figures(translations, tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "QUICK", experiments.Scale(3, 0.005, 16, 8, 4, 16, 4, 2))
    data = tmp_path / "sentences.txt"
    data.write_text("\n".join(pair.draft for pair in translations))
    assert main(["reproduce", "guo", "--quick", "--data", str(data), "-o", str(tmp_path / "out")]) == 0
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert all(0 <= results[split][key] <= 1 for split in ("seen", "unseen") for key in ("draft", "edited"))
    assert results["table"]["paper's recipe, top 1"]["unseen"]["steps"] == 0
    assert {"figure-2.png", "figure-3.png", "tables.md"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }


def test_too_few_sentences_are_refused(tmp_path, capsys):
    (tmp_path / "few.txt").write_text("one sentence\n")
    assert main(["reproduce", "guo", "--data", str(tmp_path / "few.txt"), "-o", str(tmp_path / "out")]) == 1
    assert "few.txt: has 1 different lines" in capsys.readouterr().err
