"""A pretrained language model as evidence. The one here is tiny, and is made on the spot."""

import json
import shutil
import sys

import numpy as np
import pytest
import torch

import redraft
from redraft.state import State

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy_pairs):
    folder = tmp_path_factory.mktemp("language-model")
    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator([target for _, target in toy_pairs(50)], 300, special_tokens=["<s>"])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, bos_token="<s>")
    torch.manual_seed(0)
    sizes = {
        "n_embd": 16,
        "n_layer": 2,
        "n_head": 2,
        "n_positions": 600,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    config = transformers.GPT2Config(vocab_size=300, initializer_range=0.3, **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def pretrained(folder, monkeypatch):
    from redraft.correction.pretrained import Pretrained

    monkeypatch.setenv("REDRAFT_FLOAT32", "1")
    return Pretrained({file.name: file.read_bytes() for file in folder.iterdir()})


def test_options_read_in_one_pass_score_as_they_do_apart(folder, pretrained):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    @torch.no_grad()
    def log_chance(text):
        tokens = torch.tensor([0, *tokenizer.encode(text)])
        return model(tokens[None]).logits[0, :-1].log_softmax(-1).gather(1, tokens[1:, None]).sum()

    # All are near the end, so that every token after them counts.
    text = "his mother said tbe man"
    questions = [(16, 19, "the"), (16, 20, ""), (16, 19, "to be"), (20, 23, "rnan"), (20, 23, "man.")]
    apart = [log_chance(text[:start] + new + text[end:]) - log_chance(text) for start, end, new in questions]
    np.testing.assert_allclose(pretrained.gains(text, questions)[:, 1], apart, atol=1e-3)


def test_text_of_more_tokens_than_the_model_has_places_is_scored(pretrained):
    assert np.isfinite(pretrained.gains("😀" * 500 + "\ud800", [(0, 1, "a"), (440, 500, "b")])).all()


def test_a_model_stands_alone_and_can_be_trained_on(folder, toy_pairs, tmp_path, monkeypatch):
    borrowed = shutil.copytree(folder, tmp_path / "borrowed")
    trained = redraft.train(toy_pairs(40), language_model=borrowed, threads=1)
    trained.save(tmp_path / "model")
    shutil.rmtree(borrowed)
    editor = redraft.load(tmp_path / "model")
    drafts = [draft for draft, _ in toy_pairs(20, seed=1)]
    assert list(editor.correct_many(drafts)) == list(trained.correct_many(drafts))
    assert editor.correct("tbe rnan said").text == "the man said"

    states = [State.of("\n".join(drafts))]
    searched = editor.proposers_alone().proposer.propose(states)
    assert set(editor.proposer.propose(states).replacement) < set(searched.replacement)

    decision = {"line": 1, "start": 0, "end": 3, "old": "tbe", "new": "the", "before": "", "after": " man"}
    (tmp_path / "review.jsonl").write_text(json.dumps(decision | {"decision": "reject"}))
    taught = redraft.train(from_model=editor, feedback=tmp_path / "review.jsonl", threads=1)
    assert taught.correct("tbe man").edits == []
    further = redraft.train(toy_pairs(10), from_model=editor, threads=1)
    for network in "first_opinion", "q_network":
        assert np.array_equal(further.weights[network]["body.centre"], editor.weights[network]["body.centre"])

    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.delitem(sys.modules, "redraft.correction.pretrained")
    with pytest.raises(redraft.UsageError, match="needs an extra"):
        redraft.load(tmp_path / "model")


def test_weights_in_a_pickle_are_refused(folder, toy_pairs, tmp_path):
    pickled = shutil.copytree(folder, tmp_path / "pickled", ignore=shutil.ignore_patterns("*.safetensors"))
    weights = transformers.AutoModelForCausalLM.from_pretrained(folder).state_dict()
    torch.save(weights, pickled / "pytorch_model.bin")
    with pytest.raises(redraft.DataError, match="safetensors"):
        redraft.train(toy_pairs(20), language_model=pickled)
