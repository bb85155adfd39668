"""The base class of extractors that take words."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skground.utils._messages import quote_words
from skground.views import ABSENT, missing_cells
from skground.words import UnknownWordsWarning


class BaseWordExtractor(TransformerMixin, BaseEstimator):
    """Base class of the extractors that turn words into rows.

    Write ``__init__`` and two methods, which get a list of distinct words. ``_fit(words)`` ends by
    setting ``feature_names_``. ``_rows(words)`` returns a matrix, and the list of unknown words,
    whose rows in it are NaN. This class checks the input, repeats rows, and warns of the unknown.
    """

    feature_names_: np.ndarray

    def fit(self, X: Any, y: Any = None) -> Self:
        """Prepare to describe any word, not only those of ``X``.

        Parameters
        ----------
        X : sequence of str
            Words. A table of one column will do. ``None``, NaN and blank text are missing.
        y : ignored

        Returns
        -------
        self
        """
        words, _ = _distinct_words(X)
        if not words:
            raise ValueError(f"{type(self).__name__} needs at least one text to fit.")
        self.__dict__.pop("feature_names_", None)  # A fit that fails leaves nothing half fitted.
        self._fit(words)
        return self

    def transform(self, X: Any) -> Any:
        """Give each word's row. It is all NaN if the word is missing or, with a warning, unknown.

        Parameters
        ----------
        X : sequence of str

        Returns
        -------
        ndarray or sparse array of float32, of shape (n_words, n_features)
        """
        check_is_fitted(self)
        words, codes = _distinct_words(X)
        nothing = np.empty((0, len(self.feature_names_)), np.float32)
        rows, unknown = self._rows(words) if words else (nothing, [])
        if unknown:
            warnings.warn(
                f"{type(self).__name__} has no vector for {len(unknown)} of {len(words)} "
                f"{_kind(words)}, whose rows are NaN: {quote_words(unknown)}.",
                UnknownWordsWarning,
                stacklevel=3,
            )
        if (codes == ABSENT).any():
            filler = np.full((1, rows.shape[1]), np.nan, np.float32)
            if sparse.issparse(rows):
                return sparse.vstack([rows, sparse.csr_array(filler)], format="csr")[codes]
            return np.vstack([rows, filler])[codes]
        return rows if len(words) == len(codes) else rows[codes]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output's columns.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        return self.feature_names_.astype(object)

    def _fit(self, words: list[str]) -> None:
        raise NotImplementedError

    def _rows(self, words: list[str]) -> tuple[Any, list[str]]:
        """The words' rows, and the words among them that are unknown."""
        raise NotImplementedError

    def _record_unknown(self, words: list[str], unknown: list[str], place: str) -> None:
        if len(unknown) == len(words):
            raise ValueError(
                f"None of the {len(words)} {_kind(words)} is in {place}: {quote_words(words)}."
            )
        self.unknown_words_ = unknown

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "feature_names_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _distinct_words(X: Any) -> tuple[list[str], np.ndarray]:
    if isinstance(X, str):
        raise TypeError(f"Expected a sequence of texts, got the one string {X[:40]!r}.")
    column = np.asarray(X, dtype=object)
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        got = f"shape {column.shape}" if column.ndim else f"a {type(X).__name__}"
        raise ValueError(f"Expected a sequence of texts or a table of one column, got {got}.")
    seen: dict[str, int] = {}
    codes = np.full(len(column), ABSENT)
    for row in np.flatnonzero(~missing_cells(column)):
        if not isinstance(word := column.flat[row], str):
            raise TypeError(f"Expected text, but row {row} holds {word!r:.60}.")
        codes[row] = seen.setdefault(str(word), len(seen))
    return list(seen), codes


def _kind(texts: list[str]) -> str:
    """What a message calls them."""
    return "texts" if 2 * sum(" " in text for text in texts) > len(texts) else "words"
