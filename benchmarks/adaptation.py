"""Teach a model trained on ocr-bln600 without giving it targets: by a reward, or by a review."""

import json
import os
import random
import tempfile
import time
from pathlib import Path

from example_rewards import capitalised
from harness import evaluate, parser, redraft, rows, write_lines
from rapidfuzz.distance import Levenshtein

from redraft import load
from redraft.edits import Segment, apply_edits
from redraft.evaluation.scores import character_errors, fixed_and_broken
from redraft.reviewing.context import REACH

THRESHOLDS = [step / 20 for step in range(20)]
DECISIONS = 500


def edits_of(model, pairs, **options):
    return list(load(model).edit_segments([Segment(draft) for draft, _ in pairs], **options))


def outcome(pairs, edits, threshold=0.0):
    """CER and words broken. A higher threshold only removes edits, so one run serves them all."""
    errors = broken = 0
    for (draft, target), row in zip(pairs, edits, strict=True):
        output = apply_edits(draft, [edit for edit in row if edit.confidence >= threshold])
        errors += character_errors(output, target)
        broken += fixed_and_broken(draft, output, target)[1]
    return round(100 * errors / sum(len(target) for _, target in pairs), 3), broken


def helps(draft, target, edit):
    return character_errors(apply_edits(draft, [edit]), target) < character_errors(draft, target)


def train_on_reward(model, reward, pairs, folder):
    drafts = write_lines(folder / "drafts.txt", (draft for draft, _ in rows(pairs)))
    here = {"cwd": Path(__file__).parent, "env": os.environ | {"REWARD_PAIRS": str(pairs.resolve())}}
    redraft(
        "train",
        drafts,
        "--from",
        model,
        "--reward",
        f"example_rewards:{reward}",
        "-o",
        folder / "new",
        **here,
    )
    return folder / "new"


def names(model, data, split, folder):
    pairs = rows(data / "ocr-bln600" / f"{split}.tsv")
    practice = data / "ocr-bln600" / "train.tsv"
    changes, fixes = [], []
    for each in model, train_on_reward(model, "spare_names", practice, folder):
        made = [(pair, edit) for pair, row in zip(pairs, edits_of(each, pairs), strict=True) for edit in row]
        spared = [(pair, edit) for pair, edit in made if not capitalised(edit.old) - capitalised(edit.new)]
        changes.append(len(made) - len(spared))
        fixes.append({(edit.line, edit.start, edit.new) for pair, edit in spared if helps(*pair, edit)})
    print(f"capitalised words changed: {changes}, {1 - changes[1] / changes[0]:.1%} gone")
    print(f"other fixes: {list(map(len, fixes))}, {len(fixes[0] & fixes[1]) / len(fixes[0]):.1%} kept")


def black_box(model, data, split, folder):
    scored = data / "ocr-icdar2017-en" / f"{split}.tsv"
    pairs = rows(scored)
    edits = edits_of(model, pairs, min_confidence=0)
    best = min(outcome(pairs, edits, threshold)[0] for threshold in THRESHOLDS)
    report = evaluate(train_on_reward(model, "hidden_targets", scored.with_name("train.tsv"), folder), scored)
    cer = report["editor"]["cer"]["value"]
    print(f"CER unchanged {report['unchanged']['cer']['value']:.3f}, at the best threshold {best}")
    print(f"after the reward {cer:.3f}, {1 - cer / best:.1%} fewer errors")


def simulated_review(model, pairs, seed):
    """Decisions on the edits and near misses of some passages, answered from the targets."""
    pairs = random.Random(seed).sample(pairs, 60)
    floor = load(model).policy.min_confidence / 2
    offered = [
        (pair, edit)
        for pair, row in zip(pairs, edits_of(model, pairs, min_confidence=floor), strict=True)
        for edit in row
    ]
    for (draft, target), edit in random.Random(seed).sample(offered, DECISIONS):
        words = [
            Levenshtein.distance(text.split(), target.split()) for text in (apply_edits(draft, [edit]), draft)
        ]
        yield {
            **{name: getattr(edit, name) for name in ("line", "start", "end", "old", "new", "confidence")},
            "decision": "accept" if helps(draft, target, edit) and words[0] <= words[1] else "reject",
            "before": draft[: edit.start][-REACH:],
            "after": draft[edit.end :][:REACH],
        }


def review(model, data, split, folder):
    pairs = rows(data / "ocr-icdar2017-en" / f"{split}.tsv")
    edits = edits_of(model, pairs, min_confidence=0)
    print("CER and words broken, before:", outcome(pairs, edits, load(model).policy.min_confidence))
    for seed in range(3):
        decisions = list(simulated_review(model, rows(data / "ocr-icdar2017-en" / "train.tsv"), seed))
        feedback = write_lines(folder / "decisions.jsonl", map(json.dumps, decisions))
        began = time.monotonic()
        redraft("train", "--from", model, "--feedback", feedback, "-o", folder / "new")
        seconds = time.monotonic() - began
        right = [
            sum((d["confidence"] >= t) == (d["decision"] == "accept") for d in decisions) for t in THRESHOLDS
        ]
        tuned = THRESHOLDS[right.index(max(right))]
        learned = outcome(pairs, edits_of(folder / "new", pairs))
        as_careful = next(t for t in [*THRESHOLDS, 2] if outcome(pairs, edits, t)[1] <= learned[1])
        print(f"reviewer {seed}: learned in {seconds:.0f} s {learned}", end="; ")
        print(f"threshold tuned to {tuned} {outcome(pairs, edits, tuned)}", end="; ")
        print(f"threshold that breaks as few {outcome(pairs, edits, as_careful)}", flush=True)


def main():
    experiments = {each.__name__: each for each in (names, black_box, review)}
    arguments = parser(__doc__)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("experiments", nargs="+", choices=experiments)
    options = arguments.parse_args()
    for name in options.experiments:
        with tempfile.TemporaryDirectory() as folder:
            experiments[name](options.model.resolve(), options.data, options.split, Path(folder))


if __name__ == "__main__":
    main()
