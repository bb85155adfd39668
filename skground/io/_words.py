"""Read a list of words."""

import re
from typing import Any

from skground.io._cells import read_cells
from skground.io._columns import Columns, cell, find_header
from skground.io._errors import PathName, fault, warn
from skground.io._names import WORD_NAME, name_key
from skground.io._numbers import are_numbers, is_number
from skground.io._rows import Row, open_rows
from skground.io._source import Source
from skground.utils._messages import counted, quoted

_NAME = re.compile(rf"(stimulus|target|cue|prime)?{WORD_NAME}(list)?|stimuli")
_MAX_TITLES = 20
_MIN_WORDS_IN_TITLE = 4


def read_words(path: PathName, **options: Any) -> list[str]:
    """Read words or phrases: one a line, all in one row, or one column of a table.

    Parameters
    ----------
    path : str or path
        Text, CSV, TSV or ``.xlsx``.
    **options
        As in :func:`read_pairs`. ``columns`` is by default the one that is called ``word``,
        ``stimulus``, ``item`` or the like, or else the only one of text.

    Returns
    -------
    list of str
        In the file's order and spelling, with any repeats.

    Raises
    ------
    FormatError
        If the file is damaged, or it is unclear which column holds the words.
    """
    source = Source(path, **options)
    with open_rows(source, min_columns=1) as opened:
        rows = read_cells(source, opened)
    has_numbers = 2 * sum(any(map(is_number, cells)) for _, cells in rows) > len(rows)
    if opened.separator in (" ", ":") and source.separator is None and not has_numbers:
        rows = [(number, [opened.separator.join(cells)]) for number, cells in rows]  # Phrases.
    if len(rows) == 1 and not source.columns:
        rows = [(rows[0][0], [word]) for word in rows[0][1]]
    top = _first_after_titles(rows)
    below = Columns(source, [], rows[top + 1 :] or rows)
    numbers = {i for i in range(len(below.names)) if are_numbers(below.column(i))}

    def is_header(row: Row) -> bool:
        has_name = any(_NAME.fullmatch(name_key(name)) for name in row[1])
        has_text = any(cell(row, i) and not is_number(cell(row, i)) for i in numbers)
        return row is rows[top] and (has_name or (has_text and len(below.names) > 1))

    header = find_header(source, rows[top:], is_header)
    body = rows[rows.index(header) + 1 if header else top :]
    table = Columns(source, header[1] if header else [], body)
    texts = [i for i in range(len(table.names)) if i not in numbers and table.column(i)]
    named = [i for i in table.named(_NAME.pattern) if i in texts]
    if len(found := table.chosen() or named or texts) != 1:
        raise table.refusal("it is unclear which column holds the words.", "the words")
    if not (words := [source.untagged(word) for row in body if (word := cell(row, found[0]))]):
        raise fault(source, "there are no words.")
    # In a plain list, nothing but its length tells a title from a first phrase.
    for number, cells in rows[: top if len(table.names) == 1 else 0]:
        warn(source, f"skipped {quoted(' '.join(cells).strip())} as a title.", number)
    source.report(f"{counted(len(words), 'word')} in {table.labels(found)}")
    return words


def _first_after_titles(rows: list[Row]) -> int:
    """A title is a row of one cell above a wider table, or a sentence above shorter entries."""
    sizes = sorted(sum(map(bool, cells)) for _, cells in rows)
    lengths = sorted(len(" ".join(cells).split()) for _, cells in rows)
    for at, (_, cells) in enumerate(rows[:_MAX_TITLES]):
        filled = list(filter(None, cells))
        n_words = len(" ".join(filled).split())
        is_sentence = n_words >= _MIN_WORDS_IN_TITLE and n_words > 2 * lengths[len(rows) // 2]
        below = rows[at + 1][1] if at + 1 < len(rows) else []
        is_above_header = n_words > 1 and any(_NAME.fullmatch(name_key(each)) for each in below)
        if not (len(filled) == 1 and (sizes[len(rows) // 2] > 1 or is_sentence or is_above_header)):
            return at
    return 0
