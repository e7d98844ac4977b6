"""Where PyTorch runs: on which device, on how many threads, and in which number type."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from redraft.errors import UsageError


def choose_device(name: str | None) -> torch.device:
    """By default, a CUDA GPU if there is one."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.ones(1, device=name).add(1).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise UsageError(f"PyTorch cannot use the device {name!r} here; give --device cpu") from error
    return torch.device(name)


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def has_bfloat16() -> bool:
    """Where a CPU lacks it, it is emulated, and slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return bool(native) and not os.environ.get("REDRAFT_FLOAT32")


def mixed_precision() -> torch.autocast:
    """It leaves a GPU's tensors in float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16())
