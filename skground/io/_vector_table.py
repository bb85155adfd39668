"""Read vectors from a table: CSV, TSV or a workbook."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from skground.io._errors import PathName, examples, fault, warn
from skground.io._header import WORD_NAME, name_key
from skground.io._numbers import is_fraction
from skground.io._rows import Row, Rows
from skground.io._selection import Selection
from skground.io._table import Table
from skground.utils._messages import quoted


def read_vector_table(
    path: PathName, source: Rows, selection: Selection, decimal: str | None
) -> pd.DataFrame:
    table = Table(path, source, WORD_NAME, decimal, vectors=True)
    word = _word_column(table)
    ids = {i for i in table.numbers if i < word and table.is_row_id(i)}
    ignored = {*table.texts} - {word}
    # A named column that starts empty may hold numbers further down.
    blank = {i for i, name in enumerate(table.names) if name and not any(table.column(i))}
    named = {i for i in table.word_columns if i not in table.texts}
    columns = sorted({*table.numbers, *named, *blank} - ids - {word})
    if not columns:
        raise fault(path, "no column of numbers stands beside the words.")
    if ignored:
        warn(path, f"left out columns of text: {examples(map(table.label, sorted(ignored)))}.")

    for batch in selection.batches(_rows(table, word, columns), len(columns)):
        selection.add(table.values(batch, columns, pa.float32()))
    names = [_name(table.names[i]) for i in columns]
    vectors = selection.frame(names if table.has_header else len(columns))
    if blank and len(vectors):
        empty = np.isin(columns, list(blank)) & vectors.isna().all().to_numpy()
        vectors = vectors.loc[:, ~empty]
    return _without_total(path, vectors)


def _word_column(table: Table) -> int:
    named = sorted(
        table.word_columns, key=lambda i: (i not in table.texts, table.names[i] != "word")
    )
    if table.names[0] == "word":
        return 0
    if named and (named[0] in table.texts or not table.texts):
        return named[0]
    if table.texts:
        return table.texts[0]
    if any(map(is_fraction, table.column(0))):
        raise fault(table.path, "no column holds words: add one, with the header word.")
    return 0


def _rows(table: Table, word: int, columns: list[int]) -> Iterator[tuple[str, Row]]:
    for number, cells in table.rows([word, *columns]):
        if not cells[word]:
            raise fault(table.path, "the word is missing.", number)
        yield table.text(cells[word]), (number, cells)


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
