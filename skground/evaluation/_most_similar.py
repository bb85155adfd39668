"""List a word's nearest neighbours, and a table's closest pairs."""

import difflib

import numpy as np
import pandas as pd

from skground.checks import check_count
from skground.evaluation._tables import check_table, known_rows, present_rows
from skground.graph import closest_pairs, is_ordinary, nearest_neighbours, unit_rows
from skground.utils._messages import quote_words
from skground.words import find_words

_ROUNDING_MARGIN = 1e-3


def most_similar(vectors: pd.DataFrame, word: str, k: int = 10) -> pd.Series:
    """List the words whose vectors have the largest cosines with a word's.

    Parameters
    ----------
    vectors : DataFrame
        One row a word. Rows of NaN are skipped.
    word : str
        Matched as in :func:`skground.words.find_words`. If it has no vector, or one of zeros,
        the ``ValueError`` says so and suggests other spellings.
    k : int, default=10

    Returns
    -------
    Series
        Cosines indexed by word, largest first, without the word itself.
    """
    check_count("k", k)
    query, known = known_rows(vectors, pd.Index([word]))
    if not known[0]:
        words = vectors.index[present_rows(vectors)[1]]
        raise ValueError(f"{word!r} has no vector.{_suggestion(str(word), words)}")
    if not query.any():
        raise ValueError(f"The vector of {word!r} is all zeros, so it has no neighbours.")
    candidates = _shortlist(vectors, query, k + 1)
    values, present = present_rows(candidates)
    (indices,), (cosines,) = nearest_neighbours(query, values, k + 1)
    itself = vectors.index[find_words(vectors.index, [word])[0]]
    found = pd.Series(cosines, candidates.index[present][indices], name="cosine")
    return found[found.index != itself].iloc[:k]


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
    check_table(vectors)
    values, present = present_rows(vectors)
    words = vectors.index[present]
    pairs, cosines = closest_pairs(values, n)
    first, second = pairs.T
    return pd.DataFrame({"word1": words[first], "word2": words[second], "cosine": cosines})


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
