"""Find the header, the number columns and the data in rows that hold words and numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from skground.io._errors import FormatError, PathName, fault, warn
from skground.io._formulas import unescape_formula
from skground.io._header import find_header, name_key
from skground.io._limits import check_shape
from skground.io._numbers import (
    decimal_mark,
    is_fraction,
    is_missing,
    is_number,
    parse_numbers,
)
from skground.io._rows import Row, Rows, peek
from skground.utils._messages import counted, quoted

QUOTING_ADVICE = "Put quotes round a cell that holds the separator."
_ID_NAME = re.compile(r"id|index|no|nr|row|trial|unnamed0|(item|pair|word|row)(id|no|nr|number)")
_DAMAGED_NUMBER = re.compile(r"^#[A-Z]|(?<![\w.])\d+[.,]\d")
_DATED_TITLE = re.compile(r"[A-Z]\D* (19|20)\d\d")


class Table:
    """The layout of a table, judged from its first rows.

    ``word_name`` matches the ``name_key`` of a column of words. In a table of ``vectors`` the
    other columns may be named by numbers, and a word may start with ``# ``.
    """

    numbers: list[int]
    texts: list[int]

    def __init__(
        self, path: PathName, source: Rows, word_name: str, decimal: str | None, *, vectors: bool
    ) -> None:
        self.path, self.separator, self.vectors = path, source.separator, vectors
        self._word_name = re.compile(word_name)
        sample, self._rows = peek(source.rows, len, budget=20_000)
        if not sample:
            raise fault(path, "the file is empty.")
        check_shape(path, 0, max(2, *(len(cells) for _, cells in sample)) - 1)

        self._find_columns(self._with_numbers(sample))
        header = find_header(list(map(self._unmarked, sample)), self._header_fit, self._starts_data)
        self.has_header = header is not None
        self._start = header[0] + 1 if header else self._skip_titles(sample)
        self.sample = [row for row in sample if self._is_data(row)]
        if not self.sample:
            raise fault(path, "there are no rows below the header.")
        self._find_columns(self._with_numbers(self.sample))
        self.names = self._names(header) if header else [""] * self.width
        self.word_columns = [i for i, name in enumerate(self.names) if self._names_words(name)]
        self.numbers = [i for i in self.numbers if i not in self.word_columns]
        self.decimal = decimal_mark(decimal, (c for i in self.numbers for c in self.column(i)))

    def column(self, index: int) -> list[str]:
        """The first cells of a column."""
        return [cells[index] for _, cells in self.sample if index < len(cells)]

    def label(self, index: int) -> str:
        return self.names[index] or f"column {index + 1}"

    def is_row_id(self, index: int) -> bool:
        """Whether a column of numbers only identifies the rows."""
        cells = self.column(index)
        if self.has_header:
            key = name_key(self.names[index])
            named = _ID_NAME.fullmatch(key) if key else not any(self.names[:index])
            return bool(named) and all(map(str.isdecimal, cells))
        return index == 0 and len(cells) > 2 and _counts_up(cells)

    def rows(self, used: Sequence[int]) -> Iterator[Row]:
        """The data, each row with a cell for every column in ``used``."""
        if self.has_header and (unnamed := [i for i in used[1:] if not self.names[i]]):
            hint = " Are there decimal commas?" if self.separator == "," else ""
            raise fault(self.path, f"column {unnamed[0] + 1} has no name in the header.{hint}")
        needed = self.width if self.separator == " " else max(used) + 1
        for number, cells in filter(self._is_data, self._rows):
            if self.separator is None:  # A workbook stores no empty cells at the end of a row.
                cells = cells + [""] * (needed - len(cells))
            elif len(cells) < needed or any(cells[self.width :]):
                hint = "Is the file cut short?" if len(cells) < needed else QUOTING_ADVICE
                cause = f"{counted(len(cells), 'cell')} where the table has {self.width}. {hint}"
                raise fault(self.path, cause, number)
            yield number, cells

    def values(self, rows: list[Row], columns: list[int], dtype: pa.DataType) -> np.ndarray:
        """The numbers in some rows and columns, as a matrix."""

        def fault_at(position: int, cause: str) -> FormatError:
            row, column = divmod(position, len(columns))
            name = self.names[columns[column]]
            where = quoted(name) if name else columns[column] + 1
            return fault(self.path, f"in column {where}, {cause}", rows[row][0])

        cells = pa.array([cells[i] for _, cells in rows for i in columns], pa.string())
        return parse_numbers(cells, self.decimal, dtype, fault_at).reshape(-1, len(columns))

    def text(self, cell: str) -> str:
        return cell if self.separator in (None, " ") else unescape_formula(cell)

    def _with_numbers(self, rows: list[Row]) -> list[list[str]]:
        found = [cells for _, cells in rows if any(map(is_number, cells))]
        if not found:
            number, cells = rows[-1]
            row = quoted((self.separator or " ").join(cells))
            raise fault(self.path, f"no column holds numbers, as in {row}.", number)
        return [cells for cells in found if not cells[0].startswith("#")] or found

    def _find_columns(self, rows: list[list[str]]) -> None:
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width))
        if self.separator is None:
            self.width = max(widths)
        self.numbers, self.texts = [], []
        for index in range(self.width):
            cells = [row[index] for row in rows if index < len(row) and row[index]]
            numbers = sum(map(is_number, cells))
            texts = len(cells) - numbers - sum(map(is_missing, cells))
            if cells:
                (self.numbers if numbers >= max(texts, 1) else self.texts).append(index)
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
        numbers = list(map(is_number, self._value_cells(cells)))
        if cells[0].startswith("# ") or (cells[0] == "#" and self.separator == " "):
            return not (self.vectors and any(numbers) and len(cells) == self.width)
        return not any(numbers)

    def _is_dated(self, cells: list[str]) -> bool:
        """Whether this is a title such as "Ratings of 2024", which has the shape of a row."""
        return self.separator == " " and _DATED_TITLE.fullmatch(" ".join(cells[:9])) is not None

    def _is_whole(self, cells: list[str]) -> bool:
        return all(map(is_number, self._value_cells(cells))) and not self._is_dated(cells)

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
        texts = [cell for cell in filled if not is_number(cell) and not is_missing(cell)]
        if not filled or (not texts and any(map(is_fraction, filled))):
            return False
        if named:
            return bool(texts) or named > 1 or (self.vectors and len(set(filled)) == len(filled))
        if not texts:
            return self.vectors and _counts_up(filled) and (len(filled) > 2 or not cells[0])
        damaged = len(values) == 1 and _DAMAGED_NUMBER.search(values[0])
        return 2 * len(texts) > len(filled) and not damaged and not any(map(is_fraction, filled))

    def _skip_titles(self, rows: list[Row]) -> int:
        for number, cells in rows:
            if self._is_comment(cells):
                continue
            values = self._value_cells(cells)
            fits = len(cells) == self.width and sum(map(bool, cells)) > 1
            is_row = fits or any(map(is_fraction, values)) or self._is_whole(cells)
            if is_row and not self._is_dated(cells):
                return number
            warn(self.path, f"skipped {quoted(' '.join(cells).strip())} as a title.", number)
        return 0

    def _names(self, header: Row) -> list[str]:
        names = header[1]
        if len(names) == self.width - 1 and self.numbers[-1:] == [len(names)]:
            # R's write.table leaves out the name of the first column, which labels the rows.
            words_first = self.numbers[0] <= 1 and not any(map(self._names_words, names))
            if _counts_up(self.column(0)) or (words_first and self.separator != ","):
                names = ["", *names]
        self.width = max(self.width, len(names))
        return [self.text(name) for name in names] + [""] * (self.width - len(names))


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(i) for i in range(start, start + len(cells))] for start in (0, 1))
