"""The checks for fusions."""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from skground.base import BaseFusion
from skground.composition import word_vectors
from skground.testing._common import BASIC, COMMON, rows_are_independent
from skground.testing._runner import Case, require, require_close, run_checks
from skground.testing._samples import WORDS, word_table
from skground.views import Views, dense

# rows_are_independent holds a fusion to the first two, but for rounding.
EXEMPT_CHECKS = dict.fromkeys(
    ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
    "On some processors, a float32 product's last digit depends on the row's place.",
) | {"check_classifiers_regression_target": "A fusion takes any y, as it may precede a regressor."}


def check_fusion(fusion: Any, *, skip: Collection[str] = ()) -> None:
    """Check that a fusion keeps skground's contract and scikit-learn's, on small built-in data.

    Parameters
    ----------
    fusion : BaseFusion
        An instance, which is left as it is. It is fitted about 70 times, so pick quick settings.
    skip : list of str, optional
        Names of checks to leave out.

    Raises
    ------
    PluginCheckError
        With the name and the reason of every check that failed.
    """
    X = Views(text=word_table(12), visual=word_table(15, rows_a_word=3))
    case = Case(fusion, X, np.asarray(X.words, dtype=object))
    own = [rows_are_independent, labels_are_optional, missing_views, sparse_views, scikit_learn]
    run_checks(case, [subclasses_base, *BASIC], [*COMMON, *own], skip)


def subclasses_base(case: Case) -> None:
    require(isinstance(case.plugin, BaseFusion), "A fusion must subclass skground.base.BaseFusion.")
    parameters = case.plugin.get_params()
    require("view_sizes" in parameters, "__init__ must take and store view_sizes=None.")


def labels_are_optional(case: Case) -> None:
    for y in (None, [word if row % 4 else None for row, word in enumerate(case.y)]):
        vectors = word_vectors(case.fresh().fit(case.copy(), y), case.copy())
        require(
            vectors.index.equals(WORDS) and np.isfinite(vectors.to_numpy()).all(),
            "With no labels, or with some that are None, a word gets no finite vector.",
        )


def missing_views(case: Case) -> None:
    text, visual = _matrices(case)
    for name, pair in {"visual": (text, None), "text": (None, visual)}.items():
        _require_finite(case.fitted.transform(Views(text=pair[0], visual=pair[1])), name)
    text[:6] = visual[-12:] = np.nan
    X = Views(text=text, visual=visual)
    _require_finite(case.fresh().fit_transform(X, case.y), "text or visual")


def sparse_views(case: Case) -> None:
    text, visual = _matrices(case)
    X = Views(text=sparse.csr_array(text), visual=sparse.csr_array(visual))
    require_close(case.fitted.transform(X), case.output, "Sparse views give other vectors.")
    # So few values that skground's own scaling keeps the view sparse.
    rare = sparse.csr_array(np.eye(len(WORDS), 200)[case.X["text"].index])
    fused = case.fresh().fit_transform(Views(text=rare, visual=visual), case.y)
    require(np.isfinite(dense(fused)).all(), "A very sparse view gives NaN or infinity.")


def scikit_learn(case: Case) -> None:
    stacked = case.fresh().set_params(view_sizes=(1, -1))
    results = check_estimator(
        stacked, expected_failed_checks=EXEMPT_CHECKS, on_fail=None, on_skip=None
    )
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    reasons = "".join(f"\n  {name}: {' '.join(str(why).split())}" for name, why in failed.items())
    require(not failed, f"check_estimator fails with view_sizes=(1, -1):{reasons}")


def _matrices(case: Case) -> tuple[np.ndarray, np.ndarray]:
    return case.X["text"].to_array(), case.X["visual"].to_array()


def _require_finite(fused: Any, absent: str) -> None:
    require(
        np.isfinite(dense(fused)).all(),
        f"Rows without the {absent} view get NaN or infinity. view.spread fills them with zeros.",
    )
