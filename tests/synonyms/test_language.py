import math

import numpy as np
import pytest

from redraft.errors import UsageError
from redraft.synonyms import Language
from redraft.synonyms.arithmetic import arithmetic, read_sum, value


def test_the_papers_language_has_sixty_sentences_and_two_lack_a_synonym():
    language = arithmetic()
    alone = np.setdiff1d(language.sentences, language.answerable())
    assert len(language.sentences) == 60
    assert [language.text(sentence) for sentence in alone] == ["0 - 3", "3 * 3"]


@pytest.mark.parametrize(
    ("answer", "copies", "reward"),
    [
        ((3, 2, 2), False, 1),
        ((3, 0, 3), True, 1),
        ((3, 0, 3), False, -1),
        ((3, 3, 0), True, -1),
        ((3, 2, 3), True, -3 / 16),
        ((0, 1, 3), True, -9 / 16),
    ],
)
def test_the_papers_reward(answer, copies, reward):
    language = arithmetic()
    answer = np.ravel_multi_index(answer, language.shape)
    assert language.reward(language.find("3 + 3"), answer, copies=copies) == reward


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3÷2", 1),
        ("2 / 3", 0),
        ("0 − 3", -3),
        ("1+2×3", 7),
        ("120 ÷ 10 - 6", 6),
        ("1-7/2*2", -5),
        (" 07+1 ", 8),
    ],
)
def test_sums_are_read_and_worked_out(text, expected):
    assert value(*read_sum(text)) == expected


@pytest.mark.parametrize(
    "text", ["", "3", "3 3", "3 +", "-1 + 2", "1.5+1", "2**3", "1/0", "9" * 5000 + "+1", "a+b"]
)
def test_what_is_no_sum_is_refused(text):
    with pytest.raises(UsageError):
        read_sum(text)


def test_every_sentence_of_a_longer_language_is_found_from_its_text():
    language = arithmetic(largest=1, operands=4)
    assert len(language.sentences) == 2 * (7 + 7**2 + 7**3)
    assert [language.find(language.text(sentence)) for sentence in language.sentences] == list(
        language.sentences
    )


@pytest.mark.parametrize(
    ("slots", "meaning", "scale", "message"),
    [
        (["ab"], str, None, "not a slot"),
        ([[1, 2]], str, None, "not a slot"),
        ([["a", "a"]], str, None, "not a slot"),
        ([[]], str, None, "no sentence"),
        ([["a"]], lambda word: None, None, "no sentence"),
        ([["a"]], list, None, "hashable"),
        ([["a"]], str, 2, "finite number"),
        ([["a"]], lambda word: math.nan, 2, "finite number"),
        ([["a"]], len, 0, "scale"),
        ([["a", "b"]] * 21, max, None, "2,000,000"),
        ([["a"]] * 31, max, None, "30 slots"),
    ],
)
def test_a_faulty_language_is_refused(slots, meaning, scale, message):
    with pytest.raises(UsageError, match=message):
        Language(slots, meaning, scale)
