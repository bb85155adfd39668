"""Scorers and a splitter, for searches that score a model against outside judgements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from skground.composition import word_vectors
from skground.evaluation._categories import Categories, categorization, gold_categories
from skground.evaluation._ratings import rated_pairs, similarity
from skground.evaluation._rsa import as_similarities, rsa
from skground.evaluation._triplets import answered_triplets, odd_one_out


class similarity_scorer:
    """Score a fitted model by :func:`similarity`; pass it as ``scoring``.

    Called as ``scorer(estimator, X, y=None)``, it embeds the words of the rows of ``X`` and
    returns ρ on the pairs that they cover.

    Parameters
    ----------
    pairs : DataFrame
        Development pairs: ``word1``, ``word2`` and rating columns.
    rating : str, optional
        The rating column. The default is that of :func:`similarity`.
    """

    def __init__(self, pairs: pd.DataFrame, rating: str | None = None) -> None:
        self.pairs = pairs
        self.rating = rated_pairs(pairs, rating)[1]  # A mistake shows now, not after every fit.

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        vectors = word_vectors(estimator, X, y, all_words=False)
        return similarity(vectors, self.pairs, self.rating, warn=False).rho

    def __repr__(self) -> str:
        return f"similarity_scorer(<{len(self.pairs)} pairs>, rating={self.rating!r})"


class categorization_scorer:
    """Score a fitted model by :func:`categorization`; pass it as ``scoring``.

    Called as ``scorer(estimator, X, y=None)``, it embeds the words of the rows of ``X`` and
    returns the F-score on those that have a category.

    Parameters
    ----------
    categories : Series or dict
        Each development word's category.
    clusterer : estimator, optional
        By default, ``ChineseWhispers(random_state=0)``.
    """

    def __init__(self, categories: Categories, clusterer: Any = None) -> None:
        self.categories = gold_categories(categories)
        self.clusterer = clusterer

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        vectors = word_vectors(estimator, X, y, all_words=False)
        return categorization(vectors, self.categories, self.clusterer, warn=False).f_score

    def __repr__(self) -> str:
        words = f"<{len(self.categories)} words>"
        return f"categorization_scorer({words}, clusterer={self.clusterer!r})"


class odd_one_out_scorer:
    """Score a fitted model by the accuracy of :func:`odd_one_out`; pass it as ``scoring``.

    Parameters
    ----------
    triplets : DataFrame
        Development triplets. Those among the words of the scored rows count.
    """

    def __init__(self, triplets: pd.DataFrame) -> None:
        answered_triplets(triplets)
        self.triplets = triplets

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        vectors = word_vectors(estimator, X, y, all_words=False)
        return odd_one_out(vectors, self.triplets, warn=False).accuracy

    def __repr__(self) -> str:
        return f"odd_one_out_scorer(<{len(self.triplets)} triplets>)"


class rsa_scorer:
    """Score a fitted model by the ρ of :func:`rsa`; pass it as ``scoring``.

    Parameters
    ----------
    matrix : DataFrame
        A development matrix. Its cells among the words of the scored rows count.
    kind : {"similarity", "dissimilarity"}, optional
    """

    def __init__(self, matrix: pd.DataFrame, kind: str | None = None) -> None:
        self.matrix = matrix
        self.kind = as_similarities(matrix, kind)[1]

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        vectors = word_vectors(estimator, X, y, all_words=False)
        return rsa(vectors, self.matrix, self.kind, warn=False).rho

    def __repr__(self) -> str:
        return f"rsa_scorer(<{len(self.matrix)} words>, kind={self.kind!r})"


class AllRows(BaseCrossValidator):
    """One split that fits and scores on all rows.

    Use it only with a scorer whose gold data the model does not see in ``fit``, such as
    :class:`similarity_scorer`. With accuracy on ``y``, it would report the training score.

    Examples
    --------
    >>> list(AllRows().split([[1], [2], [3]]))
    [(array([0, 1, 2]), array([0, 1, 2]))]
    """

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield all row numbers, as both the training and the test rows."""
        rows = np.arange(X.shape[0] if hasattr(X, "shape") else len(X))
        yield rows, rows.copy()

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return 1."""
        return 1
