"""Read vectors from a table: CSV, TSV, a workbook or Parquet."""

from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from skground.io._columns import Columns, cell
from skground.io._errors import PathName, fault, leave_out, warn
from skground.io._files import damage_reported
from skground.io._limits import check_shape
from skground.io._names import WORD_NAME, in_series, is_id, name_key
from skground.io._numbers import is_fraction, listed_numbers
from skground.io._rows import Row, Rows
from skground.io._selection import Selection, batch_rows
from skground.io._table import Table, read_numbers
from skground.utils._messages import quoted

_TEXTS = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_NUMBERS = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
_WANTED = "the words and then the values, as in word,3:"
_MIN_SERIES = 8
_F32 = pa.float32()


def read_vector_table(rows: Rows, selection: Selection) -> pd.DataFrame:
    table = Table(selection.source, rows, WORD_NAME, vectors=True)
    # A named column that starts empty may hold numbers further down.
    blank = [i for i, name in enumerate(table.names) if name and not table.column(i)]
    word, columns = _choose_columns(table, table.texts, sorted(table.numbers + blank), selection)
    width = len(listed_numbers([*table.column(columns[0]), ""][0]))
    named = ((table.text(row[1][word]), row) for row in table.rows([word], columns))
    for batch in selection.batches(named, width or len(columns)):
        if width:
            batch = [_unlisted(selection.source, row, columns[0], width) for row in batch]
            selection.add(read_numbers(Columns(table.source, [], batch), batch, range(width), _F32))
        else:
            selection.add(read_numbers(table, batch, columns, _F32))
    names = [_name(table.names[i]) for i in columns]
    vectors = selection.frame(width or (names if all(names) else len(columns)))
    if not width and blank and len(vectors):
        empty = np.isin(columns, blank) & vectors.isna().all().to_numpy()
        vectors = vectors.loc[:, ~empty]
    return _without_total(table.source, vectors)


def read_parquet(file: IO[bytes], selection: Selection) -> pd.DataFrame:
    source = selection.source
    with damage_reported(source, "a Parquet file"):
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        fields, n_rows = list(parquet.schema_arrow), parquet.metadata.num_rows
        check_shape(source, n_rows, len(fields))
        types = [f.type.value_type if pa.types.is_dictionary(f.type) else f.type for f in fields]
        texts, numbers = (
            [i for i, kind in enumerate(types) if any(test(kind) for test in tests)]
            for tests in (_TEXTS, _NUMBERS + _LISTS)
        )
        index = (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        texts.sort(key=lambda i: fields[i].name not in index)
        numbers = [i for i in numbers if fields[i].name not in index]
        names = [field.name for field in fields]
        firsts = zip(*(each.to_pylist() for each in next(parquet.iter_batches(20))), strict=True)
        marks = ["0" * (kind == _F32) for kind in types]  # As in our CSV, these are never ids.
        sample = [(0, [f"{x}{m}" for x, m in zip(row, marks, strict=True)]) for row in firsts]
        table = Columns(source, names, sample)
        word, columns = _choose_columns(table, texts, numbers, selection)
        width = len(listed_numbers(table.column(columns[0])[0]))
        check_shape(source, n_rows, width or len(columns))
        blank = []
        for batch in parquet.iter_batches(max(256, 4 * batch_rows(width or len(columns)))):
            blank += [0] * batch[word].null_count
            batch = batch.filter(batch[word].is_valid()) if batch[word].null_count else batch
            parts = [_floats(source, batch[i], width) for i in columns]
            selection.offer(batch[word].cast(pa.string()).to_pylist(), np.column_stack(parts))
            if selection.is_full:
                break
    leave_out(source, blank, n_rows, "without a word")
    return selection.frame(width or [fields[i].name for i in columns])


def _choose_columns(
    table: Columns, texts: list[int], numbers: list[int], selection: Selection
) -> tuple[int, list[int]]:
    """The column of words, and either one for each dimension or one that holds whole vectors."""
    word, *columns = table.chosen() or [_word_column(table, texts)]
    if not columns:
        numbers = [i for i in numbers if i != word]
        columns = [
            i for i in numbers if not is_id(table.names[i], table.column(i), i < word < numbers[-1])
        ]
        ids, columns = set(numbers) - set(columns), _value_columns(table, columns)
        if ignored := sorted({*texts, *numbers} - {word, *columns, *ids}):
            warn(table.source, f"left out {table.labels(ignored)}, as no part of the vectors.")
    selection.origin = (
        f", with the words in {table.labels([word])} and the values in {table.labels(columns)}"
    )
    return word, columns


def _word_column(table: Columns, texts: list[int]) -> int:
    named = sorted(table.named(WORD_NAME), key=lambda i: (i not in texts, table.names[i] != "word"))
    if table.names[0] == "word" and not any(map(is_fraction, table.column(0)) if texts else ()):
        return 0
    if named and (named[0] in texts or not texts):
        return named[0]
    if texts:
        return min(texts, key=lambda i: is_id(table.names[i], ["0"]))  # An id comes last.
    if any(map(is_fraction, table.column(0))):
        cause = "no column holds words. If they are in another file, give words_file."
        raise table.refusal(cause, _WANTED)
    return 0


def _value_columns(table: Columns, columns: list[int]) -> list[int]:
    """Whole numbers beside an embedding are token ids, counts or labels, and none of its values."""
    cells = {i: table.column(i) for i in columns}
    whole = [i for i in columns if not any("." in x or is_fraction(x) for x in cells[i])]
    if lists := [i for i in columns if cells[i] and listed_numbers(cells[i][0])]:
        if len(lists := [i for i in lists if i not in whole] or lists) > 1:
            raise table.refusal("several columns hold whole vectors.", _WANTED)
        return lists
    is_numbered = in_series([table.names[i] for i in columns])
    series = {i for i, numbered in zip(columns, is_numbered, strict=True) if numbered}
    strays = [i for i in whole if i not in series and cells[i] and cells[i][0].isdecimal()]
    if strays and len(series - set(whole)) >= max(_MIN_SERIES, 0.8 * len(columns)):
        raise table.refusal(f"{table.labels(strays)} may be no part of the vectors.", _WANTED)
    if not columns:
        raise table.refusal("no column of numbers stands beside the words.", _WANTED)
    return columns


def _unlisted(path: PathName, row: Row, column: int, width: int) -> Row:
    numbers = listed_numbers(text := cell(row, column))
    if text and len(numbers) != width:
        raise fault(path, f"the vectors differ in length; the first has {width} values.", row[0])
    return row[0], numbers or [""] * width


def _floats(path: PathName, column: pa.Array, width: int) -> np.ndarray:
    if width and pc.list_value_length(column).unique().to_pylist() not in ([width], []):
        raise fault(path, f"the vectors differ in length; the first has {width} values.")
    values = (column.flatten() if width else column).cast(_F32, safe=False)
    return values.to_numpy(zero_copy_only=False).reshape(-1, width or 1)


def _name(cell: str) -> str:
    """Undo the apostrophe by which the writer tells a name such as 0.5 from a value."""
    return cell.removeprefix("'") if is_fraction(cell.lstrip("'")) else cell


def _without_total(path: PathName, vectors: pd.DataFrame) -> pd.DataFrame:
    if len(vectors) < 3 or name_key(vectors.index[-1]) not in ("total", "sum"):
        return vectors
    values = vectors.to_numpy()
    with np.errstate(invalid="ignore"):
        sums = values[:-1].sum(axis=0, dtype=np.float64)
    if not (sums.any() and np.allclose(values[-1], sums, rtol=1e-4, atol=1e-6)):
        return vectors
    warn(path, f"left out the last row, {quoted(vectors.index[-1])}: it sums the others.")
    return vectors.iloc[:-1]
