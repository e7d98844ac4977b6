"""The parts of the proposer, each against a plain account of what it should do."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from rapidfuzz.distance import Levenshtein

from redraft.correction.alphabet import SPACE, Alphabet
from redraft.correction.beam import Beam, Guide, search
from redraft.correction.evidence import FEATURES
from redraft.correction.language import Language
from redraft.correction.lattice import WINDOW, Labels, Lattice, tag
from redraft.correction.memory import recall, remember
from redraft.correction.neighbours import EDIT_COST, find_neighbours
from redraft.correction.options import Options, list_options
from redraft.correction.spellings import STRAYED
from redraft.correction.tokens import count_tokens, score_tokens, split_tokens
from redraft.correction.trie import ROOT, advance, leaves
from redraft.edits import Edit, Pair, apply_edits
from redraft.state import State
from redraft.training.alignment import LINE_LENGTH, cut_at_anchors
from redraft.training.corpus import Corpus, in_blocks
from redraft.training.general_words import general_words
from redraft.training.labelling import IGNORED, choose_labels, label
from redraft.training.networks import QNetwork, Tagger, inherit
from redraft.training.noise import Noiser
from redraft.training.q_network import TASK

TEXT = "the cat sat on the mat\nthe rat ate the hat, and then the cat ate that"


def spelled(tagged, labels):
    """What the labels make of the draft."""
    for symbol, change, insertion in zip(*tagged, strict=True):
        yield from [symbol] if change <= 0 else labels.changes[change, 1 : 1 + labels.changes[change, 0]]
        yield from labels.insertions[insertion, 1 : 1 + labels.insertions[insertion, 0]]


def test_every_context_of_the_ngram_model_is_a_distribution():
    alphabet = Alphabet.of(TEXT)
    trie = Language.at_large({"nether": 0.1, "cathode": 0.1}, alphabet).with_text(TEXT, alphabet).characters
    node = ROOT
    for symbol in alphabet.encode("the cat ate nothing"):
        total = sum(np.exp(advance(trie, node, following, -np.inf)[1]) for following in range(len(alphabet)))
        assert total == pytest.approx(1, abs=1e-4)
        node, _ = advance(trie, node, symbol, -np.inf)


def test_counts_add_to_earlier_ones():
    alphabet = Alphabet.of(TEXT)
    once = Language.at_large({}, alphabet).with_text(TEXT, alphabet)
    for first, second in zip(once[1:3], once.with_text(TEXT, alphabet)[1:3], strict=True):
        assert np.array_equal(first[["symbol", "first"]], second[["symbol", "first"]])
        assert np.array_equal(2 * first["count"][leaves(first)], second["count"][leaves(second)])


def test_general_words_keep_their_frequency_and_their_place_as_more_is_counted():
    alphabet = Alphabet.of(TEXT)
    language = Language.at_large({"the": 0.5, "moth": 0.25}, alphabet).with_text(TEXT, alphabet)
    language = language.with_words("tomato", alphabet)
    known = {}
    for word in "the", "moth", "tomato", "mother":
        node, score = ROOT, 0.0
        for symbol in alphabet.encode(f"{word} "):
            node, fit = advance(language.words, node, symbol, -np.inf)
            score += fit
        if score > -np.inf:
            known[word] = language.words[node]["count"], language.general[node]
    assert known == {"the": (5, 0.5), "moth": (0, 0.25), "tomato": (1, 0)}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("the quick brown fox jumps over a lazy dog", "because"),
        ("zwölf boxkämpfer jagen viktor quer über das große wasser", "straße"),
        ("το σπίτι της είναι στο νησί και το νερό", "της"),
        ("qzx xqzw zzqx wqxz", None),
    ],
)
def test_general_words_are_of_the_language_of_the_text(text, found):
    words = general_words(text, Alphabet.of(text))
    assert found in words if found else not words
    assert not {"τησ", "ςτο", "waßer"} & set(words)
    assert set("".join(words)) <= set(text)


def test_neighbours_are_the_likeliest_known_words_within_two_edits():
    random = np.random.default_rng(0)
    words = sorted({"".join(random.choice(list("aehmt"), random.integers(3, 8))) for _ in range(300)})
    frequencies = dict(zip(words, random.dirichlet(np.ones(len(words))), strict=True))
    alphabet = Alphabet.of(TEXT)
    trie = Language.at_large(frequencies, alphabet).with_text("c" * 20, alphabet).words
    for unknown in {"".join(random.choice(list("aehmt"), 6)) for _ in range(40)} - set(words):
        found, edits = find_neighbours(alphabet.encode(unknown), trie, alphabet.capitals)
        ours = {alphabet.decode(word[: list(word).index(SPACE)]) for word in found[edits > 0]}
        near = [word for word in words if Levenshtein.distance(word, unknown) <= 2]
        near.sort(
            key=lambda word: EDIT_COST * Levenshtein.distance(word, unknown) - np.log(frequencies[word])
        )
        assert ours == set(near[:3])


def test_tokens_keep_their_case_and_their_counts_add_up():
    alphabet = Alphabet.of(f"{TEXT} The,,,...")
    symbols, folded = alphabet.encode("the cat sat, the cat ate. The rat sat"), alphabet.folded
    table = count_tokens(symbols, folded, count_tokens(symbols, folded, np.zeros((1, 2), np.int64)))
    tokens = split_tokens(symbols, folded)[0].tolist()
    assert (len(tokens), len(set(tokens))) == (11, 8)
    after_ate = {
        text: score_tokens(table, alphabet.encode(text), folded, tuple(tokens[4:6]), tuple(tokens[9:]))
        for text in ("ate. The", "ate. the", "ate The")
    }
    assert [scores[1:3] for scores in after_ate.values()] == [(0, 0), (2, 3), (1, 2)]
    assert max(after_ate, key=lambda text: after_ate[text][0]) == "ate. The"
    assert after_ate["ate. The"][3] == pytest.approx(np.log1p(2))


def test_the_q_network_reads_no_feature_beyond_what_training_showed():
    network = QNetwork(2).body
    network.standardise(torch.tensor([[0.0, 1.0], [1.0, 3.0]]))
    inside, at_the_edge, beyond = network(torch.tensor([[0.5, 2.0], [1.0, 1.0], [2.0, 0.0]])).tolist()
    assert inside != at_the_edge == pytest.approx(beyond)
    network.widen(torch.tensor([[2.0, 2.0]]))
    assert (network.lowest.tolist(), network.highest.tolist()) == ([0, 1], [2, 3])


def test_the_beam_finds_what_trying_every_path_finds():
    alphabet, random = Alphabet.of(TEXT), np.random.default_rng(0)
    trie = Language.at_large({}, alphabet).with_text(TEXT, alphabet).characters
    changes, insertions = ["\0", "", "t", "h", "e"], ["", "a"]
    tables = [[[len(t), *alphabet.encode(t.ljust(4))] for t in texts] for texts in (changes, insertions)]
    labels = Labels(*(np.array(table, "i4") for table in tables), np.zeros((1, 1), "f4"), np.zeros(1, "f4"))
    guide = Guide(trie, np.arange(len(alphabet), dtype=np.int32), 1.0, 2.0, 48, 30.0)
    symbols, options, beam = alphabet.encode(" cat "), Options.empty(), Beam.of(48)

    def score(lattice, path):
        steps = [lattice.change if step & 1 else lattice.insertion for step in range(7)]
        total = sum(chances[(step + 1) // 2, path[step]] for step, chances in enumerate(steps))
        parts = [(changes if step & 1 else insertions)[label] for step, label in enumerate(path)]
        text, node = "".join("cat"[n // 2] if part == "\0" else part for n, part in enumerate(parts)), ROOT
        for symbol in alphabet.encode(f"{text} "):
            node, fit = advance(trie, node, symbol, -np.inf)
            total += fit + guide.bonus
        return total

    for _ in range(3):
        lattice = Lattice(symbols, *(np.log(random.dirichlet([1] * n, 5), dtype="f4") for n in (5, 2)))
        list_options(lattice, 1, 4, -30.0, options)
        assert search(symbols[1:4], symbols[4], options, labels, guide, ROOT, beam)
        best = max(score(lattice, path) for path in product(*[range(2), range(5)] * 3, range(2)))
        assert beam.paths[8, 0]["score"] == pytest.approx(best, abs=1e-3)


def test_the_memory_matches_whole_words_and_adds_up():
    alphabet = Alphabet.of(TEXT)
    memory = remember(Counter({("the", "then"): 1}), "the then the", alphabet)
    memory = remember(Counter({("the", "then"): 2, ("a t", "at"): 1}), "the a t", alphabet, memory)
    matches = recall(memory, alphabet.encode("\nthen the a t\n"), alphabet.folded)
    assert matches[:, :2].tolist() == [[6, 9], [10, 13]]
    assert memory.phrases["count"][matches[:, 2]].tolist() == [3, 1]
    assert memory.counts[memory.first[matches[:, 2]]].tolist() == [3, 1]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Vnd", "und", "Und"),
        ("VND", "und", "UND"),
        ("Lol", "a lol", "A lol"),
        ("zu Haus", "zu hause", "zu Hause"),
    ],
)
def test_unseen_capitals_are_restored(old, new, expected):
    assert Alphabet.of("vnd und lol zu hause").restore_case(old, new) == expected


def test_a_letter_that_only_targets_showed_is_out_of_reach():
    alphabet = Alphabet.of("cafe", "café")
    assert alphabet.read("café").locked.tolist() == [True, False, False, False, True, True]
    assert not alphabet.grown(Alphabet.of("é")).read("café").locked[4]


def test_labels_and_noise_both_spell_right_text(toy_pairs):
    corpus = Corpus.of([Pair(*pair) for pair in toy_pairs(100)])
    alignment, alphabet = corpus.align(corpus.blocks), corpus.alphabet
    labels = choose_labels(alignment, alphabet)
    real = label(alignment, alphabet, labels)
    assert alphabet.decode(np.array(list(spelled(real, labels)))) == alignment.target

    new = Noiser(alignment, real, alphabet).draw(20_000, np.random.default_rng(0))
    assert set(alphabet.decode(np.array(list(spelled(new, labels)))).split()) <= set(alignment.target.split())
    assert (new.change > 0).mean() == pytest.approx((real.change > 0).mean(), rel=0.3)


def test_a_passage_that_the_target_lacks_teaches_no_deletion():
    corpus = Corpus.of([Pair("the cat sat upon a very long mat indeed", "the cat sat"), Pair("tbe", "the")])
    alignment = corpus.align(corpus.blocks)
    change = label(alignment, corpus.alphabet, choose_labels(alignment, corpus.alphabet)).change
    assert (change[13:39] == IGNORED).all()


@pytest.mark.parametrize("space", [" ", ""])
def test_long_rows_are_cut_without_loss(toy_pairs, space):
    draft, target = (" ".join(side).replace(" ", space) for side in zip(*toy_pairs(200), strict=True))
    drafts, targets = zip(*cut_at_anchors(draft, target), strict=True)
    assert (space.join(drafts), space.join(targets)) == (draft, target)
    assert max(map(len, drafts)) < 2 * LINE_LENGTH


def test_a_page_is_held_out_whole():
    blocks = in_blocks([Pair("some text", "some text", page=line // 50) for line in range(500)])
    assert [{line.page for line in block} for block in blocks] == [{page} for page in range(10)]


def test_a_book_among_short_pages_is_split():
    blocks = in_blocks([Pair("some text", "some text", page=min(line // 8, 5)) for line in range(5000)])
    assert max(map(len, blocks)) < 5000 / 5


def test_the_exported_tagger_agrees_with_the_trained_one(corrector, toy_pairs):
    proposer = corrector.proposer
    tagger = Tagger(len(proposer.alphabet), len(proposer.labels.changes), len(proposer.labels.insertions), 64)
    inherit(tagger, corrector.weights["tagger"])
    symbols = proposer.alphabet.read("\n".join(draft for draft, _ in toy_pairs(40, seed=3))).symbols
    assert len(symbols) > 2 * WINDOW
    with torch.no_grad():
        trained = tagger.eval()(torch.from_numpy(symbols)[:, None])
    for exported, chances in zip(tag(proposer.tagger, symbols)[1:], trained, strict=True):
        difference = np.abs(np.exp(exported) - chances[:, 0].exp().numpy()).max(1)
        assert difference.mean() < 0.002
        assert difference.max() < 0.2


def test_the_exported_q_network_agrees_with_the_trained_one(corrector):
    network = QNetwork(FEATURES, TASK.width)
    inherit(network, corrector.weights["q_network"])
    features = corrector.proposer.propose([State.of("tbe rnan said")]).features
    with torch.no_grad():
        trained = network.eval().body(torch.from_numpy(features))
    np.testing.assert_allclose(corrector.q_network(features)[0], trained, atol=1e-4)


def test_a_neighbour_has_the_case_of_the_word_that_it_replaces(corrector):
    offered = corrector.proposer.propose([State.of("the Sumrngr came\nthe sumrngr came")])
    assert {"Summer", "summer"} <= set(offered.replacement)
    strays = np.array(offered.replacement)[offered.features[:, STRAYED] > 0]
    assert len(strays)
    assert all(word[1:].islower() for word in strays)


def test_no_candidate_strands_a_space(corrector):
    state = State.of("b tbe b rn c rnan b")
    offered = corrector.proposer.propose([state])
    assert len(offered)
    for start, end, new in zip(offered.start, offered.end, offered.replacement, strict=True):
        text = apply_edits(state.text, [Edit(start, end, "", new)])
        assert text == " ".join(text.split())
