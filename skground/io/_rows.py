"""Split a text file or a workbook into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from skground.io._errors import PathName, fault
from skground.io._files import Line, format_suffix, open_lines
from skground.io._numbers import is_number
from skground.io._source import Source
from skground.io._workbook import WORKBOOKS, open_sheet

Row = tuple[int, list[str]]

BLANKS = " \t\n\r\f\v"  # Not the no-break space, which is part of some tokens.
_SEPARATORS = "\t;|,: "  # In order of preference. A space stands for any run of blanks.
_QUOTED_CELL = re.compile(r'(?<![^\t;|, ])"(?:[^"]|"")*+"(?![^\t;|, \n])')
_MAX_LINES_IN_CELL = 100


class Rows(NamedTuple):
    """The rows that are not empty. A workbook has no separator."""

    rows: Iterator[Row]
    separator: str | None


@contextmanager
def open_rows(
    source: Source, *, quotes_among_spaces: bool = True, min_columns: int = 2
) -> Iterator[Rows]:
    if format_suffix(source) in WORKBOOKS:
        with open_sheet(source, min_columns) as rows:
            yield Rows(rows, None)
        return
    with open_lines(source) as lines:
        sample, lines = peek(lines, len)
        separator = source.separator or find_separator(sample)
        quotes = quotes_among_spaces or separator != " "
        yield Rows(split_lines(source, lines, separator, quotes), separator)


def peek[T](
    items: Iterator[tuple[int, T]], size: Callable[[T], int], budget: int = 100_000
) -> tuple[list[tuple[int, T]], Iterator[tuple[int, T]]]:
    """Enough lines or rows to judge a file's layout by, and all of them again."""
    sample: list[tuple[int, T]] = []
    for item in items:
        sample.append(item)
        budget -= size(item[1])
        if len(sample) >= 1000 or (budget < 0 and len(sample) >= 3):
            break
    return sample, chain(sample, items)


def find_separator(sample: list[Line]) -> str:
    """The separator that most lines point to, so a title or an odd token does not decide."""
    text = re.sub(r'"\[[^"]*("|\Z)', "x", "".join(line for _, line in sample))  # Whole vectors.
    lines = [line[:2000] for line in text.split("\n")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    votes = Counter(map(_separator_of, lines))
    # Prose has spaces too, so among equals any other separator wins.
    return max(_SEPARATORS, key=lambda mark: (votes[mark], mark == " " and not votes[mark]))


def _separator_of(line: str) -> str | None:
    line = _QUOTED_CELL.sub("x", line).strip(" \n")
    if "\t" in line.rstrip("\t"):
        # Some programs put a tab after the word, and spaces between its values.
        values = line.partition("\t")[2].split(" ")
        return " " if len(values) > 1 and all(map(_is_bare_number, values[:50])) else "\t"
    tokens = line.split()
    text = "".join(token for token in tokens if not _is_bare_number(token))
    # A word before its values may be "," or ";-)", but "dog,group 1" is two cells.
    is_vector = len(tokens) > 1 and all(map(_is_bare_number, tokens[1:50]))
    if is_vector and not re.search(r"[^\W\d].*[;|,]|.[;|,]$", tokens[0][:50]):
        return " "
    # Colons are common inside cells, so they count only where nothing else would separate.
    has_colons = line.count(":") > line.count(",") and not re.search(r"[;|]|:[ /:]", line)
    if has_colons and (len(tokens) == 1 or any(map(is_number, line.split(":")[2:]))):
        return ":"
    if marks := [mark for mark in ";|," if mark in (text if len(tokens) > 1 else line)]:
        return max(marks, key=lambda m: (any(map(is_number, line.split(m))), line.count(m)))
    return "\t" if "\t" in line else " " if len(tokens) > 1 else None


def _is_bare_number(token: str) -> bool:
    return is_number(token) and not token.endswith(",")


def split_blanks(line: str) -> list[str]:
    return [cell for cell in line.rstrip("\n").replace("\t", " ").split(" ") if cell]


def split_lines(
    path: PathName, lines: Iterator[Line], separator: str, quotes: bool = True
) -> Iterator[Row]:
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError(f"separator must be one character, got {separator!r}.")
    for number, line in lines:
        cells = split_blanks(line) if separator == " " else line.rstrip("\n").split(separator)
        if separator == " " and len(cells) == 1:  # Pasted text may have only no-break spaces.
            cells = split_blanks(line.replace("\xa0", " "))
        if quotes and '"' in line:
            cells = _unquoted(path, (number, line), lines, separator, cells)
        if " " in line or '"' in line or (separator != "\t" and "\t" in line):
            cells = [cell.strip(BLANKS) for cell in cells]
        if any(cells) and not (number == 1 and line.lower().startswith("sep=")):
            yield number, cells


def _unquoted(
    path: PathName, first: Line, lines: Iterator[Line], separator: str, literal: list[str]
) -> list[str]:
    number, text = first
    if separator == " ":
        text = text.replace("\t", " ").strip(BLANKS)
    # A quote that is a token, or is in a comment, must not swallow the lines below it.
    stands_alone = is_number(literal[-1]) or text.startswith("#")
    more = () if stands_alone else (line for _, line in islice(lines, _MAX_LINES_IN_CELL))
    record = chain([text], more)
    try:
        return next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if stands_alone:
            return [re.sub(r'^ *"(.+)" *$', r"\1", cell) for cell in literal]
        raise fault(path, f"a quoted cell is not closed properly ({error}).", number) from None
