"""Read the text format of word2vec, GloVe and fastText: a word, then its numbers."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from skground.io._errors import FormatError, PathName, fault, leave_out, warn
from skground.io._files import Line
from skground.io._limits import check_shape
from skground.io._numbers import decimal_mark, is_fraction, is_number, parse_numbers
from skground.io._rows import BLANKS, split_blanks
from skground.io._selection import Selection
from skground.utils._messages import counted, printable, quoted

COUNT_HEADER = r"[ \t]*(0|[1-9][0-9]{0,30})[ \t]+([0-9]{1,30})[ \t\r]*(?:\n|$)"
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+ ")
_NUMBER_STARTS = frozenset("-.0123456789")


def has_count_header(sample: list[Line]) -> bool:
    lines = [line for _, line in sample[:50] if not line.startswith("#")]
    return bool(lines and re.match(COUNT_HEADER, lines[0]))


def is_labelled_table(sample: list[Line], has_header: bool | None) -> bool:
    """Whether space-separated rows have named columns or quoted words, as R and pandas write."""
    rows = [split_blanks(line) for _, line in sample[:50] if not line.startswith("#")]
    if not (rows := list(filter(None, rows))) or has_count_header(sample):
        return False
    if has_header or all(re.fullmatch(r'".+"', cells[0]) for cells in rows[-3:]):
        return True
    width = _trailing_numbers(rows[-1])
    numbered = [str(i) for i in range(width)]
    above = takewhile(lambda cells: not any(map(is_fraction, cells)), rows[:-1])
    return has_header is None and any(
        len(cells) - width in (0, 1)
        and (not any(map(is_number, cells)) or (width > 2 and cells[-width:] == numbered))
        for cells in above
    )


def read_word2vec_text(
    sample: list[Line], lines: Iterator[Line], selection: Selection
) -> pd.DataFrame:
    path = selection.source
    start, claimed, dimensions = _find_layout(path, sample)
    cells = (cell for _, line in sample[-5:] for cell in split_blanks(line)[-dimensions:][:100])
    parser = _Parser(path, dimensions, decimal_mark(path.decimal, cells))
    rows = parser.rows(line for line in lines if line[0] >= start)

    # Arrow parses without the GIL. Only a few batches are ever held as text.
    workers = min(4, os.cpu_count() or 1)
    pending: deque[Future[np.ndarray]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for batch in selection.batches(rows, dimensions):
            pending.append(pool.submit(parser.values, batch))
            if len(pending) > workers:
                selection.add(pending.popleft().result())
        for future in pending:
            selection.add(future.result())
    parser.check_end()
    leave_out(path, parser.blank, selection.rows_seen + len(parser.blank), "without a word")
    if claimed is not None:
        selection.check_count(claimed, len(parser.blank))
    return selection.frame(dimensions)


def _find_layout(path: PathName, sample: list[Line]) -> tuple[int, int | None, int]:
    """The first line of data, the number of rows that a header claims, and the dimensions."""
    rows = [(number, split_blanks(line)) for number, line in sample[:50]]
    widths = [_trailing_numbers(cells) for _, cells in rows]
    counts = Counter(filter(None, widths))
    if not counts:
        cause = f"expected a word and then numbers, found {quoted(sample[-1][1].strip())}."
        raise fault(path, cause, sample[-1][0])
    dimensions = max(counts, key=lambda width: (counts[width], width))

    # In a file of "12 5", "13 6" and so on, the first line is a vector like the others.
    all_counts = all(re.match(COUNT_HEADER, line) for _, line in sample[:3]) and len(sample) > 1

    for position, ((number, cells), width) in enumerate(zip(rows, widths, strict=True)):
        line = sample[position][1]
        if (header := re.match(COUNT_HEADER, line)) and (cells[1] == "1" or not all_counts):
            claimed, stated = map(int, header.groups())
            check_shape(path, claimed, stated)
            below = rows[position + 1 :]
            if below and dimensions != stated and all(len(c) == dimensions + 1 for _, c in below):
                cause = f"{counted(dimensions, 'value')}, but the header says {stated}."
                raise fault(path, cause, below[0][0])
            return number + 1, claimed, stated
        # Some tools add a third count, such as that of the corpus's tokens.
        is_counts = len(cells) == 3 and all(map(str.isdecimal, cells)) and not position
        if is_counts and int(cells[1]) == dimensions and "." in sample[-1][1]:
            return number + 1, int(cells[0]), dimensions
        if line.startswith("#") and width < dimensions:
            continue
        if 2 * width > dimensions or any(map(is_fraction, cells[1:2])):
            if all(is_fraction(cells[0]) for _, cells in rows[position:]):
                cause = "each row starts with a fraction, where its word should be."
                raise fault(path, f"{cause} If the words are in another file, give words_file.")
            return number, None, dimensions
        warn(path, f"skipped {quoted(line.strip())} as a title.", number)
    return 0, None, dimensions


def _trailing_numbers(cells: list[str]) -> int:
    return sum(1 for _ in takewhile(is_number, reversed(cells[1:])))


def _is_phrase(parts: list[str], values: list[str]) -> bool:
    """Whether these tokens are one word, as "route 66" is, and not a word and stray values."""
    numbers = list(filter(is_number, parts[1:]))
    return not numbers or (all(map(str.isdecimal, numbers)) and all(map(is_fraction, values)))


class _Parser:
    def __init__(self, path: PathName, dimensions: int, decimal: str) -> None:
        self.path, self.dimensions, self.decimal = path, dimensions, decimal
        self._last: Line = (0, "\n")
        self.blank: list[int] = []

    def rows(self, lines: Iterator[Line]) -> Iterator[tuple[str, Line]]:
        """Each line's word, and the text of its values."""
        for self._last in lines:
            number, line = self._last
            word, _, values = line.partition(" ")
            values = values.rstrip(BLANKS)
            # The word ends at the first space if a fraction follows, or just enough tokens do.
            is_plain = _FRACTION.match(values) or values.count(" ") == self.dimensions - 1
            if (
                is_plain
                and values[:1] in _NUMBER_STARTS
                and word[:1] not in "#"
                and "\t" not in word
            ):
                yield word, (number, values)
            elif row := self._split(number, line):
                yield row

    def _split(self, number: int, line: str) -> tuple[str, Line] | None:
        cells = split_blanks(line)
        parts, values = cells[: -self.dimensions], cells[-self.dimensions :]
        # "# 0.1 0.2" is the vector of "#", and "# 0.1" may be what is left of it.
        is_row = any(map(is_fraction, cells[1:2])) or (parts and all(map(is_number, values)))
        if line.startswith("#") and not is_row:
            return None
        if len(cells) == self.dimensions and line[0] in BLANKS and is_number(cells[0]):
            self.blank.append(number)
            return None
        if not parts or (len(parts) > 1 and not _is_phrase(parts, values)):
            raise self._wrong_length(number, len(cells) - 1)
        word = re.match(rf"[ \t]*((?:[^ \t]+[ \t]+){{{len(parts) - 1}}}[^ \t]+)", line)
        return word[1] if word else parts[0], (number, " ".join(values))

    def values(self, batch: list[Line]) -> np.ndarray:
        def fault_at(position: int, cause: str) -> FormatError:
            return fault(self.path, cause, batch[position // self.dimensions][0])

        texts = [text if text.isascii() else printable(text) for _, text in batch]
        rows = pc.ascii_split_whitespace(pa.array(texts, pa.string()))
        lengths = pc.list_value_length(rows).to_numpy()
        if (wrong := lengths != self.dimensions).any():
            raise self._wrong_length(batch[wrong.argmax()][0], lengths[wrong][0])
        return parse_numbers(rows.flatten(), self.decimal, pa.float32(), fault_at)

    def _wrong_length(self, number: int, length: int) -> FormatError:
        hint = " Is the file cut short?" if length < self.dimensions else ""
        return fault(self.path, f"{counted(length, 'value')}, not {self.dimensions}.{hint}", number)

    def check_end(self) -> None:
        """Warn of a cut inside the last number, which leaves a line that is otherwise whole."""
        number, line = self._last
        if not line.endswith("\n") and number not in self.blank:
            self._split(number, line)  # Raises if values are missing, even of an unwanted word.
        *others, last = [len(cell.lstrip("-")) for cell in line.split(" ")[-self.dimensions :]]
        if line[-1] not in BLANKS and others and 2 * sum(last < n for n in others) > len(others):
            cause = "the file ends in a short number and no line end. It may be cut short."
            warn(self.path, cause, number)
