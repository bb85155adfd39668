"""Check a PyTorch device before any work goes to it."""

from typing import Any

import torch


def usable_device(device: Any) -> torch.device:
    """The device, or a ``ValueError`` that says why PyTorch cannot compute on it."""
    try:
        if torch.device(device).type == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("PyTorch finds no GPU. Set device='cpu'.")
        probe = torch.zeros(1, device=torch.device(device))
        probe.item()
        return probe.device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(f"device={device!r} cannot be used: {error}") from error
