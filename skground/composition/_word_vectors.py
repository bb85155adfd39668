"""From a fitted model to a table with one vector a word."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from skground.base import ViewsTransformer
from skground.composition._select_views import SelectViews
from skground.composition._steps import is_step
from skground.utils._labels import as_labels, check_label_count
from skground.views import Views, accepts_two_views, index_words, pool_by_word, row_words

_ROWS_AT_ONCE = 20_000


@accepts_two_views
def word_vectors(
    estimator: Any, /, X: Any, y: Any = None, *, all_words: bool = True
) -> pd.DataFrame:
    """Embed each word as the mean of its rows' vectors.

    Call it as ``word_vectors(estimator, X_text, X_vis, y)`` or ``word_vectors(estimator, X, y)``.

    Parameters
    ----------
    estimator : fitted fusion, autoencoder, pipeline or search
        A pipeline's last step is skipped if it is a plain classifier.
    X : Views or matrix
    y : list, optional
        Each row's word, if ``X`` carries none. Rows without one are skipped.
    all_words : bool, default=True
        Also embed the words of a word-indexed table that no row uses, such as those with no
        picture.

    Returns
    -------
    DataFrame
        Indexed by word, in order of first appearance. A word with no view at all is left out.
    """
    X = Views(**X) if isinstance(X, dict) else X
    steps = _transformers(estimator)
    if steps and isinstance(steps[0], SelectViews):
        X = steps.pop(0).transform(X)
    if all_words and isinstance(X, Views):
        X = X.with_all_words()
    words = X.words if isinstance(X, Views) else index_words(X)
    if words is None:
        X, words = _labelled_rows(X, y)
    # A fusion treats each row alone, but a refiner may need all words together.
    if isinstance(X, Views) and len(steps) == 1 and isinstance(steps[0], ViewsTransformer):
        vectors = pd.concat([_embed(steps, X[rows], words[rows]) for rows in _whole_words(words)])
    else:
        vectors = _embed(steps, X, words)
    known = vectors.iloc[:, 0].notna()
    return vectors if known.all() else vectors[known]


def _labelled_rows(X: Any, y: Any) -> tuple[Any, pd.Index]:
    labels = row_words(X) if y is None else as_labels(y)
    if labels is None or not (labelled := pd.notna(labels)).any():
        raise ValueError(
            "word_vectors needs each row's word: index the tables by word, pass the words as y, "
            "or use Views(..., words=...)."
        )
    check_label_count(labels, np.shape(X)[0])
    if not labelled.all():
        X = X.tocsr() if sparse.issparse(X) else X
        X = (np.asarray(X) if isinstance(X, list | tuple) else X)[labelled]
    words = pd.Index(list(labels[labelled]), name="word")
    if isinstance(X, Views):
        return X.with_words(words), words
    if isinstance(X, pd.DataFrame):
        return X.set_axis(words), words
    return X, words


def _transformers(estimator: Any) -> list[Any]:
    """The fitted steps that lead to the vectors, out of any pipelines and searches."""
    if getattr(estimator, "refit", True) is False:
        raise ValueError("A search with refit=False keeps no model to embed the words with.")
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = [leaf for _, step in estimator.steps if is_step(step) for leaf in _transformers(step)]
    return steps[:-1] if steps and not hasattr(steps[-1], "transform") else steps


def _embed(steps: list[Any], X: Any, words: pd.Index) -> pd.DataFrame:
    for step in steps:
        is_matrix = isinstance(X, np.ndarray | pd.DataFrame) and X.ndim == 2
        if is_matrix and not hasattr(step, "feature_names_in_"):
            # A refiner needs the words, and a step that saw no column names warns about any.
            X = pd.DataFrame(np.asarray(X), words, copy=False)
        X = step.transform(X)
    return pool_by_word(X, words)


def _whole_words(words: pd.Index) -> list[np.ndarray]:
    """The rows in blocks that split no word, so that all their vectors never stand in memory."""
    codes = words.factorize()[0]
    block_of_row = (np.bincount(codes).cumsum() // _ROWS_AT_ONCE)[codes]
    return [np.flatnonzero(block_of_row == block) for block in np.unique(block_of_row)] or [codes]
