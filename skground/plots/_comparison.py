"""Several models' scores, side by side."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from matplotlib.ticker import MaxNLocator

from skground.comparison import Comparison, Result, score_of
from skground.evaluation import OddOneOutResult, SimilarityResult
from skground.plots._style import BLUE, LITERAL, ORANGE, new_axes, shortened, tidy, wrapped

_NAME_WIDTH = 20
# On a narrower axis, a difference in the third decimal would look large.
_MIN_SPAN = 0.1


class ComparisonDisplay:
    """A row for each model, with its score and any 95% interval.

    Parameters
    ----------
    scores : dict
        Each model's score, in the order of the rows.
    intervals : dict, optional
        The ``(low, high)`` of any of them.
    chosen : str, optional
        The model to mark.
    score_name : str, default="Score"

    Attributes
    ----------
    scatter_ : PathCollection
    intervals_ : LineCollection
    ax_ : Axes
    figure_ : Figure
    """

    def __init__(
        self,
        scores: Mapping[str, float],
        *,
        intervals: Mapping[str, tuple[float, float]] | None = None,
        chosen: str | None = None,
        score_name: str = "Score",
    ) -> None:
        if not scores:
            raise ValueError("There are no scores to compare.")
        if chosen is not None and chosen not in scores:
            raise ValueError(f"chosen={chosen!r} is none of the models {list(scores)}.")
        self.scores = scores
        self.intervals = intervals
        self.chosen = chosen
        self.score_name = score_name

    @classmethod
    def from_results(
        cls, results: Mapping[str, Any], *, chosen: str | None = None, ax: Any = None
    ) -> Self:
        """Draw each model's result from ``skground.evaluation``. All must be of one kind.

        A model may have a dict of results by rating instead, as ``write_report`` takes them. Each
        rating then has a row for each model, and ``chosen`` marks the first of its model's rows.
        """
        nested = {name: each for name, each in results.items() if isinstance(each, Mapping)}
        labels = list(dict.fromkeys(label for each in nested.values() for label in each))
        rows = {name: each for name, each in results.items() if name not in nested}
        for label in labels:
            for name in (name for name, each in nested.items() if label in each):
                rows[row := name if len(labels) == 1 else f"{name}, {label}"] = nested[name][label]
                chosen = row if name == chosen else chosen
        if len(measures := {_measure(result) for result in rows.values()}) > 1:
            raise ValueError("ρ, accuracy and F do not share an axis: give results of one kind.")
        ratings = labels or dict.fromkeys(getattr(each, "rating", "") for each in rows.values())
        about = shortened(", ".join(map(str, ratings)), 16)
        return cls(
            {name: score_of(result) for name, result in rows.items()},
            intervals={n: each.interval for n, each in rows.items() if hasattr(each, "interval")},
            chosen=chosen,
            score_name="".join(measures) + f" ({about})" * bool(about),
        ).plot(ax)

    @classmethod
    def from_comparison(cls, comparison: Comparison, *, ax: Any = None) -> Self:
        """Draw the held-out scores of :func:`skground.comparison.compare_fusions`."""
        results = {name: entry.test for name, entry in comparison.entries.items()}
        return cls.from_results(results, chosen=comparison.chosen, ax=ax)

    @staticmethod
    def size_for(names: Any) -> tuple[float, float]:
        """The figure size, in inches, at which rows with these names do not overlap."""
        lines = max(_row_label(name).count("\n") + 1 for name in names)
        return 4.6, 0.9 + len(names) * (0.12 + 0.17 * lines)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure that is tall enough for the rows."""
        ax = new_axes(self.size_for(self.scores)) if ax is None else ax
        names, intervals = list(self.scores), self.intervals or {}
        scores, rows = list(self.scores.values()), np.arange(len(names))
        colours = [ORANGE if name == self.chosen else BLUE for name in names]
        bounds = np.array([intervals.get(name, (np.nan, np.nan)) for name in names])
        self.intervals_ = ax.hlines(rows, *bounds.T, colors=colours, linewidth=2)
        self.scatter_ = ax.scatter(scores, rows, c=colours, zorder=3)
        ax.set_yticks(rows, [_row_label(name) for name in names], **LITERAL)
        for row, (label, score) in enumerate(zip(ax.get_yticklabels(), scores, strict=True)):
            number = ax.annotate(
                f"{score:.3f}" if np.isfinite(score) else "n/a",
                (1, row),
                (6, 0),
                xycoords=ax.get_yaxis_transform(),
                textcoords="offset points",
                va="center",
            )
            if names[row] == self.chosen:
                for text in (label, number):
                    text.set(color=ORANGE, fontweight="bold")
        ax.set_ylim(len(names) - 0.5, -0.5)
        ax.margins(x=0.08)
        low, high = ax.get_xlim()
        padding = max(0, _MIN_SPAN - (high - low)) / 2
        ax.set_xlim(low - padding, high + padding)
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.set_xlabel(self.score_name + (", with 95% interval" if intervals else ""), **LITERAL)
        ax.tick_params(axis="y", length=0)
        tidy(ax, grid="both")
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _row_label(name: Any) -> str:
    return wrapped(name, _NAME_WIDTH, lines=6)


def _measure(result: Result) -> str:
    if not isinstance(result, Result.__value__):
        raise TypeError(f"Expected a result from skground.evaluation, got {type(result).__name__}.")
    if isinstance(result, OddOneOutResult):
        return "Accuracy"
    return "ρ" if isinstance(result, SimilarityResult) else "F-score"
