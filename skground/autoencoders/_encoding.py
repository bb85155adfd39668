"""Run a trained network on views, on the CPU and a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from skground.autoencoders._modules import Network, as_tensor
from skground.autoencoders._scaling import InputScaler
from skground.views import View, Views, blocks

_BLOCK_WIDTH = 2048  # Gives blocks of about a thousand rows, which stay in the cache.


@dataclass
class Coder:
    """Encodes rows from the views called ``sources``, and decodes any view."""

    network: Network
    scalers: dict[str, InputScaler]
    sources: list[str]

    def informed(self, views: Views) -> np.ndarray:
        """For each row, whether it has one of ``sources``."""
        return np.logical_or.reduce([views[name].present for name in self.sources])

    def encode(self, views: Views) -> np.ndarray:
        codes = np.empty((len(views), len(self.network.top_bias)), np.float32)
        for rows, block in self.encode_blocks(views):
            codes[rows] = block.numpy()
        return codes

    def encode_blocks(self, views: Views) -> Iterator[tuple[slice, Tensor]]:
        row_blocks = list(blocks(len(views), _BLOCK_WIDTH))
        # A view whose rows repeat is encoded once for all blocks.
        shared = {
            name: self._drives(name, views[name])
            for name in self.sources
            if len(row_blocks) == 1 or 2 * views[name].n_distinct <= len(views)
        }
        for rows in row_blocks:
            drives = []
            for name in self.sources:
                if name in shared:
                    table, index = shared[name], views[name].index[rows]
                else:
                    view = views[name].take(rows)
                    table, index = self._drives(name, view), view.index
                drives.append(torch.from_numpy(table.numpy()[index]))
            yield rows, self.network.activate(drives)

    def decode_scaled(self, name: str, codes: Tensor) -> np.ndarray:
        return self.network.branches[name].decode_logits(codes).tanh_().numpy()

    def decode(self, name: str, codes: np.ndarray) -> np.ndarray:
        """One view, in the input's units."""
        parts = (as_tensor(codes[rows]) for rows in blocks(len(codes), _BLOCK_WIDTH))
        scaler = self.scalers[name]
        return np.vstack([scaler.inverse_transform(self.decode_scaled(name, p)) for p in parts])

    def reconstruction_error(self, views: Views) -> float:
        """The squared error of the scaled views, summed over columns and averaged over rows."""
        total = 0.0
        for rows, codes in self.encode_blocks(views):
            for name, whole in views.items():
                view = whole.take(rows)
                scaled = view.spread(self.scalers[name].transform(view.table))
                total += float(
                    np.square(self.decode_scaled(name, codes) - scaled)[view.present].sum()
                )
        return total / max(1, int(views.present.sum()))

    def _drives(self, name: str, view: View) -> Tensor:
        """Each distinct row's share of the top activation, and last a row of zeros for absence."""
        branch = self.network.branches[name]
        drives = branch.top.bias.new_empty(view.n_distinct + 1, len(branch.top.bias))
        drives[-1] = 0
        for rows in blocks(view.n_distinct, max(view.width, _BLOCK_WIDTH)):
            scaled = self.scalers[name].transform(view.read(rows))
            drives[rows] = branch.drive(branch.encode(as_tensor(scaled)))
        return drives
