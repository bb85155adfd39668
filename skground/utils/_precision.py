"""Choose between float32 and bfloat16 for a device's matrix products."""

from typing import Any

import torch

from skground.checks import check_choice


def choose_precision(precision: str, device: Any) -> str:
    """Resolve ``"auto"``: bfloat16 where the hardware has it, since emulation is slower."""
    check_choice("precision", precision, ("auto", "float32", "bfloat16"))
    if precision != "auto":
        return precision
    return "bfloat16" if _has_fast_bfloat16(torch.device(device).type) else "float32"


def _has_fast_bfloat16(kind: str) -> bool:
    if kind == "cuda":
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    flags: dict = getattr(torch.cpu, "get_capabilities", dict)()  # Older PyTorch cannot say.
    return kind == "cpu" and bool(flags.get("avx512_bf16") or flags.get("amx_bf16"))
