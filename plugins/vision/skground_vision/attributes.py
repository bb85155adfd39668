"""The ``attributes`` extractor: visual attributes predicted from picture features."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from skground.checks import check_choice, check_count, check_number
from skground.datasets import fetch_visa
from skground.io import read_vectors
from skground.words import find_words
from skground_vision._svm import fit_svms

_ROWS_AT_ONCE = 8192


@dataclass(eq=False, repr=False)
class VisualAttributes(TransformerMixin, BaseEstimator):
    """Score a picture on visual attributes, with one linear SVM for each attribute.

    A picture is a positive example of every attribute that ``table`` gives its word. Features are
    scaled to unit length, centred, and scaled to unit length again. Attribute ``k`` then scores
    ``tanh(wₖ·x + bₖ)``, which lies in [-1, 1] and is positive where the SVM says yes.

    ``fit_transform(X)`` is ``fit(X).transform(X)``. The SVMs have seen the true attributes of
    those pictures, so the scores partly recite ``table``: they are good features, but no
    evidence of what pictures alone show. :meth:`cross_transform` gives held-out scores.

    Parameters
    ----------
    table : DataFrame or path, optional
        One row a word and one column an attribute; a positive value means that the word has it.
        A path is read by ``skground.io.read_vectors``. The default is ``fetch_visa()``.
    C : float, default=8.0
        The weight of the squared hinge loss for each word: ``LinearSVC``'s ``C`` is this divided
        by the mean number of pictures a word. So one value suits any number of pictures.
    min_words : int, default=2
        Keep the attributes that at least this many pictured words have, and not all of them.

    Attributes
    ----------
    attributes_ : ndarray of str, shape (n_attributes,)
    coef_ : ndarray of shape (n_attributes, n_features_in_)
    intercept_ : ndarray of shape (n_attributes,)
    mean_ : ndarray of shape (n_features_in_,)
    unknown_words_ : list of str
        Pictured words that ``table`` lacks. They are not trained on, but they are scored.

    References
    ----------
    Silberer, Ferrari and Lapata (2013). Models of semantic representation with visual
    attributes. ACL.
    """

    table: pd.DataFrame | str | os.PathLike[str] | None = None
    _: KW_ONLY
    C: float = 8.0
    min_words: int = 2

    def fit(self, X: Any, y: Any = None, words: Any = None) -> Self:
        """Train the SVMs.

        Parameters
        ----------
        X : array-like of shape (n_pictures, n_features)
            A row that is all NaN is no picture.
        y, words : sequence of str, optional
            Each picture's word comes from ``words``, else from ``X``'s index, else from ``y``.
        """
        X, labels, groups = self._prepare(X, _picture_words(X, y, words))
        self._train(X, labels, groups)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Score each picture on each attribute.

        Returns
        -------
        ndarray of float32, shape (n_pictures, n_attributes)
            A row of NaN where ``X`` has one.
        """
        check_is_fitted(self, "coef_")
        return self._scores(self._validate(X, reset=False))

    def cross_transform(
        self,
        X: Any,
        y: Any = None,
        words: Any = None,
        *,
        hold_out: str = "words",
        n_splits: int = 5,
        random_state: int | np.random.RandomState | None = 0,
    ) -> pd.DataFrame:
        """Score every picture with SVMs that were trained without it. ``self`` is not changed.

        Parameters
        ----------
        X, y, words
            As in :meth:`fit`.
        hold_out : {"words", "pictures"}, default="words"
            ``"words"`` keeps a word's pictures in one fold, so its own attributes are never seen.
            ``"pictures"`` spreads them evenly over the folds.
        n_splits : int, default=5
        random_state : int, RandomState or None, default=0

        Returns
        -------
        DataFrame
            One row a picture, indexed by word, with the columns that :meth:`fit` would choose.
        """
        words = _picture_words(X, y, words)
        model = clone(self)
        X, labels, groups = model._prepare(X, words)
        # Two spellings of one table row are one word.
        identities = np.where(groups >= 0, groups, -2 - words.factorize()[0])
        scores = np.empty((len(X), labels.shape[1]), np.float32)
        for held_out in _folds(identities, hold_out, n_splits, random_state):
            seen = groups.copy()
            seen[held_out] = -1
            model._train(X, labels, seen)
            scores[held_out] = model._scores(X[held_out])
        return pd.DataFrame(scores, words, model.attributes_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The attributes' names."""
        check_is_fitted(self, "coef_")
        return self.attributes_.copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _prepare(self, X: Any, words: pd.Index) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Choose the attributes. Return X, the table, and each picture's row in it, or -1."""
        check_count("min_words", self.min_words)
        check_number("C", self.C, strict=True)
        X = self._validate(X, reset=True)
        if len(words) != len(X):
            raise ValueError(f"X has {len(X)} pictures, but there are {len(words)} words.")
        table = _load_table(self.table)
        groups = find_words(table.index, words)
        self.unknown_words_ = words[groups < 0].dropna().unique().tolist()
        groups[np.isnan(X[:, 0])] = -1

        labels = table.to_numpy(float, na_value=0) > 0
        pictured = labels[np.unique(groups[groups >= 0])]
        counts = pictured.sum(axis=0)
        keep = (counts >= self.min_words) & (counts < len(pictured))
        if not keep.any():
            raise ValueError(
                f"No attribute is held by at least {self.min_words} pictured words and not by all. "
                f"The table has {len(pictured)} of the {words.nunique()} words"
                + (f"; it lacks {self.unknown_words_[:5]}." if self.unknown_words_ else ".")
            )
        self.attributes_ = np.array([str(name) for name in table.columns[keep]], dtype=object)
        return X, labels[:, keep], groups

    def _validate(self, X: Any, reset: bool) -> np.ndarray:
        X = validate_data(self, X, reset=reset, dtype=np.float32, ensure_all_finite="allow-nan")
        missing = np.isnan(X)
        if len(partial := np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1))):
            raise ValueError(f"Row {partial[0]} of X has some NaN. A missing picture is all NaN.")
        return X

    def _train(self, X: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        known = groups >= 0
        unit = normalize(X[known], copy=False)
        shares = 1 / np.bincount(groups[known])[groups[known]]  # A word counts once.
        self.mean_ = np.average(unit, axis=0, weights=shares).astype(np.float32)
        unit -= self.mean_
        unit = normalize(unit, copy=False)
        C = float(self.C) * len(np.unique(groups[known])) / len(unit)
        self.coef_, self.intercept_ = fit_svms(unit, labels, groups[known], C)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), len(self.coef_)), np.float32)
        for batch in gen_batches(len(X), _ROWS_AT_ONCE):
            unit = normalize(normalize(np.nan_to_num(X[batch])) - self.mean_)
            scores[batch] = np.tanh(unit @ self.coef_.T + self.intercept_)
        scores[np.isnan(X[:, 0])] = np.nan
        return scores


def _load_table(table: pd.DataFrame | str | os.PathLike[str] | None) -> pd.DataFrame:
    if table is None:
        return fetch_visa()
    if isinstance(table, str | os.PathLike):
        return read_vectors(table)
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"table must be a DataFrame indexed by word or a path, got {type(table)}.")
    if text := [name for name, kind in table.dtypes.items() if kind.kind not in "biuf"]:
        raise ValueError(f"table's column {text[0]!r} is not numeric. Words go in the index.")
    if table.index.has_duplicates:
        raise ValueError(f"table repeats the word {table.index[table.index.duplicated()][0]!r}.")
    return table


def _picture_words(X: Any, y: Any, words: Any) -> pd.Index:
    index = X.index if isinstance(X, pd.DataFrame) else None
    for candidate in (index, y) if words is None else (words,):
        if candidate is not None and np.ndim(candidate) == 1:
            found = pd.Index(np.asarray(candidate, dtype=object), name="word")
            if words is not None or pd.api.types.infer_dtype(found, skipna=True) == "string":
                return found
    raise ValueError(
        "Each picture needs its word: pass words=, index X by word, or pass them as y."
    )


def _folds(groups: np.ndarray, hold_out: str, n_splits: int, random_state: Any) -> list[np.ndarray]:
    """The held-out rows of each fold."""
    check_choice("hold_out", hold_out, ("words", "pictures"))
    check_count("n_splits", n_splits, minimum=2)
    if hold_out == "words":
        splitter = GroupKFold(n_splits, shuffle=True, random_state=random_state)
        return [rows for _, rows in splitter.split(groups, groups=groups)]
    # StratifiedKFold would refuse words with few pictures, so deal them out like cards.
    order = np.lexsort((check_random_state(random_state).random(len(groups)), groups))
    return [order[fold::n_splits] for fold in range(min(n_splits, len(order)))]
