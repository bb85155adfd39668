"""Read triplets of words with people's choices of the odd one out."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from skground.checks import check_choice
from skground.io._cells import cell, describe_columns, holds_numbers, read_cells, read_numbers
from skground.io._errors import PathName, examples, fault
from skground.io._header import WORD_NAME, find_header, name_key
from skground.io._rows import Row, open_rows
from skground.utils._messages import quoted
from skground.words import fold_spelling

_WORD = re.compile(
    rf"({WORD_NAME}|w|object|option|image|stim)?[abc0-3]|left|middle|right|first|second|third"
    r"|anchor|positive|negative"
)
_ANSWER = re.compile(r"(odd|outlier|choice|chosen|answer|response|selected)(oneout|one|word|item)?")
_COUNT = re.compile(r"(odd|n|count|votes|chose)[abc0-3]")
_POSITIONS = ("123", "012", "abc", ("left", "middle", "right"))


def read_triplets(
    path: PathName,
    *,
    odd: int | str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read odd-one-out judgements from CSV, TSV, space-separated text or ``.xlsx``.

    A row has three words, and then either one person's choice or three counts. A choice is one of
    the words, or its position as 1 to 3, 0 to 2, or a to c. Among other columns, name them
    ``word1``, ``word2``, ``word3`` and ``odd``, or ``odd1``, ``odd2`` and ``odd3``.

    Parameters
    ----------
    path : str or path
    odd : {1, 2, 3}, optional
        For a file with no choices, the position at which the odd one out always stands.
    encoding, separator, decimal, sheet : str, optional
        As in :func:`read_pairs`.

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
    with open_rows(path, encoding=encoding, separator=separator, sheet=sheet) as source:
        rows = read_cells(path, source)
    header = find_header(rows, _header_fit)
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    start = rows.index(header) + 1 if header else [len(c) == width for _, c in rows].index(True)
    if not (body := rows[start:]):
        raise fault(path, "there are no triplets.")
    columns, answers = _named_columns(header[1]) if header else _plain_columns(body, width)
    if len(columns) != 3 or len(answers) not in (0, 1, 3):
        raise fault(
            path,
            "a triplet needs three columns of words, and one of choices or three of counts. There "
            f"are {describe_columns(rows[start - bool(header) :])}. "
            "Name them word1, word2, word3 and odd.",
        )
    words = pd.DataFrame([[cell(row, i) for i in columns] for row in body], columns=list("abc"))
    if (lacks := (words == "").any(axis=1)).any():
        raise fault(path, "a word of the triplet is missing.", body[lacks.argmax()][0])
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
        votes = np.nan_to_num(read_numbers(path, body, answers, decimal))
    return words.join(pd.DataFrame(votes, columns=["odd_a", "odd_b", "odd_c"]))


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


def _plain_columns(rows: list[Row], width: int) -> tuple[list[int], list[int]]:
    texts = [i for i in range(width) if not holds_numbers(rows, i)]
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
