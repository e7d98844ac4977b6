"""The tools that speed is measured against. Each gives a command, to which the input's path is added."""

import re
import sys
from collections import Counter

from harness import write_lines

_SYMSPELL = """
import re, sys
from symspellpy import SymSpell, Verbosity
speller = SymSpell()
speller.load_dictionary(sys.argv[1], 0, 1)
def fix(word):
    return speller.lookup(word[0], Verbosity.TOP, include_unknown=True, transfer_casing=True)[0].term
for line in open(sys.argv[2], encoding="utf-8"):
    sys.stdout.write(re.sub("[A-Za-z]+", fix, line))
"""
_JAMSPELL = """
import jamspell, sys
speller = jamspell.TSpellCorrector()
assert speller.LoadLangModel(sys.argv[1])
speller.SetPenalty(20, 15)  # The best of eleven settings on dev.
for line in open(sys.argv[2], encoding="utf-8"):
    sys.stdout.write(speller.FixFragment(line))
"""
# Greedy, in batches of like length. Outputs are forced to the length of the inputs, times `growth`.
_CTRANSLATE = """
import ctranslate2, sentencepiece, sys
model, subwords, growth, size, path = sys.argv[1:]
translator = ctranslate2.Translator(model, compute_type="int8", intra_threads=1)
subwords = sentencepiece.SentencePieceProcessor(model_file=subwords)
sources = sorted(subwords.encode(open(path, encoding="utf-8").read().splitlines(), out_type=str), key=len)
for start in range(0, len(sources), int(size)):
    batch = sources[start : start + int(size)]
    length = round(float(growth) * sum(map(len, batch)) / len(batch))
    forced = {"min_decoding_length": length, "max_decoding_length": length}
    for result in translator.translate_batch([[*each, "</s>"] for each in batch], beam_size=1, **forced):
        assert len(result.hypotheses[0]) == length
        print(subwords.decode(result.hypotheses[0]))
"""


def symspell(targets, folder):
    counts = Counter(re.findall("[a-z]+", " ".join(targets).lower()))
    dictionary = write_lines(folder / "words.txt", (f"{word} {count}" for word, count in counts.items()))
    return [sys.executable, "-c", _SYMSPELL, dictionary]


def jamspell(targets, folder):
    import jamspell

    files = write_lines(folder / "targets.txt", targets), folder / "letters.txt", folder / "jamspell.bin"
    files[1].write_text("abcdefghijklmnopqrstuvwxyz")
    jamspell.TSpellCorrector().TrainLangModel(*map(str, files))
    return [sys.executable, "-c", _JAMSPELL, files[2]]


def t5_small(folder):
    """As published, not fine-tuned: it has a speed, and no accuracy."""
    from ctranslate2.converters import TransformersConverter
    from transformers.utils import cached_file

    name = "google-t5/t5-small"
    TransformersConverter(name).convert(str(folder / "t5"), quantization="int8")
    return [sys.executable, "-c", _CTRANSLATE, folder / "t5", cached_file(name, "spiece.model"), 1, 32]


def transformer_like(writer, growth, folder):
    """CTranslate2 runs no LSTM, so this is a Transformer with about as many weights, all random.

    It has the writer's subwords and width, one encoder layer and two decoder layers.
    """
    import numpy as np
    from ctranslate2.specs import TransformerSpec
    from sentencepiece import SentencePieceProcessor

    from redraft.generation.network import EncoderDecoder
    from redraft.generation.recipes import DEFAULT

    subwords = SentencePieceProcessor(model_file=str(writer / "subwords.model"))
    pieces = subwords.id_to_piece(list(range(len(subwords))))
    width, random, sizes = DEFAULT.cells, np.random.default_rng(0), []

    def weights(*shape):
        sizes.append(np.prod(shape))
        return random.normal(0, 0.05, shape).astype(np.float32)

    def fill(part, *shapes):
        part.layer_norm.gamma, part.layer_norm.beta = 1 + weights(width), weights(width)
        linears = getattr(part, "linear", None) or [part.linear_0, part.linear_1] if shapes else []
        for linear, (outputs, inputs) in zip(linears, shapes, strict=True):
            linear.weight, linear.bias = weights(outputs * width, inputs * width), weights(outputs * width)

    spec = TransformerSpec.from_config((1, 2), num_heads=4)
    table = weights(len(pieces), width)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = (
        table
    )
    for side in spec.encoder, spec.decoder:
        fill(side)
        for layer in side.layer:
            fill(layer.self_attention, (3, 1), (1, 1))
            fill(layer.ffn, (3, 1), (1, 3))
    for layer in spec.decoder.layer:
        fill(layer.attention, (1, 1), (2, 1), (1, 1))
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.validate()
    spec.optimize("int8")
    (folder / "transformer").mkdir()
    spec.save(str(folder / "transformer"))
    ours = sum(each.numel() for each in EncoderDecoder(DEFAULT, len(pieces)).parameters())
    print(f"weights: {ours:,} in the writer's drafting network, {sum(sizes):,} in the Transformer")
    return [sys.executable, "-c", _CTRANSLATE, folder / "transformer", writer / "subwords.model", growth, 64]
