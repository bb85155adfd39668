"""Read a lexicon: words and their neighbours."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from skground.io._cells import doubt_title, split_at_colons, typed_word
from skground.io._columns import Columns, cell, find_header
from skground.io._errors import PathName, fault, leave_out
from skground.io._formulas import unescape_formula
from skground.io._names import WORD_NAME, name_key
from skground.io._numbers import is_fraction
from skground.io._rows import Row, open_rows, peek
from skground.io._source import Source
from skground.utils._messages import counted, quoted

_HEAD = re.compile(rf"({WORD_NAME}|head|headword|source|cue)1?")
_NEIGHBOUR = re.compile(rf"(neighbou?r|synonym|related|relatedword|target)s?\d*|{WORD_NAME}2")


def read_lexicon(
    path: PathName, *, joined_by: str | None = None, **options: Any
) -> dict[str, list[str]]:
    """Read a lexicon in which each line holds a head word, then its neighbours.

    This is the format of Faruqui et al. (2015). Only spaces and tabs separate its words, which
    keep their letter case. The same rows are read from CSV, TSV or ``.xlsx``, where a word may
    hold spaces and a header such as ``word,neighbour`` picks the columns.

    Parameters
    ----------
    path : str or path
    joined_by : str, optional
        What stands between neighbours that share a cell, such as ``"/"``.
    **options
        As in :func:`read_pairs`. ``columns`` are the head, and then the neighbours.

    Returns
    -------
    dict
        Each head's neighbours in the file's order, without repeats or the head itself. The lines of
        a repeated head are merged.

    Raises
    ------
    FormatError
        If the file is damaged or ambiguous.
    """
    lexicon: dict[str, dict[str, None]] = {}
    with open_rows(source := Source(path, **options), quotes_among_spaces=False) as opened:
        # Further down, "#" is a head like any other, as it is in PPDB.
        body = dropwhile(lambda row: row[1][0].startswith("#"), opened.rows)
        sample, rows = peek(split_at_colons(_chosen_cells(source, body)), len)
        if joined_by is None and source.separator is None:
            _refuse_lists_in_cells(path, sample)
        if len(sample) > 1 and all(is_fraction(cells[-1]) for _, cells in sample):
            cause = "each row ends in a number, which may be a weight."
            raise Columns(source, [], sample).refusal(cause, "the head and its neighbours")
        if sample and opened.separator == " ":
            doubt_title(path, sample)
        for _, cells in rows:
            if joined_by:
                cells[1:] = joined_by.join(cells[1:]).split(joined_by)
            if words := [source.untagged(unescape_formula(w)) for w in map(typed_word, cells) if w]:
                lexicon.setdefault(words[0], {}).update(dict.fromkeys(words[1:]))
    merged = {head: [word for word in words if word != head] for head, words in lexicon.items()}
    if not any(merged.values()):
        raise fault(path, "no line holds a word followed by its neighbours.")
    source.report(f"{counted(len(merged), 'word')}, each followed by its neighbours")
    return merged


def _chosen_cells(source: Source, rows: Iterator[Row]) -> Iterator[Row]:
    sample, rows = peek(rows, len)
    header = find_header(source, sample[:5], _is_header) if sample else None
    chosen = Columns(source, header[1] if header else [], sample).chosen()
    body = [row for row in rows if row[0] > header[0]] if header else rows
    if not (chosen or (header and _is_header(header))):
        return iter(body)
    heads, others = _columns(header[1]) if header else ([], set())
    picked = []
    for row in body:
        indices = chosen or [heads[0], *(i for i in range(len(row[1])) if i not in others)]
        picked.append((row[0], [cell(row, i) for i in indices]))
    blank = [number for number, cells in picked if any(cells) and not cells[0]]
    leave_out(source, blank, len(picked), "without a head word")
    return (row for row in picked if row[1][0])


def _columns(names: list[str]) -> tuple[list[int], set[int]]:
    """The columns that are named as heads, and all that are named as anything but neighbours."""
    keys = list(map(name_key, names))
    heads = [i for i, key in enumerate(keys) if _HEAD.fullmatch(key)]
    return heads, {i for i, key in enumerate(keys) if key and not _NEIGHBOUR.fullmatch(key)}


def _is_header(row: Row) -> bool:
    """A header is mostly known names; a real entry for "word" or "head" is not."""
    heads, others = _columns(row[1])
    has_neighbours = any(_NEIGHBOUR.fullmatch(name_key(name)) for name in row[1])
    return bool(heads) and has_neighbours and len(others) <= len(row[1]) // 2 + 1


def _refuse_lists_in_cells(path: PathName, sample: list[Row]) -> None:
    rows = [(number, words) for number, cells in sample if (words := list(filter(None, cells)))]
    lists = [row for row in rows if len(row[1]) == 2 and re.search(r"[ ,;|/]", row[1][1])]
    if all(len(words) <= 2 for _, words in rows) and 2 * len(lists) > len(rows):
        number, words = lists[0]
        cause = f"{quoted(words[1])} may be one neighbour or several."
        advice = "Give joined_by to split it, or the separator to keep it whole."
        raise fault(path, f"{cause} {advice}", number)
