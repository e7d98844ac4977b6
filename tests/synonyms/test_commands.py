import json

import numpy as np
import pytest

from redraft.cli import main
from redraft.reproduce.synonyms import with_one_synonym
from redraft.synonyms.networks import partition


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["3 + 3"], {"2 * 3", "3 * 2"}),
        (["3×2"], {"2 * 3", "3 + 3"}),
        (["0 − 3", "--max-operand", "4"], {"1 - 4"}),
        (["5*4"], {"4 * 5"}),
        (["0-3-3"], {"0 - 2 * 3", "0 - 3 * 2", "3 - 3 * 3"}),
    ],
)
def test_synonyms_are_printed_one_a_line(arguments, expected, capsys):
    assert main(["synonyms", *arguments]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert sorted(lines) == sorted(expected)


def test_answers_can_be_longer_than_the_question(capsys):
    assert main(["synonyms", "3 * 3", "--operands", "3"]) == 0
    assert {"3 + 3 + 3", "3 + 2 * 3"} < set(capsys.readouterr().out.splitlines())


def test_a_sum_with_no_synonym_says_so(capsys, caplog):
    assert main(["synonyms", "3 * 3"]) == 0
    assert capsys.readouterr().out == ""
    assert "no synonym" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["__import__('os')"], "not a sum"),
        (["2 ÷ 0"], "divides by zero"),
        (["7 + 1", "--max-operand", "5"], "--max-operand"),
        (["1 + 1 + 1", "--operands", "2"], "--operands"),
        (["999999999 + 1"], "2,000,000"),
        (["1 + 1", "--operands", "1000000000000"], "2,000,000"),
    ],
)
def test_a_wrong_call_gets_one_line(arguments, message, capsys):
    assert main(["synonyms", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_one_paid_synonym_leaves_the_misses_alone():
    task = partition("/")
    rewards = with_one_synonym(task).rewards
    assert list((rewards == 1).sum(axis=1)) == [1] * 12
    np.testing.assert_array_equal(rewards[task.rewards < 1], task.rewards[task.rewards < 1])


def test_reproduce_writes_results_and_figures_beside_what_was_there(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    assert main(["reproduce", "synonyms", "--quick", "-o", str(tmp_path)]) == 0
    figures = {"grid.png", "causes.png", *(f"figure-{number}.png" for number in range(1, 5))}
    assert {path.name for path in tmp_path.iterdir()} == {"mine.txt", "results.json", *figures}
    results = json.loads((tmp_path / "results.json").read_text())
    grids = {operator: np.array(grid) for operator, grid in results["mean_final_reward"].items()}
    assert {grid.shape for grid in grids.values()} == {(11, 11)}
    assert results["perfect"] == {operator: (grids[operator] == 1).sum() for operator in "+-*/"}
    assert grids["/"][5:].mean() > grids["/"][0].mean()
