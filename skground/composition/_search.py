"""scikit-learn's ``GridSearchCV``, taking two views and folds that do not leak."""

from numbers import Integral
from typing import Any

import pandas as pd
from sklearn import model_selection
from sklearn.base import is_classifier, is_regressor

from skground.composition._folds import ViewsKFold
from skground.composition._forwarding import forwarded
from skground.composition._select_views import SelectViews
from skground.views import accepts_two_views


class GridSearchCV(model_selection.GridSearchCV):
    """scikit-learn's ``GridSearchCV``, whose methods also take ``(X_text, X_vis, y)``.

    If ``cv`` is ``None`` or a number, the folds are those of :class:`ViewsKFold`, which keeps rows
    that repeat together. The parameters are those of ``sklearn.model_selection.GridSearchCV``.
    """

    cv: Any

    @property
    def view_sizes(self) -> tuple[int, ...] | None:
        """The estimator's ``view_sizes``: if set, the input is one stacked matrix."""
        return getattr(self.estimator, "view_sizes", None)

    @property
    def takes_one_table(self) -> bool:
        """Whether the views come side by side in one argument."""
        return getattr(self.estimator, "takes_one_table", False)

    @accepts_two_views
    def fit(self, X: Any, y: Any = None, **params: Any) -> GridSearchCV:
        """Fit and score every candidate on every fold, then refit the best."""
        if isinstance(y, pd.Index | pd.api.extensions.ExtensionArray):
            y = pd.Series(y)  # scikit-learn cannot slice these if Arrow holds their strings.
        cv = self.cv
        if cv is not None and not isinstance(cv, Integral):
            return super().fit(X, y, **params)
        task = "classification" if is_classifier(self.estimator) else "auto"
        task = "regression" if is_regressor(self.estimator) else task
        folds = ViewsKFold(5 if cv is None else int(cv), task=task, view_sizes=self.view_sizes)
        parts = self.estimator.get_params().values()
        folds.views = next((part for part in parts if isinstance(part, SelectViews)), None)
        self.cv = list(folds.split(X, y, params.pop("groups", None)))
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
