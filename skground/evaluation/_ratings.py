"""Score word vectors against people's ratings of word pairs."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.exceptions import UndefinedMetricWarning

from skground.evaluation._bootstrap import percentile_interval, resampled_spearman, spearman
from skground.evaluation._tables import check_coverage, known_rows
from skground.graph import unit_rows
from skground.utils import slices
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
        self, confidence: float = 0.95, *, n_resamples: int = 2000, random_state: int | None = 0
    ) -> tuple[float, float]:
        """Compute a percentile interval of ρ, by resampling the pairs with replacement."""
        (rhos,) = resampled_spearman([self.cosines], self.ratings, n_resamples, random_state)
        return percentile_interval(rhos, confidence)

    def __repr__(self) -> str:
        return (
            f"SimilarityResult(rho={self.rho:.3f}, rating={self.rating!r}, "
            f"n_used={self.n_used}, n_total={self.n_total})"
        )


@dataclass(frozen=True)
class SimilarityComparison:
    """What :func:`compare_similarity` found, on the pairs that both models cover.

    Attributes
    ----------
    rho_a, rho_b : float
    difference : float
        ``rho_a - rho_b``.
    interval : tuple of float
        The percentile interval of the difference.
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
        The rating column. By default, the first numeric one.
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
    codes, words = pd.concat([rated["word1"], rated["word2"]]).factorize()
    values, known = known_rows(vectors, words)
    codes = codes.reshape(2, -1)
    used = known[codes].all(axis=0)
    unknown = words[~known].tolist()
    too_few = _too_few(used.sum(), len(rated))
    check_coverage(vectors, unknown, len(words), too_few=too_few, warn=warn)

    first, second = (known.cumsum() - 1)[codes[:, used]]
    scored = rated[used]
    scored.insert(2, "cosine", _cosines(values, first, second))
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
    n_resamples: int = 2000,
    random_state: int | None = 0,
) -> SimilarityComparison:
    """Test whether two models differ in ρ, by a paired bootstrap over the pairs both cover.

    Parameters
    ----------
    vectors_a, vectors_b : DataFrame
        One row a word.
    pairs : DataFrame
    rating : str, optional
        As in :func:`similarity`.
    confidence : float, default=0.95
    n_resamples : int, default=2000
    random_state : int or None, default=0

    Returns
    -------
    SimilarityComparison
    """
    rated = rated_pairs(pairs, rating)[0].reset_index(drop=True)
    a, b = (similarity(vectors, rated, warn=False).pairs for vectors in (vectors_a, vectors_b))
    a, b = a.align(b, join="inner", axis=0)
    if too_few := _too_few(len(a), len(rated)):
        raise ValueError(f"{too_few} The two models share too few words.")
    models, ratings = [a["cosine"].to_numpy(), b["cosine"].to_numpy()], a["rating"].to_numpy()
    rho_a, rho_b = (spearman(cosines, ratings) for cosines in models)
    gains = np.subtract(*resampled_spearman(models, ratings, n_resamples, random_state))
    tail = (1 + min(np.sum(gains <= 0), np.sum(gains >= 0))) / (1 + len(gains))
    return SimilarityComparison(
        rho_a=rho_a,
        rho_b=rho_b,
        difference=rho_a - rho_b,
        interval=percentile_interval(gains, confidence),
        p_value=min(1.0, float(2 * tail)) if len(gains) else np.nan,
        n_used=len(a),
        n_total=len(rated),
    )


def rated_pairs(pairs: pd.DataFrame, rating: str | None) -> tuple[pd.DataFrame, str]:
    """The pairs that have the rating, as ``word1``, ``word2``, ``rating``; and its name."""
    if not isinstance(pairs, pd.DataFrame):
        raise TypeError(
            f"pairs must be a DataFrame, as from read_pairs; got {type(pairs).__name__}."
        )
    numeric = [n for n, dtype in pairs.dtypes.items() if dtype.kind in "biuf" and n not in _WORDS]
    if not (numeric and set(_WORDS) <= set(pairs.columns) and pairs.columns.is_unique):
        raise ValueError(
            "pairs needs the columns word1, word2 and a numeric rating, each once; "
            f"it has {quote_words(pairs.columns.tolist())}."
        )
    rating = numeric[0] if rating is None else rating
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


def _too_few(n_used: int, n_total: int) -> str:
    reason = f"Only {n_used} of the {n_total:,} rated pairs can be scored; ρ needs {_MIN_PAIRS}."
    return reason if n_used < _MIN_PAIRS else ""


def _cosines(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    unit = unit_rows(values, np.float64)
    step = max(1, 2**16 // max(1, unit.shape[1]))  # Gathered rows stay in the cache.
    parts = slices(len(first), step)
    cosines = np.concatenate([np.vecdot(unit[first[part]], unit[second[part]]) for part in parts])
    return cosines.round(12)  # Equal cosines must tie, whatever the rounding on the way.
