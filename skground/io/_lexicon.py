"""Read a lexicon: words and their neighbours."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from skground.io._errors import PathName, fault
from skground.io._formulas import unescape_formula
from skground.io._header import WORD_NAME, find_header, name_key
from skground.io._numbers import is_fraction
from skground.io._rows import Row, open_rows, peek
from skground.io._typed import doubt_title, split_at_colons, typed_word
from skground.utils._messages import quoted

_HEAD = re.compile(rf"({WORD_NAME}|head|headword|source|cue)1?")
_NEIGHBOUR = re.compile(rf"(neighbou?r|synonym|related|relatedword|target)s?\d*|{WORD_NAME}2")


def read_lexicon(
    path: PathName,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> dict[str, list[str]]:
    """Read a lexicon in which each line holds a head word, then its neighbours.

    This is the format of Faruqui et al. (2015). Only spaces and tabs separate its words, which
    keep their letter case. The same rows are read from CSV, TSV or ``.xlsx``, where a word may
    hold spaces and a header such as ``word,neighbour`` picks the columns.

    Parameters
    ----------
    path : str or path
    encoding, separator, sheet : str, optional
        As in :func:`read_pairs`.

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
    with open_rows(
        path, encoding=encoding, separator=separator, sheet=sheet, quotes_among_spaces=False
    ) as source:
        # Further down, "#" is a head like any other, as it is in PPDB.
        body = dropwhile(lambda row: row[1][0].startswith("#"), source.rows)
        sample, rows = peek(split_at_colons(_without_header(path, body)), len)
        if separator is None and source.separator != " ":
            _refuse_lists_in_cells(path, sample)
        if len(sample) > 1 and all(is_fraction(cells[-1]) for _, cells in sample):
            cause = "each row ends in a number. Add a header such as word,neighbour,weight."
            raise fault(path, cause)
        if sample and source.separator == " ":
            doubt_title(path, sample)
        for _, cells in rows:
            if words := [unescape_formula(word) for word in map(typed_word, cells) if word]:
                lexicon.setdefault(words[0], {}).update(dict.fromkeys(words[1:]))
    merged = {head: [word for word in words if word != head] for head, words in lexicon.items()}
    if not any(merged.values()):
        raise fault(path, "no line holds a word followed by its neighbours.")
    return merged


def _without_header(path: PathName, rows: Iterator[Row]) -> Iterator[Row]:
    sample, rows = peek(rows, len)
    if not (header := find_header(sample[:5], _is_header)):
        yield from rows
        return
    head, others = _columns(header[1])
    for number, cells in dropwhile(lambda row: row[0] <= header[0], rows):
        if not any(cells[head[0] : head[0] + 1]):
            raise fault(path, "the head word is missing.", number)
        yield number, [cells[head[0]], *(cell for i, cell in enumerate(cells) if i not in others)]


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
    lists = [row for row in rows if len(row[1]) == 2 and re.search(r"[ ,;|]", row[1][1])]
    if all(len(words) <= 2 for _, words in rows) and 2 * len(lists) > len(rows):
        number, words = lists[0]
        cause = f"{quoted(words[1])} may be one neighbour or several: give each a cell of its own"
        raise fault(path, f"{cause}, or give the separator.", number)
