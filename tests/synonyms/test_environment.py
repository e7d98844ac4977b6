import pytest

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

from redraft.synonyms.environment import SynonymEnv  # noqa: E402
from redraft.synonyms.logic import logic  # noqa: E402


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"language": logic()}])
def test_the_environment_passes_gymnasiums_checks(settings):
    check_env(gymnasium.make("redraft/Synonyms-v0", **settings).unwrapped)


@pytest.mark.parametrize(("actions", "reward"), [((2, 2, 3), 1), ((3, 0, 3), -1), ((3, 0, 1), -2 / 16)])
def test_only_the_last_step_is_rewarded(actions, reward):
    environment = SynonymEnv()
    observation, _ = environment.reset(options={"question": "3 + 3"})
    assert list(observation) == [3, 0, 3, 4, 4, 4]
    steps = [environment.step(action) for action in actions]
    assert [step[1:3] for step in steps] == [(0, False), (0, False), (reward, True)]
    assert list(steps[-1][0]) == [3, 0, 3, *actions]


def test_a_masked_action_ends_the_episode():
    environment = SynonymEnv(logic())
    _, info = environment.reset(seed=0)
    assert list(info["action_mask"]) == [1, 1, 1, 1, 0, 0]
    assert environment.step(5)[1:3] == (-1, True)
