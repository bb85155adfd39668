"""Folds in which no word, text or picture is on both sides."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn import clone, model_selection

from skground.base import split_stacked
from skground.checks import check_choice, check_count
from skground.composition._select_views import SelectViews
from skground.utils._labels import UNLABELLED, as_labels, labels_name, read_classes
from skground.views import ABSENT, View, Views, as_view, first_equal_rows, index_words
from skground.words import as_table

# With fewer columns, a view may well be a category or a rounded number.
_MIN_WIDTH_OF_CONTENT = 10
_NUMBERS = ["number", "bool"]


@dataclass(eq=False, repr=False)
class ViewsKFold(model_selection.BaseCrossValidator):
    """K folds that keep together the rows that share a word, or that are equal in any view.

    Otherwise a model could score by recognising a text or a picture that it was trained on. Two
    kinds of repeat do not count. One is a view that is merely a category, such as a brand, or a
    placeholder that most rows have. The other is what ``y`` names: if each word has a class of
    its own, its pictures are spread over the folds.

    These are the default folds of :class:`GridSearchCV`. Pass them as ``cv`` to scikit-learn's
    own tools. ``groups``, if given to ``split``, takes the place of the repeats.

    Parameters
    ----------
    n_splits : int, default=5
    task : {"auto", "classification", "regression"}, default="auto"
        Classification keeps the shares of the classes equal. ``"auto"`` does so if ``y`` holds
        classes, but takes only strings for the names of words, since numbers may be quantities.
    shuffle : bool, default=False
    random_state : int, optional
        Seeds the shuffle.
    view_sizes : tuple of int, optional
        For one stacked matrix, the widths of its views.
    views : SelectViews, optional
        For one table, the columns of its views. Without it, each column that holds no numbers is
        taken for a view, and so are all the others together.

    Examples
    --------
    >>> views = Views(text=[[1], [2], [1], [3]], visual=[[5], [6], [7], [6]])
    >>> sorted(test.tolist() for _, test in ViewsKFold(2).split(views))
    [[0, 2], [1, 3]]
    """

    n_splits: int = 5
    _: KW_ONLY
    task: str = "auto"
    shuffle: bool = False
    random_state: Any = None
    view_sizes: tuple[int, ...] | None = None
    views: SelectViews | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return ``n_splits``."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Any]:
        """Yield the training rows and the test rows of each fold."""
        check_count("n_splits", self.n_splits, minimum=2)
        check_choice("task", self.task, ("auto", "classification", "regression"))
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if self.task == "classification" and y is not None and as_labels(y).ndim == 1:
            y = pd.Categorical(as_labels(y))
        classes, labels = read_classes(y, n_rows)
        if self.task == "regression":
            labels[:] = UNLABELLED
        may_name = self.task == "classification" or classes.dtype.kind not in "iuf"
        X = as_table(X) if self.views is None else clone(self.views).fit_transform(X)
        keys = {} if groups is not None else _repeats(X, self.view_sizes)
        named = [key for key, (ids, _) in keys.items() if may_name and labels_name(ids, labels)]
        if keys := {key: each for key, each in keys.items() if key not in named}:
            groups = _link_all(keys, n_rows, self.n_splits)
        largest_class = np.bincount(labels[labels != UNLABELLED], minlength=1).max()
        stratify = largest_class >= self.n_splits
        kind = "Stratified" * bool(stratify) + "Group" * (groups is not None) + "KFold"
        options = {"shuffle": self.shuffle, "random_state": self.random_state}
        splitter = getattr(model_selection, kind)(self.n_splits, **options)
        return splitter.split(np.empty((n_rows, 0)), labels, groups)


def _repeats(X: Any, view_sizes: Any) -> dict[str, tuple[np.ndarray, str]]:
    """For the words and each view that repeat: a number for each row, and what kind they are."""
    words = X.words if isinstance(X, Views) else index_words(X)
    keys = {} if words is None else {"the words": (words.factorize()[0], "word")}
    for name, view in _views(X, view_sizes).items():
        is_content = name in ("text", "visual") or _is_wide(view)
        ids = np.append(_first_equal(view), ABSENT)[view.index]
        keys[f"view {name!r}"] = ids, "content" if is_content else "code"
    return {key: each for key, each in keys.items() if _sizes(each[0]).max(initial=0) > 1}


def _first_equal(view: View) -> np.ndarray:
    """A number for each row of the view's table, which equal rows share."""
    if view.is_list:
        return pd.factorize(np.fromiter(map(_content, view.cells), object))[0]
    if view.is_raw and isinstance(cells := view.cells, pd.DataFrame):
        return pd.factorize(pd.util.hash_pandas_object(cells.map(_content), index=False))[0]
    return first_equal_rows(view.blocks())


def _content(cell: Any) -> Any:
    """Two copies of a picture are equal, although they are two objects."""
    if np.isscalar(cell) or isinstance(cell, PathLike):
        return cell
    try:
        return joblib.hash(cell)
    except Exception:  # A broken picture is the extractor's to report.
        return id(cell)


def _views(X: Any, view_sizes: Any) -> Any:
    if isinstance(X, Views):
        return X
    try:
        if isinstance(X, pd.DataFrame) and (others := X.select_dtypes(exclude=_NUMBERS)).size:
            columns = {**dict(others.items()), "the numbers": X.select_dtypes(_NUMBERS)}
            return {name: as_view(name, each) for name, each in columns.items() if each.size}
        view = as_view("X", X)
    except ValueError:  # Input for another kind of estimator, whose rows only it can compare.
        return {}
    if view_sizes is None:
        return {"X": view}
    return split_stacked(view.spread(view.table, 0 if view.is_sparse else np.nan), view_sizes)


def _is_wide(view: View) -> bool:
    """Whether it has many columns, and more than the one value a row of a one-hot code."""
    return view.width >= _MIN_WIDTH_OF_CONTENT and any(
        ((block != 0).sum(axis=1) > 1).any() for block in view.blocks()
    )


def _link_all(keys: dict[str, tuple[np.ndarray, str]], n_rows: int, n_splits: int) -> Any:
    """A group for each row, or ``None`` if no two rows belong together."""
    groups = np.arange(n_rows)

    def order(key: str) -> tuple[Any, ...]:
        ids, kind = keys[key]
        return ("word", "content", "code").index(kind), -np.count_nonzero(_sizes(ids)), key

    def can_split(linked: np.ndarray) -> bool:
        sizes, most_rows = np.bincount(linked), max(n_rows // 2, int(np.bincount(groups).max()))
        return len(sizes) >= n_splits and bool(sizes.max() <= most_rows)

    for key in sorted(keys, key=order):
        ids, kind = keys[key]
        if kind == "code" and np.count_nonzero(_sizes(ids)) ** 2 <= 2 * n_rows:
            continue  # So few values are a category.
        linked = _link(groups, ids)
        if kind != "word" and not can_split(linked):
            # A value that would fill a whole fold is a placeholder or a category.
            is_common = np.append(_sizes(ids), 0)[ids] >= n_rows / n_splits
            linked = _link(groups, np.where(is_common, ABSENT, ids))
        if kind == "word" or can_split(linked):
            groups = linked
        elif kind == "content":
            raise ValueError(
                f"No {n_splits} folds keep the repeats of {key} together: with those of the other "
                "views, they link most rows. Say what belongs together with groups=, or pass a "
                "splitter of your own as cv."
            )
    return groups if groups.max() + 1 < n_rows else None


def _link(groups: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The groups that result from joining those that share an id."""
    known, n = ids != ABSENT, len(groups)
    edges = sparse.coo_array((np.ones(known.sum()), (groups[known], n + ids[known])), (2 * n,) * 2)
    return pd.factorize(connected_components(edges, directed=False)[1][groups])[0]


def _sizes(ids: np.ndarray) -> np.ndarray:
    return np.bincount(ids[ids != ABSENT])
