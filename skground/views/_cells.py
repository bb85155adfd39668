"""Tell what the cells of a view are: numbers, a list of texts or pictures, or a mixed table."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like
from scipy import sparse

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean")


def missing_cells(cells: np.ndarray) -> np.ndarray:
    """For each cell of an array, whether it is ``None``, NaN or blank text.

    Examples
    --------
    >>> missing_cells(np.array(["owl", "", None, np.nan, 0], dtype=object))
    array([False,  True,  True,  True, False])
    """
    is_blank = [isinstance(cell, str | bytes) and not cell.strip() for cell in cells.flat]
    return pd.isna(cells) | np.reshape(is_blank, cells.shape).astype(bool)


def read_cells(name: str, data: Any) -> Any:
    """A dense or CSR matrix of numbers, a 1-D array of objects, or a DataFrame of other cells."""
    data = _without_tensor(data)
    if isinstance(data, pd.DataFrame):
        return _table(name, data)
    if sparse.issparse(data):
        matrix = sparse.csr_array(_checked(name, data), dtype=np.float32, copy=True)
        matrix.sum_duplicates()
        return matrix
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float32), np.nan)
    if isinstance(data, list | tuple):  # NumPy would turn a NaN among strings into "nan".
        data = np.fromiter(data, object)
    array = np.asarray(data)
    if array.ndim > 2:
        return np.fromiter(array, object)  # A stack of pictures.
    if array.ndim == 1:
        return _column(name, array)
    if array.ndim == 2 and array.dtype.kind in "OUT":
        return _table(name, pd.DataFrame(array))
    return _checked(name, array)


def _without_tensor(data: Any) -> Any:
    if not hasattr(type(data), "requires_grad"):
        return data
    tensor = data.detach().cpu().to_dense()
    is_short_float = tensor.is_floating_point() and tensor.element_size() < 4
    return (tensor.float() if is_short_float else tensor).numpy()


def _checked(name: str, matrix: Any) -> Any:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"View {name!r} must be a 2-D matrix of real numbers, a table, or a list of texts or "
            f"pictures; got {matrix.ndim} dimensions of {matrix.dtype}."
        )
    return matrix


def _table(name: str, table: pd.DataFrame) -> Any:
    cells = table.to_numpy()
    if cells.dtype.kind in "biufc":
        return _checked(name, cells)
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        return table.to_numpy(float, na_value=np.nan)
    cells = cells if cells.dtype == object else table.to_numpy(object)
    is_missing = missing_cells(cells)
    if infer_dtype(cells[~is_missing]) in (*_NUMBERS, "empty"):
        return np.where(is_missing, np.nan, cells).astype(float)
    if table.shape[1] == 1 and is_list_like(cells[~is_missing][0]):
        return _column(name, cells[:, 0])
    # scikit-learn's imputers know only NaN.
    return table.mask(is_missing, np.nan).infer_objects() if is_missing.any() else table


def _column(name: str, cells: np.ndarray) -> Any:
    """Numbers become a column, and vectors a matrix. Anything else stays a list."""
    if cells.dtype.kind in "biufc":
        return _checked(name, cells[:, None])
    if cells.dtype.kind in "mM":
        return pd.DataFrame(cells)
    cells = cells.astype(object, copy=False)
    is_missing = missing_cells(cells)
    present = cells[~is_missing]
    if infer_dtype(present) in _NUMBERS:
        return np.where(is_missing, np.nan, cells).astype(float)[:, None]
    if not len(present) or not _is_vector(present[0]):
        return np.fromiter(map(_without_tensor, cells), object)
    try:
        rows = np.array([_without_tensor(row) for row in present])
    except ValueError as error:
        raise ValueError(f"View {name!r} is not a matrix: its rows differ in length.") from error
    if rows.dtype.kind in "UT":
        rows = np.array(present.tolist(), dtype=object)
    if is_missing.any():
        padded = np.full((len(cells), rows.shape[1]), np.nan, np.result_type(rows, np.float32))
        padded[~is_missing], rows = rows, padded
    return read_cells(name, rows)


def _is_vector(cell: Any) -> bool:
    return isinstance(cell, list | tuple) or (
        getattr(cell, "ndim", None) == 1 and not isinstance(cell, memoryview)
    )
