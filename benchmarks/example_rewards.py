"""Two rewards, as a user would write them. Each reads the pairs that REWARD_PAIRS names."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path

from harness import rows
from rapidfuzz.distance import Levenshtein

WORD = re.compile(r"[^\W\d_]+")


@cache
def targets():
    return dict(rows(Path(os.environ["REWARD_PAIRS"])))


@cache
def dictionary():
    return set(WORD.findall(" ".join(targets().values()).lower()))


def capitalised(text):
    return Counter(word for word in WORD.findall(text) if word[0].isupper())


def spare_names(drafts, outputs):
    """Pays for words that are in a dictionary, and punishes any change to a capitalised word."""
    return [
        -sum(word not in dictionary() for word in WORD.findall(output.lower()))
        - 5 * (capitalised(draft) - capitalised(output)).total()
        for draft, output in zip(drafts, outputs, strict=True)
    ]


def hidden_targets(drafts, outputs):
    """A black box that knows what each draft should be."""
    pairs = zip(drafts, outputs, strict=True)
    return [-Levenshtein.distance(output, targets()[draft], score_hint=32) for draft, output in pairs]
