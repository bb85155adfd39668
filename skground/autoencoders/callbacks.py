"""skorch callbacks for the autoencoders, and the handling of a ``callbacks`` parameter."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import torch
from skorch.callbacks import Callback, EarlyStopping, LRScheduler
from torch.optim.lr_scheduler import LinearLR
from tqdm.auto import tqdm

from skground.autoencoders._modules import Loss
from skground.checks import check_count
lazy from skground.evaluation import similarity

__all__ = ["Progress", "TrackSimilarity"]

# Saturated tanh units keep a runaway loss finite, so growth by this factor counts as divergence.
_DIVERGED = 10
# No loss is seen after the last step. Weights beyond this size are on their way to overflow.
_MAX_WEIGHT = 1e4


class TrackSimilarity(EarlyStopping):
    """Record Spearman's ρ on development pairs after each epoch, and optionally stop on it.

    It acts in the stages that give word vectors, the top layer and fine-tuning, and writes
    ``rho`` in their ``history_``. The words are those of ``X``, or else the labels in ``y``.

    Parameters
    ----------
    pairs : DataFrame
        As from :func:`skground.io.read_pairs`. Keep test ratings out of it.
    rating : str, optional
        The column of ratings; by default, the first.
    patience : int, optional
        End a stage after this many epochs without a gain, and go back to its best weights.
    """

    def __init__(
        self, pairs: pd.DataFrame, rating: str | None = None, patience: int | None = None
    ) -> None:
        super().__init__(
            "rho", patience, lower_is_better=False, threshold_mode="abs", load_best=True
        )
        self.pairs = pairs
        self.rating = rating

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        # skorch would list the base class's attributes too, which clone cannot pass back.
        return {"pairs": self.pairs, "rating": self.rating, "patience": self.patience}

    def on_train_begin(self, net: Any, **kwargs: Any) -> None:
        if self.patience is not None:
            check_count("patience", self.patience)
        super().on_train_begin(net, **kwargs)

    def on_epoch_end(self, net: Any, **kwargs: Any) -> None:

        if net.word_vectors is None:
            return
        result = similarity(net.word_vectors(), self.pairs, self.rating, warn=False)
        net.history.record("rho", result.rho)
        if self.patience is not None:
            super().on_epoch_end(net, **kwargs)


class Progress(Callback):
    """One progress bar for a stage, which closes even if the stage fails."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.bar: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()

    def on_train_begin(self, net: Any, X: Any = None, **kwargs: Any) -> None:
        if self.enabled:
            n_batches = len(net.get_iterator(X, training=True))
            self.bar = tqdm(desc=net.stage, total=net.max_epochs * n_batches, unit="batch")

    def on_batch_end(self, net: Any, training: bool = False, **kwargs: Any) -> None:
        if self.enabled and training:
            self.bar.update()

    def on_epoch_end(self, net: Any, **kwargs: Any) -> None:
        if self.enabled:
            self.bar.set_postfix_str(f"loss {net.history[-1, 'train_loss']:.3f}", refresh=False)


class _CheckDivergence(Callback):
    """Raises where skorch would train on in silence."""

    def on_epoch_end(self, net: Any, **kwargs: Any) -> None:
        self._require(np.isfinite(net.history[-1, "train_loss"]), net)

    def on_train_end(self, net: Any, X: Any = None, **kwargs: Any) -> None:
        # The first batch alone is no measure: it may hold no label, or lack a view.
        chance = net.criterion_.at_chance(sum(view.rows.width for view in X.views.values()))
        start = max(net.history[0, "batches", 0, "train_loss"], chance)
        is_bounded = all(each.abs().max() < _MAX_WEIGHT for each in net.module_.parameters())
        self._require(is_bounded and net.history[-1, "train_loss"] <= _DIVERGED * start, net)

    @staticmethod
    def _require(is_sound: Any, net: Any) -> None:
        if not is_sound:
            raise FloatingPointError(
                f"The loss diverged in epoch {len(net.history)} of the stage {net.stage!r}. "
                f"Lower learning_rate, which is {net.lr:g}."
            )


class _ClassVectorStep(Callback):
    """Updates the class vectors at the net's learning rate: on a CPU, only those of the batch.

    A GPU updates them all sooner than it would report which ones were used.
    """

    def on_train_begin(self, net: Any, **kwargs: Any) -> None:
        vectors = net.criterion_.class_vectors
        kind: Any = torch.optim.SparseAdam if vectors.is_cpu else torch.optim.Adam
        self.optimizer_ = kind([vectors], net.lr)

    def on_grad_computed(self, net: Any, **kwargs: Any) -> None:
        self.optimizer_.param_groups[0]["lr"] = net.optimizer_.param_groups[0]["lr"]
        self.optimizer_.step()
        self.optimizer_.zero_grad()


def for_stage(given: Any, loss: Loss, n_steps: int, patience: int | None) -> list[Any]:
    """The user's callbacks among our own. The rate falls linearly unless they schedule it."""
    callbacks: list[Any] = [_CheckDivergence(), *(given or ())]
    if loss.class_vectors is not None:
        callbacks.append(_ClassVectorStep())
    if not any(issubclass(_kind(each), LRScheduler) for _, each in _named(given)):
        fall = {"start_factor": 1.0, "end_factor": 0.0, "total_iters": n_steps}
        callbacks.append(LRScheduler(LinearLR, step_every="batch", event_name=None, **fall))
    if patience is not None:
        callbacks.append(EarlyStopping(patience=patience, threshold_mode="abs", load_best=True))
    return callbacks


def check_callbacks(given: Any, has_validation: bool) -> None:
    """Raise unless it is ``None``, or lists callbacks that can run."""
    if not isinstance(given, list | tuple | None):
        raise ValueError(f"callbacks must be a list of skorch callbacks, got {given!r}.")
    for name, callback in _named(given):
        if not issubclass(_kind(callback), Callback):
            raise ValueError(f"callbacks holds {callback!r}, which is no skorch callback.")
        monitor = getattr(callback, "monitor", None)
        if monitor in ("valid_loss", "valid_loss_best") and not has_validation:
            raise ValueError(
                f"callbacks holds {name}, which monitors {monitor!r}, but no rows are "
                f"held out. Set early_stopping=True, or monitor {'train' + monitor[5:]!r}."
            )


def nested_params(given: Any) -> dict[str, Any]:
    """Each callback and its parameters, under the names that ``set_params`` takes."""
    params = {}
    for name, callback in _named(given):
        params[f"callbacks__{name}"] = callback
        if isinstance(callback, Callback):
            params |= {f"callbacks__{name}__{k}": v for k, v in callback.get_params().items()}
    return params


def with_params(given: Any, params: dict[str, Any]) -> list[Any]:
    """A new list with those changes, in which a changed callback is a copy."""
    callbacks, names = list(given or ()), [name for name, _ in _named(given)]
    for key in sorted(params):  # A callback is replaced before its parameters are set.
        name, _, param = key.removeprefix("callbacks__").partition("__")
        if names.count(name) != 1:
            raise ValueError(
                f"{key} needs one callback named {name!r}, but the names are {names}. "
                "Name them with callbacks=[(name, callback), ...]."
            )
        at, callback = names.index(name), params[key]
        if param:
            old = _named(callbacks)[at][1]
            callback = old() if isinstance(old, type) else copy(old)
            callback.set_params(**{param: params[key]})
        callbacks[at] = name, callback
    return callbacks


def _named(given: Any) -> list[tuple[str, Any]]:
    """As in skorch, a callback with no name of its own has that of its class."""
    return [
        tuple(item)
        if isinstance(item, list | tuple) and len(item) == 2
        else (_kind(item).__name__, item)
        for item in (given if isinstance(given, list | tuple) else ())
    ]


def _kind(callback: Any) -> type:
    return callback if isinstance(callback, type) else type(callback)
