"""How often people agree with a model's odd one out, by how sure the model is."""

from typing import Any, Self

import numpy as np
import pandas as pd

from skground.evaluation import OddOneOutResult, odd_one_out
from skground.plots._style import BLUE, GREY, LITERAL, new_axes, shortened, tidy

_MIN_TRIPLETS_IN_BIN, _MAX_BINS = 30, 10


class OddOneOutDisplay:
    """People's agreement with the model, against the lead in cosine of its closest pair.

    Each dot is the mean of an equal share of the triplets. For a good model, they rise from chance.

    Parameters
    ----------
    result : OddOneOutResult
    name : str, optional
        The model's name, for the title.

    Attributes
    ----------
    line_ : Line2D
    ax_ : Axes
    figure_ : Figure
    """

    SIZE = (4.6, 3.9)

    def __init__(self, result: OddOneOutResult, *, name: str | None = None) -> None:
        self.result = result
        self.name = name

    @classmethod
    def from_vectors(
        cls,
        vectors: pd.DataFrame,
        triplets: pd.DataFrame,
        *,
        name: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Score ``vectors`` as :func:`skground.evaluation.odd_one_out` does, and draw that."""
        return cls(odd_one_out(vectors, triplets), name=name).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure."""
        ax = new_axes(self.SIZE) if ax is None else ax
        result = self.result
        rows = result.triplets.sort_values("margin")[["margin", "agreement"]].to_numpy()
        n_bins = int(np.clip(len(rows) // _MIN_TRIPLETS_IN_BIN, 1, _MAX_BINS))
        means = np.array([part.mean(axis=0) for part in np.array_split(rows, n_bins)])
        (self.line_,) = ax.plot(*means.T, "o-", color=BLUE)
        ax.axhline(1 / 3, color=GREY, linestyle="--", label="chance")
        ax.legend(loc="lower right", frameon=False)
        title = (
            f"Accuracy {result.accuracy:.3f}, on {result.n_used:,} of {result.n_total:,} triplets"
        )
        title = title if self.name is None else f"{shortened(self.name, 36)}\n{title}"
        ax.set_title(title, fontsize="medium", **LITERAL)
        ax.set(
            xlabel="The closest pair's lead in cosine", ylabel="People who agree", ylim=(0, 1.03)
        )
        ax.set_xlim(left=0)
        tidy(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self
