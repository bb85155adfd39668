"""A model's cosines against people's ratings."""

from typing import Any, Self

import numpy as np
import pandas as pd

from skground.evaluation import SimilarityResult, similarity
from skground.plots._style import BLUE, LITERAL, ORANGE, new_axes, shortened, tidy

_MIN_PAIRS_IN_BIN, _MAX_BINS = 10, 12
_MAX_VECTOR_POINTS = 1000


class SimilarityDisplay:
    """A dot for each word pair, and a line through the median cosine at each level of rating.

    Parameters
    ----------
    result : SimilarityResult
    name : str, optional
        The model's name, for the title.

    Attributes
    ----------
    scatter_ : PathCollection
    line_ : Line2D or None
        ``None`` if there are too few pairs for medians.
    ax_ : Axes
    figure_ : Figure
    """

    SIZE = (4.6, 3.9)

    def __init__(self, result: SimilarityResult, *, name: str | None = None) -> None:
        self.result = result
        self.name = name

    @classmethod
    def from_vectors(
        cls,
        vectors: pd.DataFrame,
        pairs: pd.DataFrame,
        rating: str | None = None,
        *,
        name: str | None = None,
        ax: Any = None,
        **scatter_kw: Any,
    ) -> Self:
        """Score ``vectors`` as :func:`skground.evaluation.similarity` does, and draw the result."""
        return cls(similarity(vectors, pairs, rating), name=name).plot(ax, **scatter_kw)

    def plot(self, ax: Any = None, **scatter_kw: Any) -> Self:
        """Draw on ``ax``, or on a new figure. Other arguments go to ``Axes.scatter``."""
        ax = new_axes(self.SIZE) if ax is None else ax
        result, n_pairs = self.result, self.result.n_used
        style = {
            "s": np.clip(6000 / n_pairs, 5, 24),
            "alpha": np.clip(15 / np.sqrt(n_pairs), 0.03, 0.8),
            "edgecolors": "none",
            "rasterized": n_pairs > _MAX_VECTOR_POINTS,
        } | ({} if "c" in scatter_kw else {"color": BLUE})
        self.scatter_ = ax.scatter(result.ratings, result.cosines, **style | scatter_kw)
        self.line_ = None
        if len(medians := self._medians()) > 2:
            (self.line_,) = ax.plot(*medians.T, ".-", color=ORANGE, label="median")
            ax.legend(loc="lower right", frameon=False)
        title = f"ρ = {result.rho:.3f}, on {n_pairs:,} of {result.n_total:,} pairs"
        ax.set_title(
            title if self.name is None else f"{shortened(self.name, 36)}\n{title}",
            fontsize="medium",
            **LITERAL,
        )
        ax.set_xlabel(f"People's rating ({shortened(result.rating, 24)})", **LITERAL)
        ax.set_ylabel("Cosine")
        tidy(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _medians(self) -> np.ndarray:
        pairs = self.result.pairs[["rating", "cosine"]].astype(float)
        pairs = pairs[np.isfinite(pairs["rating"])]
        n_bins = int(np.clip(len(pairs) // (2 * _MIN_PAIRS_IN_BIN), 1, _MAX_BINS))
        bins = pairs.groupby(pd.cut(pairs["rating"], n_bins, labels=False).to_numpy())
        return bins.median()[bins.size() >= _MIN_PAIRS_IN_BIN].to_numpy()
