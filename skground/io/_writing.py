"""Write word vectors in the format that a file's suffix names."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from skground.io._atomic import atomic_write
from skground.io._errors import PathName, examples, fault
from skground.io._files import COMPRESSIONS, suffixes
from skground.io._formulas import escape_formula
from skground.io._limits import MAX_WORD_BYTES, check_shape
from skground.io._numbers import is_fraction
from skground.io._selection import batch_rows
from skground.words import as_table


class _Vectors(NamedTuple):
    words: list[str]
    names: list[str]
    values: np.ndarray


def write_vectors(vectors: pd.DataFrame, path: PathName) -> None:
    """Write word vectors as float32, so that :func:`read_vectors` returns them exactly.

    The file is replaced all at once, so a failure leaves the old one as it was.

    Parameters
    ----------
    vectors : DataFrame
        Numbers, indexed by word. A word may repeat.
    path : str or path
        Its suffix picks the format:

        - ``.txt``, ``.vec`` or ``.bin``: word2vec text or binary, which gensim reads. A word cannot
          hold a space, and column names are not stored.
        - ``.csv`` or ``.tsv``: for spreadsheets. A word such as ``=1+1`` gets an apostrophe in
          front, so that it stays text; the reader takes it off.
        - ``.parquet`` or ``.npz``: any words, with the column names.

        Add ``.gz``, ``.bz2`` or ``.xz`` to compress the first two groups.

    Raises
    ------
    FormatError
        If the suffix is unknown, or the format cannot hold one of the words.
    """
    suffix, compression = suffixes(path)
    if suffix not in _FORMATS:
        raise fault(path, f"the name must end in one of {', '.join(_FORMATS)}.")
    form = _FORMATS[suffix]
    if compression and suffix in (".parquet", ".npz"):
        raise fault(path, f"leave out {compression}: other programs expect a plain {suffix} file.")
    table = _checked(path, as_table(vectors))
    texts = table.words + table.names if form.has_names else table.words
    if unfit := list(filter(re.compile(form.unfit).search, texts)):
        raise fault(path, f"cannot write {examples(unfit)}: {form.advice}")
    if form.has_names and len(set(table.names)) < len(table.names):
        raise fault(path, "two columns have the same name.")
    with atomic_write(path) as file, COMPRESSIONS[compression](file, "wb") as stream:
        form.write(stream, table)


def _checked(path: PathName, vectors: pd.DataFrame) -> _Vectors:
    if not isinstance(vectors, pd.DataFrame):
        raise TypeError(
            f"vectors must be a DataFrame indexed by word, got {type(vectors).__name__}."
        )
    words, names = vectors.index.tolist(), list(map(str, vectors.columns))
    if others := [repr(word) for word in words if not isinstance(word, str)]:
        raise fault(path, f"the index must hold words, but has {', '.join(others[:3])}.")
    kinds = zip(names, vectors.dtypes, strict=True)
    if texts := [name for name, dtype in kinds if dtype.kind not in "fiub"]:
        raise fault(path, f"these columns do not hold numbers: {examples(texts)}.")
    if not words:
        raise fault(path, "there are no vectors to write.")
    check_shape(path, *vectors.shape)
    if long := [word for word in words if len(word.encode(errors="replace")) >= MAX_WORD_BYTES]:
        raise fault(path, f"{examples(long)} reaches the limit of {MAX_WORD_BYTES:,} bytes a word.")
    try:
        with np.errstate(over="raise"):
            return _Vectors(words, names, vectors.to_numpy(np.float32))
    except FloatingPointError:
        raise fault(path, "a value is too large for float32.") from None


def _text_rows(
    words: list[str], values: np.ndarray, separator: str, gap: str = "nan", whole: str = ""
) -> Iterator[bytes]:
    """Lines whose numbers have the fewest digits that give the same float32 back."""
    width = values.shape[1]
    size = batch_rows(width)
    for start in range(0, len(words), size):
        cells = pa.array(values[start : start + size].ravel(), from_pandas=True).cast(pa.string())
        if whole:
            cells = pc.replace_substring_regex(cells, r"^(\d+)$", rf"\1{whole}")
        cells = cells.fill_null(gap)
        offsets = np.arange(0, len(cells) + 1, width, dtype=np.int32)
        numbers = pc.binary_join(pa.ListArray.from_arrays(offsets, cells), separator).to_pylist()
        rows = zip(words[start : start + size], numbers, strict=True)
        yield "".join(f"{word}{separator}{row}\n" for word, row in rows).encode()


def _write_word2vec_text(file: IO[bytes], table: _Vectors) -> None:
    file.write(b"%d %d\n" % table.values.shape)
    file.writelines(_text_rows(table.words, table.values, " "))


def _write_word2vec_binary(file: IO[bytes], table: _Vectors) -> None:
    file.write(b"%d %d\n" % table.values.shape)
    for word, row in zip(table.words, table.values.astype("<f4", copy=False), strict=True):
        file.write(b"%b %b\n" % (word.encode(), row.tobytes()))


def _write_delimited(file: IO[bytes], table: _Vectors, separator: str) -> None:
    # Without its apostrophe, a header of names such as 0.5 would read as the vector of "word".
    names = [f"'{name}" if is_fraction(name.lstrip("'")) else name for name in table.names]
    # The byte-order mark tells Excel that the file is UTF-8.
    file.write((separator.join(map(_cell, ["word", *names])) + "\n").encode("utf-8-sig"))
    # read_vectors drops a column of empty cells. read_matrix does not.
    is_matrix = table.words == table.names and len(table.words) > 1
    would_vanish = not is_matrix and np.isnan(np.fmax.reduce(table.values)).any()
    words, gap = list(map(_cell, table.words)), "nan" if would_vanish else ""
    # With two decimals, a column of whole numbers is never taken for ids.
    firsts = table.values[:3]
    has_whole = not is_matrix and (firsts == firsts.round()).all(axis=0).any()
    file.writelines(_text_rows(words, table.values, separator, gap, ".00" * bool(has_whole)))


def _cell(text: str) -> str:
    # Any separator is quoted, since a spreadsheet may split at another one than ours.
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[\t ,;|"]', text) else text


def _write_parquet(file: IO[bytes], table: _Vectors) -> None:
    # An attribute may itself be called "word".
    index = pd.Index(table.words, name=None if "word" in table.names else "word")
    frame = pa.Table.from_pandas(pd.DataFrame(table.values, index, table.names, copy=False))
    pq.write_table(frame, file, use_dictionary=False, write_page_checksum=True)


def _write_npz(file: IO[bytes], table: _Vectors) -> None:
    np.savez(file, words=np.array(table.words), vectors=table.values, columns=np.array(table.names))


class _Format(NamedTuple):
    write: Callable[[IO[bytes], _Vectors], None]
    has_names: bool
    unfit: str  # Matches the words that the format cannot hold.
    advice: str


_SURROGATE = r"[\ud800-\udfff]"
_WORD2VEC = (
    False,
    rf"\A\Z|[\x00-\x20]|{_SURROGATE}",
    "word2vec's words hold no spaces or control characters. Replace them, or write .parquet.",
)
_DELIMITED = (
    True,
    rf"\A\Z|\A[ \t\f\v]|[ \t\f\v]\Z|[\x00\r\n]|{_SURROGATE}",
    "a table's cells hold no line breaks or outer spaces, and are not empty. Write .parquet.",
)
_FORMATS = {
    ".txt": _Format(_write_word2vec_text, *_WORD2VEC),
    ".vec": _Format(_write_word2vec_text, *_WORD2VEC),
    ".bin": _Format(_write_word2vec_binary, *_WORD2VEC),
    ".csv": _Format(partial(_write_delimited, separator=","), *_DELIMITED),
    ".tsv": _Format(partial(_write_delimited, separator="\t"), *_DELIMITED),
    ".parquet": _Format(_write_parquet, True, _SURROGATE, "this is not valid Unicode."),
    ".npz": _Format(_write_npz, True, rf"\x00\Z|{_SURROGATE}", "NumPy would change the text."),
}
