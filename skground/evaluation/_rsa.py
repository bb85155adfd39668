"""Representational similarity analysis: score word vectors against a whole matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from skground.checks import check_choice, check_count
from skground.evaluation._bootstrap import standard_ranks
from skground.evaluation._most_similar import similarity_matrix
from skground.evaluation._ratings import SimilarityResult, similarity
from skground.utils._messages import quote_words

_KINDS = ("similarity", "dissimilarity")


@dataclass(frozen=True, eq=False, repr=False)
class RSAResult(SimilarityResult):
    """What :func:`rsa` found. It has all that a :class:`SimilarityResult` has.

    Attributes
    ----------
    kind : {"similarity", "dissimilarity"}
        How the matrix was read. Dissimilarities are negated, so a good model has a positive ρ.
    judged, predicted : DataFrame
        People's similarities and the model's cosines, for the words that have a vector.
    """

    kind: str
    judged: pd.DataFrame
    predicted: pd.DataFrame

    @cached_property
    def p_value(self) -> float:
        """The p-value of :meth:`permutation_test`, computed on first use."""
        return self.permutation_test()

    def permutation_test(
        self, *, n_permutations: int = 1000, random_state: int | None = 0
    ) -> float:
        """How often the model agrees this well once its words are shuffled (Mantel's test).

        The p-value is one-sided, and at least ``1 / (n_permutations + 1)``.
        """
        check_count("n_permutations", n_permutations)
        n, rng = len(self.judged), np.random.default_rng(random_state)
        judged, predicted = (_ranked(each.to_numpy()) for each in (self.judged, self.predicted))
        if not (judged.any() and predicted.any()):
            return np.nan
        found = np.vdot(judged, predicted)
        orders = (rng.permutation(n) for _ in range(n_permutations))
        shuffled = np.array([np.vdot(judged, predicted[at].take(at, axis=1)) for at in orders])
        return float((1 + np.sum(shuffled >= found - 1e-6)) / (1 + n_permutations))


def rsa(
    vectors: pd.DataFrame, matrix: pd.DataFrame, kind: str | None = None, *, warn: bool = True
) -> RSAResult:
    """Correlate the words' cosines with a matrix of people's judgements, by Spearman's ρ.

    Each pair of words counts once, with the mean of its two cells, and the diagonal not at all.
    Empty cells are left out, and so is a triangle that holds only zeros.

    Parameters
    ----------
    vectors : DataFrame
        One row a word.
    matrix : DataFrame
        With the same words as its index and its columns, as from :func:`skground.io.read_matrix`.
    kind : {"similarity", "dissimilarity"}, optional
        By default the diagonal decides: it holds the largest values, or the smallest.
    warn : bool, default=True
        Give a :class:`CoverageWarning` if most of the words are unknown.

    Returns
    -------
    RSAResult

    References
    ----------
    Kriegeskorte, Mur and Bandettini (2008). Representational similarity analysis: connecting the
    branches of systems neuroscience. Frontiers in Systems Neuroscience.

    Examples
    --------
    >>> words = ["cat", "dog", "car"]
    >>> distances = pd.DataFrame([[0, 1, 9], [1, 0, 7], [9, 7, 0]], words, words)
    >>> rsa(pd.DataFrame([[1, 0], [2, 1], [0, 1]], words), distances)
    RSAResult(rho=1.000, rating='similarity', n_used=3, n_total=3)
    """
    judged, kind = as_similarities(matrix, kind)
    words, (first, second) = judged.index, np.triu_indices(len(judged), 1)
    ratings = judged.to_numpy()[first, second]
    pairs = pd.DataFrame({"word1": words[first], "word2": words[second], "similarity": ratings})
    found = similarity(vectors, pairs, warn=warn)
    predicted = similarity_matrix(vectors, words, warn=False)
    known = predicted.notna().any(axis=1)
    tables = (table.loc[known, known] for table in (judged, predicted))
    return RSAResult(
        found.rho, found.rating, found.pairs, found.n_total, found.unknown, kind, *tables
    )


def as_similarities(matrix: pd.DataFrame, kind: str | None) -> tuple[pd.DataFrame, str]:
    """A symmetric matrix in which larger is more alike, and the kind that it was."""
    check_choice("kind", kind, (None, *_KINDS))
    if not isinstance(matrix, pd.DataFrame):
        raise TypeError(
            f"matrix must be a DataFrame of words by words, got {type(matrix).__name__}."
        )
    words = matrix.index
    if not (words.is_unique and matrix.columns.is_unique and set(words) == set(matrix.columns)):
        raise ValueError(
            "matrix needs the same words, each once, as its index and its columns. They begin "
            f"{quote_words(words)} and {quote_words(matrix.columns)}."
        )
    values = matrix[words].to_numpy(np.float64, na_value=np.nan, copy=True)
    upper = np.triu_indices(len(words), 1)
    for side in (values, values.T):
        if not side[upper].any() and np.nan_to_num(side.T[upper]).any():
            side[upper] = np.nan
    kind = kind or _kind_of(values)
    mirrored = np.where(np.isnan(values.T), values, values.T)
    mean = (np.where(np.isnan(values), mirrored, values) + mirrored) / 2
    return pd.DataFrame(mean if kind == "similarity" else -mean, words, words), kind


def _kind_of(values: np.ndarray) -> str:
    diagonal, others = values.diagonal(), values[~np.eye(len(values), dtype=bool)]
    diagonal, others = diagonal[~np.isnan(diagonal)], others[~np.isnan(others)]
    if len(diagonal) and len(others):
        low, high = np.quantile(others, [0.05, 0.95])
        is_top, is_bottom = np.median(diagonal) >= high, np.median(diagonal) <= low
        # In a table of counts, most cells are 0 just as an unused diagonal is.
        if is_top != is_bottom and np.median(diagonal) != np.median(others):
            return "similarity" if is_top else "dissimilarity"
    raise ValueError(
        "The matrix's diagonal does not show whether a large value means alike or unlike. "
        "Give the kind, as similarity or dissimilarity."
    )


def _ranked(matrix: np.ndarray) -> np.ndarray:
    """The standard ranks of the filled cells off the diagonal, and 0 in the others."""
    filled = ~np.isnan(matrix) & ~np.eye(len(matrix), dtype=bool)
    ranks = np.zeros(matrix.shape, np.float32)
    ranks[filled] = np.nan_to_num(standard_ranks(matrix[filled]))
    return ranks
