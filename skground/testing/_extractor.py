"""The checks for extractors."""

from collections.abc import Collection
from inspect import signature
from typing import Any

import numpy as np

from skground.composition import PerView
from skground.testing._common import BASIC, COMMON, rows_are_independent
from skground.testing._runner import Case, require_close, run_checks
from skground.testing._samples import WORDS
from skground.views import Views


def check_extractor(
    extractor: Any, X: Any = None, y: Any = None, *, words: Any = None, skip: Collection[str] = ()
) -> None:
    """Check that an extractor keeps skground's contract, alone and inside ``PerView``.

    Parameters
    ----------
    extractor : transformer
        An instance, which is left as it is. It is fitted about six times.
    X : list of words or paths, or a matrix, optional
        Two or more distinct inputs that the extractor knows. By default, 24 English nouns.
    y : list, optional
        Their labels.
    words : list of str, optional
        Each input's word, for an extractor whose ``fit`` takes ``words``.
    skip : list of str, optional
        Names of checks to leave out.

    Raises
    ------
    PluginCheckError
        With the name and the reason of every check that failed.
    """
    X = WORDS if X is None else X
    if np.ndim(X) == 1:
        X = np.asarray(X, dtype=object)
    elif isinstance(X, list):
        X = np.asarray(X)
    if np.ndim(X) == 0 or X.shape[0] < 2:
        raise ValueError(f"X must hold two or more inputs, got {X!r}.")
    wants_words = words is not None and "words" in signature(extractor.fit).parameters
    case = Case(extractor, X, y, {"words": np.asarray(words, object)} if wants_words else {})
    run_checks(case, BASIC, [*COMMON, rows_are_independent, works_in_per_view], skip)


def works_in_per_view(case: Case) -> None:
    X = Views(visual=case.copy(), words=case.fit_params.get("words"))
    view = PerView(visual=case.fresh()).fit_transform(X, case.y)["visual"]
    require_close(view.to_array(), case.output, "The output differs inside PerView.")
