"""Hand one view, and its words, to a step that may be a pipeline or a union of others."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.validation import has_fit_parameter

from skground.base import BaseRefiner
from skground.views import View, dense

Params = dict[str, Any]


def is_step(step: Any) -> bool:
    """Whether this is an estimator, and not a keyword such as ``"drop"``."""
    return step is not None and not isinstance(step, str)


def step_input(step: Any, view: View, words: pd.Index | None) -> Any:
    """The view's table: a DataFrame if it has column names, or if a refiner needs its words."""
    if view.is_list:
        return view.table
    if any(isinstance(leaf, BaseRefiner) for leaf in _leaves(step)):
        return pd.DataFrame(dense(view.table), words, view.columns, copy=False)
    if view.is_raw and isinstance(cells := view.cells, pd.DataFrame):
        return cells.reset_index(drop=True)
    if view.columns is None or view.is_sparse:
        return view.table
    return pd.DataFrame(view.cells, columns=view.columns)


def imputes(step: Any) -> bool:
    """Whether the step is or holds an imputer, which is what a ``missing_values`` marks."""
    params = step.get_params() if hasattr(step, "get_params") else ()
    return any(name.rpartition("__")[2] == "missing_values" for name in params)


def can_invert(step: Any) -> bool:
    """Whether ``invert`` takes the step."""
    if isinstance(step, Pipeline):
        return all(map(can_invert, _parts(step).values()))
    return step == "passthrough" or hasattr(step, "inverse_transform") or _only_fills(step)


def invert(step: Any, X: Any) -> Any:
    """``step.inverse_transform(X)``, in which what an imputer filled in stays so."""
    if isinstance(step, Pipeline):
        return reduce(lambda rows, part: invert(part, rows), reversed(_parts(step).values()), X)
    return X if step == "passthrough" or _only_fills(step) else step.inverse_transform(X)


def _only_fills(step: Any) -> bool:
    return hasattr(step, "missing_values") and not getattr(step, "add_indicator", True)


def needs_each_label(step: Any, view: View, labels: np.ndarray | None) -> bool:
    """Whether the step would lose something if rows with the same input were merged."""
    if labels is None:
        return False
    parts = [step, *(step.get_params().values() if isinstance(step, BaseEstimator) else ())]
    parts = [part for part in parts if isinstance(part, BaseEstimator) or part is step]
    if any(isinstance(p, BaseEstimator) and get_tags(p).target_tags.required for p in parts):
        return True
    # Other people's steps may use y without saying so.
    if all(isinstance(p, BaseRefiner) or type(p).__module__.startswith("sklearn.") for p in parts):
        return False
    table = pd.DataFrame(labels.reshape(len(labels), -1)[view.present]).dropna().astype(str)
    return bool(table.groupby(view.index[view.present][table.index]).nunique().gt(1).any(axis=None))


def route_params(router: Any, steps: dict[str, Any], params: Params) -> dict[str, Params]:
    """For each step, the parameters that it requests or, without routing, that its fit takes."""
    if get_config()["enable_metadata_routing"] and params:
        routed = process_routing(router, "fit_transform", **params)
        return {name: dict(routed[name]["fit_transform"]) for name in steps}
    taken = {
        name: {key: value for key, value in params.items() if has_fit_parameter(step, key)}
        for name, step in steps.items()
    }
    if unused := [key for key in params if not any(key in each for each in taken.values())]:
        raise TypeError(
            f"None of the steps {list(steps)} takes {unused[0]}. To reach a step inside a "
            "pipeline, use scikit-learn's metadata routing."
        )
    return taken


def fit_step(step: Any, X: Any, y: Any, words: pd.Index | None, params: Params) -> Any:
    """``step.fit_transform(X, y)``, with ``words`` for each part whose ``fit`` takes them."""
    if words is None or not any(map(_wants_words, _leaves(step))):
        return step.fit_transform(X, y, **params)
    if not isinstance(step, Pipeline | FeatureUnion):
        return step.fit_transform(X, y, **{"words": words.to_numpy()} | params)
    # A FeatureUnion would pass the words to all of its parts or to none, so they are fitted here.
    parts, output = _parts(step), X
    for name, routed in route_params(step, parts, params).items():
        output = fit_step(
            parts[name], output if isinstance(step, Pipeline) else X, y, words, routed
        )
    return output if isinstance(step, Pipeline) else step.transform(X)


def _wants_words(step: Any) -> bool:
    return has_fit_parameter(step, "words")


def _parts(step: Any) -> dict[str, Any]:
    named = step.steps if isinstance(step, Pipeline) else step.transformer_list
    return {name: part for name, part in named if is_step(part)}


def _leaves(step: Any) -> Iterator[Any]:
    if isinstance(step, Pipeline | FeatureUnion):
        for part in _parts(step).values():
            yield from _leaves(part)
    else:
        yield step
