"""Read word pairs with their ratings."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from skground.io._errors import PathName, examples, fault, warn
from skground.io._header import WORD_NAME, name_key
from skground.io._rows import Row, open_rows
from skground.io._table import Table
from skground.io._typed import typed_word
from skground.utils._messages import counted, quoted

_FIRST = rf"({WORD_NAME}|w)(1|a|one)|(first|left)({WORD_NAME})?|cue|prime"
_SECOND = rf"({WORD_NAME}|w)(2|b|two)|(second|right)({WORD_NAME})?|target"
_THIRD = rf"({WORD_NAME}|w)(3|c|three)|odd(oneout)?"
_JOINED = re.compile(r"([^#]+)#([^#]+)")
_SUMMARY = {"total", "sum", "mean", "average"}


def read_pairs(
    path: PathName,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read rated word pairs from CSV, TSV, space-separated text or an ``.xlsx`` workbook.

    The words are two columns, or one column of ``a#b``, and keep their letter case. Every column
    of numbers is a rating, except one that numbers the rows. Titles, comments, empty rows and other
    columns of text are skipped. A text file may be compressed.

    Parameters
    ----------
    path : str or path
    encoding : str, optional
        Such as ``"cp1250"``. By default it is detected.
    separator : str, optional
        One character; a space stands for any run of blanks. By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark, needed only where a number such as ``1,234`` leaves it open.
    sheet : str, optional
        The name of a workbook's sheet. By default, the first one that holds a table.

    Returns
    -------
    DataFrame
        ``word1``, ``word2``, and a float column for each rating, named in lower case. With no
        header that is ``rating``, or ``rating1``, ``rating2``, ... A missing rating is NaN, with a
        :class:`FormatWarning`.

    Raises
    ------
    FormatError
        If the file is damaged or ambiguous.
    """
    with open_rows(path, encoding=encoding, separator=separator, sheet=sheet) as source:
        table = Table(path, source, f"{_FIRST}|{_SECOND}|(word)?pairs?", decimal, vectors=False)
        word_columns = _word_columns(table)
        ratings = [i for i in table.numbers if i not in word_columns and not table.is_row_id(i)]
        if not ratings:
            raise fault(path, "no column holds ratings.")
        rows = [
            row
            for row in table.rows(word_columns + ratings)
            if not _is_summary([row[1][i] for i in word_columns])
        ]
    if not rows:
        raise fault(path, "there are no pairs.")
    words = [_words(table, row, word_columns) for row in rows]
    values = table.values(rows, ratings, pa.float64())
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise fault(path, "a rating is infinite.", rows[infinite.argmax()][0])
    if (missing := np.isnan(values).any(axis=1)).any():
        n_rows = counted(int(missing.sum()), "row")
        cause = f"a rating is missing, and is read as NaN ({n_rows} in all)."
        warn(path, cause, rows[missing.argmax()][0])
    columns = pd.DataFrame(values, columns=_rating_names(table, ratings), copy=True)
    return pd.concat([pd.DataFrame(words, columns=["word1", "word2"]), columns], axis=1)


def _word_columns(table: Table) -> list[int]:
    keys = {i: name_key(table.names[i]) for i in table.word_columns}
    named = [[i for i in keys if re.fullmatch(role, keys[i])] for role in (_FIRST, _SECOND)]
    if _has_three_words(table, all(named)):
        cause = "its rows have three words, so they are no rated pairs. Read it as triplets."
        raise fault(table.path, cause)
    if all(named):
        return [columns[0] for columns in named]
    texts = sorted({*table.texts, *keys})
    joined = [
        i
        for i in texts
        if 2 * sum(bool(_JOINED.fullmatch(cell)) for cell in table.column(i)) >= len(table.sample)
    ]
    if len(joined) == 1:
        return joined
    if len(texts) < 2:
        number, cells = table.sample[0]
        cause = f"a pair needs two columns of words, or one of a#b; found {examples(cells)}."
        raise fault(table.path, cause, number)
    if len(texts) > 2:
        used = examples(map(table.label, texts[:2]))
        warn(
            table.path, f"took the words from {used}. To choose, name two columns word1 and word2."
        )
    return texts[:2]


def _has_three_words(table: Table, is_named: bool) -> bool:
    """Whether a third column is named as a word, or varies as words do, unlike a part of speech."""
    if any(re.fullmatch(_THIRD, name_key(name)) for name in table.names):
        return True
    if is_named or len(table.texts) < 3:
        return False
    *pair, third = (set(table.column(i)) for i in table.texts[:3])
    is_short = all(cell.count(" ") < 3 for cell in third)
    return is_short and len(third) > 3 and 2 * len(third) >= min(map(len, pair))


def _is_summary(words: list[str]) -> bool:
    return name_key(words[0]) in _SUMMARY and "#" not in words[0] and not any(words[1:])


def _words(table: Table, row: Row, columns: list[int]) -> list[str]:
    number, cells = row
    words = [table.text(cells[i]) for i in columns]
    if len(words) == 1:
        if not (match := _JOINED.fullmatch(words[0])):
            raise fault(table.path, f"{quoted(words[0])} is not two words joined by #.", number)
        words = list(match.groups())
    words = [typed_word(word) for word in words]
    if not all(words):
        raise fault(table.path, "a word of the pair is missing.", number)
    return words


def _rating_names(table: Table, columns: list[int]) -> list[str]:
    if not table.has_header:
        return ["rating"] if len(columns) == 1 else [f"rating{i + 1}" for i in range(len(columns))]
    names = [" ".join(table.names[i].lower().split()) for i in columns]
    name, count = Counter(["word1", "word2", *names]).most_common(1)[0]
    if count > 1:
        raise fault(table.path, f"{count} columns are named {quoted(name)}: rename them.")
    return names
