"""Read the category of each word."""

import re
import unicodedata
from collections import Counter
from functools import partial
from typing import Any, Literal

import pandas as pd

from skground.checks import check_choice
from skground.io._cells import doubt_title, read_cells, split_at_colons
from skground.io._columns import Columns, cell, find_header
from skground.io._errors import PathName, examples, fault, leave_out, warn
from skground.io._names import WORD_NAME, is_id, name_key
from skground.io._rows import Row, open_rows
from skground.io._source import Source
from skground.io._table import QUOTING_ADVICE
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
    repeats: Literal["error", "first", "drop"] = "error",
    **options: Any,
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
    repeats : {"error", "first", "drop"}, default="error"
        What to do with a word that is in several categories: keep its first, or leave it out.
    **options
        As in :func:`read_pairs`. ``columns`` are the word and the category.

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
    check_choice("repeats", repeats, ("error", "first", "drop"))
    with open_rows(source := Source(path, **options)) as opened:
        rows = read_cells(source, opened)
    if 2 * sum(len(cells) == 1 and "#" in cells[0][1:] for _, cells in rows) > len(rows):
        rows = [(number, " ".join(cells).rsplit("#", 1)) for number, cells in rows]
    rows = list(split_at_colons(iter(rows)))

    header = find_header(source, rows, partial(_header_fit, rows))
    body = rows[rows.index(header) + 1 :] if header else _below_titles(path, rows)
    if layout == "lists" or (not (layout or header or source.columns) and _are_lists(path, body)):
        doubt_title(path, rows if header else body)
        entries = [(n, word, cells[0]) for n, cells in body for word in cells[1:] if word]
        origin = "each row a category and its words"
    else:
        table = Columns(source, header[1] if header else [], body)
        word, category = _columns(table, body)
        _check_widths(path, body, header, opened.separator)
        entries = [(row[0], cell(row, word), cell(row, category)) for row in body]
        origin = f"from {table.labels([word, category])}"
    lists = [(number, word) for number, word, _ in entries if re.search(r"\w[,;] ?\w", word)]
    if 2 * len(lists) > len(entries):
        cause = f"{quoted(lists[0][1])} looks like several words: give each a cell of its own."
        raise fault(path, cause, lists[0][0])
    found = _series(path, [(n, source.untagged(w), label) for n, w, label in entries], repeats)
    source.report(f"{counted(len(found), 'word')} in {found.nunique():,} categories, {origin}")
    return found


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


def _check_widths(path: PathName, rows: list[Row], header: Row | None, separator: Any) -> None:
    widths = Counter(len(cells) for _, cells in ([header] if header else rows))
    width = max(2, widths.most_common(1)[0][0])
    for number, cells in rows if separator in (" ", ",") else ():
        if len(cells) > width:
            cause = f"{len(cells)} cells where the table has {width}."
            raise fault(path, f"{cause} {QUOTING_ADVICE}", number)


def _columns(table: Columns, rows: list[Row]) -> list[int]:
    """The columns of the word and of the category."""
    found = table.chosen()
    usable = [i for i, n in enumerate(table.names) if not is_id(n, table.column(i), i == 0)]
    if not found and not any(table.names):
        pair = usable[:2] if len(usable) > 1 else [0, 1]
        cells = [(row[0], [cell(row, i) for i in pair]) for row in rows if cell(row, pair[1])]
        return [pair[i] for i in _unnamed_columns(table.source, cells)] if cells else pair
    if not found:
        # The plainest name wins, so that "word" is preferred to "item" or "name" beside it.
        roles = ("word", _WORD.pattern), ("category", _CATEGORY.pattern)
        named = [table.named(plain) or table.named(role) for plain, role in roles]
        others = [i for i in usable if table.names[i] and i not in named[0] + named[1]]
        found = (named[0] or others) + (named[1] or others) if any(named) else others
    if len(found) != 2:
        raise table.refusal("it is unclear which columns to read.", "the word and the category")
    return found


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
        warn(path, f"{cause} If it is a header, give header as true.", rows[0][0])
    return word, category


def _series(path: PathName, entries: list[_Entry], repeats: str) -> pd.Series:
    spellings: dict[str, str] = {}
    for label, _ in Counter(label for _, _, label in entries).most_common():
        spellings.setdefault(_category_key(label), label)
    blank = [number for number, word, label in entries if label and not word]
    leave_out(path, blank, len(entries), "without a word")
    categories, several = dict[str, str](), set()
    for number, word, label in (entries := [entry for entry in entries if entry[1]]):
        category = label and spellings[_category_key(label)]
        if category and categories.setdefault(word, category) != category:
            several.add(word)
            if repeats == "error":
                both = f"is in both {quoted(categories[word])} and {quoted(category)}."
                advice = "Give repeats as 'first' or 'drop'."
                raise fault(path, f"{quoted(word)} {both} {advice}", number)
    if not categories:
        raise fault(path, "no word has a category.")
    if bare := [word for _, word, _ in entries if word not in categories]:
        warn(path, f"left out {counted(len(bare), 'word')} with no category: {examples(bare)}.")
    series = pd.Series(categories, name="category").rename_axis("word")
    return series.drop(list(several)) if repeats == "drop" else series


def _category_key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label
