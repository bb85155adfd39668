"""A map of words, coloured by cluster."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from skground.checks import check_count
from skground.evaluation import ChineseWhispers
from skground.graph import unit_rows
from skground.plots._labels import Labels
from skground.plots._style import GREY, new_axes
from skground.words import as_table, find_words

# Dark enough to read as small text on white.
_COLOURS = (
    *("#1f5fa8", "#c8500a", "#1a7f4b", "#b3205f", "#6d43b8"),
    *("#087d8f", "#8a6a00", "#c62828", "#7a4a2b", "#252b66"),
)
_MIN_WORDS_FOR_TSNE, _MAX_PERPLEXITY = 15, 30


class WordMapDisplay:
    """Words as points, with as many labels as fit without overlapping.

    There are ten colours. Clusters that share one lie far apart, and a word alone is grey.

    Parameters
    ----------
    points : DataFrame of shape (n_words, 2)
        Indexed by word.
    clusters : array-like of shape (n_words,)
    n_total : int, optional
        The number of words that these were drawn from.

    Attributes
    ----------
    colours_ : dict
        Each cluster's colour.
    scatter_ : PathCollection
    labels_ : Artist
        After a draw, its ``shown`` lists the ``Text`` objects.
    ax_ : Axes
    figure_ : Figure
    """

    SIZE = (10.5, 7.5)

    def __init__(self, points: pd.DataFrame, clusters: Any, *, n_total: int | None = None) -> None:
        if points.shape != (len(clusters), 2):
            raise ValueError(f"points must have shape ({len(clusters)}, 2), got {points.shape}.")
        self.points = points
        self.clusters = pd.Series(np.asarray(clusters), points.index, name="cluster")
        self.n_total = n_total

    @classmethod
    def from_vectors(
        cls,
        vectors: pd.DataFrame,
        clusters: pd.Series | Mapping[str, Any] | None = None,
        *,
        max_words: int = 1000,
        max_labels: int = 250,
        random_state: int | None = 0,
        ax: Any = None,
    ) -> Self:
        """Lay the words out by t-SNE on their cosines (by PCA, if under 15), and draw them.

        Parameters
        ----------
        vectors : DataFrame
            One row a word. Rows of NaN are left out.
        clusters : Series or dict, optional
            Each word's cluster or category, such as ``categorization(...).labels``. Only these
            words are drawn. By default, Chinese Whispers clusters the words that are drawn.
        max_words : int, default=1000
            Of more words, a random sample is drawn.
        max_labels : int, default=250
        random_state : int or None, default=0
        ax : Axes, optional
        """
        check_count("max_words", max_words)
        rows, given = _mapped_rows(vectors := as_table(vectors), clusters)
        n_total = len(rows)
        sample = np.sort(np.random.default_rng(random_state).permutation(n_total)[:max_words])
        if len(sample) < 2:
            raise ValueError(f"A map needs two words or more with a vector, got {len(sample)}.")
        values = unit_rows(vectors.iloc[rows[sample]].to_numpy(np.float32))
        if given is None:
            words = vectors.index[rows[sample]]
            found = ChineseWhispers(random_state=random_state).fit_predict(values)
        else:
            words, found = given.index[sample], given.iloc[sample]
        points = pd.DataFrame(_layout(values, random_state), words, ["x", "y"])
        return cls(points, found, n_total=n_total).plot(ax, max_labels=max_labels)

    def plot(self, ax: Any = None, *, max_labels: int = 250) -> Self:
        """Draw on ``ax``, or on a new figure. Each cluster's central words are labelled first."""
        ax = new_axes(self.SIZE) if ax is None else ax
        points = self.points.to_numpy(float)
        codes, names = self.clusters.factorize(use_na_sentinel=False)
        centres, sizes = pd.DataFrame(points).groupby(codes).median().to_numpy(), np.bincount(codes)
        palette = _distant_colours(centres, sizes)
        self.colours_ = dict(zip(names, palette.tolist(), strict=True))
        colours = palette[codes].tolist()
        area = np.clip(6000 / len(points), 4, 24)
        self.scatter_ = ax.scatter(*points.T, s=area, c=colours, alpha=0.35, edgecolors="none")
        self.scatter_.set_rasterized(len(points) > 5000)
        distances = pd.Series(np.linalg.norm(points - centres[codes], axis=1))
        # Every cluster gets one label first; after that, larger ones get theirs more often.
        turns = (distances.groupby(codes).rank(method="first") - 1) / np.sqrt(sizes[codes])
        order = np.lexsort([-sizes[codes], turns])
        words = self.points.index[order].tolist()
        labels = Labels(points[order], words, palette[codes[order]].tolist(), max_labels)
        self.labels_ = ax.add_artist(labels)
        if (self.n_total or 0) > len(points):
            ax.set_title(f"A sample: {len(points):,} of {self.n_total:,} words", fontsize="medium")
        ax.margins(0.04)
        ax.set_axis_off()
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _mapped_rows(vectors: pd.DataFrame, clusters: Any) -> tuple[np.ndarray, pd.Series | None]:
    """The positions of the rows that can be drawn, and their clusters if those are given."""
    if not isinstance(vectors, pd.DataFrame):
        raise TypeError(f"vectors must be a DataFrame indexed by word, got {type(vectors)}.")
    usable = np.isfinite(vectors.to_numpy(np.float32)).all(axis=1)
    if clusters is None:
        return np.flatnonzero(usable), None
    if not isinstance(clusters, pd.Series | Mapping):
        raise TypeError("clusters must be a Series or dict from word to cluster.")
    given = pd.Series(clusters).dropna()
    rows = find_words(vectors.index, given.index)
    known = np.append(usable, False)[rows]
    return rows[known], given[known]


def _layout(values: np.ndarray, random_state: int | None) -> np.ndarray:
    if (values == values[0]).all():
        return np.zeros((len(values), 2))
    values = np.pad(values, [(0, 0), (0, 1)])  # Both methods need two columns.
    if len(values) < _MIN_WORDS_FOR_TSNE:
        return PCA(2, random_state=random_state).fit_transform(values)
    perplexity = min(_MAX_PERPLEXITY, (len(values) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=random_state).fit_transform(
        values
    )


def _distant_colours(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """From the largest cluster down, each takes the colour whose nearest use is farthest away."""
    colours = np.full(len(centres), GREY)
    nearest_use = np.full((len(_COLOURS), len(centres)), np.inf)
    for cluster in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]:
        choice = nearest_use[:, cluster].argmax()
        colours[cluster] = _COLOURS[choice]
        distances = cdist(centres[[cluster]], centres)[0]
        nearest_use[choice] = nearest_use[choice].clip(max=distances)
    return colours
