"""Read a square matrix of words by words."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skground.io._arrays import ARRAY_FORMATS
from skground.io._cells import read_cells
from skground.io._columns import Columns, cell, find_header
from skground.io._errors import PathName, examples, fault
from skground.io._files import format_suffix
from skground.io._numbers import is_missing, is_number
from skground.io._rows import Row, open_rows
from skground.io._source import Source
from skground.io._table import read_numbers
from skground.io._vectors import read_vectors
from skground.words import find_words

_MAX_TITLES = 20


def read_matrix(path: PathName, **options: Any) -> pd.DataFrame:
    """Read a matrix of similarities or dissimilarities from CSV, TSV, text or ``.xlsx``.

    The words stand in the first column, in a header, or in both, where their orders may differ.
    One triangle is enough.

    Parameters
    ----------
    path : str or path
    **options
        As in :func:`read_pairs`. A file of arrays, such as ``.mat``, or one with a ``words_file``,
        is read as by :func:`read_vectors`.

    Returns
    -------
    DataFrame
        With the same words as its index and its columns, and NaN in empty cells.

    Raises
    ------
    FormatError
        If the file is damaged, or the matrix is not square or has no words.
    """
    is_array = format_suffix(Source(path, member=options.get("member"))) in ARRAY_FORMATS
    if is_array or "words_file" in options:
        matrix = read_vectors(path, repeats="error", **options).astype(float)
        if len(matrix) != matrix.shape[1]:
            raise fault(path, f"the matrix is not square: its shape is {matrix.shape}.")
        return matrix.set_axis(matrix.index.rename(None), axis=1)
    with open_rows(source := Source(path, **options)) as opened:
        rows = read_cells(source, opened)
    header = find_header(source, rows, lambda row: False)
    if chosen := Columns(source, header[1] if header else [], rows).chosen():
        rows = [(row[0], [cell(row, i) for i in chosen]) for row in rows]
    for top in range(_count_titles(rows, opened.separator) + 1):
        if layout := _layout(rows[top:]):
            break
    else:
        names, firsts = list(filter(None, rows[top][1])), [row[1][0] for row in rows[top + 1 :]]
        alone = [*sorted({*firsts} - {*names}), *sorted({*names[1:]} - {*firsts})]
        raise Columns(source, rows[top][1], rows[top + 1 :]).refusal(
            "this is no square matrix with the same words in its header and its first column. "
            f"Only one of the two has {examples(alone)}.",
            "the words and then the values",
        )
    words, body, columns = layout
    words = words.map(source.untagged)
    if not words.is_unique:
        raise fault(path, f"these words come twice: {examples(words[words.duplicated()])}.")
    table = Columns(source, [""] * (len(words) + 1), body)
    values = read_numbers(table, body, list(columns), pa.float64())
    if np.isinf(values).any():
        raise fault(path, "a value is infinite.", body[np.isinf(values).any(axis=1).argmax()][0])
    source.report(f"a matrix of {len(words):,} by {len(words):,} words")
    return pd.DataFrame(values, words.rename("word"), words)


def _count_titles(rows: list[Row], separator: str | None) -> int:
    """The most rows that may be titles. A header that fails to match must not pass for one."""
    most_cells = max(1, len(rows) // 2) if separator == " " else 1
    is_title = [sum(map(bool, cells)) <= most_cells for _, cells in rows[:-2][:_MAX_TITLES]]
    return [*is_title, False].index(False)


def _layout(rows: list[Row]) -> tuple[pd.Index, list[Row], np.ndarray] | None:
    """The words, the rows of values and each word's column, if the matrix starts at this row."""
    (_, header), *body = rows
    n, width = len(body), max((len(cells) for _, cells in body), default=0)
    firsts = pd.Index([cells[0] for _, cells in rows])
    if 1 < n <= len(header) <= n + 1 and width <= n + 1:
        columns = find_words(header[-n:], firsts[1:])
        if (columns >= 0).all() and not _are_values(header[-n:]):
            return firsts[1:], body, 1 + columns
        if width <= n == len(header) and not _are_values(header) and _are_values(firsts[1:]):
            return pd.Index(header), body, np.arange(n)
    is_square = n > 0 and max(width, len(header)) == n + 2 and len(header) > 1
    if is_square and _are_values(header[1:]) and not any(map(is_number, firsts)):
        return firsts, rows, np.arange(1, n + 2)
    return None


def _are_values(cells: list[str] | pd.Index) -> bool:
    return all(is_number(cell) or is_missing(cell) for cell in cells)
