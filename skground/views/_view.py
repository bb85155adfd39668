"""One view: a table, and an index from the data's rows into it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skground.utils import slices

ABSENT = -1
_BLOCK_VALUES = 2**21


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices that cover ``n_rows`` rows, a few megabytes at a time."""
    return slices(n_rows, max(1, _BLOCK_VALUES // max(1, width)))


def dense(matrix: Any) -> np.ndarray:
    """A sparse matrix, an array or a DataFrame, as an array."""
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


class View:
    """One view of some rows, as found in ``views["text"]``.

    Only the stored rows that this view refers to can be read, so a slice leaks nothing.

    Parameters
    ----------
    source : ndarray, memory map, CSR array or DataFrame
        The stored rows; for a list of texts or pictures, a 1-D array.
    picks : ndarray of int
        Each row's position in ``source``, or -1 where the row lacks this view.
    columns : ndarray of str, optional
        The names of the columns.
    is_raw : bool, default=False
        Whether a 2-D source holds anything but finite numbers.

    Attributes
    ----------
    is_raw : bool
        Whether the view still needs an extractor, an encoder or an imputer.
    """

    def __init__(
        self,
        source: Any,
        picks: np.ndarray,
        columns: np.ndarray | None = None,
        is_raw: bool = False,
    ) -> None:
        self._source = source
        self._picks = picks
        self.columns = columns
        self.is_raw = is_raw or self.is_list

    def __len__(self) -> int:
        return len(self._picks)

    @property
    def is_list(self) -> bool:
        """Whether each row is one text, path or picture."""
        return self._source.ndim == 1

    @property
    def is_sparse(self) -> bool:
        """Whether ``table`` is a SciPy sparse array."""
        return sparse.issparse(self._source)

    @property
    def width(self) -> int:
        """The number of columns."""
        return 1 if self.is_list else self._source.shape[1]

    @property
    def present(self) -> np.ndarray:
        """For each row, whether it has this view."""
        return self._picks != ABSENT

    @property
    def index(self) -> np.ndarray:
        """For each row, its position in ``table``, or -1 where it lacks this view."""
        return self._distinct[0]

    @property
    def n_distinct(self) -> int:
        """The length of ``table``."""
        return len(self._distinct[1])

    @property
    def table(self) -> Any:
        """The distinct rows, in order of first use: float32, or the cells of a raw view."""
        rows = self.read(slice(None))
        return np.require(rows, requirements="W") if isinstance(rows, np.ndarray) else rows

    @property
    def cells(self) -> Any:
        """The same rows, with the types that they came in. They may be read-only."""
        return self._stored(self._distinct[1])

    def read(self, table_rows: slice | np.ndarray) -> Any:
        """Some rows of ``table``, without loading the others. They may be read-only."""
        rows = self._stored(self._distinct[1][table_rows])
        return rows if self.is_raw else rows.astype(np.float32, copy=False)

    def _stored(self, at: np.ndarray) -> Any:
        if isinstance(self._source, pd.DataFrame):
            return self._source.take(at)
        # Sums over a column-major slice would round differently.
        is_row_major = not self.is_sparse and self._source.flags.c_contiguous
        if not (is_row_major and len(at) > 1 and (np.diff(at) == 1).all()):
            return self._source[at]
        rows = self._source[at[0] : at[-1] + 1]  # No copy, so guard the user's own array.
        rows.flags.writeable = False
        return rows

    def blocks(self) -> Iterator[Any]:
        """``table``, a few megabytes at a time."""
        return map(self.read, blocks(self.n_distinct, self.width))

    def spread(self, table: Any, fill: float = 0.0) -> Any:
        """Give each row its row of ``table``, which lines up with this view's own table.

        Rows that lack the view get ``fill``. A sparse table stays sparse if ``fill`` is 0.
        """
        if self.present.all():
            return table[self.index]
        # The index of an absent row, -1, picks the row that is appended here.
        filler = np.full((1, table.shape[1]), fill, dtype=table.dtype)
        if sparse.issparse(table) and fill == 0:
            return sparse.vstack([table, sparse.csr_array(filler)], format="csr")[self.index]
        return np.vstack([dense(table), filler])[self.index]

    def to_array(self, fill: float = np.nan) -> np.ndarray:
        """A dense matrix with one row for each row, and ``fill`` where the view is absent."""
        return dense(self.spread(self.table, fill))

    def take(self, rows: Any) -> View:
        """Some of the rows, sharing this view's storage."""
        return self._picking(self._picks[rows])

    def distinct(self) -> View:
        """A view with one row for each row of ``table``."""
        return self._picking(self._distinct[1])

    def take_or_absent(self, rows: np.ndarray) -> View:
        """Like ``take``, but -1 gives a row that lacks this view."""
        return self._picking(np.append(self._picks, ABSENT)[rows])

    def without_merged_rows(self) -> View:
        """The same rows, with a row of ``table`` for each that is present."""
        present = self.present
        picks = np.where(present, present.cumsum() - 1, ABSENT)
        if self.n_distinct == np.count_nonzero(present):
            return self
        return View(self._stored(self._picks[present]), picks, self.columns, self.is_raw)

    def with_empty_rows(self) -> View:
        """The same rows, each with a row of ``table``, which is all NaN where it was absent."""
        if self.present.all():
            return self.without_merged_rows()
        rows = pd.DataFrame(dense(self.cells) if self.is_sparse else self.cells)
        rows = rows.reset_index(drop=True).reindex(self.index)
        source = rows if isinstance(self._source, pd.DataFrame) else rows.to_numpy()
        source = source[:, 0] if self.is_list else source
        return View(source, np.arange(len(self)), self.columns, is_raw=True)

    def _picking(self, picks: np.ndarray) -> View:
        return View(self._source, picks, self.columns, self.is_raw)

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        present = self.present
        if present.all() and (self._picks[1:] > self._picks[:-1]).all():
            return np.arange(len(self)), self._picks
        index = np.full(len(self), ABSENT)
        index[present], source_rows = pd.factorize(self._picks[present])
        return index, source_rows

    @cached_property
    def _state(self) -> dict[str, Any]:
        # Cached, because joblib shares an array among tasks only if it is the same object.
        index, source_rows = self._distinct
        is_whole = len(source_rows) == self._source.shape[0]
        source, picks = (self._source, self._picks) if is_whole else (self.cells, index)
        return vars(View(source, picks, self.columns, self.is_raw))

    def __getstate__(self) -> dict[str, Any]:
        return self._state

    def __repr__(self) -> str:
        kind = "raw" if self.is_list else f"{self.width}{' raw' * self.is_raw} columns"
        absent = len(self) - np.count_nonzero(self.present)
        return f"<{self.n_distinct} distinct, {kind}" + (f", {absent} absent>" if absent else ">")
