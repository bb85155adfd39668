"""The skorch net that runs one stage of training."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import torch
from skorch import NeuralNet
from skorch.callbacks import EarlyStopping, LRScheduler

from skground.autoencoders._batches import Batch, Batches
from skground.autoencoders._modules import Objective

# Saturated tanh units keep a runaway loss finite, so growth by this factor counts as divergence.
_DIVERGED = 10
# No loss is seen after the last step. Weights beyond this size are on their way to overflow.
_MAX_WEIGHT = 1e4


class _StageEnded(Exception):
    """An early-stopping callback has run out of patience."""


class Trainer(NeuralNet):
    """Adam on an ``Objective``, with a learning rate that falls linearly to 0.

    This is the ``net`` that callbacks receive. An ``LRScheduler`` among them replaces that fall.

    Attributes
    ----------
    stage : str
        The stage's name, such as ``"text layer 1"``, ``"joint layer"`` or ``"fine-tuning"``.
    word_vectors : callable or None
        Gives the current vectors of the training words, in the stages that have them.
    """

    def __init__(
        self,
        module: Objective,
        *,
        stage: str,
        penalty: float,
        bfloat16: bool,
        word_vectors: Callable[[], pd.DataFrame] | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(module, criterion=torch.nn.Identity, verbose=0, **kwargs)
        self.stage = stage
        self.penalty = penalty
        self.bfloat16 = bfloat16
        self.word_vectors = word_vectors

    def run(self, train: Batches, valid: Batches | None) -> list[dict[str, Any]]:
        """Train, and give one record for each epoch."""
        self.initialize()
        self._steps_left = self.max_epochs * train.n_batches
        self._is_scheduled = any(isinstance(each, LRScheduler) for _, each in self.callbacks_)
        self.notify("on_train_begin", X=train, y=None)
        # Not skorch's own fit, which swallows Ctrl-C.
        with suppress(_StageEnded):
            self.fit_loop((train, valid))
        self.notify("on_train_end", X=train, y=None)
        # The first batch alone is no measure: it may hold no label, or lack a view.
        start = max(self.history[0, "batches", 0, "train_loss"], self.module_.chance_loss)
        is_bounded = all(tensor.abs().max() < _MAX_WEIGHT for tensor in self.module_.tensors)
        if not is_bounded or self.history[-1, "train_loss"] > _DIVERGED * start:
            raise self._divergence()
        return [
            {key: _plain(value) for key, value in epoch.items() if np.isscalar(value)}
            for epoch in self.history
        ]

    def notify(self, method_name: str, **kwargs: Any) -> None:
        getattr(self, method_name)(self, **kwargs)
        has_ended = False
        for _, callback in self.callbacks_:
            try:
                getattr(callback, method_name)(self, **kwargs)
            except KeyboardInterrupt:
                # This is how skorch's EarlyStopping stops. The other callbacks still see the epoch.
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

    def get_default_callbacks(self) -> list[tuple[str, Any]]:
        return [pair for pair in super().get_default_callbacks() if pair[0] != "print_log"]

    def initialize_optimizer(self, triggered_directly: bool | None = None) -> "Trainer":
        groups = self.module_.parameter_groups(self.penalty)
        self.optimizer_ = torch.optim.Adam(groups, self.lr, fused=True)
        if self.module_.is_sampled:
            self.softmax_optimizer_ = torch.optim.SparseAdam([self.module_.softmax_weight], self.lr)
        return self

    def get_split_datasets(self, X: Any, y: None = None) -> tuple[Batches, Batches | None]:
        return X

    def get_iterator(self, dataset: Batches, training: bool = False) -> Batches:
        return dataset

    def run_single_epoch(
        self, iterator: Batches | None, training: bool, prefix: str, step_fn: Any
    ) -> None:
        if iterator is None:
            return
        self.module_.train(training)
        on_cpu = torch.device(self.device).type == "cpu"
        losses = []
        for batch in iterator:
            self.notify("on_batch_begin", batch=batch, training=training)
            step = step_fn(batch)
            losses.append(loss := step["loss"].detach())
            # Reading a GPU's loss would wait for it, so that is left to the end of the epoch.
            self.history.record_batch(f"{prefix}_loss", loss.item() if on_cpu else loss)
            self.history.record_batch(f"{prefix}_batch_size", len(batch.labels))
            self.notify("on_batch_end", batch=batch, training=training, **step)
        values = torch.stack(losses).tolist()
        if not np.isfinite(values).all():
            raise self._divergence()
        for record, value in zip(self.history[-1]["batches"][-len(values) :], values, strict=True):
            record[f"{prefix}_loss"] = value
        self.history.record(f"{prefix}_batch_count", len(values))

    def train_step(self, batch: Batch) -> dict[str, Any]:
        self.module_.zero_grad()
        with torch.autocast(torch.device(self.device).type, torch.bfloat16, self.bfloat16):
            loss = self.module_(*batch)
        loss.backward()
        parameters = _Parameters(self.module_)
        self.notify("on_grad_computed", named_parameters=parameters, batch=batch, training=True)
        self.optimizer_.step()
        if self.module_.is_sampled:
            self.softmax_optimizer_.param_groups[0]["lr"] = self.optimizer_.param_groups[0]["lr"]
            self.softmax_optimizer_.step()
        self._steps_left -= 1
        if not self._is_scheduled:
            for group in self.optimizer_.param_groups:
                group["lr"] *= self._steps_left / (self._steps_left + 1)
        return {"loss": loss, "y_pred": None}

    def validation_step(self, batch: Batch) -> dict[str, Any]:
        with torch.no_grad():
            return {"loss": self.module_(*batch), "y_pred": None}

    def _divergence(self) -> FloatingPointError:
        return FloatingPointError(
            f"The loss diverged in epoch {len(self.history)} of the stage {self.stage!r}. "
            f"Lower learning_rate, which is {self.lr:g}."
        )


class _Parameters:
    """A module's named parameters, listed only if a callback asks."""

    def __init__(self, module: Objective) -> None:
        self.module = module

    def __iter__(self) -> Any:
        return self.module.dense_parameters()


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
