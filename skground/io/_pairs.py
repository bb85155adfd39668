"""Read word pairs with their ratings."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skground.io._cells import typed_word
from skground.io._columns import cell
from skground.io._errors import PathName, fault, warn
from skground.io._names import WORD_NAME, is_no_rating, rating_columns
from skground.io._rows import Row, open_rows
from skground.io._source import Source
from skground.io._table import Table, read_numbers
from skground.utils._messages import counted, quoted

_FIRST = rf"({WORD_NAME}|w)(1|a|one)|(first|left)({WORD_NAME})?|cue|prime"
_SECOND = rf"({WORD_NAME}|w)(2|b|two)|(second|right)({WORD_NAME})?|target"
_THIRD = rf"({WORD_NAME}|w)(3|c|three)|odd(oneout)?"
_PAIR = r"(word)?pairs?"
_JOINED = re.compile(r"([^#]+)#([^#]+)")
_TAG = re.compile(r"(?i)\W*(|[a-z]|nn\w*|vb\w?|jj\w?|rb|noun|verb|adj(ective)?|adv(erb)?)\W*")
_WANTED = "the two words and then the rating"
_MIN_RATERS = 3


def read_pairs(path: PathName, **options: Any) -> pd.DataFrame:
    """Read rated word pairs from CSV, TSV, space-separated text or an ``.xlsx`` workbook.

    The words are two columns, or one column of ``a#b``, and keep their letter case. Every column
    of numbers is a rating, except ids. Titles, comments, empty rows and other columns of text are
    skipped. The file may be compressed. Every reader takes the options below.

    Parameters
    ----------
    path : str or path
    columns : list or str, optional
        The columns to read, by name or by number from 1: here the words, and then any ratings. In
        one string, commas separate them, and a colon marks a range, as in ``"2,4,6:"``.
    header : bool, optional
        Whether a row names the columns. By default it is detected.
    pattern : str, optional
        How tagged words are written, with ``{}`` for the part to keep, ``?`` for any character and
        ``*`` for any text: ``"{}-?"`` for ``sun-n``, or ``"/c/en/{}"``. Other words stay whole.
    encoding : str, optional
        Such as ``"cp1250"``. By default it is detected.
    separator : str, optional
        One character; a space stands for any run of blanks. By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark, needed only where a number such as ``1,234`` leaves it open.
    sheet, member : str, optional
        Which sheet of a workbook, or which file of a zip archive, if several hold data.

    Returns
    -------
    DataFrame
        ``word1``, ``word2``, and a float column for each rating, named in lower case. With no
        header that is ``rating``, or ``rating1``, ``rating2``, ... A missing rating is NaN, with a
        :class:`FormatWarning` unless it is a single rater's.

    Raises
    ------
    FormatError
        If the file is damaged or ambiguous.
    """
    source = Source(path, **options)
    with open_rows(source) as opened:
        table = Table(source, opened, f"{_FIRST}|{_SECOND}|{_PAIR}", vectors=False)
        word_columns, ratings = _columns(table)
        is_ragged = _may_be_ragged(table, word_columns)
        rows = list(table.rows(word_columns, ratings, is_ragged))
    if not rows:
        raise fault(path, "there are no pairs.")
    if is_ragged and not (table.has_header or source.columns):
        ratings += range(table.width, max(len(cells) for _, cells in rows))
        table.names += [""] * (ratings[-1] + 1 - table.width)
    words = [_words(table, row, word_columns) for row in rows]
    values = read_numbers(table, rows, ratings, pa.float64())
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise fault(path, "a rating is infinite.", rows[infinite.argmax()][0])
    numbers = pd.DataFrame(values, columns=_rating_names(table, ratings), copy=True)
    useful = rating_columns(numbers)[1]
    if (missing := numbers[useful].isna().to_numpy().any(axis=1)).any():
        cause = f"a rating is missing, and is read as NaN ({counted(missing.sum(), 'row')} in all)."
        warn(path, cause, rows[missing.argmax()][0])
    source.report(
        f"{counted(len(rows), 'pair')}, with the words in {table.labels(word_columns)} and the "
        f"ratings in {table.labels(ratings[numbers.columns.get_loc(name)] for name in useful)}"
    )
    return pd.concat([pd.DataFrame(words, columns=["word1", "word2"]), numbers], axis=1)


def _columns(table: Table) -> tuple[list[int], list[int]]:
    chosen = table.chosen()
    words = chosen[: 1 if _is_joined(table, chosen[0]) else 2] if chosen else _word_columns(table)
    if len(words) == 1 and not _is_joined(table, words[0]):
        raise table.refusal("a pair needs two columns of words, or one of a#b.", _WANTED)
    numbers = [i for i in table.numbers if i not in words]
    is_apart = {i: i < words[0] < numbers[-1] and not table.names[i] for i in numbers}
    found = [i for i in numbers if not is_no_rating(table.names[i], table.column(i), is_apart[i])]
    if not (ratings := chosen[len(words) :] or found):
        raise table.refusal("no column holds ratings.", _WANTED)
    return words, ratings


def _word_columns(table: Table) -> list[int]:
    named = [table.named(role) for role in (_FIRST, _SECOND)]
    texts = sorted({*table.texts, *named[0], *named[1], *table.named(_PAIR)})
    if all(named) and not table.named(_THIRD):
        return [columns[0] for columns in named]
    if len(joined := [i for i in texts if _is_joined(table, i)]) == 1:
        return joined
    cells = {i: table.column(i) for i in texts}
    words = [i for i in texts if _holds_words(cells[i], [cells[j] for j in texts if j != i])]
    if len(words) == 3 or table.named(_THIRD):
        cause = "its rows have three words. Read it as triplets, unless it does hold pairs."
        raise table.refusal(cause, _WANTED)
    if len(words) != 2:
        raise table.refusal("it is unclear which two columns of words are the pair.", _WANTED)
    return words


def _holds_words(cells: list[str], others: list[list[str]]) -> bool:
    """Parts of speech and marks are no words. Beside better ones, nor are labels or sentences."""
    if len(cells) > 2 and all(map(_TAG.fullmatch, cells)) and len(set(cells)) < len(cells):
        return False
    is_prose = 2 * sum(each.count(" ") > 3 for each in cells) > len(cells)
    is_label = len(set(cells)) ** 2 < len(cells) and all(map(set(cells).isdisjoint, others))
    return len(others) < 2 or not (is_prose or is_label or all(map(_TAG.fullmatch, cells)))


def _is_joined(table: Table, index: int) -> bool:
    return 2 * sum(map(bool, map(_JOINED.fullmatch, table.column(index)))) >= len(table.sample)


def _may_be_ragged(table: Table, words: list[int]) -> bool:
    """Whether the rows end in the ratings of several raters, of whom some pairs have more."""
    width = max(table.width, *(len(cells) for _, cells in table.sample))
    ends_in_numbers = max(words + table.texts) + _MIN_RATERS < width
    return ends_in_numbers and (width == table.width or not table.has_header)


def _words(table: Table, row: Row, columns: list[int]) -> list[str]:
    words = [table.text(cell(row, i)) for i in columns]
    if len(words) == 1:
        if not (match := _JOINED.fullmatch(words[0])):
            raise fault(table.source, f"{quoted(words[0])} is not two words joined by #.", row[0])
        words = list(match.groups())
    return [table.source.untagged(typed_word(word)) for word in words]


def _rating_names(table: Table, columns: list[int]) -> list[str]:
    if not table.has_header:
        return ["rating"] if len(columns) == 1 else [f"rating{i + 1}" for i in range(len(columns))]
    names = [" ".join(table.names[i].lower().split()) or f"column {i + 1}" for i in columns]
    name, count = Counter(["word1", "word2", *names]).most_common(1)[0]
    if count > 1:
        raise fault(table.source, f"{count} columns are named {quoted(name)}: rename them.")
    return names
