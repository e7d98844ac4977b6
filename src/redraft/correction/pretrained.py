"""A pretrained causal language model. It only scores text that it is given, and writes none."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from rapidfuzz.distance import Postfix, Prefix

from redraft.candidates import Floats, Ints
from redraft.errors import DataError, UsageError
from redraft.hardware import has_bfloat16, torch_threads

try:
    import transformers
except ImportError as error:
    raise UsageError('a language model needs an extra: pip install "redraft[language-model]"') from error

Question = tuple[int, int, str]
"""What if `text[start:end]` read so instead?"""

BEFORE, STRETCH, AFTER = 100, 450, 30
"""Characters. Questions that start within one stretch are read in one pass, with this much around them."""
FOLLOWING = 3
"""Tokens after an edit that are scored with it."""
_PROBE = "The man said that he would come"


class Pretrained:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(content)
            self._tokenizer, self._model = _open(folder, torch.bfloat16 if has_bfloat16() else torch.float32)

    @classmethod
    def fetch(cls, name: str | Path) -> Self:
        """By its Hugging Face name, or from a folder."""
        try:
            with tempfile.TemporaryDirectory() as folder, _quietly():
                for part in _open(str(name), torch.bfloat16):
                    part.save_pretrained(folder)
                notice = f"These files are a copy of {Path(name).name}, and keep its licence.\n"
                Path(folder, "NOTICE.txt").write_text(notice, "utf-8")
                model = cls({file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())})
            model._check_branching()
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise DataError(
                f"--language-model {name}: {str(error).strip().splitlines()[0].rstrip('.')}; "
                "name a causal transformer that has safetensors weights and no code of its own"
            ) from error
        return model

    def gains(self, text: str, questions: Sequence[Question]) -> Floats:
        """(questions, 2): the rise in log chance of what changes, and of that with the tokens after it.

        The questions are in the text's order.
        """
        text = text.replace("\n", " ")
        gains = np.zeros((len(questions), 2), np.float32)
        starts = [start for start, _, _ in questions]
        first = 0
        while first < len(questions):
            last = int(np.searchsorted(starts, starts[first] + STRETCH))
            low = max(starts[first] - BEFORE, 0)
            low = low and max(text.find(" ", low, starts[first]), low)
            high = max(end for _, end, _ in questions[first:last]) + AFTER
            variants = [text[low:start] + new + text[end:high] for start, end, new in questions[first:last]]
            gains[first:last] = self._compare(*self._tokens([text[low:high], *variants]))
            first = last
        return gains

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        marks = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id, 0
        opening = next(mark for mark in marks if mark is not None)
        readable = [text.encode("utf-8", "replace").decode() for text in texts]
        encoded = self._tokenizer(readable, add_special_tokens=False)["input_ids"]
        return [[opening, *tokens] for tokens in encoded]

    def _compare(self, trunk: list[int], *variants: list[int]) -> Floats:
        """Each variant branches from the trunk where it differs, so that what they share is read once."""
        tokens, parents = list(trunk), list(range(-1, len(trunk) - 1))
        spans = []
        for variant in variants:
            fork = Prefix.similarity(trunk, variant)
            shared = Postfix.similarity(trunk[fork:], variant[fork:])
            following = min(shared, FOLLOWING)
            branch = variant[fork : len(variant) - shared + following]
            new = range(len(tokens), len(tokens) + len(branch))
            spans.append((new, range(fork, len(trunk) - shared + following), following))
            tokens += branch
            parents += [fork - 1, *new][: len(branch)]
        chances = self._chances(np.array(tokens), np.array(parents))
        gains = np.zeros((len(variants), 2))
        for row, (new, old, following) in enumerate(spans):
            for column, left_out in enumerate((following, 0)):
                gains[row, column] = chances[new[: len(new) - left_out]].sum()
                gains[row, column] -= chances[old[: len(old) - left_out]].sum()
        return gains

    @torch.inference_mode()
    def _chances(self, tokens: Ints, parents: Ints) -> Floats:
        """The log chance of each token of a tree, after its ancestors. Leaves need not be read."""
        read, parent_rows = np.unique(parents[1:], return_inverse=True)
        sees = np.eye(len(read), dtype=bool)
        for row in range(1, len(read)):
            sees[row] |= sees[parent_rows[read[row] - 1]]
        longest = getattr(self._model.config, "max_position_embeddings", len(read))
        mask = torch.zeros(sees.shape, dtype=self._model.dtype).masked_fill(torch.from_numpy(~sees), -1e9)
        # The editor's own threads each take a passage.
        with torch_threads(1):
            logits = self._model(
                input_ids=torch.from_numpy(tokens[read])[None],
                attention_mask=mask[None, None],
                position_ids=torch.from_numpy(np.minimum(sees.sum(1), longest) - 1)[None],
                use_cache=False,
            ).logits[0]
            return np.append(0, logits.log_softmax(-1)[parent_rows, tokens[1:]].float().numpy())

    def _check_branching(self) -> None:
        """Not every kind of model heeds a mask. One that does scores an edit as minus its undoing."""
        edited = _PROBE.replace("said", "sand")
        there = self.gains(_PROBE, [(4, 7, "woman"), (8, 12, "sand")])[1, 1]
        back = self.gains(edited, [(8, 12, "said")])[0, 1]
        if not abs(there + back) < 1:
            raise ValueError("it cannot score several options in one pass")


def _open(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    # Otherwise a model without safetensors is sent to a web service, and its unreviewed output is loaded.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    with _quietly():
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation="eager",  # On a CPU, the fused kernel is slower at these lengths.
        )
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), model


@contextmanager
def _quietly() -> Iterator[None]:
    shown = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            transformers.logging.enable_progress_bar()
