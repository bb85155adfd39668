"""Cosine neighbours, found one tile of the cosine matrix at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy import sparse

from skground.checks import check_count
from skground.utils import _approximate, slices

__all__ = ["closest_pairs", "nearest_neighbours", "neighbour_graph", "pairs_above", "unit_rows"]

_TILE = 1024  # A tile of this many rows and columns stays in the processor's cache.
_MAX_EXACT_ROWS, _MAX_APPROXIMATE_WIDTH, _N_PROBES = 100_000, 1024, 1000


def unit_rows(X: Any, dtype: type = np.float32) -> Any:
    """Copy a matrix with its rows scaled to unit length. Rows of zeros stay zeros.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_rows, n_features)
    dtype : type, default=numpy.float32

    Returns
    -------
    ndarray, or csr_array for sparse input
    """
    X = sparse.csr_array(X) if _is_sparse(X) else np.asarray(X)
    if X.ndim != 2:
        raise ValueError(f"Expected a matrix with one vector a row, got the shape {X.shape}.")
    X = X.astype(dtype if X.dtype == np.float32 else np.float64, copy=False)
    return scale_rows(X, unit_factors(X), dtype)


def unit_factors(rows: Any) -> np.ndarray:
    """What scales each row to unit length, or 0 for a row of zeros."""
    lengths = row_lengths(rows)
    is_zero = lengths == 0
    if (is_ordinary(np.square(lengths)) | is_zero).all():
        return (~is_zero / (lengths + is_zero)).astype(rows.dtype)
    if not (is_finite := np.isfinite(lengths)).all():
        row = is_finite.argmin()
        raise ValueError(f"Row {row} holds NaN, infinity or a value too large to square.")
    return ~is_zero / (lengths + is_zero)


def scale_rows(rows: Any, factors: np.ndarray, dtype: type = np.float32) -> Any:
    """A copy of a dense or sparse matrix, with each row multiplied by its factor."""
    if _is_sparse(rows):
        return (sparse.diags_array(factors) @ rows).astype(dtype, copy=False)
    return np.multiply(rows, factors[:, None], out=np.empty(rows.shape, dtype))


def row_lengths(rows: Any) -> np.ndarray:
    """Euclidean lengths in float64, right even where the squares are beyond float32."""
    if _is_sparse(rows):
        return np.sqrt(rows.astype(np.float64).power(2).sum(axis=1))
    squares = np.einsum("ij,ij->i", rows, rows).astype(np.float64)
    if (extreme := ~is_ordinary(squares)).any():
        squares[extreme] = np.einsum("ij,ij->i", *[rows[extreme].astype(np.float64)] * 2)
    return np.sqrt(squares)


def is_ordinary(squares: np.ndarray) -> np.ndarray:
    """Whether float32 arithmetic is safe on rows with these squared lengths."""
    return (squares > 1e-20) & (squares < 1e30)


def nearest_neighbours(
    queries: Any, table: Any, k: int, *, exclude_self: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Find, for each query, the ``k`` rows of a table with the largest cosines.

    The search is exact, in float32. It needs one copy of the input and a few megabytes more.
    Passing the same object as ``queries`` and ``table`` halves the work.

    Parameters
    ----------
    queries : array-like, DataFrame or sparse matrix of shape (n_queries, n_features)
    table : array-like, DataFrame or sparse matrix of shape (n_rows, n_features)
        A row of zeros has cosine 0 with everything. NaN is an error.
    k : int
        Lowered to the number of rows on offer, if that is less.
    exclude_self : bool, default=False
        Query ``i`` stands for row ``i`` of the table, and is not its own neighbour.

    Returns
    -------
    indices : ndarray of int, of shape (n_queries, k)
        Rows of the table, nearest first. Among equal cosines the earlier row comes first.
    cosines : ndarray of float32, of shape (n_queries, k)

    Examples
    --------
    >>> table = [[1, 0], [0, 1], [3, 1]]
    >>> nearest_neighbours(table, table, 1, exclude_self=True)[0].ravel()
    array([2, 2, 0])
    """
    check_count("k", k, minimum=0)
    symmetric = queries is table
    table = unit_rows(table)
    queries = table if symmetric else unit_rows(queries)
    (n_queries, width), n_rows = queries.shape, table.shape[0]
    if width != table.shape[1]:
        raise ValueError(f"The queries have {width} columns, but the table has {table.shape[1]}.")
    if exclude_self and n_queries != n_rows:
        raise ValueError(
            f"exclude_self needs one query for each row of the table, got {n_queries} queries "
            f"and {n_rows} rows."
        )
    k = max(0, min(k, n_rows - exclude_self))
    best = _Best(n_queries, k)
    for rows, columns, cosines in _tiles(queries, table) if k else ():
        if exclude_self and rows == columns:
            np.fill_diagonal(cosines, -np.inf)
        best.offer(rows, columns, cosines)
        if symmetric and rows != columns:
            best.offer(columns, rows, cosines.T)
    indices, cosines = _unpack(best.keys)
    return indices, cosines.clip(-1, 1)


def neighbour_graph(table: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Find each row's ``k`` nearest other rows, as :func:`nearest_neighbours` does.

    An exact search takes time by the square of the rows. So a dense table of over 100,000 goes
    through an approximate index, which is tuned on a sample to find at least 95% of the true
    neighbours. If it cannot do that quickly, the search is exact after all.
    """
    n_rows, width = np.shape(table)
    if n_rows <= _MAX_EXACT_ROWS or width > _MAX_APPROXIMATE_WIDTH or _is_sparse(table) or not k:
        return nearest_neighbours(table, table, k, exclude_self=True)
    unit, rows = unit_rows(table), np.arange(n_rows)
    probes = np.random.default_rng(0).permutation(rows)[:_N_PROBES]
    floors = nearest_neighbours(unit[probes], unit, k + 1)[1][:, -1]
    if (found := _approximate.search(unit, k + 1, probes, floors)) is None:
        return nearest_neighbours(unit, unit, k, exclude_self=True)
    if (is_short := (found < 0).any(axis=1)).any():  # Its lists held too few rows.
        found[is_short] = nearest_neighbours(unit[is_short], unit, k + 1)[0]
    found = np.take_along_axis(found, np.argsort(found == rows[:, None], stable=True)[:, :k], 1)
    cosines = [np.matvec(unit[found[part]], unit[part]) for part in slices(n_rows, _TILE)]
    return found, np.vstack(cosines).clip(-1, 1)


def pairs_above(table: Any, threshold: float, max_pairs: int = 25_000_000) -> sparse.csr_array:
    """Find every pair of distinct rows whose cosine is at least ``threshold``.

    Parameters
    ----------
    table : array-like, DataFrame or sparse matrix of shape (n_rows, n_features)
    threshold : float
    max_pairs : int, default=25_000_000
        Finding more pairs than this is an error, which bounds the memory used.

    Returns
    -------
    csr_array of float32, of shape (n_rows, n_rows)
        The cosines, each pair once, below the diagonal.
    """
    table = unit_rows(table)
    found: list[Any] = [(np.empty(0, np.float32), np.empty(0, np.int32), np.empty(0, np.int32))]
    count = 0
    for rows, columns, cosines in _tiles(table, table):
        i, j = _pairs(cosines >= threshold, rows == columns)
        count += len(i)
        if count > max_pairs:
            raise ValueError(
                f"More than {max_pairs:,} pairs have a cosine of {threshold:g} or more. "
                "Raise the threshold, or use nearest neighbours."
            )
        found.append((cosines[i, j], np.int32(i + rows.start), np.int32(j + columns.start)))
    values, i, j = map(np.concatenate, zip(*found, strict=True))
    return sparse.csr_array((values, (i, j)), shape=(table.shape[0],) * 2)


def closest_pairs(table: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Find the ``n`` pairs of distinct rows with the largest cosines, or all if there are fewer.

    Returns
    -------
    pairs : ndarray of int, of shape (n, 2)
        The closest first, each with its earlier row first.
    cosines : ndarray of float32, of shape (n,)
    """
    check_count("n", n)
    table = unit_rows(table)
    pairs, best = np.empty((0, 2), np.intp), np.empty(0, np.float32)
    for rows, columns, cosines in _tiles(table, table):
        i, j = _pairs(cosines > (best[-1] if len(best) == n else -np.inf), rows == columns)
        best = np.concatenate([best, cosines[i, j]])
        pairs = np.concatenate([pairs, np.column_stack([j + columns.start, i + rows.start])])
        top = np.argsort(-best, kind="stable")[:n]
        pairs, best = pairs[top], best[top]
    return pairs, best.clip(-1, 1)


class _Best:
    """Each query's ``k`` best cosines so far. Its tiles must come in order of column."""

    def __init__(self, n_queries: int, k: int) -> None:
        self.k = k
        self.nothing = _pack(np.zeros(1, np.int64), np.full(1, -np.inf, np.float32))[0]
        self.keys = np.full((n_queries, k), self.nothing)
        self.floor = np.full(n_queries, -np.inf, np.float32)

    def offer(self, rows: slice, columns: slice, cosines: np.ndarray) -> None:
        # Few cosines beat a query's k-th best so far, and comparing is far cheaper than sorting.
        if columns.start == 0 and self.k < cosines.shape[1]:
            i, j = _positions(cosines >= np.partition(cosines, -self.k)[:, [-self.k]])
        else:
            i, j = _positions(cosines > self.floor[rows, None])
        counts = np.bincount(i)
        touched = np.flatnonzero(counts)
        counts, touched = counts[touched], touched + rows.start
        keys = np.full((len(touched), self.k + counts.max(initial=0)), self.nothing)
        keys[:, : self.k] = self.keys[touched]
        places = np.arange(keys.shape[1] - self.k) < counts[:, None]
        keys[:, self.k :][places] = _pack(j + columns.start, cosines[i, j])
        keys.sort()
        self.keys[touched] = keys[:, : self.k]
        self.floor[touched] = _unpack(keys[:, self.k - 1])[1]


def _pack(indices: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Integers that sort by falling cosine and then by rising index."""
    bits = (0 - cosines).view(np.int32)  # Unlike negation, this never gives -0.0.
    return _flip_negatives(bits).astype(np.int64) << 32 | indices


def _unpack(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bits = _flip_negatives((keys >> 32).astype(np.int32))
    return keys & 0xFFFFFFFF, 0 - bits.view(np.float32)


def _flip_negatives(bits: np.ndarray) -> np.ndarray:
    """The bits of negative floats sort backwards as integers; this mends that, and undoes it."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def _pairs(mask: np.ndarray, on_diagonal: bool) -> tuple[np.ndarray, np.ndarray]:
    return _positions(np.tril(mask, -1) if on_diagonal else mask)


def _positions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like ``np.nonzero``, but several times faster, as it reads in memory order."""
    if mask.flags.c_contiguous:
        return np.divmod(np.flatnonzero(mask), mask.shape[1])
    j, i = np.divmod(np.flatnonzero(mask.T), mask.shape[0])
    order = np.argsort(i.astype(np.uint16), kind="stable")  # A radix sort.
    return i[order], j[order]


def _tiles(queries: Any, table: Any) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Tiles of the product; only those on and below the diagonal for a table with itself."""
    # Few queries take wider tiles, of the same area.
    width = max(_TILE, _TILE**2 // max(1, queries.shape[0]))
    blocks = [(columns, table[columns].T) for columns in slices(table.shape[0], width)]
    for number, rows in enumerate(slices(queries.shape[0], _TILE)):
        block = queries[rows]
        for columns, other in blocks[: number + 1] if queries is table else blocks:
            cosines = block @ other
            yield rows, columns, cosines.toarray() if _is_sparse(cosines) else cosines


def _is_sparse(X: Any) -> bool:
    """Dense input must not import SciPy, which takes a tenth of a whole look-up of words."""
    return hasattr(type(X), "tocsr")
