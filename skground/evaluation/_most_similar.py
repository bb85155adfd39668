"""Look at cosines: a word's nearest neighbours, a table's closest pairs, or a whole matrix."""

import difflib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from skground.checks import check_count
from skground.evaluation._tables import check_table, known_rows, present_rows
from skground.graph import closest_pairs, is_ordinary, nearest_neighbours, unit_rows
from skground.utils._messages import quote_words
from skground.words import find_words, lookup

_ROUNDING_MARGIN = 1e-3
_MAX_MATRIX_WORDS = 30_000


def most_similar(vectors: pd.DataFrame, word: Any, k: int = 10) -> pd.Series:
    """List the words whose vectors have the largest cosines with a word's.

    Parameters
    ----------
    vectors : DataFrame
        One row a word. Rows of NaN are skipped.
    word : str or vector
        Matched as in :func:`skground.words.find_words`. If it has no vector, or one of zeros,
        the ``ValueError`` says so and suggests other spellings. A vector, such as the mean of a
        few words, is as wide as the table.
    k : int, default=10

    Returns
    -------
    Series
        Cosines indexed by word, largest first, without the word itself.
    """
    check_count("k", k)
    vectors = check_table(vectors)
    is_vector = np.ndim(word) > 0 and not (isinstance(word, tuple) and word in vectors.index)
    query = _checked_vector(word, vectors) if is_vector else _vector_of(word, vectors)
    candidates = _shortlist(vectors, query, k + 1)
    values, present = present_rows(candidates)
    (indices,), (cosines,) = nearest_neighbours(query, values, k + 1)
    found = pd.Series(cosines, candidates.index[present][indices], name="cosine")
    itself = [] if is_vector else vectors.index[find_words(vectors.index, [word])]
    return found[~found.index.isin(itself)].iloc[:k]


def similarity_matrix(
    vectors: pd.DataFrame, words: Iterable[str] | None = None, *, warn: bool = True
) -> pd.DataFrame:
    """Give the cosine of every word with every other.

    Parameters
    ----------
    vectors : DataFrame
        One row a word.
    words : sequence of str, optional
        At most 30,000. The matrix keeps their order and spelling. By default, those of the table.
    warn : bool, default=True
        Name the words that have no vector, whose rows and columns are NaN.

    Returns
    -------
    DataFrame of float32, of shape (n_words, n_words)

    Examples
    --------
    >>> vectors = pd.DataFrame([[3, 4], [1, 0]], index=["cat", "dog"])
    >>> similarity_matrix(vectors, ["Dog", "cat"])
         Dog  cat
    Dog  1.0  0.6
    cat  0.6  1.0
    """
    vectors = check_table(vectors)
    rows = vectors if words is None else lookup(vectors, words, warn=warn)
    if len(rows) > _MAX_MATRIX_WORDS:
        raise ValueError(
            f"A matrix of {len(rows):,} words is over the limit of {_MAX_MATRIX_WORDS:,}. "
            "Name the words that you need."
        )
    values, present = present_rows(rows)
    unit = np.full(rows.shape, np.nan, np.float32)
    unit[present] = unit_rows(values)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, cosines.diagonal().round())
    cosines.clip(-1, 1, out=cosines)
    return pd.DataFrame(cosines, rows.index, rows.index.rename(None), copy=False)


def most_similar_pairs(vectors: pd.DataFrame, n: int = 10) -> pd.DataFrame:
    """List the pairs of words whose vectors have the largest cosines.

    Parameters
    ----------
    vectors : DataFrame
        One row a word. Rows of NaN are skipped.
    n : int, default=10

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``cosine``, largest first, with each pair once.
    """
    vectors = check_table(vectors)
    values, present = present_rows(vectors)
    words = vectors.index[present]
    pairs, cosines = closest_pairs(values, n)
    first, second = pairs.T
    return pd.DataFrame({"word1": words[first], "word2": words[second], "cosine": cosines})


def _vector_of(word: Any, vectors: pd.DataFrame) -> np.ndarray:
    query, known = known_rows(vectors, pd.Index([word]))
    if not known[0]:
        words = vectors.index[present_rows(vectors)[1]]
        raise ValueError(f"{word!r} has no vector.{_suggestion(str(word), words)}")
    if not query.any():
        raise ValueError(f"The vector of {word!r} is all zeros, so it has no neighbours.")
    return query


def _checked_vector(vector: Any, vectors: pd.DataFrame) -> np.ndarray:
    if isinstance(vector, pd.Series) and set(vector.index) == set(vectors.columns):
        vector = vector[vectors.columns]
    query, width = np.atleast_2d(vector), vectors.shape[1]
    if query.shape != (1, width) or query.dtype.kind not in "biuf":
        raise ValueError(
            f"word must be one word or one vector of {width} numbers, got {query.dtype} of the "
            f"shape {np.shape(vector)}."
        )
    if not (np.isfinite(query).all() and query.any()):
        raise ValueError("The vector is all zeros, or holds NaN or infinity.")
    return query


def _shortlist(vectors: pd.DataFrame, query: np.ndarray, k: int) -> pd.DataFrame:
    """The rows that may be among the ``k`` nearest, found without checking or scaling the table."""
    values = vectors.to_numpy()
    if values.dtype not in (np.float32, np.float64) or len(values) <= k:
        return vectors
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->i", values, values)
        cosines = values @ unit_rows(query)[0] / np.sqrt(squares)
    # Rows of NaN, of zeros or of extreme length are left to the exact search and its checks.
    doubtful = ~is_ordinary(squares)
    cosines[doubtful] = -np.inf
    return vectors[doubtful | (cosines >= np.partition(cosines, -k)[-k] - _ROUNDING_MARGIN)]


def _suggestion(word: str, words: pd.Index) -> str:
    spellings = words.astype(str)
    alike = spellings[spellings.str.lower().str.startswith(word[:1].lower())]
    senses = alike[alike.str.startswith((f"{word}_(", f"{word} ("))].tolist()
    close = senses or difflib.get_close_matches(word, alike.tolist(), cutoff=0.7)
    return f" Did you mean {quote_words(close)}?" if close else ""
