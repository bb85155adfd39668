"""Read a square matrix of words by words."""

import numpy as np
import pandas as pd

from skground.io._cells import read_cells, read_numbers
from skground.io._errors import PathName, examples, fault
from skground.io._numbers import is_missing, is_number
from skground.io._rows import Row, open_rows
from skground.words import find_words

_MAX_TITLES = 20


def read_matrix(
    path: PathName,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a matrix of similarities or dissimilarities from CSV, TSV, text or ``.xlsx``.

    The words stand in the first column, in a header, or in both, where their orders may differ.
    One triangle is enough.

    Parameters
    ----------
    path : str or path
    encoding, separator, decimal, sheet : str, optional
        As in :func:`read_pairs`.

    Returns
    -------
    DataFrame
        With the same words as its index and its columns, and NaN in empty cells.

    Raises
    ------
    FormatError
        If the file is damaged, or the matrix is not square or has no words.
    """
    with open_rows(path, encoding=encoding, separator=separator, sheet=sheet) as source:
        rows = read_cells(path, source)
    for top in range(_count_titles(rows, source.separator) + 1):
        if layout := _layout(rows[top:]):
            break
    else:
        header, firsts = list(filter(None, rows[top][1])), [row[1][0] for row in rows[top + 1 :]]
        alone = [*sorted({*firsts} - {*header}), *sorted({*header[1:]} - {*firsts})]
        raise fault(
            path,
            "this is no square matrix with the same words in its header and its first column. "
            f"Only one of the two has {examples(alone)}.",
        )
    words, body, columns = layout
    if not words.is_unique:
        raise fault(path, f"these words come twice: {examples(words[words.duplicated()])}.")
    values = read_numbers(path, body, columns.tolist(), decimal)
    if np.isinf(values).any():
        raise fault(path, "a value is infinite.", body[np.isinf(values).any(axis=1).argmax()][0])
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
