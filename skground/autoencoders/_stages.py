"""The course of a fit: each layer alone, then the top layer, then the unfolded whole."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from skorch.callbacks import EarlyStopping
from torch.nn.functional import normalize

from skground.autoencoders._batches import Batches
from skground.autoencoders._modules import Branch, Layer, Network, Objective
from skground.autoencoders._net import Trainer
from skground.autoencoders._settings import Settings
from skground.autoencoders._targets import Feed, with_neighbours
from skground.autoencoders.callbacks import Progress
from skground.utils._labels import UNLABELLED

_AUTO_STEPS = 200


@dataclass
class Course:
    """Trains a network from scratch, and keeps each stage's history."""

    settings: Settings
    labels: np.ndarray
    held_out: np.ndarray
    rng: np.random.Generator
    word_vectors: Callable[[Network], pd.DataFrame]
    history: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.noise = torch.Generator(self.settings.device).manual_seed(
            int(self.rng.integers(2**63))
        )

    def train(self, feeds: dict[str, Feed]) -> Network:
        """Run all stages on the scaled views."""
        settings = self.settings
        layers, codes, lengths = {}, {}, {}
        for name, feed in feeds.items():
            layers[name], codes[name] = self._pretrain_layers(name, feed)
            if settings.is_joint and layers[name]:
                codes[name], lengths[name] = _at_unit_length(codes[name])
        tops = self._new_top(codes)
        network = Network(
            {n: Branch(layers[n], tops[n], lengths.get(n), float(settings.gain)) for n in feeds}
        )
        self._pretrain_top(network, codes)
        del codes
        self._finetune(network, feeds)
        return network

    def _pretrain_layers(self, name: str, feed: Feed) -> tuple[list[Layer], Feed]:
        """A view's layers below the top one, and the codes that they give."""
        layers: list[Layer] = []
        for width in self.settings.layers[name]:
            layer = Layer.random(feed.table.width, width, self.rng, self.settings.device)
            layers.append(layer)
            stage = (
                f"{name} layer {len(layers)}" if self.settings.is_joint else f"layer {len(layers)}"
            )
            objective = Objective(Network({name: Branch([], layer)}), self.noise, {})
            self._run(stage, objective, {name: feed}, self.settings.pretrain_epochs)
            feed = feed.with_table(feed.table.map(layer.encode, width).cached())
        return layers, feed

    def _new_top(self, codes: dict[str, Feed]) -> dict[str, Layer]:
        widths = [feed.table.width for feed in codes.values()]
        top = Layer.random(sum(widths), self.settings.n_components, self.rng, self.settings.device)
        parts = zip(codes, top.weight.split(widths, 1), top.decoder_bias.split(widths), strict=True)
        return {name: Layer(w.contiguous(), top.bias, b.clone()) for name, w, b in parts}

    def _pretrain_top(self, network: Network, codes: dict[str, Feed]) -> None:
        settings = self.settings
        stage = f"layer {sum(map(len, settings.layers.values())) + 1}"
        if settings.is_joint:
            stage = "joint layer"
            codes = {n: replace(feed, mask=0.0, centroids=False) for n, feed in codes.items()}
        top = Network({n: Branch([], b.top, gain=b.gain) for n, b in network.branches.items()})
        objective = Objective(top, self.noise, settings.code_masks)
        self._run(stage, objective, codes, settings.pretrain_epochs, network)

    def _finetune(self, network: Network, feeds: dict[str, Feed]) -> None:
        settings = self.settings
        if settings.finetune_epochs == 0:
            return
        if settings.is_joint:
            feeds = {name: replace(feed, mask=0.0) for name, feed in feeds.items()}
        if settings.neighbour_weight and settings.reconstruction_weight:
            feeds = with_neighbours(
                feeds, settings.n_neighbours, settings.neighbour_weight, self.rng
            )
        objective = Objective(
            network,
            self.noise,
            settings.code_masks,
            reconstruction_weight=settings.reconstruction_weight,
            label_weight=settings.label_weight,
            n_classes=self.labels.max() + 1,
        )
        self._run("fine-tuning", objective, feeds, settings.finetune_epochs, network)

    def _run(
        self,
        stage: str,
        objective: Objective,
        feeds: dict[str, Feed],
        epochs: int | str,
        whole: Network | None = None,
    ) -> None:
        if epochs == 0:
            return
        settings = self.settings
        train, valid = self._batches(feeds, needs_labels=bool(objective.label_weight))
        callbacks = list(settings.callbacks or [])
        if valid is not None:
            stopper = EarlyStopping(
                patience=settings.patience, threshold_mode="abs", load_best=True
            )
            callbacks.append(stopper)
        with Progress(enabled=bool(settings.verbose)) as progress:
            trainer = Trainer(
                objective,
                stage=stage,
                penalty=settings.weight_penalty,
                bfloat16=settings.uses_bfloat16(sum(map(torch.numel, objective.tensors))),
                word_vectors=None if whole is None else partial(self.word_vectors, whole),
                lr=settings.learning_rate,
                max_epochs=-(-_AUTO_STEPS // train.n_batches) if epochs == "auto" else epochs,
                batch_size=settings.batch_size,
                device=settings.device,
                callbacks=[progress, *callbacks],
            )
            self.history[stage] = trainer.run(train, valid)

    def _batches(
        self, feeds: dict[str, Feed], needs_labels: bool
    ) -> tuple[Batches, Batches | None]:
        first, *others = feeds.values()
        if others or needs_labels:
            rows = np.flatnonzero(np.logical_or.reduce([f.index >= 0 for f in feeds.values()]))
        else:
            rows = first.distinct_rows
        is_held_out = self.held_out[rows]
        if is_held_out.all():
            is_held_out = ~is_held_out
        train, valid = rows[~is_held_out], rows[is_held_out]
        # A class that training never sees could only make the validation loss rise.
        labels = np.where(np.isin(self.labels, self.labels[train]), self.labels, UNLABELLED)
        batches = Batches(feeds, train, labels, self.settings.batch_size, self.rng, self.noise)
        return batches, replace(batches, rows=valid, noise=None) if len(valid) else None


def _at_unit_length(codes: Feed) -> tuple[Feed, float]:
    """The codes scaled to unit length, and their mean length before."""
    table = codes.table
    total = sum(float(block.norm(dim=1).sum()) for _, block in table.blocks())
    return codes.with_table(table.map(normalize, table.width).cached()), total / table.n_rows
