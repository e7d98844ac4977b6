"""`train`, `correct` and model folders through the command line, on good input and bad."""

import errno
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import redraft
from redraft.cli import COMMANDS, main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, toy_pairs, corrector_folder):
    monkeypatch.chdir(tmp_path)
    Path("pairs.tsv").write_text("".join(f"{draft}\t{target}\n" for draft, target in toy_pairs(40)))
    Path("page.txt").write_bytes(b"tbe rnan\r\nsaid")
    shutil.copytree(corrector_folder, "model")


@pytest.fixture
def fails(capsys):
    def run(command, status=1):
        assert main(command.split()) == status
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return run


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_train_replaces_a_model_and_correct_uses_it():
    before = contents("model")
    assert main(["train", "pairs.tsv", "-o", "model", "--dev", "pairs.tsv", "--threads", "1"]) == 0
    assert contents("model").keys() == before.keys()
    assert contents("model") != before
    assert main(["correct", "model", "page.txt", "-o", "out.txt", "--edits", "edits.jsonl"]) == 0
    assert Path("out.txt").read_bytes() == b"the man\r\nsaid"
    first = json.loads(Path("edits.jsonl").read_text().splitlines()[0])
    assert 0 < first.pop("confidence") <= 1
    assert first == {"file": "page.txt", "line": 1, "start": 0, "end": 3, "old": "tbe", "new": "the"}


def test_a_reward_is_found_in_the_current_folder(fails):
    Path("my_reward.py").write_text("def broken(drafts, outputs):\n    return []\n")
    assert "my_reward:broken returned 0 scores" in fails(
        "train pairs.tsv --columns 1 --from model --reward my_reward:broken -o new"
    )
    assert not Path("new").exists()


def test_correcting_a_pipe_never_imports_pytorch():
    program = "import sys, redraft.cli as c; c.main(['correct', 'model']); sys.exit('torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program], input=b"tbe rnan\n", capture_output=True, check=True
    )
    assert (done.stdout, done.stderr) == (b"the man\n", b"")


def test_a_pipe_that_pauses_gets_its_finished_passages_back():
    command = [sys.executable, "-m", "redraft", "correct", "model", "--threads", "4"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"tbe rnan said\n" * 1300)
        process.stdin.flush()
        # If nothing comes, closing the input ends the wait, and the test fails.
        (giving_up := threading.Timer(60, process.stdin.close)).start()
        answered = process.stdout.read(13_000)
        giving_up.cancel()
        assert not process.stdin.closed
        assert answered == b"the man said\n" * 1000
        process.communicate()


def test_a_closed_pipe_ends_quietly():
    Path("long.txt").write_text("tbe rnan said\n" * 20_000)
    command = [sys.executable, "-m", "redraft", "correct", "model", "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f"redraft {command}" in capsys.readouterr().out.split("example:")[1]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "bad.tsv"),
        (b"\x89PNG\r\n\x1a\n\0\0", "bad.tsv"),
        (b"a\tb\n" * 20 + b"c\n", "bad.tsv, line 21"),
        (b"tbe\tthe\n" * 3, "bad.tsv: too few pairs"),
        (b"the\tthe\n" * 30, "bad.tsv: every draft equals its target"),
    ],
)
def test_bad_pairs_leave_an_earlier_model_whole(fails, content, complaint):
    Path("bad.tsv").write_bytes(content)
    before = contents(".")
    assert complaint in fails("train bad.tsv -o model")
    assert contents(".") == before


@pytest.mark.parametrize("output", [".", "pairs.tsv", "pairs.tsv/model", "model"])
def test_training_writes_over_nothing_but_a_model(fails, output):
    Path("model/notes.txt").write_text("mine")
    before = contents(".")
    assert "name a" in fails(f"train pairs.tsv -o {output}")
    assert contents(".") == before


@pytest.mark.parametrize(
    "options",
    ["", "pairs.tsv --minutes 0", "pairs.tsv --threads 0", "pairs.tsv --reward a:b", "--feedback x"],
)
def test_a_wrong_call_exits_with_2(fails, options):
    assert fails(f"train {options} -o new", 2).startswith("redraft: ")


@pytest.mark.parametrize("name", ["model.json", "tagger.onnx", "language.safetensors"])
def test_a_damaged_model_is_named(fails, name):
    path = Path("model", name)
    path.write_bytes(path.read_bytes()[:-9])
    assert f"{path}: the model is damaged" in fails("correct model page.txt")


def test_changed_settings_count_as_damage(fails):
    manifest = Path("model/model.json")
    manifest.write_text(manifest.read_text().replace('"characters": "', '"characters": "x'))
    assert "the model is damaged" in fails("correct model page.txt")


def test_ctrl_c_is_one_line_and_keeps_the_earlier_model(fails, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("redraft.training.corrector.fit_tagger", interrupt)
    before = contents(".")
    assert "interrupted" in fails("train pairs.tsv -o model", 130)
    assert contents(".") == before


def test_the_demo_keeps_its_model_and_names_the_next_command(monkeypatch, capsys):
    monkeypatch.setattr("redraft.sample.TRAIN", Path("pairs.tsv"))
    monkeypatch.setattr("redraft.sample.TEST", Path("pairs.tsv"))
    monkeypatch.setattr("redraft.train", lambda *_, **__: redraft.load("model"))
    assert main(["demo"]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("before", "-]{+", "CER", "| redraft correct redraft-demo"))
    assert redraft.load("redraft-demo").correct("tbe").text == "the"


def test_a_newer_model_asks_for_an_upgrade(fails):
    manifest = Path("model/model.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    assert "upgrade redraft" in fails("correct model page.txt")


@pytest.mark.parametrize("accident", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_an_accident_while_saving_loses_nothing(monkeypatch, accident):
    editor, before = redraft.load("model"), contents(".")

    def fail(*_):
        raise accident

    monkeypatch.setattr(Path, "write_text", fail)
    with pytest.raises(type(accident)):
        editor.save("model")
    assert contents(".") == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(fails):
    assert "No space left" in fails("correct model page.txt -o /dev/full")
