"""scikit-learn's ``Pipeline``, taking two views."""

from itertools import takewhile
from typing import Any

import numpy as np
from sklearn import pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skground.composition._by_view import ByView
from skground.composition._forwarding import forwarded
from skground.composition._steps import is_step
from skground.views import Views, accepts_two_views


class Pipeline(pipeline.Pipeline):
    """scikit-learn's ``Pipeline``, whose methods also take ``(X_text, X_vis, y)``.

    The usual steps are :class:`SelectViews`, :class:`PerView`, a fusion, refiners and a classifier
    or regressor; only the fusion is needed. The parameters are those of
    ``sklearn.pipeline.Pipeline``.
    """

    fit = accepts_two_views(pipeline.Pipeline.fit)
    fit_transform = forwarded(pipeline.Pipeline, "fit_transform")
    fit_predict = forwarded(pipeline.Pipeline, "fit_predict")
    transform = forwarded(pipeline.Pipeline, "transform")
    predict = forwarded(pipeline.Pipeline, "predict")
    predict_proba = forwarded(pipeline.Pipeline, "predict_proba")
    predict_log_proba = forwarded(pipeline.Pipeline, "predict_log_proba")
    decision_function = forwarded(pipeline.Pipeline, "decision_function")
    score_samples = forwarded(pipeline.Pipeline, "score_samples")
    score = forwarded(pipeline.Pipeline, "score")

    @available_if(lambda self: hasattr(self[-1], "transform_views"))
    @accepts_two_views
    def transform_views(self, X: Any) -> dict[str, np.ndarray]:
        """Each view's rows in the shared space of the last step, which must be a fusion."""
        return self[-1].transform_views(self[:-1].transform(X) if len(self) > 1 else X)

    @available_if(lambda self: _up_to_infer(self))
    @accepts_two_views
    def infer(self, X: Any, *, view: str = "visual") -> Any:
        """Predict one view from the others with the fusion, in the units of the pipeline's input.

        Each step before the fusion must be able to undo what it did to that view. The steps after
        the fusion take no part.
        """
        check_is_fitted(self)
        *before, fusion = _up_to_infer(self)
        X = Views(**X) if isinstance(X, dict) else X
        for step in before:
            X = step._transform_others(X, view)
        rows = fusion.infer(X, view=view)
        for step in reversed(before):
            rows = step._invert_view(view, rows)
        return rows

    @property
    def view_sizes(self) -> tuple[int, ...] | None:
        """The first step's ``view_sizes``: if set, the input is one stacked matrix."""
        return getattr(self.steps[0][1], "view_sizes", None) if self.steps else None

    @property
    def takes_one_table(self) -> bool:
        """Whether the views come side by side in one argument."""
        return bool(self.steps) and getattr(self.steps[0][1], "takes_one_table", False)


def _up_to_infer(pipe: Pipeline) -> list[Any]:
    """The steps up to the first that has ``infer``, if those before it work view by view."""
    steps = [step for _, step in pipe.steps if is_step(step)]
    n_before = len(list(takewhile(lambda step: isinstance(step, ByView), steps)))
    return steps[: n_before + 1] if steps[n_before:] and hasattr(steps[n_before], "infer") else []
