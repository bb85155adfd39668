"""Find the header, the number columns and the data in rows that hold words and numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from skground.io._columns import Columns, cell, find_header
from skground.io._errors import FormatError, fault, leave_out, warn
from skground.io._formulas import unescape_formula
from skground.io._limits import check_shape
from skground.io._names import counts_up, name_key
from skground.io._numbers import (
    are_numbers,
    decimal_mark,
    is_fraction,
    is_missing,
    is_number,
    listed_numbers,
    parse_numbers,
)
from skground.io._rows import Row, Rows, peek
from skground.io._source import Source
from skground.utils._messages import counted, quoted

QUOTING_ADVICE = "Put quotes round a cell that holds the separator."
_DAMAGED_NUMBER = re.compile(r"^#[A-Z]|(?<![\w.])\d+[.,]\d")
_DATED_TITLE = re.compile(r"[A-Z]\D* (19|20)\d\d")
# No real row counts up for so long.
_MIN_NUMBERED_COLUMNS = 8


def read_numbers(
    table: Columns, rows: list[Row], columns: Sequence[int], dtype: pa.DataType
) -> np.ndarray:
    """The numbers in some rows and columns, as a matrix, with NaN for an empty cell."""

    def fault_at(position: int, cause: str) -> FormatError:
        row, column = divmod(position, len(columns))
        return fault(table.source, f"in {table.labels([columns[column]])}, {cause}", rows[row][0])

    blanks = [""] * (max(columns) + 1)
    whole = (cells + blanks[len(cells) :] for _, cells in rows)
    cells = pa.array([each[i] for each in whole for i in columns], pa.string())
    sample = (cell(row, i) for row in table.sample[: 1 + 20_000 // len(columns)] for i in columns)
    decimal = decimal_mark(table.source.decimal, sample)
    return parse_numbers(cells, decimal, dtype, fault_at).reshape(-1, len(columns))


class Table(Columns):
    """The layout of a table, judged from its first rows.

    ``word_name`` matches the ``name_key`` of a column of words. In a table of ``vectors``, a cell
    may hold a whole vector, and a word may start with ``# ``.
    """

    numbers: list[int]
    texts: list[int]

    def __init__(self, source: Source, rows: Rows, word_name: str, *, vectors: bool) -> None:
        self.source, self.separator, self.vectors = source, rows.separator, vectors
        self._word_name = re.compile(word_name)
        sample, self._rows = peek(rows.rows, len, budget=20_000)
        if not sample:
            raise fault(source, "the file is empty.")
        check_shape(source, 0, max(2, *(len(cells) for _, cells in sample)) - 1)

        self._find_columns(sample)
        unmarked = list(map(self._unmarked, sample))
        header = find_header(source, unmarked, self._header_fit, self._starts_data)
        self.has_header = header is not None
        self._start = header[0] + 1 if header else self._skip_titles(sample)
        self.sample = [row for row in sample if self._is_data(row)]
        if not self.sample:
            raise fault(source, "there are no rows below the header.")
        self._find_columns(self.sample)
        self.names = self._names(header) if header else [""] * self.width

    def rows(self, words: list[int], values: list[int], ragged: bool = False) -> Iterator[Row]:
        """The rows that have their words. Unless ``ragged``, each has all the values too."""
        unnamed = [i for i in values if self.has_header and not self.names[i]]
        if unnamed and not self.source.columns:
            hint = " Are there decimal commas?" if self.separator == "," else ""
            raise self.refusal(f"column {unnamed[0] + 1} has no name.{hint}", "those that you want")
        needed = self.width if self.separator == " " else max(words + values) + 1
        # A workbook stores no empty cells at the end of a row.
        needed = 0 if ragged or self.separator is None else needed
        blank, count = [], 0
        for count, row in enumerate(filter(self._is_data, self._rows), 1):  # noqa: B007
            number, cells = row
            if not self.vectors and _is_summary(row, words):
                continue
            if not all(cell(row, i) for i in words):
                blank += [number] if any(cell(row, i) for i in words + values) else []
            elif len(cells) < needed or (
                not ragged and self.separator and any(cells[self.width :])
            ):
                hint = "Is the file cut short?" if len(cells) < needed else QUOTING_ADVICE
                cause = f"{counted(len(cells), 'cell')} where the table has {self.width}. {hint}"
                raise fault(self.source, cause, number)
            else:
                yield row
        leave_out(self.source, blank, count, "without a word")

    def text(self, cell: str) -> str:
        return cell if self.separator in (None, " ") else unescape_formula(cell)

    def _is_value(self, cell: str) -> bool:
        return is_number(cell) or (self.vectors and bool(listed_numbers(cell[:200])))

    def _find_columns(self, sample: list[Row]) -> None:
        rows = [cells for _, cells in sample if any(map(self._is_value, cells))]
        if not rows:
            shown = Columns(self.source, [], sample[-1:])
            cause = "no column holds numbers. If the cells are not told apart, give the separator."
            raise shown.refusal(cause, "the words and then the values")
        rows = [cells for cells in rows if not cells[0].startswith("#")] or rows
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width))
        if self.separator is None:
            self.width = max(widths)
        self.numbers, self.texts = [], []
        for index in range(self.width):
            if cells := [row[index] for row in rows if index < len(row) and row[index]]:
                (self.numbers if are_numbers(cells, self._is_value) else self.texts).append(index)
        self._values = self.numbers if self.texts else self.numbers[1:]

    def _value_cells(self, cells: list[str]) -> list[str]:
        return [cells[i] if i < len(cells) else "" for i in self._values]

    def _names_words(self, cell: str) -> bool:
        return len(cell) < 40 and self._word_name.fullmatch(name_key(cell)) is not None

    def _is_data(self, row: Row) -> bool:
        return row[0] >= self._start and not self._is_comment(row[1])

    def _is_comment(self, cells: list[str]) -> bool:
        if not cells[0].startswith("#"):
            return False
        numbers = list(map(self._is_value, self._value_cells(cells)))
        if cells[0].startswith("# ") or (cells[0] == "#" and self.separator == " "):
            return not (self.vectors and any(numbers) and len(cells) == self.width)
        return not any(numbers)

    def _is_dated(self, cells: list[str]) -> bool:
        """Whether this is a title such as "Ratings of 2024", which has the shape of a row."""
        return self.separator == " " and _DATED_TITLE.fullmatch(" ".join(cells[:9])) is not None

    def _is_whole(self, cells: list[str]) -> bool:
        return all(map(self._is_value, self._value_cells(cells))) and not self._is_dated(cells)

    def _starts_data(self, row: Row) -> bool:
        return self._is_whole(row[1]) and not self._is_comment(row[1])

    def _unmarked(self, row: Row) -> Row:
        """The row without a ``#`` that only marks it as a header."""
        number, cells = row
        is_marked = self.separator == " " and cells[0] == "#" and len(cells) > self.width
        return number, cells[1:] if is_marked else cells

    def _header_fit(self, row: Row) -> tuple[bool, int] | None:
        """A row that names the words wins, and then the fullest, not one of group names above."""
        cells = row[1]
        named = sum(map(self._names_words, cells))
        if not self._is_header(cells, named) or (not named and self._is_comment(cells)):
            return None
        filled = sum(map(bool, cells))
        return named > 0, min(filled, len(self.numbers) + len(self.texts)) if named else filled

    def _is_header(self, cells: list[str], named: int) -> bool:
        if self.separator == " " and len(cells) not in (self.width, self.width - 1):
            return False
        if len(cells) == self.width - 1 and self._values[-1:] == [len(cells)] and len(cells) > 1:
            cells = ["", *cells]  # As R writes it.
        values = [cell for cell in self._value_cells(cells) if not self._names_words(cell)]
        filled = list(filter(None, values))
        texts = [cell for cell in filled if not self._is_value(cell) and not is_missing(cell)]
        if not texts:
            return bool(filled) and self._are_names(filled, cells, named)
        damaged = len(values) == 1 and _DAMAGED_NUMBER.search(values[0])
        is_mostly_text = 2 * len(texts) > len(filled) and not any(map(is_fraction, filled))
        return named > 0 or (is_mostly_text and not damaged)

    def _are_names(self, numbers: list[str], cells: list[str], named: int) -> bool:
        """Whether numbers name the columns, as in ``word,0,1,2``, and are no word's values."""
        if any(map(is_fraction, numbers)) or len(set(numbers)) < len(numbers):
            return False
        if {"word" if self.vectors else "word1"} & set(map(name_key, cells)):
            return True
        has_corner = named >= 2 - self.vectors or not cells[0]
        if counts_up(numbers):
            return len(numbers) >= (1 + bool(cells[0]) if has_corner else _MIN_NUMBERED_COLUMNS)
        rises = len(numbers) > 1 and all(map(str.isdecimal, numbers))
        rises = rises and all(a < b for a, b in pairwise(map(int, numbers)))
        if named and has_corner and rises and self.source.header is None:
            cause = f"{quoted(' '.join(cells))} may be a header or data."
            raise fault(self.source, f"{cause} Give header, as true or false.")
        return False

    def _skip_titles(self, rows: list[Row]) -> int:
        for number, cells in rows:
            if self._is_comment(cells):
                continue
            values = self._value_cells(cells)
            fits = len(cells) == self.width and sum(map(bool, cells)) > 1
            is_row = fits or any(map(is_fraction, values)) or self._is_whole(cells)
            if is_row and not self._is_dated(cells):
                return number
            warn(self.source, f"skipped {quoted(' '.join(cells).strip())} as a title.", number)
        return 0

    def _names(self, header: Row) -> list[str]:
        names = header[1]
        if len(names) == self.width - 1 and self.numbers[-1:] == [len(names)]:
            # R's write.table leaves out the name of the first column, which labels the rows.
            words_first = self.numbers[0] <= 1 and not any(map(self._names_words, names))
            if counts_up(self.column(0)) or (words_first and self.separator != ","):
                names = ["", *names]
        self.width = max(self.width, len(names))
        return [self.text(name) for name in names] + [""] * (self.width - len(names))


def _is_summary(row: Row, words: list[int]) -> bool:
    """Whether the row's only text, where its words would be or before them, is such as "Total"."""
    texts = [text.lower().strip(":") for text in row[1][: max(words) + 1] if text]
    return len(texts) == 1 and texts[0] in ("total", "sum", "mean", "average")
