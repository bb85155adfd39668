"""Read vectors from Parquet and from NumPy's .npz."""

import math
from typing import IO, NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.lib import format as npy

from skground.io._errors import PathName, examples, fault, warn
from skground.io._files import damage_reported
from skground.io._limits import check_shape
from skground.io._selection import Selection, batch_rows
from skground.utils._messages import quoted

_TEXTS = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_NUMBERS = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)


def read_parquet(path: PathName, file: IO[bytes], selection: Selection) -> pd.DataFrame:
    """A column of words, and either a column for each dimension or one column of lists."""
    with damage_reported(path, "a Parquet file"):
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        word, columns, listed = _parquet_columns(path, parquet.schema_arrow)
        rows, width = parquet.metadata.num_rows, len(columns)
        if listed and rows:
            width = len(next(parquet.iter_batches(1, columns=columns))[0][0].as_py() or ())
        check_shape(path, rows, width)
        size = max(256, 4 * batch_rows(width))
        for batch in parquet.iter_batches(size, columns=[word, *columns]):
            if batch[word].null_count:
                raise fault(path, f"a word is missing in the column {quoted(word)}.")
            if listed:
                values = _from_lists(path, batch[columns[0]], width)
            else:
                values = np.column_stack([_floats(batch[name]) for name in columns])
            selection.offer(batch[word].to_pylist(), values)
            if selection.is_full:
                break
    return selection.frame(width if listed else columns)


def _parquet_columns(path: PathName, schema: pa.Schema) -> tuple[str, list[str], bool]:
    types = {field.name: field.type for field in schema}
    plain = {name: t.value_type if pa.types.is_dictionary(t) else t for name, t in types.items()}
    texts, numbers, lists = (
        [name for name, kind in plain.items() if any(test(kind) for test in tests)]
        for tests in (_TEXTS, _NUMBERS, _LISTS)
    )
    if len(types) < len(schema):
        raise fault(path, "two columns have the same name.")
    if not texts:
        raise fault(path, f"no column holds words. The columns are {examples(types)}.")
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    word = min(texts, key=lambda name: (name.lower() != "word", name not in index))
    columns = lists[:1] or [name for name in numbers if name not in index]
    known = {word, *columns, *map(str, index)}
    if ignored := [name for name in types if name not in known]:
        warn(path, f"left out the columns {examples(ignored)}.")
    return word, columns, bool(lists)


def _from_lists(path: PathName, lists: pa.Array, width: int) -> np.ndarray:
    if lists.null_count or pc.list_value_length(lists).unique().to_pylist() != [width]:
        raise fault(path, f"the vectors differ in length; the first has {width} values.")
    return _floats(lists.flatten()).reshape(-1, width)


def _floats(column: pa.Array) -> np.ndarray:
    return column.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)


class _Member(NamedTuple):
    shape: tuple[int, ...]
    kind: str


def read_npz(path: PathName, file: IO[bytes], selection: Selection) -> pd.DataFrame:
    """The arrays ``words`` and ``vectors``, or the only list of text and the only matrix."""
    with damage_reported(path, "an .npz file"), ZipFile(file) as archive:
        members = {name: _describe(path, archive, name) for name in archive.namelist()}
        if pickled := [name for name, member in members.items() if member.kind == "O"]:
            cause = "holds Python objects, whose loading could run code: save words with dtype=str."
            raise fault(path, f"{quoted(pickled[0])} {cause}")
        has_names = members.pop("columns.npy", None) is not None
        words_name = _choose(path, members, "words", 1, "US")
        vectors_name = _choose(path, members, "vectors", 2, "fiub")
        rows, width = members[vectors_name].shape
        check_shape(path, rows, width)
        if members[words_name].shape != (rows,):
            raise fault(path, f"{members[words_name].shape[0]:,} words, but {rows:,} vectors.")
        words = _texts(npy.read_array(archive.open(words_name)))
        names = _texts(npy.read_array(archive.open("columns.npy"))) if has_names else None
        if names is not None and len(names) != width:
            raise fault(path, f"{len(names):,} names for {width:,} columns.")
        vectors = npy.read_array(archive.open(vectors_name))
    size = batch_rows(width)
    for start in range(0, rows, size):
        selection.offer(words[start : start + size], vectors[start : start + size])
    return selection.frame(names or width)


def _describe(path: PathName, archive: ZipFile, name: str) -> _Member:
    """An array's shape and type, checked against its stored size before NumPy allocates it."""
    with archive.open(name) as member:
        is_first = npy.read_magic(member) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, _, dtype = read_header(member)
    if len(shape) == 2 and dtype.kind == "f":
        check_shape(path, shape[0], max(1, shape[1]))
    stored = archive.getinfo(name).file_size
    if dtype.kind != "O" and math.prod(shape) * max(1, dtype.itemsize) > stored:
        raise fault(path, f"{quoted(name)} claims the shape {shape}, but is cut short.")
    return _Member(shape, dtype.kind)


def _choose(path: PathName, members: dict[str, _Member], role: str, axes: int, kinds: str) -> str:
    fits = [name for name, m in members.items() if len(m.shape) == axes and m.kind in kinds]
    if f"{role}.npy" in fits:
        return f"{role}.npy"
    if len(fits) != 1:
        found = examples(name.removesuffix(".npy") for name in members) or "none"
        raise fault(path, f"expected a {axes}-D array named {role!r}. The arrays are {found}.")
    return fits[0]


def _texts(array: np.ndarray) -> list[str]:
    texts = [item.decode() if isinstance(item, bytes) else str(item) for item in array.tolist()]
    "".join(texts).encode()  # Raises for a lone surrogate, which no index can hold.
    return texts
