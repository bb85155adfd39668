"""People's matrix and a model's, in one picture."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import rankdata

from skground.evaluation import RSAResult, rsa
from skground.plots._style import LITERAL, new_axes, shortened

_MAX_LABELS = 60


class RSADisplay:
    """People's similarities below the diagonal, and the model's cosines above it.

    Both are shown as ranks, so a perfect model mirrors the lower half. Words that people find
    alike stand together, and up to 60 words are named.

    Parameters
    ----------
    result : RSAResult
    name : str, optional
        The model's name, for the title.

    Attributes
    ----------
    image_ : AxesImage
    words_ : Index
        In the order of the rows.
    ax_ : Axes
    figure_ : Figure
    """

    SIZE = (6.4, 5.8)

    def __init__(self, result: RSAResult, *, name: str | None = None) -> None:
        self.result = result
        self.name = name

    @classmethod
    def from_vectors(
        cls,
        vectors: pd.DataFrame,
        matrix: pd.DataFrame,
        kind: str | None = None,
        *,
        name: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Score ``vectors`` as :func:`skground.evaluation.rsa` does, and draw the result."""
        return cls(rsa(vectors, matrix, kind), name=name).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure."""
        ax = new_axes(self.SIZE) if ax is None else ax
        judged, predicted = self.result.judged, self.result.predicted
        above = np.triu_indices(len(judged), 1)
        distances = np.nan_to_num(1 - _percentiles(judged.to_numpy()[above]) / 100, nan=0.5)
        order = leaves_list(linkage(distances, "average"))
        cells = np.full(judged.shape, np.nan)
        for side, table in ((cells.T, judged), (cells, predicted)):
            side[above] = _percentiles(table.to_numpy()[np.ix_(order, order)][above])
        self.image_ = ax.imshow(cells, cmap="magma", vmin=0, vmax=100, interpolation="nearest")
        ax.figure.colorbar(self.image_, ax=ax, shrink=0.7, label="Similarity, as a percentile")
        self.words_ = judged.index[order]
        labels = [shortened(word, 16) for word in self.words_] * (len(order) <= _MAX_LABELS)
        style = LITERAL | {"fontsize": min(9, 320 / len(order))}
        ax.set_xticks(range(len(labels)), labels, rotation=90, **style)
        ax.set_yticks(range(len(labels)), labels, **style)
        ax.tick_params(length=0)
        model = shortened(self.name or "the model", 28)
        title = f"People below the diagonal, {model} above\nρ = {self.result.rho:.3f}"
        ax.set_title(f"{title}, on {len(order):,} words", fontsize="medium", **LITERAL)
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _percentiles(values: np.ndarray) -> np.ndarray:
    return 100 * (rankdata(values, nan_policy="omit") - 0.5) / np.isfinite(values).sum()
