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
    # A header that fails to match the rows must not pass for a title.
    is_title = [
        sum(map(bool, cells)) == 1 or (source.separator == " " and len(cells) < len(rows) / 2)
        for _, cells in rows[:-2]
    ]
    for top in range([*is_title[:_MAX_TITLES], False].index(False) + 1 if len(rows) > 1 else 0):
        if layout := _layout(rows[top:]):
            break
    else:
        n_rows, n_columns = len(rows), max(len(cells) for _, cells in rows)
        raise fault(
            path,
            f"{n_rows:,} rows of {n_columns:,} cells are no square matrix with the same words in "
            f"its header and its first column. The last row begins {examples(rows[-1][1])}.",
        )
    words, body, columns = layout
    if not words.is_unique:
        raise fault(path, f"these words come twice: {examples(words[words.duplicated()])}.")
    values = read_numbers(path, body, columns.tolist(), decimal)
    if np.isinf(values).any():
        raise fault(path, "a value is infinite.", body[np.isinf(values).any(axis=1).argmax()][0])
    return pd.DataFrame(values, words.rename("word"), words)


def _layout(rows: list[Row]) -> tuple[pd.Index, list[Row], np.ndarray] | None:
    """The words, the rows of values and each word's column, if the matrix starts at this row."""
    (_, header), *body = rows
    n, width = len(body), max(len(cells) for _, cells in body)
    firsts = pd.Index([cells[0] for _, cells in rows])
    if 1 < n <= len(header) <= n + 1 and width <= n + 1:
        columns = find_words(header[-n:], firsts[1:])
        if (columns >= 0).all() and not _are_values(header[-n:]):
            return firsts[1:], body, 1 + columns
        if width <= n == len(header) and not _are_values(header) and _are_values(firsts[1:]):
            return pd.Index(header), body, np.arange(n)
    is_square = max(width, len(header)) == n + 2 and len(header) > 1
    if is_square and _are_values(header[1:]) and not any(map(is_number, firsts)):
        return firsts, rows, np.arange(1, n + 2)
    return None


def _are_values(cells: list[str] | pd.Index) -> bool:
    return all(is_number(cell) or is_missing(cell) for cell in cells)
