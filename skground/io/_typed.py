"""Words and lists as people type them."""

import re
import unicodedata
from collections.abc import Iterator

from skground.io._errors import PathName, warn
from skground.io._rows import BLANKS, Row, peek
from skground.utils._messages import quoted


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
