"""Training on other kinds of data, and the ways of going on from a model."""

import json
import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import redraft
from redraft.reviewing.context import REACH
from redraft.state import State


def errors(editor, pairs):
    return redraft.evaluate(editor, pairs).editor.cer.value


def test_a_seed_repeats(toy_pairs):
    first, again, other = (
        redraft.train(toy_pairs(12), seed=seed, threads=1).to_folder() for seed in (1, 1, 2)
    )
    assert first == again
    assert first.files["tagger.safetensors"] != other.files["tagger.safetensors"]


def test_a_model_that_cannot_help_says_so_and_makes_no_edits(caplog):
    chance = random.Random(0)
    drafts = ["".join(chance.choices("abcdefgh", k=8)) for _ in range(60)]
    editor = redraft.train(
        [(d, d.replace(chance.choice(d), chance.choice("abcdefgh"))) for d in drafts], threads=1
    )
    assert "make no edits" in caplog.text
    assert not any(revision.edits for revision in editor.correct_many(drafts))


def test_a_model_of_single_words_corrects_running_text_and_keeps_what_it_never_saw():
    table = {
        "vnd": "und",
        "jch": "ich",
        "seyn": "sein",
        "haus": "haus",
        "das": "das",
        "thal": "tal",
        "im": "im",
    }
    editor = redraft.train(random.Random(0).choices(list(table.items()), k=400), threads=1)
    assert editor.correct("Jch, vnd (das) THAL: seyn Haus!").text == "Ich, und (das) TAL: sein Haus!"


def test_a_script_with_no_spaces_and_thousands_of_characters():
    chance = random.Random(0)
    characters = [chr(0x4E00 + number) for number in range(3000)]
    misread = dict(zip(characters[:5], characters[5:10], strict=True))

    def pair():
        target = [
            chance.choice(characters[:5] if chance.random() < 0.2 else characters[10:]) for _ in range(30)
        ]
        return "".join(misread.get(c, c) if chance.random() < 0.5 else c for c in target), "".join(target)

    report = redraft.evaluate(
        redraft.train([pair() for _ in range(200)], threads=1), [pair() for _ in range(50)]
    )
    assert report.editor.cer.value < report.unchanged.cer.value / 2


def test_going_on_learns_new_characters_and_keeps_the_old(corrector, toy_pairs):
    new = [(f"{draft} caf3", f"{target} café") for draft, target in toy_pairs(40, seed=5)]
    editor = redraft.train(np.array(new), from_model=corrector, threads=1)
    assert editor.correct("tbe rnan said caf3").text == "the man said café"
    assert errors(editor, toy_pairs(100, seed=6)) < 1


def test_right_text_alone_is_enough_to_start(toy_pairs):
    editor = redraft.train(text=[target for _, target in toy_pairs(200)], threads=1)
    report = redraft.evaluate(editor, toy_pairs(100, seed=1))
    assert report.editor.cer.value < report.unchanged.cer.value / 2


def test_a_reward_alone_changes_what_is_edited_within_its_allowance(corrector, toy_pairs):
    drafts, scored = [draft for draft, _ in toy_pairs(400, seed=7)], []

    def likes_rn(drafts, outputs):
        scored.extend(outputs)
        return [3 * output.count("rn") + output.split().count("the") for output in outputs]

    editor = redraft.train(drafts, from_model=corrector, reward=likes_rn, threads=1)
    assert editor.correct("tbe rnan and his motber").text == "the rnan and his mother"
    assert len(scored) <= 0.2 * len("".join(drafts))
    assert editor.proposer is corrector.proposer


def test_a_built_in_reward_is_chosen_by_name(corrector, toy_pairs):
    keeping = [(draft, draft) for draft, _ in toy_pairs(200)]
    editor = redraft.train(keeping, from_model=corrector, reward="edit-distance", threads=1)
    assert editor.correct("tbe rnan", min_confidence=0).edits == []


def test_a_reward_sees_a_few_pages_as_they_were_given(corrector, toy_pairs):
    pages = dict(tuple(map("\n".join, zip(*toy_pairs(20, seed), strict=True))) for seed in range(3))

    def closeness(drafts, outputs):
        return list(map(Levenshtein.similarity, map(pages.__getitem__, drafts), outputs))

    editor = redraft.train(list(pages), from_model=corrector, reward=closeness, threads=1)
    assert editor.correct("tbe man").text == "the man"


@pytest.mark.parametrize(
    ("faulty", "complaint"),
    [
        (lambda drafts, outputs: 1 / 0, "raised ZeroDivisionError"),
        (lambda drafts, outputs: [float("nan")] * len(outputs), "returned NaN"),
        (lambda drafts, outputs: [0] * (len(outputs) + 1), r"returned \d+ scores for"),
        (lambda drafts, outputs: None, "returned None"),
        (lambda drafts, outputs: outputs, "not a number"),
    ],
)
def test_a_faulty_reward_is_named(corrector, toy_pairs, faulty, complaint):
    with pytest.raises(redraft.DataError, match=f"the reward .*lambda.*{complaint}"):
        redraft.train([draft for draft, _ in toy_pairs(50)], from_model=corrector, reward=faulty)


def review_file(path, editor, texts, decide):
    rows = [
        {name: getattr(edit, name) for name in ("line", "start", "end", "old", "new")}
        | {"before": text[: edit.start][-REACH:], "after": text[edit.end :][:REACH]}
        | decide(edit)
        for text in texts
        for edit in editor.correct(text).edits
    ]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def test_a_rejected_edit_is_not_made_again_in_its_context(corrector, tmp_path):
    feedback = review_file(
        tmp_path / "review.jsonl",
        corrector,
        ["tbe rnan said"],
        lambda edit: {"decision": "reject" if edit.old == "tbe" else "accept"},
    )
    redraft.train(from_model=corrector, feedback=feedback).save(tmp_path / "model")
    assert redraft.load(tmp_path / "model").correct("tbe rnan said", min_confidence=0).text == "tbe man said"


def test_rejections_carry_over_to_new_text(corrector, toy_pairs, tmp_path):
    feedback = review_file(
        tmp_path / "review.jsonl",
        corrector,
        [draft for draft, _ in toy_pairs(200, seed=8)],
        lambda edit: {"decision": "reject" if "rn" in edit.old else "accept"},
    )
    editor = redraft.train(from_model=corrector, feedback=feedback, threads=1)
    assert editor.correct("wine for tbe rnan and sorne bread").text == "wine for the rnan and sorne bread"


def test_retyped_text_becomes_a_correction(corrector, tmp_path):
    feedback = review_file(
        tmp_path / "review.jsonl",
        corrector,
        ["the rnan said"],
        lambda edit: {"decision": "accept", "proposed": edit.new, "new": "Ørnan"},
    )
    editor = redraft.train(from_model=corrector, feedback=feedback)
    assert "Ørnan" in editor.proposer.propose([State.of("both rnan went")]).replacement
    assert "man" not in editor.correct("the rnan said").text.split()


def test_accepting_a_capital_does_not_change_how_it_is_read(corrector, tmp_path):
    retyped = {"decision": "accept", "proposed": "man", "new": "Ronan"}
    feedback = review_file(tmp_path / "review.jsonl", corrector, ["the rnan"], lambda edit: retyped)
    alphabet = redraft.train(from_model=corrector, feedback=feedback).proposer.alphabet
    assert alphabet.read("Rnan").symbols.tolist() == alphabet.read("rnan").symbols.tolist()


def test_what_only_the_slider_decided_teaches_nothing(corrector, tmp_path):
    undecided = {"decision": "reject", "by_slider": True}
    feedback = review_file(tmp_path / "review.jsonl", corrector, ["tbe rnan"], lambda edit: undecided)
    with pytest.raises(redraft.DataError, match="nobody accepted or rejected"):
        redraft.train(from_model=corrector, feedback=feedback)


@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_the_gymnasium_environment(corrector, toy_pairs):
    checker = pytest.importorskip("gymnasium.utils.env_checker")
    from redraft.environment import EditingEnv

    checker.check_env(EditingEnv(corrector, toy_pairs(20)))
    environment = EditingEnv(corrector, [("tbe man", "the man")])
    _, info = environment.reset(seed=0)
    _, reward, stopped, _, info = environment.step(1 + info["edits"].index((0, 3, "the")))
    assert (reward, stopped, info["text"]) == (2, False, "the man")
    assert environment.step(0)[1:3] == (0, True)
