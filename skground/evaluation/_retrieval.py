"""Score how well one view's rows find those of another."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from skground.checks import check_choice, check_count
from skground.graph import unit_rows
from skground.utils._labels import UNLABELLED, read_classes
from skground.views import Views, blocks, dense, index_words


@dataclass(frozen=True)
class RetrievalResult:
    """What :func:`retrieval` found.

    Attributes
    ----------
    mean_average_precision : float
    recall : dict of float
        For each ``k``, the share of queries that have a relevant item among their first ``k``.
    n_queries, n_items : int
        Those that were used.
    """

    mean_average_precision: float
    recall: dict[int, float]
    n_queries: int
    n_items: int


def retrieval(
    queries: Any,
    items: Any,
    query_labels: Any = None,
    item_labels: Any = None,
    *,
    k: int | Iterable[int] = (1, 5, 10),
) -> RetrievalResult:
    """Rank the items for each query by cosine, and score where the relevant ones come.

    An item is relevant if it has the query's label. Items that tie all take the last of their
    places, so a model that gives every row the same vector scores at chance or below. Rows of NaN,
    and queries with no relevant item, are left out.

    Parameters
    ----------
    queries, items : array-like or DataFrame
        Two views in one space, as from a fusion's ``transform_views``.
    query_labels, item_labels : array-like, optional
        A class or word for each row. By default, the words that index both tables; failing that,
        query ``i`` has only item ``i``. ``query_labels`` alone serves for both.
    k : int or list of int, default=(1, 5, 10)

    Returns
    -------
    RetrievalResult

    Examples
    --------
    >>> retrieval([[1, 0], [1, 1]], [[1, 0.1], [0, 1]], k=1)
    RetrievalResult(mean_average_precision=0.75, recall={1: 0.5}, n_queries=2, n_items=2)
    """
    depths = list(k) if isinstance(k, Iterable) else [k]
    for depth in depths:
        check_count("k", depth)
    (queries, asked), (items, offered) = _labelled(queries, items, query_labels, item_labels)
    answerable = np.isin(asked, offered) & (asked != UNLABELLED)
    queries, asked = queries[answerable], asked[answerable]
    if not len(queries):
        raise ValueError("No query has a relevant item: the two views share no label.")
    precisions, first_ranks = [], []
    for rows in blocks(len(queries), len(items)):
        for cosines, label in zip(queries[rows] @ items.T, asked[rows], strict=True):
            relevant = np.sort(cosines[offered == label])
            # Only the items that reach the lowest relevant cosine can come before a relevant one.
            rivals = np.sort(cosines[cosines >= relevant[0]])
            ranks, hits = (len(each) - each.searchsorted(relevant) for each in (rivals, relevant))
            precisions.append(np.mean(hits / ranks))
            first_ranks.append(ranks[-1] - hits[-1] + 1)
    recall = {int(depth): float(np.mean(np.array(first_ranks) <= depth)) for depth in depths}
    return RetrievalResult(float(np.mean(precisions)), recall, len(queries), len(items))


def _labelled(queries: Any, items: Any, asked: Any, offered: Any) -> list[tuple[Any, np.ndarray]]:
    """For both views, the rows that are present at unit length, and a number for each's label."""
    tables = [dense(each).astype(np.float32, copy=False) for each in (queries, items)]
    if any(table.ndim != 2 for table in tables) or tables[0].shape[1] != tables[1].shape[1]:
        shapes = " and ".join(str(table.shape) for table in tables)
        raise ValueError(f"queries and items must be matrices of one width, got {shapes}.")
    if asked is None and offered is None:
        asked, offered = index_words(queries), index_words(items)
        if asked is None or offered is None:
            asked, offered = np.arange(len(tables[0])), None
    labels = [pd.Series(np.asarray(each, object)) for each in (asked, offered) if each is not None]
    labels = [labels[0], labels[-1]]
    for name, table, each in zip(("queries", "items"), tables, labels, strict=True):
        if len(each) != len(table):
            raise ValueError(f"There are {len(table)} {name}, but {len(each)} labels for them.")
    numbers = np.split(pd.concat(labels).factorize()[0], [len(tables[0])])
    present = [~np.isnan(table).all(axis=1) for table in tables]
    parts = zip(tables, numbers, present, strict=True)
    return [(unit_rows(table[rows]), each[rows]) for table, each, rows in parts]


@dataclass(eq=False)
class retrieval_scorer:
    """Score a fitted model by the mean average precision of :func:`retrieval`.

    Pass it as ``scoring``. The model, or a pipeline's last step, needs ``transform_views``. Two
    rows are relevant to each other if ``y`` gives them one class or, without classes, if they
    are of one word.

    Parameters
    ----------
    queries, items : str, optional
        The views' names. By default, the score is the mean over all ordered pairs of views.
    """

    queries: str | None = None
    items: str | None = None

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        estimator = getattr(estimator, "best_estimator_", estimator)
        if hasattr(estimator, "steps"):
            X, estimator = estimator[:-1].transform(X) if len(estimator) > 1 else X, estimator[-1]
        if not hasattr(estimator, "transform_views"):
            raise ValueError(
                f"{type(estimator).__name__} has no transform_views, and so cannot retrieve. Use "
                "a fusion that aligns its views, such as sae, cca or kcca."
            )
        views: Views = estimator.check_views(X)
        classes, labels = read_classes(y, len(views))
        labels = labels if len(classes) else views.word_numbers()
        given = [name for name, view in views.items() if view.n_distinct]
        for parameter, name in vars(self).items():
            check_choice(parameter, name, [None, *given])
        shared = estimator.transform_views(views)
        # A text that many pictures share is one query, and one item.
        firsts = {
            n: ~pd.DataFrame({0: views[n].index, 1: labels}).duplicated().to_numpy() for n in given
        }
        labels = np.where(labels == UNLABELLED, np.nan, labels)
        scores = [
            retrieval(
                shared[a][firsts[a]], shared[b][firsts[b]], labels[firsts[a]], labels[firsts[b]]
            )
            for a, b in permutations(given, 2)
            if self.queries in (None, a) and self.items in (None, b)
        ]
        if not scores:
            raise ValueError(f"Retrieval needs two different views, but X has {given}.")
        return float(np.mean([score.mean_average_precision for score in scores]))
