"""Matrices that are computed a batch at a time, unless they fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from skground.views import View, blocks

_MAX_CACHED_BYTES = 160 * 2**20


@dataclass(frozen=True)
class LazyRows:
    """``read`` takes row numbers, as from ``numbers``, and gives those rows on ``device``.

    Rows that are ``on_host`` are read from the computer's own memory, and copied to the device.
    """

    read: Callable[[Tensor], Tensor]
    n_rows: int
    width: int
    device: torch.device
    on_host: bool = False

    @classmethod
    def of(cls, rows: Tensor) -> LazyRows:
        return cls(lambda at: rows.index_select(0, at), len(rows), rows.shape[1], rows.device)

    @classmethod
    def of_view(
        cls, view: View, scale: Callable[[Any], np.ndarray], device: torch.device
    ) -> LazyRows:
        """A view's distinct rows, scaled."""

        def read(at: Tensor) -> Tensor:
            rows = as_tensor(scale(view.read(at.cpu().numpy())))
            # From pinned memory, the copy runs while the GPU is busy with the step before.
            is_cuda = device.type == "cuda"
            return (rows.pin_memory() if is_cuda else rows).to(device, non_blocking=is_cuda)

        return cls(read, view.n_distinct, view.width, device, on_host=True)

    def map(self, function: Callable[[Tensor], Tensor], width: int) -> LazyRows:
        """The matrix of ``function`` applied to each row."""
        return replace(self, read=lambda at: function(self.read(at)), width=width)

    def take(self, rows: np.ndarray) -> LazyRows:
        """The matrix of some of the rows."""
        chosen = self.numbers(rows)
        return replace(
            self, read=lambda at: self.read(chosen[at.to(chosen.device)]), n_rows=len(rows)
        )

    def blocks(self) -> Iterator[tuple[slice, Tensor]]:
        for rows in blocks(self.n_rows, max(self.width, 512)):
            yield rows, self.read(self.numbers(np.arange(rows.start, rows.stop)))

    def whole(self) -> Tensor:
        whole = torch.empty(self.n_rows, self.width, dtype=torch.float32, device=self.device)
        for rows, block in self.blocks():
            whole[rows] = block
        return whole

    def cached(self) -> LazyRows:
        """The same rows, computed once and kept on the device if there is room."""
        room = _MAX_CACHED_BYTES
        if self.device.type == "cuda":
            room = torch.cuda.mem_get_info(self.device)[0] // 3
        return LazyRows.of(self.whole()) if 4 * self.n_rows * self.width <= room else self

    def numbers(self, rows: np.ndarray) -> Tensor:
        """Row numbers, kept where the rows are, so that reading never waits for the device."""
        return torch.as_tensor(rows) if self.on_host else self.on_device(rows)

    def on_device(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.device)


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the array's memory, or on a copy if that is read-only."""
    return torch.from_numpy(np.require(array, requirements="W"))
