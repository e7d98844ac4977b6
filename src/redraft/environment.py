"""Editing for Gymnasium, which the `gym` extra installs. Importing this module registers it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from redraft.candidates import Floats
from redraft.editor import Editor
from redraft.errors import DataError
from redraft.loop import steps_of
from redraft.pairs import PairData
from redraft.state import State
from redraft.texts import TextData
from redraft.user_reward import RewardFunction, find_reward, read_examples

STOP = 0
_BOUND = 1e3


class EditingEnv(gymnasium.Env[Floats, np.int64]):
    """An episode revises one draft, an edit a step, and each step earns the change in the reward's score.

    An observation holds the features of the editor's `choices` best candidates, in the order of the text.
    Action k takes the k-th. Action 0 stops, as does one that `info["action_mask"]` marks as missing.
    `data` is pairs for a built-in reward, and drafts for a function.
    """

    def __init__(
        self,
        editor: Editor,
        data: PairData | TextData,
        reward: str | RewardFunction = "edit-distance",
        choices: int = 32,
    ) -> None:
        self._editor, self._reward, self._choices = editor, find_reward(reward), choices
        self._pairs = read_examples(data, self._reward)
        if not self._pairs:
            raise DataError("there are no drafts to edit; give some")
        first = self._pairs[0]
        width = editor.proposer.propose([State.of(first.draft, first.source)]).features.shape[1]
        self.observation_space = spaces.Box(-_BOUND, _BOUND, (choices, width))
        self.action_space = spaces.Discrete(choices + 1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._pair = self._pairs[self.np_random.integers(len(self._pairs))]
        self._move_to(State.of(self._pair.draft, self._pair.source))
        return self._observation.copy(), self._info()

    def step(self, action: np.int64) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        score = self._score
        stopped = not STOP < action <= len(self._offered)
        if not stopped:
            self._move_to(self._state.after([self._offered[action - 1]]))
        truncated = not stopped and len(self._state.steps) >= 2 * len(self._pair.draft.split())
        return self._observation.copy(), self._score - score, bool(stopped), truncated, self._info()

    def _move_to(self, state: State) -> None:
        self._state = state
        self._score = float(self._reward([self._pair], [state.text])[0])
        candidates = self._editor.proposer.propose([state])
        scores = self._editor.values([state], candidates)
        best = np.sort(np.argsort(-scores.q, kind="stable")[: self._choices]).tolist()
        self._offered = steps_of(len(state.steps) + 1, state, best, candidates, scores)
        features = candidates.features[best].clip(-_BOUND, _BOUND)
        self._observation = np.pad(features, ((0, self._choices - len(best)), (0, 0)))

    def _info(self) -> dict[str, Any]:
        mask = (np.arange(self._choices + 1) <= len(self._offered)).astype(np.int8)
        edits = [(step.start, step.end, step.new) for step in self._offered]
        return {"text": self._state.text, "edits": edits, "action_mask": mask}


gymnasium.register("redraft/Editing-v0", entry_point=f"{__name__}:EditingEnv")
