"""Read vectors from files of arrays, whose words may be in a second file."""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy
lazy import safetensors
lazy from scipy import sparse
lazy from scipy.io import loadmat

from skground.io._errors import PathName, fault
from skground.io._files import choose_part, damage_reported, format_suffix, open_bytes, read_head
from skground.io._limits import check_shape
from skground.io._names import is_id
from skground.io._rows import open_rows
from skground.io._selection import Selection, batch_rows
from skground.io._source import Source
from skground.io._table import Table, read_numbers
from skground.io._words import read_words
from skground.utils._messages import quote_words, quoted

type WordsFile = PathName | bool | None


class _Array(NamedTuple):
    shape: tuple[int, ...]
    kind: str
    load: Callable[[], Any]


def read_arrays(selection: Selection, array: str | None, words_file: WordsFile) -> pd.DataFrame:
    """The array called ``vectors`` or the only matrix, and ``words`` or the only list of text."""
    source, suffix = selection.source, format_suffix(selection.source)
    with open_bytes(source) as file, damage_reported(source, _kind(source)):
        arrays = dict(ARRAY_FORMATS.get(suffix, _in_table)(source, file))
        names = _texts(arrays.pop("columns").load()) if "columns" in arrays else None
        matrices = [n for n, a in arrays.items() if len(a.shape) == 2 and a.kind in "fiub"]
        matrices = [n for n in matrices if min(arrays[n].shape) > 1 or n == array] or matrices
        array = array or ("vectors" if "vectors" in matrices else None)
        stored = arrays[array := choose_part(source, matrices, array, "array")]
        check_shape(source, max(stored.shape), min(stored.shape))
        values = stored.load()
        # MATLAB's users often keep a column for each word.
        words = _words(source, arrays, values.shape[: 1 + (suffix == ".mat")], words_file)
    values = values.T if suffix == ".mat" and len(values) != len(words) else values
    if len(values) != len(words) or len(names or values.T) != values.shape[1]:
        raise fault(source, f"{len(words):,} words, but an array of the shape {stored.shape}.")
    size, selection.origin = batch_rows(values.shape[1]), f", from {quoted(array)}" * bool(array)
    for start in range(0, len(words), size):
        selection.offer(words[start : start + size], values[start : start + size])
    vectors = selection.frame(names or values.shape[1])
    is_numbered = words_file is False
    return vectors.set_axis(vectors.index.astype(int).rename(None)) if is_numbered else vectors


def _kind(source: Source) -> str:
    suffix = format_suffix(source)
    return "a MATLAB file" if suffix == ".mat" else f"a{'n' * ('.np' in suffix)} {suffix} file"


def _words(
    source: Source, arrays: dict[str, _Array], lengths: tuple[int, ...], words_file: WordsFile
) -> list[str]:
    if words_file is False:
        return list(map(str, range(lengths[0])))
    if words_file is None or words_file is True:
        lists = [n for n, each in arrays.items() if len(each.shape) == 1 and each.kind in "USO"]
        fits = [name for name in lists if arrays[name].shape[0] in lengths]
        if len(fits := ["words"] if "words" in lists else fits or lists) != 1:
            cause = f"in {_kind(source)}, no one array of {quote_words(arrays, 12)} has the words."
            raise fault(source, f"{cause} Give words_file, or false for that to number the rows.")
        return _texts(arrays[fits[0]].load())
    text = (path := Path(words_file).expanduser()).read_text("utf-8-sig", "surrogateescape")
    if path.suffix.lower() == ".json":  # A list, or the numbers of a tokenizer's vocabulary.
        found = json.loads(text)
        found = found["model"]["vocab"] if "added_tokens" in found else found
        return sorted(found, key=found.__getitem__) if isinstance(found, dict) else found
    lines = text.removesuffix("\n").split("\n")
    is_plain = len(lines) in lengths and not all("\t" in line for line in lines)
    return lines if is_plain else read_words(path)


def _in_table(source: Source, file: IO[bytes]) -> Iterator[tuple[str, _Array]]:
    with open_rows(source) as rows:
        table = Table(source, rows, "_", vectors=True)
        columns = table.chosen() or [
            i for i in table.numbers if not is_id(table.names[i], table.column(i))
        ]
        batches = batched(table.rows([], columns), batch_rows(len(columns)), strict=False)
        values = np.vstack([read_numbers(table, list(b), columns, pa.float32()) for b in batches])
    yield "", _loaded(values)


def _in_npz(source: Source, file: IO[bytes]) -> Iterator[tuple[str, _Array]]:
    for member in (archive := ZipFile(file)).infolist():
        name = member.filename.removesuffix(".npy")
        yield name, _describe(source, archive.open(member), member.file_size)


def _in_npy(source: Source, file: IO[bytes]) -> Iterator[tuple[str, _Array]]:
    size = file.seek(0, 2)
    yield "", _describe(source, file, size)


def _in_safetensors(source: Source, file: IO[bytes]) -> Iterator[tuple[str, _Array]]:
    for name, tensor in sorted(safetensors.deserialize(file.read())):
        if tensor["dtype"] == "BF16":  # NumPy lacks it, but it is the upper half of a float32.
            values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
        elif found := re.fullmatch(r"([FIU])(\d+)", tensor["dtype"]):
            values = np.frombuffer(tensor["data"], f"<{found[1].lower()}{int(found[2]) // 8}")
        else:
            continue
        yield name, _loaded(values.reshape(tensor["shape"]))


def _in_mat(source: Source, file: IO[bytes]) -> Iterator[tuple[str, _Array]]:
    if file.read(8) == b"MATLAB 7":
        file.seek(0)
        read_head(source, file)
    pending = list(loadmat(file, simplify_cells=True, spmatrix=False).items())
    for name, value in pending:
        if isinstance(value, dict):
            pending += [(f"{name}.{key}", each) for key, each in value.items()]
        elif sparse.issparse(value):
            yield name, _Array(value.shape, "f", value.toarray)
        elif isinstance(value, list | np.ndarray) and not name.startswith("__"):
            if all(isinstance(each, str) for each in value):
                yield name, _loaded(np.strings.rstrip(np.array(value, str), " "))
            elif isinstance(value, list) or value.dtype == object:  # A cell array, as of views.
                pending += [(f"{name}{{{at}}}", each) for at, each in enumerate(value, 1)]
            else:
                yield name, _loaded(value)


def _loaded(values: np.ndarray) -> _Array:
    return _Array(values.shape, values.dtype.kind, lambda: values)


def _describe(path: PathName, file: IO[bytes], size: int) -> _Array:
    """An array's shape and type, checked against its stored size before NumPy allocates it."""
    file.seek(0)
    is_first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        cause = "it holds Python objects, whose loading could run code: save words with dtype=str."
        raise fault(path, cause)
    if len(shape) == 2 and dtype.kind == "f":
        check_shape(path, shape[0], max(1, shape[1]))
    if math.prod(shape) * max(1, dtype.itemsize) > size:
        raise fault(path, f"an array claims the shape {shape}, but is cut short.")
    file.seek(0)
    return _Array(shape, dtype.kind, partial(npy.read_array, file))


def _texts(array: np.ndarray) -> list[str]:
    texts = [item.decode() if isinstance(item, bytes) else str(item) for item in array.tolist()]
    "".join(texts).encode()  # Raises for a lone surrogate, which no index can hold.
    return texts


ARRAY_FORMATS = {".npz": _in_npz, ".npy": _in_npy, ".safetensors": _in_safetensors, ".mat": _in_mat}
