"""Hand one view, and its words, to a step that may be a pipeline or a union of others."""

from collections.abc import Iterator
from inspect import signature
from typing import Any

import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline

from skground.base import BaseRefiner
from skground.views import View, dense


def is_step(step: Any) -> bool:
    """Whether this is an estimator, and not a keyword such as ``"drop"``."""
    return step is not None and not isinstance(step, str)


def step_input(step: Any, view: View, words: pd.Index | None) -> Any:
    """The view's table: a DataFrame if it has column names, or if a refiner needs its words."""
    if view.is_raw:
        return view.table
    if any(isinstance(leaf, BaseRefiner) for leaf in _leaves(step)):
        return pd.DataFrame(dense(view.table), words, view.columns, copy=False)
    if view.columns is None or view.is_sparse:
        return view.table
    return pd.DataFrame(view.table, columns=view.columns, copy=False)


def fit_step(step: Any, X: Any, y: Any, words: pd.Index | None) -> Any:
    """``step.fit_transform(X, y)``, with ``words`` for each part whose ``fit`` takes them."""
    if words is None or not any(map(_wants_words, _leaves(step))):
        return step.fit_transform(X, y)
    # A FeatureUnion would pass the words to all of its parts or to none, so they are fitted here.
    if isinstance(step, FeatureUnion):
        for part in _parts(step):
            fit_step(part, X, y, words)
        return step.transform(X)
    if isinstance(step, Pipeline):
        for part in _parts(step):
            X = fit_step(part, X, y, words)
        return X
    return step.fit_transform(X, y, words=words.to_numpy())


def _wants_words(step: Any) -> bool:
    return "words" in signature(step.fit).parameters


def _parts(step: Any) -> list[Any]:
    named = step.steps if isinstance(step, Pipeline) else step.transformer_list
    return [part for _, part in named if is_step(part)]


def _leaves(step: Any) -> Iterator[Any]:
    if isinstance(step, Pipeline | FeatureUnion):
        for part in _parts(step):
            yield from _leaves(part)
    else:
        yield step
