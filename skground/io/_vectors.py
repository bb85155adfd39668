"""Read word vectors from any supported format."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from skground.checks import check_choice, check_count
from skground.io._arrays import read_npz, read_parquet
from skground.io._errors import PathName, examples, fault, warn
from skground.io._files import open_bytes, open_lines, read_head, suffixes
from skground.io._limits import check_shape
from skground.io._rows import Rows, find_separator, peek, split_lines
from skground.io._selection import Selection, Words, batch_rows
from skground.io._vector_table import read_vector_table
from skground.io._word2vec_binary import is_word2vec_binary, read_word2vec_binary
from skground.io._word2vec_text import has_count_header, is_labelled_table, read_word2vec_text
from skground.io._workbook import WORKBOOKS, open_sheet
from skground.utils._messages import counted

Repeats = Literal["warn", "keep", "first", "error"]
_ARRAY_READERS = {".parquet": read_parquet, ".pq": read_parquet, ".npz": read_npz}


def read_vectors(
    path: PathName,
    *,
    words: Words | None = None,
    limit: int | None = None,
    repeats: Repeats = "warn",
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read word vectors, or a table of named attributes.

    The formats are word2vec text and binary, GloVe, fastText ``.vec``, CSV, TSV, ``.xlsx``,
    Parquet and ``.npz``. A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is decompressed. Words
    are kept exactly as written: ``Apple`` is not ``apple``, and ``nan`` and ``007`` are words.

    Parameters
    ----------
    path : str or path
    words : iterable of str, or function, optional
        Keep only these words, or those for which the function is true, in the file's order. The
        numbers of other words are not parsed, which saves time and memory.
    limit : int, optional
        Look at the file's first ``limit`` rows only.
    repeats : {"warn", "keep", "first", "error"}, default="warn"
        What to do with a word that has several rows. ``"keep"`` keeps them all: use it for a visual
        view, which has a row for each picture. ``"first"`` keeps the first, as gensim does;
        ``"warn"`` does so too, and says what it left out.
    encoding, separator, decimal, sheet : str, optional
        As in :func:`read_pairs`.

    Returns
    -------
    DataFrame of float32
        Indexed by ``word``. Columns have the file's names for them, or else 0, 1, ...

    Raises
    ------
    FormatError
        If the file is damaged, ambiguous or over a stated limit.

    Warns
    -----
    FormatWarning
        If rows or columns are left out, a header's row count is wrong, or a vector has values that
        are missing or infinite. A row that is all NaN is a word with no vector, and is no fault.
    """
    check_choice("repeats", repeats, get_args(Repeats))
    if limit is not None:
        check_count("limit", limit)
    if isinstance(words, str):
        raise TypeError(f"words must be a collection of words, such as [{words!r}].")
    selection = Selection(words, limit, keep_repeats=repeats == "keep")
    vectors = _read(path, selection, encoding, separator, decimal, sheet)
    if not selection.rows_seen:
        raise fault(path, "the file holds no vectors.")
    if selection.repeats and repeats == "error":
        raise fault(path, _describe_repeats(selection.repeats))
    if selection.repeats and repeats == "warn":
        warn(path, f"kept each word's first row only, as {_describe_repeats(selection.repeats)}")
    _warn_of_gaps(path, vectors)
    return vectors


def _read(
    path: PathName,
    selection: Selection,
    encoding: str | None,
    separator: str | None,
    decimal: str | None,
    sheet: str | None,
) -> pd.DataFrame:
    suffix = suffixes(path)[0]
    if suffix in WORKBOOKS:
        with open_sheet(path, sheet) as rows:
            return read_vector_table(path, Rows(rows, None), selection, decimal)
    with open_bytes(path) as file:
        if suffix in _ARRAY_READERS:
            return _ARRAY_READERS[suffix](path, file, selection)
        if is_word2vec_binary(path, read_head(path, file)):
            return read_word2vec_binary(path, file, selection, encoding)
    with open_lines(path, encoding) as lines:
        sample, lines = peek(lines, len)
        if not sample:
            raise fault(path, "the file is empty.")
        separator = separator or (" " if has_count_header(sample) else find_separator(sample))
        if separator == " ":
            check_shape(path, 0, max(1, *(len(line.split()) - 1 for _, line in sample)))
            if not is_labelled_table(sample):
                return read_word2vec_text(path, sample, lines, selection, decimal)
        source = Rows(split_lines(path, lines, separator), separator)
        return read_vector_table(path, source, selection, decimal)


def _warn_of_gaps(path: PathName, vectors: pd.DataFrame) -> None:
    values, size = vectors.to_numpy(), batch_rows(vectors.shape[1])
    flawed: list[str] = []
    for start in range(0, len(values), size):
        batch = values[start : start + size]
        if not (finite := np.isfinite(batch)).all():
            partly = ~finite.all(axis=1) & ~np.isnan(batch).all(axis=1)
            flawed += list(vectors.index[start : start + size][partly])
    if flawed:
        rows = counted(len(flawed), "row")
        warn(path, f"values are missing or infinite in {rows}: {examples(flawed)}.")


def _describe_repeats(words: list[str]) -> str:
    rows, which = counted(len(words), "row"), examples(dict.fromkeys(words))
    return (
        f"a word comes again in {rows}: {which}. Give repeats='keep' for all rows "
        "(as for pictures), or repeats='first'."
    )
