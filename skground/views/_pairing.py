"""Decide which rows of several views belong together, and notice those that do not."""

import warnings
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


class PairingWarning(UserWarning):
    """Rows pair by position, although their indexes or labels suggest another order."""


def check_raw_order(name: str, view: View, words: pd.Index, origin: str) -> None:
    """Raise if a raw view lists the rows' own words in another order."""
    entries = np.append(view.table, np.array([None]))[view.index]
    if (row := _first_misplaced(entries, words)) is not None:
        raise ValueError(
            f"View {name!r} has {entries[row]!r} in row {row}, where {origin} has {words[row]!r}. "
            "A list pairs by position: give it the table's index, or pass words=."
        )


def check_label_order(y: Any, words: pd.Index | None) -> None:
    """Warn if ``y``, or its index, lists the rows' own words in another order."""
    if y is None or words is None:
        return
    index = index_words(y)
    entries = as_labels(y if index is None else index)
    if entries.dtype.kind in "OUT" and (row := _first_misplaced(entries, words)) is not None:
        warnings.warn(
            f"y seems to be in another order than the rows: it has {str(entries[row])!r} for row "
            f"{row}, whose word is {words[row]!r}. y pairs with the rows of the visual view by "
            "position; reorder a Series with y.loc[words].",
            PairingWarning,
            stacklevel=5,
        )


def check_row_numbers(tables: dict[str, Any]) -> None:
    """Warn if tables with integer indexes were sorted or filtered apart from each other."""
    numbered = {
        name: table.index
        for name, table in tables.items()
        if isinstance(table, pd.DataFrame | pd.Series) and index_words(table) is None
    }
    for (name, one), (other_name, other) in combinations(numbered.items(), 2):
        if len(one) != len(other) or one.equals(other) or not (shared := one.isin(other)).any():
            continue
        # A table that was numbered afresh says nothing about rows that the other has dropped.
        is_fresh = any(index.equals(pd.RangeIndex(len(index))) for index in (one, other))
        if not is_fresh or (shared.all() and other.isin(one).all()):
            warnings.warn(
                f"{name!r} and {other_name!r} have different integer indexes, as if they were "
                "sorted or filtered apart, but they pair by position. Align them with .loc or, "
                "if the order is right, call reset_index(drop=True).",
                PairingWarning,
                stacklevel=3,
            )


def _first_misplaced(entries: np.ndarray, words: pd.Index) -> int | None:
    """The first row that names another row's word, if ``entries`` name most of the words."""
    if entries.shape != words.shape:
        return None
    codes, distinct = words.factorize()
    named = distinct.get_indexer(entries)
    known = named >= 0
    misplaced = np.flatnonzero(known & (named != codes))
    # A few classes, such as "bird", may be words too.
    names_most = 2 * len(np.unique(named[known])) > len(distinct)
    return int(misplaced[0]) if len(misplaced) and names_most else None
