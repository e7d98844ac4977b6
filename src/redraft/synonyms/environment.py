"""The synonym task for Gymnasium, which the `gym` extra installs. Importing this module registers it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from redraft.synonyms.arithmetic import arithmetic
from redraft.synonyms.language import Indices, Language


class SynonymEnv(gymnasium.Env[Indices, np.int64]):
    """An episode asks one sentence. Each action fills the answer's next slot, and the last earns the reward.

    An observation is the question's choices, then the answer's. A slot that is not yet filled holds its
    number of choices. Where slots differ in size, `info["action_mask"]` marks the actions that exist; any
    other makes nonsense, and ends the episode with -1.
    """

    def __init__(self, language: Language | None = None, *, copies: bool = False) -> None:
        self.language, self.copies = language or arithmetic(), copies
        self._sizes = np.array(self.language.shape)
        self.observation_space = spaces.MultiDiscrete(np.concatenate([self._sizes, self._sizes + 1]))
        self.action_space = spaces.Discrete(self._sizes.max())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Indices, dict[str, Any]]:
        """Ask `options["question"]`, or a random sentence."""
        super().reset(seed=seed)
        if options and "question" in options:
            self._question = self.language.find(options["question"])
        else:
            self._question = int(self.np_random.choice(self.language.sentences))
        self._written: list[int] = []
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[Indices, float, bool, bool, dict[str, Any]]:
        if action not in np.flatnonzero(self._mask()):
            return self._observation(), -1.0, True, False, self._info()
        self._written.append(int(action))
        if len(self._written) < len(self._sizes):
            return self._observation(), 0.0, False, False, self._info()
        answer = int(np.ravel_multi_index(self._written, self.language.shape))
        reward = float(self.language.reward(self._question, answer, copies=self.copies))
        return self._observation(), reward, True, False, self._info() | {"answer": self.language.text(answer)}

    def _observation(self) -> Indices:
        question = self.language.choices(np.array(self._question))
        return np.array([*question, *self._written, *self._sizes[len(self._written) :]], np.int64)

    def _mask(self) -> NDArray[np.int8]:
        choices = [*self._sizes, 0][len(self._written)]
        return (np.arange(self._sizes.max()) < choices).astype(np.int8)

    def _info(self) -> dict[str, Any]:
        return {"question": self.language.text(self._question), "action_mask": self._mask()}


gymnasium.register("redraft/Synonyms-v0", entry_point=f"{__name__}:SynonymEnv")
