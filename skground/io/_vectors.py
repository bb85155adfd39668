"""Read word vectors from any supported format."""

from io import StringIO
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from skground.checks import check_choice, check_count
from skground.io._arrays import ARRAY_FORMATS, WordsFile, read_arrays
from skground.io._errors import PathName, examples, fault, warn
from skground.io._files import Line, format_suffix, open_bytes, open_lines, read_head
from skground.io._limits import check_shape
from skground.io._rows import Rows, find_separator, open_rows, peek, split_lines
from skground.io._selection import Selection, Words, batch_rows
from skground.io._source import Source
from skground.io._vector_table import read_parquet, read_vector_table
from skground.io._word2vec_binary import is_word2vec_binary, read_word2vec_binary
from skground.io._word2vec_text import has_count_header, is_labelled_table, read_word2vec_text
from skground.io._workbook import WORKBOOKS
from skground.utils._messages import counted

Repeats = Literal["warn", "keep", "first", "error"]


def read_vectors(
    path: PathName,
    *,
    words: Words | None = None,
    limit: int | None = None,
    repeats: Repeats = "warn",
    words_file: WordsFile = None,
    array: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read word vectors, or a table of named attributes.

    The formats are word2vec text and binary, GloVe, fastText ``.vec``, CSV, TSV, ``.xlsx``,
    Parquet, ``.npz``, ``.npy``, safetensors and MATLAB's ``.mat``. A name that ends in ``.gz``,
    ``.bz2``, ``.xz`` or ``.zip`` is unpacked. Words are kept exactly as written: ``Apple`` is not
    ``apple``, and ``nan`` and ``007`` are words. Columns of ids are left out.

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
    words_file : path or False, optional
        For a file of numbers alone, the file with a word for each row: one a line, a table, or a
        tokenizer's JSON. ``False`` numbers the rows, for views that are not about words.
    array : str, optional
        Which matrix to read, in a file that has several.
    **options
        As in :func:`read_pairs`. ``columns`` are the words, and then the values. The formats of
        word2vec are UTF-8 unless ``encoding`` says otherwise.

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
    selection = Selection(Source(path, **options), words, limit, keep_repeats=repeats == "keep")
    if format_suffix(selection.source) in ARRAY_FORMATS or words_file is not None:
        vectors = read_arrays(selection, array, words_file)
    else:
        vectors = _read(selection.source, selection)
    _check_decoding(path, selection.undecoded, selection.rows_seen)
    if not selection.rows_seen:
        raise fault(path, "the file holds no vectors.")
    if selection.repeats and repeats == "error":
        raise fault(path, _describe_repeats(selection.repeats))
    if selection.repeats and repeats == "warn":
        warn(path, f"kept each word's first row only, as {_describe_repeats(selection.repeats)}")
    _warn_of_gaps(path, vectors)
    size = f"{counted(selection.rows_seen, 'row')} of {counted(vectors.shape[1], 'dimension')}"
    selection.source.report(size + selection.origin)
    return vectors


def _read(source: Source, selection: Selection) -> pd.DataFrame:
    if (suffix := format_suffix(source)) in WORKBOOKS:
        with open_rows(source) as rows:
            return read_vector_table(rows, selection)
    with open_bytes(source) as file:
        if suffix in (".parquet", ".pq"):
            return read_parquet(file, selection)
        if is_word2vec_binary(source, head := read_head(source, file)):
            return read_word2vec_binary(file, selection)
    # The layout decides how the words are decoded, and it shows in ASCII alone.
    start = peek(enumerate(StringIO(head.decode("utf-8-sig", "replace"), None)), len)[0]
    is_word2vec = b"\0" not in head and _separator(source, start) is None
    with open_lines(source, is_word2vec) as lines:
        sample, lines = peek(lines, len)
        if not sample:
            raise fault(source, "the file is empty.")
        if (separator := None if is_word2vec else _separator(source, sample)) is None:
            return read_word2vec_text(sample, lines, selection)
        return read_vector_table(Rows(split_lines(source, lines, separator), separator), selection)


def _separator(source: Source, sample: list[Line]) -> str | None:
    """The separator of a table, or ``None`` for word2vec's text format."""
    sample = [line for line in sample if not line[1].isspace()]
    separator = source.separator or (" " if has_count_header(sample) else find_separator(sample))
    if separator != " ":
        return separator
    check_shape(source, 0, max([1, *(len(line.split()) - 1 for _, line in sample)]))
    return " " if source.columns or is_labelled_table(sample, source.header) else None


def _check_decoding(path: PathName, undecoded: list[str], n_rows: int) -> None:
    """word2vec's own tool cuts a long word at any byte. Many such words mean another encoding."""
    which = f"{counted(len(undecoded), 'word')} could not be decoded: {examples(undecoded)}."
    if len(undecoded) > max(2, n_rows // 100):
        raise fault(path, f"{which} Give its encoding, such as cp1252.")
    if undecoded:
        warn(path, f"{which} They are left out. If the file is not UTF-8, give its encoding.")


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
