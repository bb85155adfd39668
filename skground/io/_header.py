"""Find the row that names a table's columns, below any titles and comments."""

import re
import unicodedata
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from skground.io._rows import Row

WORD_NAME = r"(word|token|term|noun|concept|item|lemma|stimulus)s?"
_MAX_ROWS_ABOVE = 50


def name_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: ``Word 1`` is ``word1``."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def find_header(
    rows: list[Row], fit: Callable[[Row], Any], is_data: Callable[[Row], bool] = lambda row: False
) -> Row | None:
    """The first of the best-fitting rows above the data, if any fits.

    ``fit`` says how well a row serves a reader as its header, and is false if it does not at all.
    """
    above = takewhile(lambda row: fit(row) or not is_data(row), rows[:_MAX_ROWS_ABOVE])
    return max(filter(fit, above), key=fit, default=None)
