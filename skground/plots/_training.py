"""An autoencoder's loss in each stage of its training."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from sklearn.pipeline import Pipeline

from skground.plots._style import BLUE, LITERAL, ORANGE, new_axes, shortened, tidy

History = Mapping[str, list[dict[str, Any]]]

_LOSSES = {"train_loss": ("training", BLUE), "valid_loss": ("validation", ORANGE)}
_GREEN = "#1a7f4b"
_MAX_COLUMNS, _MAX_MARKED_EPOCHS = 3, 30


def find_history(estimator: Any) -> History:
    """The ``history_`` of an autoencoder, or of the last in a pipeline or search; else empty."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, Pipeline):
        return next(filter(None, (find_history(step) for _, step in estimator.steps[::-1])), {})
    history = getattr(estimator, "history_", None)
    return history if isinstance(history, Mapping) else {}


class TrainingCurveDisplay:
    """A panel for each stage, with the loss by epoch, and ρ if ``TrackSimilarity`` recorded it.

    The stages have different losses, so each has its own scale.

    Parameters
    ----------
    history : dict
        As an autoencoder's ``history_``: for each stage, a record for each epoch.

    Attributes
    ----------
    lines_ : dict
        For each stage, its lines by ``"train_loss"``, ``"valid_loss"`` and ``"rho"``.
    axes_ : ndarray of Axes
        One for each stage.
    figure_ : Figure
    """

    SIZE = (3.6, 2.7)

    def __init__(self, history: History) -> None:
        if not history:
            raise ValueError("There is no training history: that needs a fitted autoencoder.")
        self.history = history

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Any = None) -> Self:
        """Draw the history of a fitted autoencoder, or of the one in a pipeline or search."""
        return cls(find_history(estimator)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, which holds an Axes for each stage, or on a new figure."""
        n_stages = len(self.history)
        axes = self._new_axes() if ax is None else np.ravel(ax)
        if len(axes) != n_stages:
            raise ValueError(f"ax must hold one Axes for each of the stages {list(self.history)}.")
        self.lines_ = {
            stage: _plot_stage(panel, stage, pd.DataFrame(records))
            for panel, (stage, records) in zip(axes, self.history.items(), strict=True)
        }
        self.axes_, self.figure_ = axes, axes[0].figure
        return self

    def _new_axes(self) -> np.ndarray:
        n_stages = len(self.history)
        n_rows = -(-n_stages // _MAX_COLUMNS)
        n_columns = -(-n_stages // n_rows)
        size = self.SIZE[0] * n_columns, self.SIZE[1] * n_rows
        axes = np.ravel(new_axes(size, n_rows, n_columns))
        for unused in axes[n_stages:]:
            unused.remove()
        return axes[:n_stages]


def _plot_stage(ax: Any, stage: str, records: pd.DataFrame) -> dict[str, Any]:
    epochs = np.arange(1, len(records) + 1)
    style = ".-" if len(records) <= _MAX_MARKED_EPOCHS else "-"
    lines, top = {}, ax
    for key, (label, colour) in _LOSSES.items():
        if key in records:
            (lines[key],) = ax.plot(epochs, records[key], style, color=colour, label=label)
    if "rho" in records:
        top = ax.twinx()
        (lines["rho"],) = top.plot(epochs, records["rho"], style, color=_GREEN, label="ρ")
        top.set_ylabel("ρ", color=_GREEN, rotation=0, labelpad=8)
        top.tick_params(axis="y", colors=_GREEN)
        top.ticklabel_format(axis="y", useOffset=False)
        top.spines["top"].set_visible(False)
    ax.set_title(
        shortened(stage, 30), fontsize="medium", pad=18 if len(lines) > 1 else 6, **LITERAL
    )
    if len(lines) > 1:
        ax.legend(
            handles=list(lines.values()),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=len(lines),
            frameon=False,
            fontsize="small",
            borderpad=0,
            borderaxespad=0.2,
            columnspacing=1,
            handlelength=1.2,
        )
    ax.set(xlabel="Epoch", ylabel="Loss")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="y", useOffset=False)
    tidy(ax)
    return lines
