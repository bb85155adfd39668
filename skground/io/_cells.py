"""Words and lists as people type them."""

import re
import unicodedata
from collections.abc import Iterator

from skground.io._errors import PathName, fault, warn
from skground.io._formulas import unescape_formula
from skground.io._rows import BLANKS, Row, Rows, peek
from skground.io._source import Source
from skground.utils._messages import quoted


def read_cells(source: Source, table: Rows) -> list[Row]:
    """The rows that are no comments, without empty cells at their ends or in a left margin."""
    rows = [(number, _tidied(cells)) for number, cells in table.rows]
    rows = [row for row in rows if row[1] and not _is_comment(row[1], table.separator == " ")]
    if not rows:
        raise fault(source, "the file is empty.")
    margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows)
    return rows if source.columns else [(number, cells[margin:]) for number, cells in rows]


def typed_word(cell: str) -> str:
    """A word as its typist meant it: no outer spaces, and one spelling for an accented letter."""
    return unicodedata.normalize("NFC", cell.strip(BLANKS + "\xa0\u202f\u3000"))


def split_at_colons(rows: Iterator[Row]) -> Iterator[Row]:
    """Take apart ``head: first`` where each row starts so, as in lists typed by hand."""
    sample, rows = peek(rows, len)
    if not all(re.match(r"[^:]+:( |$)", cells[0]) for _, cells in sample):
        return rows
    return (
        (number, [*filter(None, re.split(r":(?: +|$)", cells[0], maxsplit=1)), *cells[1:]])
        for number, cells in rows
    )


def doubt_title(path: PathName, rows: list[Row]) -> None:
    """Warn of a first row that reads like a sentence: among rows of any length, it fits too."""
    (number, cells), *others = rows
    if len(others) > 1 and cells[0].istitle() and not any(row[0].istitle() for _, row in others):
        warn(path, f"read {quoted(' '.join(cells))} as data. Start a title with '# '.", number)


def _tidied(cells: list[str]) -> list[str]:
    cells = [unescape_formula(typed_word(cell)) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_comment(cells: list[str], spaced: bool) -> bool:
    first = cells[0]
    alone = len(cells) == 1 and "#" not in first[1:]
    return first.startswith("# ") or (first == "#" and spaced) or (first[:1] == "#" and alone)
