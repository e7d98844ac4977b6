import pytest

import redraft
from redraft.cli import main


def machine_translated(pairs):
    """The system writes "zehn" for both nine and ten, so only the source tells which is wrong."""
    return [(pair.draft, pair.target.replace("neun", "zehn"), pair.target) for pair in pairs]


@pytest.fixture(scope="module")
def post_editor(translations):
    return redraft.train(machine_translated(translations) * 3, threads=1)


@pytest.fixture
def folder(post_editor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    post_editor.save("model")
    (tmp_path / "drafts.txt").write_text("eins  zehn drei\r\neins zehn drei", newline="")
    return tmp_path


def test_the_source_decides_the_edit(folder):
    (folder / "sources.txt").write_text("one nine three\none ten three\n")
    assert main(["correct", "model", "drafts.txt", "--source", "sources.txt", "-o", "out.txt"]) == 0
    assert (folder / "out.txt").read_bytes() == b"eins  neun drei\r\neins zehn drei"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (["correct", "model", "drafts.txt"], 1, "--source"),
        (["correct", "model", "drafts.txt", "--source", "sources.txt"], 1, "one source for each"),
        (["generate", "model", "sources.txt"], 2, "does not generate"),
    ],
)
def test_missing_sources_are_named(folder, capsys, command, status, message):
    (folder / "sources.txt").write_text("one nine three\n")
    assert main([*command, "-o", "out.txt"]) == status
    assert message in capsys.readouterr().err
    assert not (folder / "out.txt").exists()


def test_an_empty_source_or_unknown_script_is_no_error(post_editor):
    assert post_editor.correct("eins zwei", "", min_confidence=1.0).text == "eins zwei"
    assert post_editor.correct("你好", "你好").text == "你好"


def test_with_nothing_to_learn_it_makes_no_edits(translations, caplog):
    pairs = [(pair.draft, pair.target, f"{pair.target} {row}") for row, pair in enumerate(translations[:40])]
    editor = redraft.train(pairs, threads=1)
    assert "no edits" in caplog.text
    assert editor.correct("eins zehn", "one nine").edits == []
