"""The skorch net that runs one stage of training."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import torch
from skorch import NeuralNet
from skorch.callbacks import EarlyStopping
from torch import Tensor

from skground.autoencoders._batches import Batch, TrainingSet


class _StageEnded(Exception):
    """An early-stopping callback has run out of patience."""


class StageNet(NeuralNet):
    """Trains an ``Autoencoder`` under a ``Loss``. This is the ``net`` that callbacks receive.

    Attributes
    ----------
    stage : str
        The stage's name, such as ``"text layer 1"``, ``"joint layer"`` or ``"fine-tuning"``.
    word_vectors : callable or None
        Gives the current vectors of the training words, in the stages that have them.
    """

    stage: str
    bfloat16: bool
    word_vectors: Callable[[], pd.DataFrame] | None

    def run(self, rows: TrainingSet) -> list[dict[str, Any]]:
        """Train, and give one plain record for each epoch."""
        self.initialize()
        self.module_.requires_grad_(True)
        self.notify("on_train_begin", X=rows, y=None)
        with suppress(_StageEnded):
            self.fit_loop(rows)  # Not fit, which swallows Ctrl-C.
        self.notify("on_train_end", X=rows, y=None)
        self.module_.requires_grad_(False).zero_grad()
        return [
            {key: np.asarray(value).item() for key, value in epoch.items() if np.isscalar(value)}
            for epoch in self.history
        ]

    def train_step_single(self, batch: Batch) -> dict[str, Any]:
        self.module_.train()
        with torch.autocast(self.device.type, torch.bfloat16, self.bfloat16):
            loss = self._loss(batch)
        if loss.requires_grad:  # A Freezer may have frozen the whole stage.
            loss.backward()
        return {"loss": loss, "y_pred": None}

    @torch.no_grad()
    def validation_step(self, batch: Batch) -> dict[str, Any]:
        self.module_.eval()
        return {"loss": self._loss(batch), "y_pred": None}

    def _loss(self, batch: Batch) -> Tensor:
        return self.criterion_(self.module_, self.module_(batch.views), batch)

    def notify(self, method_name: str, **kwargs: Any) -> None:
        """skorch's ``EarlyStopping`` stops by raising Ctrl-C's exception; tell the two apart."""
        getattr(self, method_name)(self, **kwargs)
        has_ended = False
        for _, callback in self.callbacks_:
            try:
                getattr(callback, method_name)(self, **kwargs)
            except KeyboardInterrupt:
                may_stop = method_name == "on_epoch_end" and isinstance(callback, EarlyStopping)
                if not (may_stop and callback.misses_ == callback.patience):
                    raise
                has_ended = True
        if has_ended:
            raise _StageEnded

    def predict_proba(self, X: Any) -> NoReturn:
        raise ValueError(
            "A stage of training makes no predictions. Give a scoring callback a function of "
            "(net, X, y), which may call net.word_vectors()."
        )
