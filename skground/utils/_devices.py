"""Check a PyTorch device, and choose the precision of its matrix products."""

from typing import Any

lazy import torch

PRECISIONS = ("auto", "float32", "bfloat16")


def usable_device(device: Any) -> Any:
    """The ``torch.device``, or a ``ValueError`` that says why PyTorch cannot compute on it."""
    try:
        if torch.device(device).type == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("PyTorch finds no GPU. Set device='cpu'.")
        probe = torch.zeros(1, device=torch.device(device))
        probe.item()
        return probe.device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(f"device={device!r} cannot be used: {error}") from error


def choose_precision(precision: str, device: Any) -> str:
    """Resolve one of ``PRECISIONS``: ``"auto"`` is bfloat16 where the hardware has it."""
    if precision != "auto":
        return precision
    kind = torch.device(device).type
    if kind == "cuda" and torch.cuda.is_available():
        with torch.cuda.device(device):
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        flags = torch.cpu.get_capabilities()
        is_native = kind == "cpu" and bool(flags.get("avx512_bf16") or flags.get("amx_bf16"))
    return "bfloat16" if is_native else "float32"  # Emulated bfloat16 is slower than float32.
