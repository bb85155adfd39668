"""The default embedding: a row's views, real or imagined, beside the joint layer's code."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import Tensor
from torch.nn.functional import normalize

from skground.autoencoders._batches import ViewBatch
from skground.autoencoders._coordinates import Coordinates, fit_maps, sample_rows
from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._linear import apply, principal_axes, ridge, weighted_sample
from skground.autoencoders._modules import Autoencoder
from skground.views import Views, blocks

# Each ridge is a multiple of the mean variance of the columns that it reads.
_IMAGINING_RIDGE, _DECODING_RIDGE = 0.15, 0.001
_MAX_ROWS = 8192
# The weight of all directions of the text, beside the rows' 1: other words will come than these.
_ANY_TEXT = 0.5


class Mixer(BaseEstimator):
    """Gives ``[√s_view·x_view, …, √(1 - s)·e/‖e‖]·P``, where ``e`` is the code of all ``x_view``.

    Attributes
    ----------
    shares_ : dict of float
        Each source's ``s_view``. They sum to ``s``.
    maps_ : dict of dict
        A view that a row lacks is the mean of ``maps_[source][view]`` over the views that it has.
    projection_ : ndarray
        ``P``: the principal axes, turned towards the code's own. So every column varies, and
        a later step that standardises them blows up no rounding errors. Their length is ``length``.
    decoders_ : dict
        For each view, the regression from the embedding to its coordinates.
    """

    def fit(
        self,
        views: Views,
        network: Autoencoder,
        coordinates: dict[str, Coordinates],
        shares: dict[str, float],
        length: float,
    ) -> Self:
        self.coordinates_, self.shares_ = coordinates, shares
        sources = {name: coordinates[name] for name in shares}
        self.maps_ = fit_maps(views, sources, _IMAGINING_RIDGE)
        for name, target in sources.items():
            if target.length_power == 1 and target.axis_ is None:
                self._centre_guesses(views, name)
        rows, weights = weighted_sample(views.row_weights(views.has_any(sources)), _MAX_ROWS)
        sample = views[rows]
        parts = blocks(len(sample), max(view.width for _, view in sample.items()))
        mixed = torch.vstack([self._mix(network, self._read(sample[part])) for part in parts])
        self.projection_ = self._fit_projection(network, mixed, weights).numpy() * np.float32(
            length
        )
        embedded, self.decoders_ = mixed @ as_tensor(self.projection_), {}
        for name, view in sample.items():
            x, y = embedded[view.present], coordinates[name].read(view)[view.index[view.present]]
            part = normalize(weights[view.present], p=1, dim=0)
            self.decoders_[name] = ridge(
                x, y, part, _DECODING_RIDGE * length**2 / network.code_width
            )
        return self

    def embed(self, network: Autoencoder, views: Views) -> Tensor:
        """Each row's embedding, from those sources that are among ``views``."""
        return self._mix(network, self._read(views)) @ as_tensor(self.projection_)

    def decode(self, name: str, embedded: Tensor) -> Tensor:
        """One view, scaled."""
        return self.coordinates_[name].to_scaled(apply(self.decoders_[name], embedded))

    def _centre_guesses(self, views: Views, name: str) -> None:
        """A sparse view keeps its mean, which would make all rows that guess that view alike."""
        tables, shares, _ = sample_rows(views, {name: self.coordinates_[name]})
        for maps in self.maps_.values():
            if name in maps:
                maps[name]["bias"] = maps[name]["bias"] - (shares @ tables[name]).numpy()

    def _fit_projection(self, network: Autoencoder, mixed: Tensor, weights: Tensor) -> Tensor:
        if "text" in self.shares_:
            width = self.coordinates_["text"].width_
            directions = self.coordinates_["text"].to_scaled(torch.eye(width, dtype=torch.float32))
            any_text = self._mix(network, {"text": (directions, torch.arange(width))})
            mixed = torch.vstack([mixed, any_text])
            weights = torch.hstack([weights, weights.new_full((width,), _ANY_TEXT / width)])
        axes = principal_axes(mixed, weights, network.code_width)
        turn, triangle = torch.linalg.qr(axes[-network.code_width :].T)
        return axes @ turn * triangle.new_ones(()).copysign(triangle.diagonal())

    def _read(self, views: Views) -> dict[str, tuple[Tensor, Tensor]]:
        """For each source, its distinct rows, scaled, and each row's place among them or -1."""
        return {
            name: (self.coordinates_[name].scale(view.read(slice(None))), as_tensor(view.index))
            for name, view in views.items()
            if name in self.shares_
        }

    def _mix(self, network: Autoencoder, given: Mapping[str, tuple[Tensor, Tensor]]) -> Tensor:
        known = {name: (self.coordinates_[name].of(x), at) for name, (x, at) in given.items()}
        n_rows = len(next(iter(given.values()))[1])
        batches, parts = {}, []
        for name, share in self.shares_.items():
            coordinates = self.coordinates_[name]
            nothing = torch.empty(0, dtype=torch.float32), torch.full((n_rows,), -1)
            (scaled, places), (x, _) = given.get(name, nothing), known.get(name, nothing)
            if (lacks := places < 0).any():
                imagined = self._imagine(name, known, lacks)
                places = torch.where(lacks, len(x) + lacks.cumsum(0) - 1, places)
                scaled = torch.cat([scaled, coordinates.to_scaled(imagined)])
                x = torch.cat([x, imagined])
            batches[name] = ViewBatch(scaled, scaled, places)
            parts.append(x.index_select(0, places).mul_(share**0.5))
        code_share = max(0.0, 1 - sum(self.shares_.values()))
        return torch.hstack([*parts, normalize(network(batches)).mul_(code_share**0.5)])

    def _imagine(
        self, name: str, known: Mapping[str, tuple[Tensor, Tensor]], rows: Tensor
    ) -> Tensor:
        """Zeros, which stand for the average row, where no map leads to the view."""
        total = torch.zeros(int(rows.sum()), self.coordinates_[name].width_, dtype=torch.float32)
        counts = torch.zeros(len(total), dtype=torch.float32)
        for source, (x, places) in known.items():
            if name in self.maps_[source]:
                (able,) = (places[rows] >= 0).nonzero(as_tuple=True)
                total.index_add_(0, able, apply(self.maps_[source][name], x[places[rows][able]]))
                counts[able] += 1
        return self.coordinates_[name].at_full_length(total / counts.clamp(min=1)[:, None])
