"""Turn what users pass into a checked ``View``."""

from collections.abc import Iterable
from itertools import chain, count, pairwise
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from xxhash import xxh3_128_digest

from skground.views._cells import missing_cells, read_cells
from skground.views._view import ABSENT, View, blocks, dense
from skground.words import as_table


def index_words(data: Any) -> pd.Index | None:
    """The words that index a DataFrame or Series. An integer index holds positions, not words."""
    if not isinstance(data, pd.DataFrame | pd.Series) or data.index.inferred_type == "integer":
        return None
    return as_words(data.index.to_flat_index())


def as_words(words: Any) -> pd.Index:
    """One word for each row, as an index."""
    if isinstance(words, pd.Index):
        # Kept as it is where possible, with the hash table that it may have built.
        index = words if words.name == "word" else words.rename("word")
    elif np.ndim(words) == 1:
        index = pd.Index(words, name="word", tupleize_cols=False)
    else:
        raise ValueError("words must be a flat list with one word for each row.")
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(index.to_numpy(), name="word")
    if index.hasnans:
        raise ValueError(
            f"The word of row {index.isna().argmax()} is missing. pandas reads the words 'nan', "
            "'null' and 'NA' as missing; skground.io.read_vectors keeps them."
        )
    return index


def as_view(name: str, data: Any, *, merge_repeats: bool = False) -> View:
    """Wrap a matrix, a table, or a list of texts or pictures, whatever its cells hold.

    A row whose cells are all missing becomes absent. With ``merge_repeats``, equal rows of numbers
    are stored once. A view with other gaps is raw, like one that holds no numbers.
    """
    if isinstance(data, View):
        return data
    if isinstance(data, str | PathLike):
        raise TypeError(
            f"View {name!r} is the single string {str(data)!r}. Pass a matrix, or a list with a "
            "text or path for each row; skground.io.read_vectors reads a file of vectors."
        )
    data = as_table(data)
    source = read_cells(name, data)
    if 0 in source.shape:
        raise ValueError(f"View {name!r} is empty: its shape is {source.shape}.")
    if source.ndim == 1:
        return _list_view(source)
    picks, columns = np.arange(source.shape[0]), _column_names(data, source)
    if isinstance(source, pd.DataFrame):
        picks[pd.isna(source.to_numpy()).all(axis=1)] = ABSENT
        return View(source, picks, columns, is_raw=True)
    if merge_repeats:
        picks = first_equal_rows(
            [source] if sparse.issparse(source) else (source[at] for at in blocks(*source.shape))
        )
    is_absent, is_broken = _rows_with_gaps(source, picks)
    picks[is_absent] = ABSENT
    return View(source, picks, columns, is_raw=bool(is_broken.any()))


def as_numbers(name: str, view: View) -> View:
    """The view as finite numbers, or an error that says which step it needs first."""
    if not view.is_raw or not view.n_distinct:
        return view
    if view.is_list:
        raise ValueError(
            f"View {name!r} holds text or pictures, not numbers. Put an extractor before this "
            f"step, as in PerView({name}=make_extractor(...))."
        )
    cells = view.cells
    if isinstance(cells, pd.DataFrame):
        try:
            if any(kind.kind in "mM" for kind in cells.dtypes):
                raise ValueError("it has a column of dates or times")
            cells = cells.to_numpy(np.float32, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"View {name!r} is not a matrix of numbers: {error}. Put an encoder before this "
                f"step, as in PerView({name}=OneHotEncoder())."
            ) from error
    is_absent, is_broken = _rows_with_gaps(cells, picks := np.arange(view.n_distinct))
    if is_broken.any():
        first = is_broken.argmax()
        problem = "NaN" if np.isnan(dense(cells[[first]])).any() else "infinity (as float32)"
        raise ValueError(
            f"View {name!r} has {problem} in row {(view.index == first).argmax()}. Only a row that "
            f"is all NaN stands for a missing view. PerView({name}=SimpleImputer()) fills gaps."
        )
    return View(cells, np.where(is_absent, ABSENT, picks), view.columns).take_or_absent(view.index)


def _column_names(data: Any, source: Any) -> np.ndarray | None:
    if isinstance(data, pd.DataFrame) and data.columns.inferred_type == "string":
        return data.columns.to_numpy(object) if data.shape == source.shape else None
    is_named = isinstance(data, pd.Series) and isinstance(data.name, str)
    return np.array([data.name], object) if is_named and source.shape[1] == 1 else None


def _list_view(entries: np.ndarray) -> View:
    """Equal texts, paths and bytes are stored once, and so is a picture that rows share."""
    keys = [each if isinstance(each, str | bytes | PathLike) else id(each) for each in entries]
    picks, present = np.full(len(entries), ABSENT), ~missing_cells(entries)
    picks[present] = pd.factorize(np.fromiter(keys, object)[present])[0]
    return View(entries[present][np.unique(picks[present], return_index=True)[1]], picks)


def first_equal_rows(parts: Iterable[Any]) -> np.ndarray:
    """For each row of a matrix that comes in blocks, the position of the first that equals it."""
    first_seen: dict[bytes, int] = {}
    hashes = map(xxh3_128_digest, chain.from_iterable(map(_row_bytes, parts)))
    return np.fromiter(map(first_seen.setdefault, hashes, count()), int)


def _row_bytes(rows: Any) -> Iterable[Any]:
    if not sparse.issparse(rows):
        return np.ascontiguousarray(rows)
    return (
        rows.indices[a:b].tobytes() + rows.data[a:b].tobytes() for a, b in pairwise(rows.indptr)
    )


def _rows_with_gaps(source: Any, picks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are all NaN, and which others hold NaN or infinity."""
    is_absent, is_finite = np.zeros(len(picks), dtype=bool), np.ones(len(picks), dtype=bool)
    if source.dtype.kind != "f" or (sparse.issparse(source) and np.isfinite(source.data).all()):
        return is_absent, ~is_finite
    originals = np.flatnonzero(picks == np.arange(len(picks)))
    for block in blocks(len(originals), source.shape[1]):
        rows = originals[block]
        values = dense(source[block] if len(originals) == len(picks) else source[rows])
        with np.errstate(over="ignore"):
            is_finite[rows] = finite = np.isfinite(values.astype("f4", copy=False)).all(axis=1)
        is_absent[rows[~finite]] = np.isnan(values[~finite]).all(axis=1)
    return is_absent[picks], ~(is_finite | is_absent)[picks]
