"""Score word vectors by how well their clusters match gold categories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics.cluster import contingency_matrix

from skground.checks import check_count
from skground.evaluation._tables import check_coverage, known_rows
from skground.evaluation._whispers import ChineseWhispers
from skground.graph import unit_rows
from skground.utils._messages import quote_words

type Categories = pd.Series | Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class CategorizationResult:
    """What :func:`categorization` found.

    Attributes
    ----------
    f_score : float
        The SemEval F-score, from 0 to 1.
    labels : Series of int
        Each known word's cluster. Cluster 0 is the largest.
    categories : Series
        Each known word's gold category.
    n_total : int
        The number of gold words, known or not.
    unknown : list of str
        The gold words that have no vector.
    """

    f_score: float
    labels: pd.Series
    categories: pd.Series
    n_total: int
    unknown: list[str]

    @property
    def n_used(self) -> int:
        """The number of words clustered."""
        return len(self.labels)

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self.labels.nunique()

    @property
    def clusters(self) -> list[list[str]]:
        """The words of each cluster, the largest first."""
        return [words.tolist() for words in self.labels.groupby(self.labels).groups.values()]

    def __repr__(self) -> str:
        return (
            f"CategorizationResult(f_score={self.f_score:.3f}, n_clusters={self.n_clusters}, "
            f"n_used={self.n_used}, n_total={self.n_total})"
        )


def semeval_f_score(categories: Any, clusters: Any) -> float:
    """Compute the clustering F-score of SemEval 2007, task 2 (Agirre and Soroa).

    F = Σ over classes of (n_class / N) · max over clusters of 2·overlap / (n_class + n_cluster).

    Parameters
    ----------
    categories, clusters : array-like of shape (n_words,)
        Each word's gold class and its cluster.

    Examples
    --------
    >>> semeval_f_score(["pet", "pet", "car", "car"], [0, 0, 1, 2])  # doctest: +ELLIPSIS
    0.8333...
    """
    gold, found = (pd.Series(x).factorize(use_na_sentinel=False)[0] for x in (categories, clusters))
    if not 0 < len(gold) == len(found):
        raise ValueError(f"Expected a cluster for each of {len(gold)} words, got {len(found)}.")
    overlap = contingency_matrix(gold, found, sparse=True).tocoo()
    class_sizes, cluster_sizes = np.bincount(gold), np.bincount(found)
    matches = 2 * overlap.data / (class_sizes[overlap.row] + cluster_sizes[overlap.col])
    best = np.zeros(len(class_sizes))
    np.maximum.at(best, overlap.row, matches)
    return float(best @ class_sizes / len(gold))


def categorization(
    vectors: pd.DataFrame, categories: Categories, clusterer: Any = None, *, warn: bool = True
) -> CategorizationResult:
    """Cluster the gold words by their vectors, and score that with :func:`semeval_f_score`.

    Words match as in :func:`skground.words.find_words`. Unknown words are left out.

    Parameters
    ----------
    vectors : DataFrame
        One row a word. A row of NaN is an unknown word.
    categories : Series or dict
        Each word's one category, as from :func:`skground.io.read_categories`. A word whose
        category is NaN does not count.
    clusterer : estimator, optional
        Any scikit-learn clusterer; by default ``ChineseWhispers(random_state=0)``. A clone gets
        the vectors at unit length. Each word it calls noise (-1) is a cluster of its own.
    warn : bool, default=True
        Give a :class:`CoverageWarning` if most of the words are unknown.

    Returns
    -------
    CategorizationResult
    """
    gold = gold_categories(categories)
    values, known = known_rows(vectors, gold.index)
    unknown = gold.index[~known].tolist()
    too_few = "Clustering needs two words or more." if len(values) < 2 else ""
    check_coverage(vectors, unknown, len(gold), too_few=too_few, warn=warn)

    clusterer = ChineseWhispers(random_state=0) if clusterer is None else clone(clusterer)
    found = np.asarray(clusterer.fit_predict(unit_rows(values)))
    found = np.where(found < 0, -1 - np.arange(len(found)), found)
    by_size = pd.Series(found).value_counts().index
    labels = pd.Series(by_size.get_indexer(found), gold.index[known], name="cluster")
    f_score = semeval_f_score(gold[known], labels)
    return CategorizationResult(f_score, labels, gold[known], len(gold), unknown)


def tune_threshold(
    vectors: pd.DataFrame,
    categories: Categories,
    thresholds: Iterable[float] | None = None,
    *,
    n_seeds: int = 3,
) -> ChineseWhispers:
    """Choose the minimum edge weight on development categories, as the paper does on Battig's.

    Parameters
    ----------
    vectors : DataFrame
        The same vectors as will be tested: a threshold does not carry over to other ones.
    categories : Series or dict
        Development words, kept apart from the test words.
    thresholds : iterable of float, optional
        The candidates; by default 0, 0.01, ..., 0.99.
    n_seeds : int, default=3
        Each candidate's F is the mean over this many runs.

    Returns
    -------
    ChineseWhispers
        Unfitted, with ``random_state=0`` and the ``threshold`` of the best F. Among equals it is
        the middle one.
    """
    candidates = np.arange(100) / 100 if thresholds is None else np.sort(list(thresholds))
    if not len(candidates):
        raise ValueError("tune_threshold needs at least one threshold.")
    check_count("n_seeds", n_seeds)
    gold = categorization(vectors, categories).categories
    values, _ = known_rows(vectors, gold.index)

    def mean_f_score(threshold: float) -> float:
        runs = (ChineseWhispers(threshold=threshold, random_state=seed) for seed in range(n_seeds))
        return sum(semeval_f_score(gold, run.fit_predict(values)) for run in runs) / n_seeds

    scores = np.array([mean_f_score(threshold) for threshold in candidates.tolist()])
    best = candidates[np.isclose(scores, scores.max())]
    return ChineseWhispers(threshold=float(best[len(best) // 2]), random_state=0)


def gold_categories(categories: Categories) -> pd.Series:
    """Each categorised word once, with its category."""
    if not isinstance(categories, pd.Series | Mapping):
        raise TypeError(
            "categories must be a Series or dict from word to category, as from "
            f"skground.io.read_categories; got {type(categories).__name__}."
        )
    gold = pd.Series(categories).dropna()
    if gold.index.is_unique:
        return gold
    counts = gold.groupby(level=0).nunique()
    if torn := counts.index[counts > 1].tolist():
        raise ValueError(
            f"Each word needs one category, but these have several: {quote_words(torn)}."
        )
    return gold[~gold.index.duplicated()]
