"""Keep a fitted vocabulary as two arrays.

A Python object for each of 100,000 words would dominate the time to fit, save and load.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Packed = tuple[np.ndarray, np.ndarray]


def as_strings(words: pd.Index) -> pa.Array:
    """An index as an Arrow array of text."""
    strings = pa.array(words.astype("string[pyarrow]").array, pa.large_string())
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def pack(words: pd.Index) -> Packed:
    """The words' offsets and UTF-8 bytes."""
    strings = pa.concat_arrays([as_strings(words)])  # A slice would bring its parent's buffers.
    _, offsets, text = strings.buffers()
    return np.frombuffer(offsets, np.int64, len(strings) + 1), np.frombuffer(text, np.uint8)


def unpack(packed: Packed) -> pa.Array:
    """Undo :func:`pack`."""
    words = pa.LargeStringArray.from_buffers(len(packed[0]) - 1, *map(pa.py_buffer, packed))
    words.validate(full=True)  # The arrays may come from a damaged file.
    return words


class HasVocabulary:
    """Gives ``words_`` to an estimator that keeps ``packed_words_``."""

    packed_words_: Packed

    @property
    def words_(self) -> np.ndarray:
        """The fitted words."""
        return unpack(self.packed_words_).to_numpy(zero_copy_only=False)


def positions_in(known: pa.Array, words: pa.Array) -> np.ndarray:
    """Where each word is in ``known``, by exact spelling, or -1."""
    return pc.index_in(words, known).fill_null(-1).to_numpy()
