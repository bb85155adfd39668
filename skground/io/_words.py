"""Read a list of words."""

import re

from skground.io._cells import cell, describe_columns, holds_numbers, read_cells
from skground.io._errors import PathName, fault, warn
from skground.io._header import WORD_NAME, name_key
from skground.io._numbers import is_number
from skground.io._rows import Row, open_rows
from skground.utils._messages import quoted

_NAME = re.compile(rf"(stimulus|target|cue|prime)?{WORD_NAME}(list)?|stimuli")
_MAX_TITLES = 20
_MIN_WORDS_IN_TITLE = 4


def read_words(
    path: PathName,
    *,
    column: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> list[str]:
    """Read words or phrases: one a line, all in one row, or one column of a table.

    Parameters
    ----------
    path : str or path
        Text, CSV, TSV or ``.xlsx``.
    column : str or int, optional
        The column's name, or its number from 1 in a file with no header. By default, the one that
        is called ``word``, ``stimulus``, ``item`` or the like, or else the only one of text.
    encoding, separator, sheet : str, optional
        As in :func:`read_pairs`.

    Returns
    -------
    list of str
        In the file's order and spelling, with any repeats.

    Raises
    ------
    FormatError
        If the file is damaged, or it is unclear which column holds the words.
    """
    with open_rows(
        path, encoding=encoding, separator=separator, sheet=sheet, min_columns=1
    ) as source:
        rows = read_cells(path, source)
    has_numbers = 2 * sum(any(map(is_number, cells)) for _, cells in rows) > len(rows)
    if source.separator == " " and separator is None and not has_numbers:
        rows = [(number, [" ".join(cells)]) for number, cells in rows]  # Spaces are in phrases.
    if column is None and len(rows) == 1:
        return list(filter(None, rows[0][1]))
    top = _first_after_titles(rows)
    start, index = _find_column(path, rows, top, column)
    if not (words := [word for row in rows[start:] if (word := cell(row, index))]):
        raise fault(path, "there are no words.")
    # In a plain list, nothing but its length tells a title from a first phrase.
    for number, cells in rows[: min(start, top)]:
        if len(rows[start - 1][1]) == 1:
            warn(path, f"skipped {quoted(' '.join(cells).strip())} as a title.", number)
    return words


def _find_column(
    path: PathName, rows: list[Row], top: int, column: str | int | None
) -> tuple[int, int]:
    """The first row of words, and their column. Titles end above the row ``top``."""
    if isinstance(column, int) or (column and column.isdecimal() and column not in rows[top][1]):
        if not 0 < int(column) <= max(len(cells) for _, cells in rows):
            raise fault(path, f"there is no column {column}, only {describe_columns(rows[top:])}.")
        return top, int(column) - 1
    wanted = _NAME if column is None else re.compile(re.escape(name_key(column)))
    for at, (_, cells) in enumerate(rows[: top + 1 if column is None else _MAX_TITLES]):
        named = [i for i, name in enumerate(cells) if wanted.fullmatch(name_key(name))]
        named = [i for i in named if column or not holds_numbers(rows[at + 1 :], i)]
        if len(named) == 1:
            return at + 1, named[0]
    body = rows[top + 1 :] or rows
    filled = [i for i in range(max(len(c) for _, c in body)) if any(cell(row, i) for row in body)]
    texts = [i for i in filled if not holds_numbers(body, i)]
    if column is not None or len(texts) != 1:
        cause = (
            "it is unclear which column holds the words"
            if column is None
            else f"no column is named {column!r}"
        )
        raise fault(path, f"{cause}. There are {describe_columns(rows[top:])}. Give the column.")
    has_header = any(
        cell(rows[top], i) and not is_number(cell(rows[top], i)) for i in filled if i not in texts
    )
    return top + has_header, texts[0]


def _first_after_titles(rows: list[Row]) -> int:
    """A title is a row of one cell above a wider table, or a sentence above shorter entries."""
    sizes = sorted(sum(map(bool, cells)) for _, cells in rows)
    lengths = sorted(len(" ".join(cells).split()) for _, cells in rows)
    for at, (_, cells) in enumerate(rows[:_MAX_TITLES]):
        filled = list(filter(None, cells))
        n_words = len(" ".join(filled).split())
        is_sentence = n_words >= _MIN_WORDS_IN_TITLE and n_words > 2 * lengths[len(rows) // 2]
        below = rows[at + 1][1] if at + 1 < len(rows) else []
        is_above_header = n_words > 1 and any(_NAME.fullmatch(name_key(each)) for each in below)
        if not (len(filled) == 1 and (sizes[len(rows) // 2] > 1 or is_sentence or is_above_header)):
            return at
    return 0
