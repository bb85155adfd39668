"""scikit-learn's ``Pipeline``, taking two views."""

from typing import Any

import numpy as np
from sklearn import pipeline
from sklearn.utils.metaestimators import available_if

from skground.composition._forwarding import forwarded
from skground.views import accepts_two_views


class Pipeline(pipeline.Pipeline):
    """scikit-learn's ``Pipeline``, whose methods also take ``(X_text, X_vis, y)``.

    The usual steps are :class:`PerView`, a fusion, refiners and a classifier; only the fusion is
    needed. The parameters are those of ``sklearn.pipeline.Pipeline``.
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

    @property
    def view_sizes(self) -> tuple[int, ...] | None:
        """The first step's ``view_sizes``: if set, the input is one stacked matrix."""
        return getattr(self.steps[0][1], "view_sizes", None) if self.steps else None
