"""scikit-learn's ``GridSearchCV``, taking two views and keeping each word in one fold."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import check_array

from skground.base import split_stacked
from skground.composition._forwarding import forwarded
from skground.utils._labels import (
    UNLABELLED,
    are_continuous,
    as_labels,
    check_label_count,
    encode_labels,
)
from skground.views import ABSENT, Views, accepts_two_views, index_words


class GridSearchCV(model_selection.GridSearchCV):
    """scikit-learn's ``GridSearchCV``, whose methods also take ``(X_text, X_vis, y)``.

    If ``cv`` is ``None`` or a number, words repeat and ``y`` is not the word, each word's rows
    stay in one fold; otherwise a model could score by recognising text vectors that it was
    trained on. Without words, rows with the same text count as one word. The parameters are
    those of ``sklearn.model_selection.GridSearchCV``.
    """

    cv: Any

    @property
    def view_sizes(self) -> tuple[int, ...] | None:
        """The estimator's ``view_sizes``: if set, the input is one stacked matrix."""
        return getattr(self.estimator, "view_sizes", None)

    @accepts_two_views
    def fit(self, X: Any, y: Any = None, **params: Any) -> "GridSearchCV":
        """Fit and score every candidate on every fold, then refit the best."""
        if isinstance(y, pd.Index | pd.api.extensions.ExtensionArray):
            y = pd.Series(y)  # scikit-learn cannot slice these if Arrow holds their strings.
        cv = self.cv
        if cv is not None and not isinstance(cv, Integral):
            return super().fit(X, y, **params)
        check_label_count(y, np.shape(X)[0])
        groups = params.pop("groups", None)
        n_splits = 5 if cv is None else int(cv)
        self.cv = _default_folds(self.estimator, X, y, groups, n_splits)
        try:
            return super().fit(X, y, **params)
        finally:
            self.cv = cv

    transform = forwarded(model_selection.GridSearchCV, "transform")
    predict = forwarded(model_selection.GridSearchCV, "predict")
    predict_proba = forwarded(model_selection.GridSearchCV, "predict_proba")
    predict_log_proba = forwarded(model_selection.GridSearchCV, "predict_log_proba")
    decision_function = forwarded(model_selection.GridSearchCV, "decision_function")
    score_samples = forwarded(model_selection.GridSearchCV, "score_samples")
    score = accepts_two_views(model_selection.GridSearchCV.score)


def _default_folds(estimator: Any, X: Any, y: Any, groups: Any, n_splits: int) -> list[Any]:
    n_rows = np.shape(X)[0]
    classes, labels = encode_labels(y if y is None or _is_one_column(y) else None, n_rows)
    if is_regressor(estimator) or are_continuous(classes):
        labels[:] = UNLABELLED  # A value for each word does not name it.
    stratify = is_classifier(estimator)
    if groups is None and (words := _repeated_words(estimator, X)) is not None:
        if _labels_are_words(words, labels):
            stratify = True
        else:
            groups = np.where(words == ABSENT, n_rows + np.arange(n_rows), words)
    stratify &= np.bincount(labels[labels != UNLABELLED], minlength=1).max() >= n_splits
    if groups is None:
        splitter = model_selection.StratifiedKFold if stratify else model_selection.KFold
    else:
        splitter = model_selection.StratifiedGroupKFold if stratify else model_selection.GroupKFold
    return list(splitter(n_splits).split(np.empty((n_rows, 0)), labels, groups))


def _is_one_column(y: Any) -> bool:
    """Whether each row has one label, and not several, as a list of captions is."""
    labels = as_labels(y)
    nested = labels.dtype == object and any(map(pd.api.types.is_list_like, labels.ravel()))
    return labels.shape[1:] in ((), (1,)) and not nested


def _repeated_words(estimator: Any, X: Any) -> np.ndarray | None:
    """A number for each row's word, or -1 where it is unknown, if any word repeats."""
    words = X.words if isinstance(X, Views) else index_words(X)
    if words is not None:
        numbers = pd.factorize(words)[0]
    elif isinstance(X, Views):
        numbers = X[X.names[0]].index
    elif (sizes := getattr(estimator, "view_sizes", None)) is not None:
        numbers = split_stacked(check_array(X, accept_sparse="csr"), sizes)["text"].index
    else:
        return None
    return numbers if np.bincount(numbers[numbers != ABSENT], minlength=1).max() > 1 else None


def _labels_are_words(words: np.ndarray, labels: np.ndarray) -> bool:
    """Whether no label is shared by two words, so that a held-out word could never be named."""
    known = (words != ABSENT) & (labels != UNLABELLED)
    n_pairs = len(pd.MultiIndex.from_arrays([words[known], labels[known]]).unique())
    return 0 < n_pairs == len(np.unique(labels[known]))
