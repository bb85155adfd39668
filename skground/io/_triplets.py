"""Read triplets of words with people's choices of the odd one out."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skground.checks import check_choice
from skground.io._cells import read_cells
from skground.io._columns import Columns, cell, find_header
from skground.io._errors import PathName, examples, fault, leave_out
from skground.io._names import WORD_NAME, name_key
from skground.io._numbers import are_numbers
from skground.io._rows import Row, open_rows
from skground.io._source import Source
from skground.io._table import read_numbers
from skground.utils._messages import counted, quoted
from skground.words import fold_spelling

_WORD = re.compile(
    rf"({WORD_NAME}|w|object|option|image|stim)?[abc0-3]|left|middle|right|first|second|third"
    r"|anchor|positive|negative"
)
_ANSWER = re.compile(r"(odd|outlier|choice|chosen|answer|response|selected)(oneout|one|word|item)?")
_COUNT = re.compile(r"(odd|n|count|votes|chose)[abc0-3]")
_POSITIONS = ("123", "012", "abc", ("left", "middle", "right"))


def read_triplets(path: PathName, *, odd: int | str | None = None, **options: Any) -> pd.DataFrame:
    """Read odd-one-out judgements from CSV, TSV, space-separated text or ``.xlsx``.

    A row has three words, and then either one person's choice or three counts. A choice is one of
    the words, or its position as 1 to 3, 0 to 2, or a to c. Among other columns, name them
    ``word1``, ``word2``, ``word3`` and ``odd``, or ``odd1``, ``odd2`` and ``odd3``.

    Parameters
    ----------
    path : str or path
    odd : {1, 2, 3}, optional
        For a file with no choices, the position at which the odd one out always stands.
    **options
        As in :func:`read_pairs`. ``columns`` are the three words, and then the choice or counts.

    Returns
    -------
    DataFrame
        The words ``a``, ``b`` and ``c``, and how many people chose each, in ``odd_a``, ``odd_b``
        and ``odd_c``. A row with no choice has three zeros.

    Raises
    ------
    FormatError
        If the file is damaged or ambiguous.
    """
    check_choice("odd", odd and str(odd), (None, "1", "2", "3"))
    with open_rows(source := Source(path, **options)) as opened:
        rows = read_cells(source, opened)
    header = find_header(source, rows, _header_fit)
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    start = rows.index(header) + 1 if header else [len(c) == width for _, c in rows].index(True)
    table = Columns(source, header[1] if header else [], rows[start:])
    found = _named_columns(header[1]) if header and _header_fit(header) else _plain(table, width)
    columns, answers = (chosen[:3], chosen[3:]) if (chosen := table.chosen()) else found
    if len(columns) != 3 or len(answers) not in (0, 1, 3):
        cause = "a triplet needs three columns of words, and one of choices or three of counts."
        raise table.refusal(cause, "the words and then the choice")
    is_whole = {row[0]: all(cell(row, i) for i in columns) for row in rows[start:]}
    leave_out(path, [n for n in is_whole if not is_whole[n]], len(is_whole), "without a word")
    if not (body := [row for row in rows[start:] if is_whole[row[0]]]):
        raise fault(path, "there are no triplets.")
    words = pd.DataFrame([[cell(row, i) for i in columns] for row in body], columns=list("abc"))
    if (repeats := words.eq(np.roll(words, 1, axis=1)).any(axis=1)).any():
        raise fault(path, "the triplet has the same word twice.", body[repeats.argmax()][0])
    if odd:
        votes = np.eye(3)[[int(odd) - 1] * len(body)]
    elif not answers:
        raise fault(
            path, "no column holds the choices. If it is always the third word, give odd=3."
        )
    elif len(answers) == 1:
        votes = _choices(path, body, columns, answers[0])
    else:
        votes = np.nan_to_num(read_numbers(table, body, answers, pa.float64()))
    source.report(
        f"{counted(len(body), 'triplet')}, with the words in {table.labels(columns)} and the odd "
        f"one in {table.labels([columns[int(odd) - 1]] if odd else answers)}"
    )
    return words.map(source.untagged).join(pd.DataFrame(votes, columns=["odd_a", "odd_b", "odd_c"]))


def _header_fit(row: Row) -> bool:
    words, answers = _named_columns(row[1])
    return len(words) + len(answers) >= 3 and sum(not row[1][i].isdecimal() for i in words) >= 2


def _named_columns(names: list[str]) -> tuple[list[int], list[int]]:
    keys = list(map(name_key, names))

    def named(role: re.Pattern[str]) -> list[int]:
        found = [i for i, key in enumerate(keys) if role.fullmatch(key)]
        # A position counts by the names, as in word3, word1, word2, not by the columns' order.
        is_numbered = len({keys[i][:-1] for i in found}) == 1
        return sorted(found, key=keys.__getitem__) if is_numbered else found

    words, answers = named(_WORD), named(_COUNT) or named(_ANSWER)
    if len(words) == 2 and len(answers) == 1:  # The odd one out has a column to itself.
        return words + answers, answers
    return words, answers or [i for i in words if keys[i] == "negative"]


def _plain(table: Columns, width: int) -> tuple[list[int], list[int]]:
    texts = [i for i in range(width) if not are_numbers(table.column(i))]
    return texts[:3], list(range(texts[2] + 1, width)) if len(texts) > 2 else []


def _choices(path: PathName, rows: list[Row], columns: list[int], answer: int) -> np.ndarray:
    choices = [fold_spelling(cell(row, answer)) for row in rows]
    options = [[fold_spelling(cell(row, i)) for i in columns] for row in rows]
    is_word = [choice in three for choice, three in zip(choices, options, strict=True)]
    given = set(choices) - {"", "na", "nan"}
    schemes = [list(each) for each in _POSITIONS if given <= set(each)]
    if not any(is_word) and len(schemes) > 1:
        cause = (
            f"the choices {examples(sorted(given))} may count from 0 or from 1: write the words."
        )
        raise fault(path, cause)
    votes = np.zeros((len(rows), 3))
    for at, (choice, three) in enumerate(zip(choices, options, strict=True)):
        among = schemes[0] if schemes and not all(is_word) else three
        if choice in among:
            votes[at, among.index(choice)] = 1
        elif choice in given:
            cause = f"the choice {quoted(choice)} is none of the three words, nor a position."
            raise fault(path, cause, rows[at][0])
    return votes
