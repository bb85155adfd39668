"""Score word vectors against people's ratings of word pairs."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.exceptions import UndefinedMetricWarning

from skground.evaluation._bootstrap import (
    percentile_interval,
    resampled_errors,
    spearman,
    spearman_influences,
)
from skground.evaluation._tables import cover, paired_cosines
from skground.io._names import rating_columns
from skground.utils._messages import quote_words

_WORDS = ["word1", "word2"]
_MIN_PAIRS = 3  # Two pairs always correlate perfectly.


@dataclass(frozen=True, eq=False, repr=False)
class SimilarityResult:
    """What :func:`similarity` found.

    Attributes
    ----------
    rho : float
        Spearman's correlation between cosines and ratings.
    rating : str
        The name of the rating column.
    pairs : DataFrame
        The pairs used, under their index in the input: ``word1``, ``word2``, ``cosine`` and
        ``rating``.
    n_total : int
        The number of rated pairs, used or not.
    unknown : list of str
        The rated words that have no vector.
    """

    rho: float
    rating: str
    pairs: pd.DataFrame
    n_total: int
    unknown: list[str]

    @property
    def n_used(self) -> int:
        """The number of pairs in which both words have a vector."""
        return len(self.pairs)

    @property
    def cosines(self) -> np.ndarray:
        """The cosine of each pair used."""
        return self.pairs["cosine"].to_numpy()

    @property
    def ratings(self) -> np.ndarray:
        """The rating of each pair used."""
        return self.pairs["rating"].to_numpy()

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ρ from :meth:`bootstrap`, computed on first use."""
        return self.bootstrap()

    def bootstrap(
        self,
        confidence: float = 0.95,
        *,
        resample: str = "words",
        n_resamples: int = 2000,
        random_state: int | None = 0,
    ) -> tuple[float, float]:
        """Compute an interval of ρ by resampling the words or, as if independent, the pairs."""
        influences = spearman_influences(self.cosines, self.ratings)
        errors = resampled_errors(
            influences, self.pairs[_WORDS], resample, n_resamples, random_state
        )
        # Fisher's transform keeps the interval within -1 and 1.
        rho = np.clip(self.rho, -1 + 1e-12, 1 - 1e-12)
        return percentile_interval(np.tanh(np.arctanh(rho) + errors / (1 - rho**2)), confidence)

    def gain_over(
        self,
        baseline: SimilarityResult,
        confidence: float = 0.95,
        *,
        resample: str = "words",
        n_resamples: int = 2000,
        random_state: int | None = 0,
    ) -> SimilarityComparison:
        """Test this result against another model's, as :func:`compare_similarity` does."""
        keys = [*_WORDS, "rating"]
        a, b = (each.pairs for each in (baseline, self))
        shared = a.merge(b.drop_duplicates(keys), on=keys, suffixes=("_a", "_b"))
        if len(shared) < _MIN_PAIRS:
            raise ValueError(
                f"The two models share too few words: both cover {len(shared)} of the "
                f"{self.n_total:,} rated pairs, and ρ needs {_MIN_PAIRS}."
            )
        models = shared[["cosine_a", "cosine_b"]].to_numpy().T
        ratings = shared["rating"].to_numpy()
        rho_a, rho_b = (spearman(cosines, ratings) for cosines in models)
        influences = np.subtract(*(spearman_influences(cosines, ratings) for cosines in models))
        errors = resampled_errors(influences, shared[_WORDS], resample, n_resamples, random_state)
        differences = np.clip(rho_a - rho_b + errors, -2, 2)
        tail = (1 + min(np.sum(differences <= 0), np.sum(differences >= 0))) / (1 + n_resamples)
        return SimilarityComparison(
            rho_a=rho_a,
            rho_b=rho_b,
            difference=rho_a - rho_b,
            interval=percentile_interval(differences, confidence),
            p_value=np.nan if np.isnan(rho_a - rho_b) else min(1.0, float(2 * tail)),
            n_used=len(shared),
            n_total=self.n_total,
        )

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(rho={self.rho:.3f}, rating={self.rating!r}, "
            f"n_used={self.n_used}, n_total={self.n_total})"
        )


@dataclass(frozen=True, repr=False)
class SimilarityComparison:
    """What :func:`compare_similarity` found, on the pairs that both models cover.

    Attributes
    ----------
    rho_a, rho_b : float
    difference, interval : float, and tuple of float
        ``rho_a - rho_b`` and its interval: the opposite of ``gain`` and ``gain_interval``.
    p_value : float
        Two-sided, against no difference. It is at least ``2 / (n_resamples + 1)``.
    n_used, n_total : int
        The pairs that both models cover, and all rated pairs.
    """

    rho_a: float
    rho_b: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    n_used: int
    n_total: int

    @property
    def gain(self) -> float:
        """The second model's ρ less the first's, as the commands and the report give it."""
        return self.rho_b - self.rho_a

    @property
    def gain_interval(self) -> tuple[float, float]:
        """The interval of ``gain``."""
        return 0 - self.interval[1], 0 - self.interval[0]

    def __repr__(self) -> str:
        low, high = self.gain_interval
        return (
            f"SimilarityComparison(rho_a={self.rho_a:.3f}, rho_b={self.rho_b:.3f}, "
            f"gain={self.gain:+.3f}, gain_interval=({low:+.3f}, {high:+.3f}), "
            f"p_value={self.p_value:.3f}, n_used={self.n_used})"
        )


def similarity(
    vectors: pd.DataFrame, pairs: pd.DataFrame, rating: str | None = None, *, warn: bool = True
) -> SimilarityResult:
    """Correlate the cosines of word pairs with their ratings, by Spearman's ρ.

    Words match as in :func:`skground.words.find_words`. Pairs with an unknown word are left out,
    and fewer than three left is an error.

    Parameters
    ----------
    vectors : DataFrame
        One row a word. A row of NaN is an unknown word; a row of zeros has cosine 0.
    pairs : DataFrame
        ``word1``, ``word2`` and rating columns, as from :func:`skground.io.read_pairs`.
        A pair whose rating is NaN does not count.
    rating : str, optional
        The rating column. By default, the first whose name says that it is a rating or a mean, or
        else the mean of the others, or the only one. It is never an id or a single rater.
    warn : bool, default=True
        Give a :class:`CoverageWarning` if most of the words are unknown.

    Returns
    -------
    SimilarityResult

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [2, 1], [0, 1]], index=["cat", "dog", "car"])
    >>> rows = [("cat", "dog", 4.5), ("dog", "car", 1.5), ("cat", "car", 1), ("cat", "yak", 3)]
    >>> similarity(vectors, pd.DataFrame(rows, columns=["word1", "word2", "semantic"]))
    SimilarityResult(rho=1.000, rating='semantic', n_used=3, n_total=4)
    """
    rated, rating = rated_pairs(pairs, rating)
    unit, rows, unknown = cover(vectors, rated[_WORDS], "rated pairs", _MIN_PAIRS, warn=warn)
    scored = rated[used := (rows >= 0).all(axis=1)]
    scored.insert(2, "cosine", paired_cosines(unit, *rows[used].T))
    rho = spearman(scored["cosine"].to_numpy(), scored["rating"].to_numpy())
    if np.isnan(rho):
        message = "ρ is undefined: the pairs used all have the same cosine or the same rating."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
    return SimilarityResult(rho, rating, scored, len(rated), unknown)


def compare_similarity(
    vectors_a: pd.DataFrame,
    vectors_b: pd.DataFrame,
    pairs: pd.DataFrame,
    rating: str | None = None,
    *,
    confidence: float = 0.95,
    resample: str = "words",
    n_resamples: int = 2000,
    random_state: int | None = 0,
) -> SimilarityComparison:
    """Test the second model's gain in ρ over the first, on the pairs that both cover.

    Parameters
    ----------
    vectors_a, vectors_b : DataFrame
        One row a word.
    pairs : DataFrame
    rating : str, optional
        As in :func:`similarity`.
    confidence : float, default=0.95
    resample : {"words", "pairs"}, default="words"
        What the paired bootstrap draws. Pairs that share a word err together, so drawing pairs
        overstates how sure a gain is to hold for other words.
    n_resamples : int, default=2000
    random_state : int or None, default=0

    Returns
    -------
    SimilarityComparison
    """
    a, b = (similarity(vectors, pairs, rating, warn=False) for vectors in (vectors_a, vectors_b))
    return b.gain_over(
        a, confidence, resample=resample, n_resamples=n_resamples, random_state=random_state
    )


def rated_pairs(pairs: pd.DataFrame, rating: str | None) -> tuple[pd.DataFrame, str]:
    """The pairs that have the rating, as ``word1``, ``word2``, ``rating``; and its name."""
    if not isinstance(pairs, pd.DataFrame):
        raise TypeError(
            f"pairs must be a DataFrame, as from read_pairs; got {type(pairs).__name__}."
        )
    if "word3" in pairs.columns:
        raise ValueError("These rows have three words. Score triplets with odd_one_out.")
    numeric = [n for n, dtype in pairs.dtypes.items() if dtype.kind in "biuf" and n not in _WORDS]
    if not (numeric and set(_WORDS) <= set(pairs.columns) and pairs.columns.is_unique):
        raise ValueError(
            "pairs needs the columns word1, word2 and a numeric rating, each once; "
            f"it has {quote_words(pairs.columns.tolist())}."
        )
    if rating is None and (rating := rating_columns(pairs[numeric])[0]) is None:
        raise ValueError(
            f"It is unclear which column is the rating: {quote_words(numeric, most=12)}. Name one "
            "with rating=. If they are single raters, add a column 'mean'."
        )
    if rating not in numeric:
        raise ValueError(
            f"rating={rating!r} is not among the numeric columns: {quote_words(numeric)}."
        )
    values = pairs[rating].to_numpy(np.float64, na_value=np.nan)
    rated = pairs[_WORDS].assign(rating=values)[~np.isnan(values)]
    broken = rated["word1"].isna() | rated["word2"].isna() | np.isinf(rated["rating"])
    if broken.any():
        raise ValueError(
            f"Rows {quote_words(rated.index[broken].tolist())} of pairs lack a word or have an "
            "infinite rating. If the word is 'nan' or 'null', read it with skground.io.read_pairs."
        )
    return rated, rating
