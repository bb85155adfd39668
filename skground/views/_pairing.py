"""Decide which rows of several views belong together, and refuse where the input disagrees."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from skground.utils._labels import as_labels
from skground.views._conversion import index_words
from skground.views._view import ABSENT, View
from skground.words import find_words

Indexes = dict[str, pd.Index]


def leading_view(names: list[str], indexes: Indexes) -> str | None:
    """The view whose index gives the rows' words: the visual, one with repeats, or the last."""
    if "visual" in indexes or not indexes:
        return "visual" if indexes else None
    repeating = (name for name, index in indexes.items() if not index.is_unique)
    leader = next(repeating, list(indexes)[-1])
    plain = [name for name in names if name not in indexes]
    others = [name for name, index in indexes.items() if not index.equals(indexes[leader])]
    if plain and others:
        raise ValueError(
            f"View {plain[0]!r} has no words, and could be in the order of view {others[0]!r} or "
            f"of view {leader!r}. Name each row's word with Views(..., words=...)."
        )
    return leader


def join(
    views: dict[str, View], indexes: Indexes, words: pd.Index | None, origin: str
) -> dict[str, View]:
    """Line the views up: those in ``indexes`` by word, the others by position.

    ``origin`` says where ``words`` came from, for the error messages.
    """
    if words is None:
        first, *_ = views
        origin, n_rows = f"view {first!r}", len(views[first])
    else:
        n_rows = len(words)
    joined = {}
    for name, view in views.items():
        if words is not None and name in indexes:
            view = view.take_or_absent(_positions(name, indexes[name], words, origin))
        elif len(view) != n_rows:
            raise ValueError(
                f"{origin.replace('view', 'View', 1)} has {n_rows} rows, but view {name!r} has "
                f"{len(view)}. Give them equal lengths, index both by word, or name each row's "
                "word with Views(..., words=...)."
            )
        joined[name] = view
    return joined


def _positions(name: str, index: pd.Index, words: pd.Index, origin: str) -> np.ndarray:
    if not index.is_unique:
        raise ValueError(
            f"View {name!r} cannot be joined by word to {origin}: it has several rows for "
            f"{index[index.duplicated()][0]!r}. Give it one row a word, or the same index."
        )
    positions = find_words(index, words)
    if (positions == ABSENT).all():
        raise ValueError(
            f"View {name!r} and {origin} share no word: one has {list(index[:3])}, the other "
            f"{list(words.unique()[:3])}."
        )
    return positions


def words_from_labels(text: Any, visual: Any, y: Any) -> pd.Index | None:
    """The rows' words, if ``y`` says how a word-indexed text table joins plain pictures."""
    if y is None or visual is None or index_words(visual) is not None:
        return None
    index, labels = index_words(text), as_labels(y)
    if index is None or not index.is_unique or labels.shape != _first_axis(visual):
        return None
    if pd.api.types.infer_dtype(labels) != "string":
        return None
    words = pd.Index(labels, name="word")
    positions = find_words(index, words)
    known = positions != ABSENT
    if len(index) != len(words):
        if words.hasnans:
            return None
        if 2 * words[known].nunique() >= words.nunique():
            return words
        raise ValueError(
            f"Views 'text' and 'visual' differ in length, and y cannot join them: most labels, "
            f"such as {words[~known][0]!r}, are not in the text table. Name each picture's word "
            "with Views(text=..., visual=..., words=...)."
        )
    if not known.any():
        return None
    if (positions == np.arange(len(index)))[words.notna()].all():
        return index
    if known.all() and words.is_unique:
        return words
    raise ValueError(
        "Views 'text' and 'visual' could pair by position, or by taking y as each picture's word. "
        "Say which with Views(text=..., visual=..., words=...), where words is the text table's "
        "index or y."
    )


def _first_axis(data: Any) -> tuple[int, ...]:
    return (len(data),) if isinstance(data, list | tuple) else tuple(np.shape(data)[:1])


def check_raw_order(name: str, view: View, words: pd.Index, origin: str) -> None:
    """Raise if a raw view lists the rows' own words in another order."""
    entries = np.append(view.table, np.array([None]))[view.index]
    for row in _rearranged(entries, words)[:1]:
        raise ValueError(
            f"View {name!r} has {entries[row]!r} in row {row}, where {origin} has {words[row]!r}. "
            "A list pairs by position: give it the table's index, or pass words=."
        )


def check_label_order(X: Any, y: Any) -> None:
    """Raise if ``y``, or its index, shows that it is in another order than the rows of ``X``.

    It is not reordered here, because scikit-learn's steps and scorers would not see that order.
    """
    if y is None:
        return
    shared_row_numbers({"X": X, "y": y})
    is_table = isinstance(X, pd.DataFrame | pd.Series)
    if (words := index_words(X) if is_table else getattr(X, "words", None)) is None:
        return
    if (index := index_words(y)) is not None:
        entries, misplaced = index, _misplaced(index, words)
    else:
        entries = as_labels(y)
        misplaced = _rearranged(entries, words)
    if len(misplaced):
        row = misplaced[0]
        raise ValueError(
            f"y is in another order than the rows: it has {str(entries[row])!r} for row {row}, "
            f"whose word is {words[row]!r}. Reorder a Series with y.loc[words], where words has "
            "each row's word, such as the index of the visual view."
        )


def shared_row_numbers(tables: dict[str, Any]) -> pd.Index | None:
    """The integer index of the tables that have one. Raises if they were sorted or filtered apart.

    Such tables could pair by index or, if one was numbered afresh, by position.
    """
    indexes = {name: _row_numbers(table) for name, table in tables.items()}
    numbered = {name: index for name, index in indexes.items() if index is not None}
    for (name, one), (other_name, other) in combinations(numbered.items(), 2):
        if len(one) != len(other) or one.equals(other):
            continue
        is_fresh = any(index.equals(pd.RangeIndex(len(index))) for index in (one, other))
        if not is_fresh or one.isin(other).any():
            row = int(np.argmax(one != other))
            raise ValueError(
                f"{name!r} and {other_name!r} have different indexes, as if they were sorted or "
                f"filtered apart: row {row} is {one[row]} in one and {other[row]} in the other. "
                "Align them with .loc or, if the order is right, call reset_index(drop=True)."
            )
    return next(iter(numbered.values()), None)


def _row_numbers(table: Any) -> pd.Index | None:
    if isinstance(table, pd.DataFrame | pd.Series):
        return table.index if table.index.inferred_type == "integer" else None
    return getattr(table, "row_numbers", None)


def _misplaced(entries: pd.Index, words: pd.Index) -> np.ndarray:
    """The rows whose entry names the word of another row."""
    if len(entries) != len(words) or entries.equals(words):
        return np.empty(0, int)
    codes, distinct = words.factorize()
    named = find_words(distinct, entries)
    return np.flatnonzero((named >= 0) & (named != codes))


def _rearranged(entries: np.ndarray, words: pd.Index) -> np.ndarray:
    """Likewise, if the entries are the rows' words, and not classes of which a few are words."""
    if entries.shape != words.shape or entries.dtype.kind not in "OUT":
        return np.empty(0, int)
    listed = pd.Index(entries, tupleize_cols=False)
    if pd.api.types.infer_dtype(listed) != "string" or not len(rows := _misplaced(listed, words)):
        return np.empty(0, int)
    distinct = words.unique()
    named, own = find_words(distinct, listed), distinct.get_indexer(words)
    names_most = 2 * len(np.unique(named[named >= 0])) > len(distinct)
    is_shuffled = 2 * len(rows) > len(words) or np.array_equal(np.sort(named), np.sort(own))
    return rows if names_most and is_shuffled else rows[:0]
