"""The checked settings of a fit, in the same terms for all three autoencoders."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from skorch.callbacks import Callback

from skground.checks import check_choice, check_count, check_number
from skground.utils import PRECISIONS, choose_precision, usable_device

# With fewer, converting costs more time than the products gain.
_MIN_WEIGHTS_FOR_BFLOAT16 = 50_000


@dataclass
class Settings:
    """Fields that share their name with an estimator's parameter share its meaning."""

    layers: dict[str, tuple[int, ...]]
    """For each view, the widths of its layers below the top one."""
    n_components: int
    mask: float
    centroids: bool
    pretrain_epochs: int | str
    finetune_epochs: int | str
    batch_size: int
    learning_rate: float
    weight_penalty: float
    scale: bool
    early_stopping: bool
    validation_fraction: float
    patience: int
    callbacks: Any
    device: Any
    precision: str
    verbose: int
    code_masks: dict[str, float] = field(default_factory=dict)
    reconstruction_weight: float = 1.0
    label_weight: float = 0.0
    neighbour_weight: float = 0.0
    n_neighbours: int = 1
    gain: float = 1.0

    @property
    def is_joint(self) -> bool:
        return len(self.layers) > 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.generic):  # As from a grid; it would change the weights' dtype.
                setattr(self, name, value.item())
        for name in ("n_components", "batch_size", "patience", "n_neighbours"):
            check_count(name, getattr(self, name))
        for name in ("weight_penalty", "reconstruction_weight", "label_weight"):
            check_number(name, getattr(self, name))
        for name in ("mask", "neighbour_weight"):
            check_number(name, getattr(self, name), high=1)
        if self.mask == 1:
            raise ValueError("mask must be below 1: a layer would see nothing.")
        if not isinstance(self.verbose, bool):
            check_count("verbose", self.verbose, minimum=0)
        for name in ("centroids", "scale", "early_stopping"):
            check_choice(name, getattr(self, name), (True, False))
        for name in ("learning_rate", "gain"):
            check_number(name, getattr(self, name), strict=True)
        check_number("validation_fraction", self.validation_fraction, high=1, strict=True)
        check_epochs("pretrain_epochs", self.pretrain_epochs)
        check_epochs("finetune_epochs", self.finetune_epochs)
        if self.pretrain_epochs == self.finetune_epochs == 0:
            raise ValueError("pretrain_epochs and finetune_epochs are both 0: nothing would train.")
        if self.callbacks is not None:
            _check_callbacks(self.callbacks, self.early_stopping)
        check_choice("precision", self.precision, PRECISIONS)
        self.device = usable_device(self.device)
        self._large_precision = choose_precision(self.precision, self.device)

    def uses_bfloat16(self, n_weights: int) -> bool:
        is_worth_it = self.precision != "auto" or n_weights >= _MIN_WEIGHTS_FOR_BFLOAT16
        return is_worth_it and self._large_precision == "bfloat16"


def check_epochs(name: str, value: Any, minimum: int = 0) -> None:
    if not (isinstance(value, str) and value == "auto"):
        check_count(f"{name}, if not 'auto',", value, minimum)


def layer_widths(name: str, widths: Any) -> tuple[int, ...]:
    if not isinstance(widths, tuple | list | range) and np.ndim(widths) != 1:
        raise ValueError(f"{name} must be a tuple of widths, such as (700, 500), got {widths!r}.")
    for width in widths:
        check_count(f"Each of {name}", width)
    return tuple(map(int, widths))


def _check_callbacks(callbacks: Any, has_validation: bool) -> None:
    if not isinstance(callbacks, list | tuple):
        raise ValueError(f"callbacks must be a list of skorch callbacks, got {callbacks!r}.")
    for item in callbacks:
        callback = item[1] if isinstance(item, list | tuple) and len(item) == 2 else item
        kind = callback if isinstance(callback, type) else type(callback)
        if not issubclass(kind, Callback):
            raise ValueError(f"callbacks holds {item!r}, which is no skorch callback.")
        monitor = getattr(callback, "monitor", None)
        if monitor in ("valid_loss", "valid_loss_best") and not has_validation:
            raise ValueError(
                f"callbacks holds a {kind.__name__} that monitors {monitor!r}, but no rows are "
                f"held out. Set early_stopping=True, or monitor {'train' + monitor[5:]!r}."
            )
