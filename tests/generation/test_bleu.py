import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU

from redraft.rewards import sentence_bleu

REFERENCE = BLEU(tokenize="none", smooth_method="add-k", effective_order=True)
sentences = st.lists(st.sampled_from(["a", "b", "c", "the", "."]), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(sentences, sentences)
def test_smoothed_bleu_is_sacrebleus_add_k(output, target):
    assert sentence_bleu(output, target) == pytest.approx(
        REFERENCE.sentence_score(output, [target]).score / 100
    )
