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
    """``read`` takes row numbers, as a tensor on ``device``, and gives those rows."""

    read: Callable[[Tensor], Tensor]
    n_rows: int
    width: int
    device: torch.device

    @classmethod
    def of(cls, rows: Tensor) -> LazyRows:
        return cls(lambda at: rows.index_select(0, at), len(rows), rows.shape[1], rows.device)

    @classmethod
    def of_view(
        cls, view: View, scale: Callable[[Any], np.ndarray], device: torch.device
    ) -> LazyRows:
        """A view's distinct rows, scaled."""

        def read(at: Tensor) -> Tensor:
            return as_tensor(scale(view.read(at.cpu().numpy()))).to(device)

        return cls(read, view.n_distinct, view.width, device)

    def map(self, function: Callable[[Tensor], Tensor], width: int) -> LazyRows:
        """The matrix of ``function`` applied to each row."""
        return replace(self, read=lambda at: function(self.read(at)), width=width)

    def take(self, rows: np.ndarray) -> LazyRows:
        """The matrix of some of the rows."""
        chosen = self.on_device(rows)
        return replace(self, read=lambda at: self.read(chosen[at]), n_rows=len(rows))

    def blocks(self) -> Iterator[tuple[slice, Tensor]]:
        for rows in blocks(self.n_rows, max(self.width, 512)):
            yield rows, self.read(torch.arange(rows.start, rows.stop, device=self.device))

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

    def on_device(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.device)


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the array's memory, or on a copy if that is read-only."""
    return torch.from_numpy(np.require(array, requirements="W"))
