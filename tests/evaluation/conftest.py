import re

import numpy as np
import pytest

from redraft.candidates import Candidates, Scores
from redraft.editor import Editor
from redraft.policy import Policy

SWAPS = {"tbe": ("the", 0.9), "rnan": ("man", 0.7), "cat": ("cot", 0.3)}
"""Each word's replacement, and the confidence in it."""


class Swaps:
    def propose(self, states):
        found = [
            (row, word.start(), word.end(), *SWAPS[word[0]])
            for row, state in enumerate(states)
            for word in re.finditer("|".join(SWAPS), state.text)
        ]
        rows, starts, ends, words, confidences = zip(*found, strict=True) if found else [()] * 5
        places = (np.array(column, int) for column in (rows, starts, ends))
        return Candidates(*places, words, np.array(confidences)[:, None])


def stated(states, candidates):
    return Scores(candidates.features[:, 0], candidates.features[:, 0])


class SwappingEditor(Editor):
    def to_folder(self):
        raise NotImplementedError

    from_folder = to_folder

    def proposers_alone(self):
        return self.with_values(stated, 0.0)


@pytest.fixture
def editor():
    return SwappingEditor(Swaps(), stated, Policy(min_confidence=0.5))
