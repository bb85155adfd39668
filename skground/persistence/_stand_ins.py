"""Stand-ins for values that skops cannot store, or would store badly.

Saved files name ``StandIn`` and the keys of ``BUILDERS``, so they are part of the format.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csc_matrix, csr_array, csr_matrix, issparse
lazy from scipy import stats
lazy from sklearn import feature_selection, metrics

SCALARS = frozenset({type(None), bool, int, float, str})
_FLOATS = (np.dtype("float32"), np.dtype("float64"))
_MANY = 32  # skops spends hundreds of bytes on each item, so longer containers are packed.


class StandIn:
    """skops saves it as a call of this class, and that call returns the real value."""

    recipe: tuple[Any, ...]

    def __new__(cls, kind: str, *parts: Any) -> Any:
        return BUILDERS[kind](*parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return StandIn, self.recipe


def recipe(value: Any) -> tuple[Any, ...] | None:
    """A key of ``BUILDERS`` and its arguments, or ``None`` if ``value`` needs no stand-in."""
    match value:
        case list() | dict() if len(value) > _MANY and _is_json(value):
            return "json", json.dumps(value)
        case list([np.number() as first, *_]) if set(map(type, value)) == {type(first)}:
            return "numbers", np.array(value)
        case dict() if len(value) > _MANY or any(type(key) is not str for key in value):
            return "dict", list(value), list(value.values())  # skops turns keys into text.
        case PurePath():
            return "path", value.as_posix()
        case FunctionType(__name__=name) if _metrics().get(name) is value:
            return "metric", name
        case np.ma.MaskedArray():  # What lies under a mask is arbitrary memory.
            return "masked", value.filled(np.zeros(1, value.dtype)[0]), np.ma.getmaskarray(value)
        case np.ndarray() if value.dtype.kind in "OT":
            return "objects", value.ravel().tolist(), value.shape
        case pd.DataFrame() if len(set(value.dtypes)) == 1 and value.dtypes.iloc[0] in _FLOATS:
            return "matrix", value.to_numpy(), value.index, value.columns
        case pd.DataFrame():
            return "table", [_values(each) for _, each in value.items()], value.index, value.columns
        case pd.Series():
            return "series", _values(value), value.index, value.name
        case pd.MultiIndex():
            return "levels", [value.get_level_values(level) for level in range(value.nlevels)]
        case pd.Index():
            return "index", _values(value), value.name
        case pd.Categorical():
            return "categorical", value.codes, value.categories, bool(value.ordered)
        case pd.api.extensions.ExtensionArray():
            dtype = pd.api.types.pandas_dtype(str(value.dtype))
            return "column", value.to_numpy(dtype=object, na_value=None), str(dtype)
        case _ if _is_scipy_distribution(value):
            return "distribution", value.dist.name, value.args, value.kwds
        case _ if issparse(value):  # skops would compress it, and so hide its size.
            packed = value if value.format == "csc" else value.tocsr()
            arrays = packed.data, packed.indices, packed.indptr
            return "sparse", type(packed).__name__, arrays, packed.shape
    return ("missing",) if value is pd.NA else None


def _is_scipy_distribution(value: Any) -> bool:
    if not type(value).__module__.startswith("scipy.stats") or not hasattr(value, "dist"):
        return False
    return type(getattr(stats, value.dist.name, None)) is type(value.dist)


def _distribution(name: str, args: Any, options: dict[str, Any]) -> Any:
    if not isinstance(family := getattr(stats, name), stats.rv_continuous | stats.rv_discrete):
        raise ValueError(f"{name!r} is none of SciPy's distributions")
    return family(*args, **options)


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    return all(map(_is_json, value)) if type(value) is list else type(value) in SCALARS


def _values(column: Any) -> Any:
    is_plain = isinstance(column.dtype, np.dtype | pd.SparseDtype)
    return column.to_numpy() if is_plain else column.array


@cache
def _metrics() -> dict[str, Any]:
    """scikit-learn's public functions. If skops trusted their names, a file could call them."""
    found = (getattr(each, name) for each in (metrics, feature_selection) for name in each.__all__)
    return {each.__name__: each for each in found if isinstance(each, FunctionType)}


def _table(data: list[Any], index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    series = {place: pd.Series(values, dtype=values.dtype) for place, values in enumerate(data)}
    return pd.DataFrame(series, pd.RangeIndex(len(index))).set_axis(index).set_axis(columns, axis=1)


def _sparse(layout: str, arrays: Any, shape: Any) -> Any:
    layouts = {each.__name__: each for each in (csc_array, csc_matrix, csr_array, csr_matrix)}
    matrix = layouts[layout](arrays, shape=shape)
    matrix.check_format(full_check=True)  # SciPy follows indices without checking them.
    return matrix


BUILDERS: dict[str, Callable[..., Any]] = {
    "json": json.loads,
    "numbers": lambda array: list(array.flat),
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "path": Path,
    "metric": lambda name: _metrics()[name],
    "masked": np.ma.MaskedArray,
    "objects": lambda items, shape: np.fromiter(items, dtype=object).reshape(shape),
    "matrix": lambda values, index, columns: pd.DataFrame(values, index, columns, copy=False),
    "table": _table,
    "series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
    "levels": pd.MultiIndex.from_arrays,
    "index": lambda values, name: pd.Index(values, values.dtype, name=name),
    "categorical": pd.Categorical.from_codes,
    "column": lambda values, dtype: pd.array(values, dtype),
    "sparse": _sparse,
    "distribution": _distribution,
    "missing": lambda: pd.NA,
}
