"""Run a fitted network on views, on the CPU and a block at a time."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import torch
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from skground.autoencoders._batches import ViewBatch
from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._mixer import Mixer
from skground.autoencoders._modules import Autoencoder
from skground.autoencoders._scaling import InputScaler
from skground.base import ViewsTransformer
from skground.views import View, Views, blocks, index_words

_BLOCK_WIDTH = 2048  # Gives blocks of about a thousand rows, which stay in the cache.
# Building the modules takes longer than encoding a row, but they are no part of the fitted state.
_NETWORKS: WeakKeyDictionary[Any, tuple[dict[str, Any], Autoencoder]] = WeakKeyDictionary()


class FittedAutoencoder(ViewsTransformer):
    """Encodes and decodes with ``network_``. Only the views in ``sources_`` inform a code.

    With a ``mixer_``, its embedding takes the place of the network's own code.
    """

    network_: dict[str, Any]
    scalers_: dict[str, InputScaler]
    sources_: list[str]
    mixer_: Mixer | None

    def _network(self) -> Autoencoder:
        if self not in _NETWORKS or _NETWORKS[self][0] is not self.network_:
            _NETWORKS[self] = self.network_, Autoencoder.from_state(self.network_)
        return _NETWORKS[self][1]

    def _encode(self, views: Views, sources: list[str] | None = None) -> np.ndarray:
        """Each row's code from the views ``sources``, or NaN if it has none of them."""
        codes = np.empty((len(views), self._network().code_width), np.float32)
        for rows, block in self._encode_blocks(views, sources):
            codes[rows] = block.numpy()
        codes[~views.has_any(sources or self.sources_)] = np.nan
        return codes

    def _encode_blocks(
        self, views: Views, sources: list[str] | None = None
    ) -> Iterator[tuple[slice, Tensor]]:
        network, read = self._network(), {name: views[name] for name in sources or self.sources_}
        if self.mixer_ is not None:
            chosen = Views.aligned(read, None)
            for rows in blocks(len(views), max(_BLOCK_WIDTH, *self.view_widths_.values())):
                yield rows, self.mixer_.embed(network, chosen[rows])
            return
        # A view whose rows repeat is projected once for all blocks.
        shared = {
            name: self._project(name, read.pop(name))
            for name, view in list(read.items())
            if 2 * view.n_distinct <= len(views)
        }
        for rows in blocks(len(views), max([_BLOCK_WIDTH, *(v.width for v in read.values())])):
            batches = {name: self._batch(name, view.take(rows)) for name, view in read.items()}
            projected = [table[views[name].index[rows]] for name, table in shared.items()]
            yield rows, network(batches, list(map(torch.from_numpy, projected)))

    def _batch(self, name: str, view: View) -> ViewBatch:
        x = as_tensor(self.scalers_[name].transform(view.read(slice(None))))
        spread = None if len(x) == len(view) else torch.from_numpy(view.index % (len(x) + 1))
        return ViewBatch(x, x, spread)

    def _project(self, name: str, view: View) -> np.ndarray:
        """Each distinct row's projection, and last a row of zeros for absence."""
        network, scaler = self._network(), self.scalers_[name]
        table = np.zeros((view.n_distinct + 1, network.code_width), np.float32)
        for rows in blocks(view.n_distinct, max(view.width, _BLOCK_WIDTH)):
            table[rows] = network.project(
                name, as_tensor(scaler.transform(view.read(rows)))
            ).numpy()
        return table

    def _decode(self, name: str, codes: np.ndarray) -> np.ndarray:
        """One view, in the input's units."""
        parts = (as_tensor(codes[rows]) for rows in blocks(len(codes), _BLOCK_WIDTH))
        decoded = (self._decode_scaled(name, part).numpy() for part in parts)
        return np.vstack(list(map(self.scalers_[name].inverse_transform, decoded)))

    def _decode_scaled(self, name: str, codes: Tensor) -> Tensor:
        if self.mixer_ is not None:
            return self.mixer_.decode(name, codes)
        return self._network().decode(name, codes).tanh_()

    def _inverse_transform(self, X: Any) -> tuple[Any, ...]:
        check_is_fitted(self)
        codes = check_array(X, dtype=np.float32, ensure_all_finite="allow-nan")
        if codes.shape[1] != (width := self._network().code_width):
            raise ValueError(f"The codes have {codes.shape[1]} columns, not {width}.")
        words = index_words(X)
        return tuple(self._named(n, self._decode(n, codes), words) for n in self.view_widths_)

    def _named(self, name: str, rows: np.ndarray, words: pd.Index | None) -> Any:
        """A view's rows, as a DataFrame if they have words or their columns have names."""
        columns = self.view_columns_[name]
        if words is None and columns is None:
            return rows
        return pd.DataFrame(rows, words, columns, copy=False)

    def _reconstruction_error(self, views: Views) -> float:
        """The squared error of the scaled views, summed over columns and averaged over rows."""
        total = 0.0
        for rows, codes in self._encode_blocks(views):
            for name, whole in views.items():
                view = whole.take(rows)
                scaled = view.spread(self.scalers_[name].transform(view.table))
                restored = self._decode_scaled(name, codes).numpy()
                total += float(np.square(restored - scaled)[view.present].sum())
        return total / max(1, int(views.present.sum()))
