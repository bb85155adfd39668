"""A small table's cells, read whole."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from skground.io._errors import PathName, fault
from skground.io._formulas import unescape_formula
from skground.io._numbers import decimal_mark, is_missing, is_number, parse_numbers
from skground.io._rows import Row, Rows
from skground.io._typed import typed_word
from skground.utils._messages import quoted


def read_cells(path: PathName, source: Rows) -> list[Row]:
    """The rows that are no comments, without empty cells at their ends or in a left margin."""
    rows = [(number, _tidied(cells)) for number, cells in source.rows]
    rows = [row for row in rows if row[1] and not _is_comment(row[1], source.separator == " ")]
    if not rows:
        raise fault(path, "the file is empty.")
    margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows)
    return [(number, cells[margin:]) for number, cells in rows]


def cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


def holds_numbers(rows: list[Row], index: int) -> bool:
    """Whether most of the column's filled cells are numbers."""
    cells = [each for row in rows[:1000] if not is_missing(each := cell(row, index))]
    return 2 * sum(map(is_number, cells)) > len(cells)


def read_numbers(
    path: PathName, rows: list[Row], columns: Sequence[int], decimal: str | None
) -> np.ndarray:
    """Some columns as a matrix, with NaN for an empty cell."""
    cells = [cell(row, index) for row in rows for index in columns]
    values = parse_numbers(
        pa.array(cells, pa.string()),
        decimal_mark(decimal, cells[:20_000]),
        pa.float64(),
        lambda position, cause: fault(path, cause, rows[position // len(columns)][0]),
    )
    return values.reshape(len(rows), len(columns))


def describe_columns(rows: list[Row], most: int = 8) -> str:
    """Each column's number and first cell, for a message."""
    width = max(len(cells) for _, cells in rows)
    firsts = (next(filter(None, (cell(row, i) for row in rows)), "") for i in range(width))
    named = [f"{number} {quoted(first)}" for number, first in enumerate(firsts, 1) if first]
    return ", ".join(named[:most] + ["..."] * (len(named) > most))


def _tidied(cells: list[str]) -> list[str]:
    cells = [unescape_formula(typed_word(cell)) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_comment(cells: list[str], spaced: bool) -> bool:
    first = cells[0]
    alone = len(cells) == 1 and "#" not in first[1:]
    return first.startswith("# ") or (first == "#" and spaced) or (first[:1] == "#" and alone)
