"""Read the category of each word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Literal

import pandas as pd

from skground.checks import check_choice
from skground.io._cells import read_cells
from skground.io._errors import PathName, examples, fault, warn
from skground.io._header import WORD_NAME, find_header, name_key
from skground.io._rows import Row, open_rows
from skground.io._table import QUOTING_ADVICE
from skground.io._typed import doubt_title, split_at_colons
from skground.utils._messages import counted, quoted

_WORD = re.compile(rf"{WORD_NAME}|name|exemplar|member|object")
_CATEGORY = re.compile(
    r"(semantic|gold|true)?(category|categories|class|label|group|cluster|type|domain)(name)?"
)
_Entry = tuple[int, str, str]  # The line, the word and its category.


def read_categories(
    path: PathName,
    *,
    layout: Literal["columns", "lists"] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> pd.Series:
    """Read words and their categories from CSV, TSV, space-separated text or ``.xlsx``.

    Words keep their letter case. Categories that differ only in case or a final full stop are one.

    Parameters
    ----------
    path : str or path
    layout : {"columns", "lists"}, optional
        ``"columns"``: a row holds a word, then its category, or ``word#category``; under a header
        such as ``word,category`` they may come in any order, among other columns. ``"lists"``: a
        row holds a category, then its words. By default it is detected.
    encoding, separator, sheet : str, optional
        As in :func:`read_pairs`.

    Returns
    -------
    Series of str
        Named ``category`` and indexed by ``word``, each word once.

    Raises
    ------
    FormatError
        If the file is damaged or ambiguous, or gives a word two categories.
    """
    check_choice("layout", layout, (None, "columns", "lists"))
    with open_rows(path, encoding=encoding, separator=separator, sheet=sheet) as source:
        rows = read_cells(path, source)
    if 2 * sum(len(cells) == 1 and "#" in cells[0][1:] for _, cells in rows) > len(rows):
        rows = [(number, " ".join(cells).rsplit("#", 1)) for number, cells in rows]
    rows = list(split_at_colons(iter(rows)))

    header = find_header(rows, partial(_header_fit, rows))
    body = rows[rows.index(header) + 1 :] if header else _below_titles(path, rows)
    if layout == "lists" or (layout is None and header is None and _are_lists(path, body)):
        doubt_title(path, rows if header else body)
        entries = [(n, word, cells[0]) for n, cells in body for word in cells[1:] if word]
    else:
        entries = list(_in_columns(path, body, header, source.separator))
    lists = [(number, word) for number, word, _ in entries if re.search(r"\w[,;] ?\w", word)]
    if 2 * len(lists) > len(entries):
        cause = f"{quoted(lists[0][1])} looks like several words: give each a cell of its own."
        raise fault(path, cause, lists[0][0])
    return _series(path, entries)


def _header_fit(rows: list[Row], row: Row) -> int:
    """2 for a row that names both columns, and 1 for a first row that names one of them."""
    number, cells = row
    keys = list(map(name_key, cells))
    named = sum(any(map(role.fullmatch, keys)) for role in (_WORD, _CATEGORY))
    if not named or not _is_full(cells):
        return 0
    # In "dog,noun" the second cell is a category, which shows by its coming again.
    below = {each for n, other in rows[:1000] if n > number for each in enumerate(other) if each[1]}
    if not below.isdisjoint(enumerate(cells)):
        return 0
    is_first = number == next(n for n, other in rows if _is_full(other))
    # "noun cat dog" is a list, though "noun" could name a column.
    is_plain = len(cells) == 2 or not {"word", "category"}.isdisjoint(keys)
    return named if named == 2 or (is_first and is_plain) else 0


def _is_full(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1


def _below_titles(path: PathName, rows: list[Row]) -> list[Row]:
    start = next((i for i, (_, cells) in enumerate(rows) if len(cells) > 1), None)
    if start is None:
        cause = f"a row needs a word and its category; found only {quoted(rows[0][1][0])}."
        raise fault(path, cause, rows[0][0])
    for number, cells in rows[:start]:
        warn(path, f"skipped {quoted(cells[0])} as a title.", number)
    return rows[start:]


def _are_lists(path: PathName, rows: list[Row]) -> bool:
    if 2 * sum(len(cells) > 2 for _, cells in rows) <= len(rows):
        return False
    seconds = [cells[1] for _, cells in rows if len(cells) > 1]
    if len(set(seconds)) < len(seconds):
        return False
    if len({len(cells) for _, cells in rows}) > 1:
        return True
    raise fault(
        path,
        "a row may be a category and its words, or a word and its category: "
        "add a header such as word,category, or give the layout as 'lists' or 'columns'.",
    )


def _in_columns(
    path: PathName, rows: list[Row], header: Row | None, separator: str | None
) -> Iterator[_Entry]:
    if header is None:
        word, category = _unnamed_columns(path, rows)
        width = max(2, Counter(len(cells) for _, cells in rows).most_common(1)[0][0])
    else:
        (word, category), width = _named_columns(path, header[1]), len(header[1])
    for number, cells in rows:
        if len(cells) > width and separator in (" ", ","):
            cause = f"{len(cells)} cells where the table has {width}."
            raise fault(path, f"{cause} {QUOTING_ADVICE}", number)
        padded = cells + [""] * width
        yield number, padded[word], padded[category]


def _named_columns(path: PathName, names: list[str]) -> tuple[int, int]:
    keys = list(map(name_key, names))
    # The plainest name wins, so that "word" is preferred to "item" or "name" beside it.
    order = sorted(range(len(keys)), key=lambda i: keys[i] not in ("word", "category"))
    word, category = (
        next((i for i in order if role.fullmatch(keys[i])), None) for role in (_WORD, _CATEGORY)
    )
    others = [i for i, name in enumerate(names) if name and i not in (word, category)]
    if word is not None and category is not None:
        return word, category
    if len(others) != 1:
        raise fault(path, f"name two of the columns {examples(names)} word and category.")
    return (others[0] if word is None else word), (others[0] if category is None else category)


def _unnamed_columns(path: PathName, rows: list[Row]) -> tuple[int, int]:
    """The columns of the word and of the category, which is the one whose cells repeat."""
    pairs = [cells[:2] for _, cells in rows if len(cells) > 1]
    sizes = [Counter(_category_key(pair[i]) for pair in pairs) for i in (0, 1)]
    firsts_repeat = sum(size > 1 for size in sizes[0].values()) > 1
    seconds_differ = len({pair[1] for pair in pairs}) == len(pairs)
    word, category = (1, 0) if firsts_repeat and seconds_differ else (0, 1)
    is_alone = sizes[category][_category_key(pairs[0][category])] == 1
    if len(sizes[category]) == len(pairs) > 2:
        warn(path, "no two words share a category. Each row should hold a word, then its category.")
    elif is_alone and 2 * len(sizes[category]) <= len(pairs) + 1:
        cause = f"read {examples(pairs[0])} as a word and its category, which no other word has."
        warn(path, f"{cause} If it is a header, write it as word,category.", rows[0][0])
    return word, category


def _series(path: PathName, entries: list[_Entry]) -> pd.Series:
    spellings: dict[str, str] = {}
    for label, _ in Counter(label for _, _, label in entries).most_common():
        spellings.setdefault(_category_key(label), label)
    categories: dict[str, str] = {}
    for number, word, label in entries:
        if not word:
            raise fault(path, "the word is missing.", number)
        category = label and spellings[_category_key(label)]
        if category and categories.setdefault(word, category) != category:
            raise fault(
                path,
                f"{quoted(word)} is in both {quoted(categories[word])} and {quoted(category)}. "
                "Keep one or, if the categories come first, add the header category,word.",
                number,
            )
    if not categories:
        raise fault(path, "no word has a category.")
    if bare := [word for _, word, _ in entries if word not in categories]:
        warn(path, f"left out {counted(len(bare), 'word')} with no category: {examples(bare)}.")
    return pd.Series(categories, name="category").rename_axis("word")


def _category_key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label
