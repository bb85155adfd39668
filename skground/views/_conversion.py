"""Turn what users pass into a checked ``View``."""

from collections.abc import Iterable
from itertools import chain, count, pairwise
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from xxhash import xxh3_128_digest

from skground.views._view import ABSENT, View, blocks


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
    """Check an array, DataFrame, sparse matrix, or list of words or paths, and wrap it.

    A row that is all NaN becomes absent. With ``merge_repeats``, equal rows are stored once.
    """
    if isinstance(data, View):
        return data
    if isinstance(data, str | PathLike):
        raise TypeError(
            f"View {name!r} is the single string {str(data)!r}. Pass a matrix, or a list with a "
            "word or path for each row; skground.io.read_vectors reads a file of vectors."
        )
    source = _matrix(name, data)
    if 0 in source.shape:
        raise ValueError(f"View {name!r} is empty: its shape is {source.shape}.")
    if source.ndim == 1:
        return _raw_view(name, source)
    picks = np.arange(source.shape[0])
    if merge_repeats:
        picks = first_equal_rows(
            [source] if sparse.issparse(source) else (source[at] for at in blocks(*source.shape))
        )
    picks[_absent_rows(name, source, picks)] = ABSENT
    named = isinstance(data, pd.DataFrame) and data.columns.inferred_type == "string"
    return View(source, picks, data.columns.to_numpy(object) if named else None)


def _matrix(name: str, data: Any) -> Any:
    try:
        if isinstance(data, pd.DataFrame):
            matrix = data.to_numpy()
            if matrix.dtype == object:
                matrix = data.to_numpy(np.float32, na_value=np.nan)
        elif sparse.issparse(data):
            matrix = data
        elif isinstance(data, np.ma.MaskedArray):
            matrix = np.ma.filled(data.astype(np.float32), np.nan)
        else:
            matrix = np.asarray(data, dtype=object if _is_flat_list(data) else None)
        if matrix.ndim == 2 and matrix.dtype == object:
            matrix = matrix.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError(f"View {name!r} is not a matrix of numbers: {error}") from error
    is_raw = matrix.ndim == 1 and not sparse.issparse(matrix)
    if not is_raw and (matrix.ndim != 2 or matrix.dtype.kind not in "biuf"):
        raise ValueError(
            f"View {name!r} must be a 2-D matrix of real numbers, or a list of words or paths; "
            f"got {matrix.ndim} dimensions of {matrix.dtype}."
        )
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        matrix.sum_duplicates()
    return matrix


def _is_flat_list(data: Any) -> bool:
    # NumPy would turn a NaN among strings into the word "nan".
    return isinstance(data, list | tuple) and not any(map(pd.api.types.is_list_like, data[:1]))


def _raw_view(name: str, values: np.ndarray) -> View:
    values = values.astype(object)
    for value in values[pd.notna(values)]:
        if not isinstance(value, str | PathLike):
            raise ValueError(
                f"View {name!r} is 1-D, so it should hold words or paths, but it holds a "
                f"{type(value).__name__}. Reshape numbers to (n_rows, n_columns)."
            )
    picks, distinct = pd.factorize(values)
    return View(distinct, picks)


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


def _absent_rows(name: str, source: Any, picks: np.ndarray) -> np.ndarray:
    """Which rows are all NaN; any other NaN or infinity is an error."""
    absent = np.zeros(len(picks), dtype=bool)
    if source.dtype.kind != "f" or (sparse.issparse(source) and np.isfinite(source.data).all()):
        return absent
    originals = np.flatnonzero(picks == np.arange(len(picks)))
    for block in blocks(len(originals), source.shape[1]):
        rows = originals[block]
        values = source[block] if len(originals) == len(picks) else source[rows]
        with np.errstate(over="ignore"):
            values = (values.toarray() if sparse.issparse(values) else values).astype(
                np.float32, copy=False
            )
        suspect = ~np.isfinite(values).all(axis=1)
        if not suspect.any():
            continue
        absent[rows[suspect]] = all_nan = np.isnan(values[suspect]).all(axis=1)
        if not all_nan.all():
            first = np.flatnonzero(suspect)[all_nan.argmin()]
            problem = "NaN" if np.isnan(values[first]).any() else "infinity (as float32)"
            raise ValueError(
                f"View {name!r} has {problem} in row {rows[first]}. Only a row that is all NaN "
                "stands for a missing view."
            )
    return absent[picks]
