"""``Views``: the container that scikit-learn's tools slice and pass around."""

from collections.abc import ItemsView, Iterable
from typing import Any, overload

import numpy as np
import pandas as pd

from skground.utils._labels import string_labels
from skground.views._conversion import as_view, as_words, index_words
from skground.views._pairing import check_raw_order, join, leading_view, shared_row_numbers
from skground.views._view import ABSENT, View
from skground.words import as_table, find_words, other_words, respell


class Views:
    """Several views of the same rows, such as a word's text vector and one of its pictures.

    Arrays of equal length, and tables with identical indexes, pair by position. Tables indexed by
    word join by word, and the rows are then the visual view's, in order. A row that is all NaN, or
    a word that a table lacks, is a missing view.

    Parameters
    ----------
    words : list of str, optional
        Each row's word. Tables indexed by word are looked up by it.
    **views : array, tensor, sparse matrix, DataFrame, Series, or list of texts or pictures
        The views by name, usually ``text`` and ``visual``. ``None`` leaves a view out.

    Attributes
    ----------
    words : Index or None
        Each row's word: ``words``, or else the tables' index. Where a table was looked up, they
        have its spelling; see :func:`skground.words.respell`.
    row_numbers : Index or None
        The integer index that the tables share, if any. A Series of labels must have it too.
    pairing : {"word", "position", "assumed"}
        ``"word"`` if a table was looked up by word. ``"assumed"`` if a text table with one row a
        word pairs with plain pictures only because their lengths are equal.
    vocabulary_size : int
        The length of the longest table that was looked up, or 0. A slice keeps it.

    Examples
    --------
    >>> text = pd.DataFrame([[1, 0], [0, 1], [1, 1]], index=["owl", "cat", "idea"])
    >>> visual = pd.DataFrame([[5], [6], [7]], index=["cat", "owl", "cat"])
    >>> views = Views(text=text, visual=visual)
    >>> list(views.words), views["text"].n_distinct
    (['cat', 'owl', 'cat'], 2)
    >>> list(views.with_all_words().words)
    ['cat', 'owl', 'cat', 'idea']
    """

    def __init__(self, *, words: Any = None, **views: Any) -> None:
        views = {name: as_table(view) for name, view in views.items()}
        names = sorted((name for name in views if views[name] is not None), key="text".__ne__)
        if not names:
            raise ValueError("Views needs at least one view, as in Views(text=..., visual=...).")
        indexes = {name: index for name in names if (index := index_words(views[name])) is not None}
        tables = {}
        for name in names:
            may_repeat = name == "text" and not (name in indexes and indexes[name].is_unique)
            tables[name] = as_view(name, views[name], merge_repeats=may_repeat)
        leader = leading_view(names, indexes) if words is None else None
        origin = "words=" if leader is None else f"view {leader!r}"
        self.words = indexes.get(leader or "") if words is None else as_words(words)
        looked_up = {name: index for name, index in indexes.items() if not index.equals(self.words)}
        self._views = join(tables, looked_up, self.words, origin)
        self.pairing = "word" if looked_up else "position"
        self.row_numbers = shared_row_numbers(views | {"words": words})
        if leader is not None:
            for name in names:
                if name not in indexes and tables[name].is_list:
                    check_raw_order(name, tables[name], indexes[leader], origin)
            if leader == "text" and "visual" in names and len(self) > 1:
                self.pairing = "assumed" if indexes[leader].is_unique else "position"
        if looked_up:
            self.words = respell(next(iter(looked_up.values())), self.words)
        self._vocabularies = {name: (tables[name], index) for name, index in looked_up.items()}
        self.vocabulary_size = max(map(len, looked_up.values()), default=0)

    @classmethod
    def aligned(cls, views: dict[str, View], words: pd.Index | None) -> Views:
        """Wrap views that are already checked and lined up."""
        self = cls.__new__(cls)
        self._views, self.words, self._vocabularies = views, words, {}
        self.pairing, self.row_numbers, self.vocabulary_size = "position", None, 0
        return self

    def derive(self, views: dict[str, View], words: pd.Index | None) -> Views:
        """Like ``aligned``, for views that were made from these, and so were paired as these."""
        derived = Views.aligned(views, words)
        derived.pairing, derived.row_numbers = self.pairing, self.row_numbers
        derived.vocabulary_size = self.vocabulary_size
        return derived

    @property
    def names(self) -> list[str]:
        """The names of the views, with ``text`` first."""
        return list(self._views)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and of columns in all views together."""
        return len(self), sum(view.width for view in self._views.values())

    @property
    def present(self) -> np.ndarray:
        """For each row, whether it has any view."""
        return self.has_any(self._views)

    def has_any(self, names: Iterable[str]) -> np.ndarray:
        """For each row, whether it has one of these views."""
        return np.logical_or.reduce([self[name].present for name in names])

    def items(self) -> ItemsView[str, View]:
        """The names and their views."""
        return self._views.items()

    def word_numbers(self) -> np.ndarray:
        """A number for each row's word. Without words, rows with the same text share one."""
        if self.words is not None:
            return self.words.factorize()[0]
        own = np.arange(len(self))
        texts = self["text"].index if "text" in self else own
        return pd.factorize(np.where(texts == ABSENT, -1 - own, texts))[0]

    def row_weights(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Weights by which each word counts once, shared by its rows in the mask ``rows``."""
        words = self.word_numbers()
        counted = np.ones(len(self), dtype=bool) if rows is None else rows
        return counted / np.bincount(words, counted).clip(min=1)[words]

    def table_weights(self, name: str) -> np.ndarray:
        """Likewise for the distinct rows of one view."""
        view = self[name]
        weights = self.row_weights(view.present)[view.present]
        return np.bincount(view.index[view.present], weights, view.n_distinct)

    def with_words(self, words: Any) -> Views:
        """The same rows, with these words."""
        index = as_words(words)
        if len(index) != len(self):
            raise ValueError(f"There are {len(index)} words for {len(self)} rows.")
        return self.derive(self._views, index)

    def with_all_words(self) -> Views:
        """These rows, and then one for each other word of the word-indexed tables.

        This is how words with no picture enter a fit. Extend ``y`` to match, or use ``.words``.
        """
        if self.words is None or not self._vocabularies:
            return self
        words = self.words
        for table, index in self._vocabularies.values():
            words = words.append(index[table.present & other_words(index, words)])
        extra = words[len(self) :]
        rows = np.append(np.arange(len(self)), np.full(len(extra), ABSENT))
        views = {name: view.take_or_absent(rows) for name, view in self.items()}
        for name, (table, index) in self._vocabularies.items():
            positions = index.get_indexer(extra)
            positions[positions < 0] = find_words(index, extra[positions < 0])
            views[name] = table.take_or_absent(np.append(find_words(index, self.words), positions))
        extended = self.derive(views, words)
        extended.row_numbers = None if len(extra) else self.row_numbers
        return extended

    def __len__(self) -> int:
        return len(next(iter(self._views.values())))

    def __contains__(self, name: object) -> bool:
        return name in self._views

    @overload
    def __getitem__(self, key: str) -> View: ...
    @overload
    def __getitem__(self, key: slice | np.ndarray | list | tuple | int) -> Views: ...
    def __getitem__(self, key: Any) -> View | Views:
        """A view by name, or some rows of all views."""
        if isinstance(key, str):
            if key not in self:
                raise KeyError(f"There is no view {key!r}; the views are {self.names}.")
            return self._views[key]
        if isinstance(key, tuple):  # scikit-learn writes X[rows, ...].
            if key[1:] not in ((), (Ellipsis,), (slice(None),)):
                raise IndexError("Views can be sliced by row only; pick a view by its name.")
            key = key[0]
        rows = key if isinstance(key, slice) else np.atleast_1d(np.arange(len(self))[key])
        words = None if self.words is None else self.words[rows]
        part = self.derive({name: view.take(rows) for name, view in self.items()}, words)
        part.row_numbers = None if self.row_numbers is None else self.row_numbers[rows]
        return part

    def __array__(self, *args: Any, **kwargs: Any) -> np.ndarray:
        raise TypeError(
            "This step needs one matrix, but got Views. Put a fusion such as "
            "make_fusion('concat') before it, or apply it to one view with PerView."
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_vocabularies": {}}

    def __sizeof__(self) -> int:
        # Dask sends an argument once, and not with each task, only if it looks large.
        return sum(4 * view.n_distinct * view.width + 8 * len(view) for _, view in self.items())

    def __repr__(self) -> str:
        views = ", ".join(f"{name}={view!r}" for name, view in self.items())
        words = "" if self.words is None else f" of {self.words.nunique()} words"
        return f"Views({len(self)} rows{words}: {views})"


def row_words(X: Any, y: Any = None) -> pd.Index | None:
    """Each row's word: those that ``X`` carries, else an all-string ``y``, else a raw text view."""
    words = X.words if isinstance(X, Views) else index_words(X)
    if words is None:
        words = string_labels(y)
    if words is None and isinstance(X, Views) and "text" in X.names:
        text = X["text"]
        if text.is_list and text.present.all():
            return as_words(text.table[text.index])
    return words
