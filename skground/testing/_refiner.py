"""The checks for refiners."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from skground.base import BaseRefiner
from skground.testing._common import BASIC, COMMON
from skground.testing._runner import Case, require, require_close, run_checks
from skground.testing._samples import word_table
from skground.views import dense, index_words


def check_refiner(
    refiner: Any, vectors: pd.DataFrame | None = None, *, skip: Collection[str] = ()
) -> None:
    """Check that a refiner keeps skground's contract.

    Parameters
    ----------
    refiner : BaseRefiner
        An instance, which is left as it is. It is fitted about six times.
    vectors : DataFrame, optional
        One row a word. By default, made-up vectors for 24 English nouns.
    skip : list of str, optional
        Names of checks to leave out.

    Raises
    ------
    PluginCheckError
        With the name and the reason of every check that failed.
    """
    vectors = word_table(12) if vectors is None else vectors
    words = index_words(vectors)
    if words is None or not words.is_unique or len(words) < 2:
        raise ValueError("vectors must be a DataFrame with one row each for two or more words.")
    own = [rows_keep_their_words, words_without_vectors, new_words]
    run_checks(Case(refiner, vectors), [subclasses_base, *BASIC], [*COMMON, *own], skip)


def subclasses_base(case: Case) -> None:
    is_refiner = isinstance(case.plugin, BaseRefiner)
    require(is_refiner, "A refiner must subclass skground.base.BaseRefiner.")


def rows_keep_their_words(case: Case) -> None:
    rows = np.roll(np.arange(len(case.X)), 1)
    require_close(
        case.fitted.transform(case.X.iloc[rows]),
        case.output[rows],
        "A word's vector depends on the order of the rows. Return them in the input's order.",
    )


def words_without_vectors(case: Case) -> None:
    X = case.copy().astype(np.float32)
    X.iloc[-1] = np.nan
    _require_vectors(case.fresh().fit_transform(X), X, "One row of NaN")


def new_words(case: Case) -> None:
    X = case.X.rename(index={case.X.index[-1]: "zyzzyva"})
    _require_vectors(case.fitted.transform(X), X, "A word that fit did not see")


def _require_vectors(refined: Any, X: pd.DataFrame, cause: str) -> None:
    lost = X.index[X.notna().all(axis=1) & ~np.isfinite(dense(refined)).all(axis=1)]
    require(not len(lost), f"{cause} leaves {len(lost)} word(s) with NaN, as {list(lost[:3])}.")
