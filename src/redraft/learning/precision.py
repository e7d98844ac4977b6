"""Which number type training runs in."""

import os

import torch


def mixed_precision() -> torch.autocast:
    """bfloat16 where the CPU has it natively. Elsewhere it is emulated, and slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    native = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native and not os.environ.get("REDRAFT_FLOAT32"))
