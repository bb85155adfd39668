"""Word vectors looked up in a file or table."""

import os
import re
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from skground.base import BaseWordExtractor
from skground.checks import check_choice, check_count
from skground.io import read_vectors
from skground.utils import pack_words, unpack_words
from skground.words import as_table, find_words, plain_form

_PART = re.compile(r"[^\s_-]+")


@dataclass(eq=False, repr=False)
class VectorLookup(BaseWordExtractor):
    """Look words up in a table of word vectors.

    Words match as in :func:`skground.words.find_words`: by spelling, then regardless of case, then
    without a sense tag. An unknown word's row is all NaN, which is a missing view. So is the row
    of a word whose vector in the table is all zeros or all NaN.

    Parameters
    ----------
    source : path or DataFrame
        Any file that :func:`skground.io.read_vectors` reads, or a table indexed by word. The
        fitted extractor holds the whole table, and no longer needs the file.
    phrases : {"mean", "last", "unknown"}, default="mean"
        The rule for a phrase that the table lacks, split at spaces, underscores and hyphens: the
        mean of its words, which must all be known; its last word, the head of an English
        compound; or no vector.
    limit : int, optional
        Use only the first ``limit`` words of the source.

    Attributes
    ----------
    unknown_words_ : list of str
        The words given to ``fit`` that have no vector.
    feature_names_ : ndarray of str
        The table's column names, or ``vector0``, ``vector1`` and so on for numbered columns.

    Examples
    --------
    >>> table = pd.DataFrame([[1.0, 0.0], [0.0, 1.0]], index=["ice", "cream"])
    >>> VectorLookup(table).fit_transform(["Ice", "ice cream"])
    array([[1. , 0. ],
           [0.5, 0.5]], dtype=float32)
    """

    source: str | os.PathLike[str] | pd.DataFrame | None = None
    _: KW_ONLY
    phrases: str = "mean"
    limit: int | None = None

    def _fit(self, words: list[str]) -> None:
        check_choice("phrases", self.phrases, ("mean", "last", "unknown"))
        if self.limit is not None:
            check_count("limit", self.limit)
        if isinstance(source := as_table(self.source), pd.DataFrame):
            table = _unpack_table(source.iloc[: self.limit])
        elif isinstance(self.source, str | os.PathLike):
            path = Path(self.source).expanduser().resolve()
            table = _read(path, (path.stat().st_mtime_ns, path.stat().st_size), self.limit)
        else:
            raise TypeError(
                "source must be the path of a word-vector file or a DataFrame indexed by word, "
                f"got {type(self.source).__name__}."
            )
        self.spellings_, self.vectors_, names = table
        self._record_unknown(words, self._rows(words)[1], "the table of vectors")
        self.feature_names_ = np.array(names)

    def _rows(self, words: list[str]) -> tuple[np.ndarray, list[str]]:
        rows = self._look_up(words)
        lost = np.flatnonzero(np.isnan(rows[:, 0]) & (self.phrases != "unknown"))
        phrases = {
            at: parts for at in lost if len(parts := _PART.findall(plain_form(words[at]))) > 1
        }
        if self.phrases == "last":
            phrases = {at: parts[-1:] for at, parts in phrases.items()}
        if phrases:
            sizes = np.array([len(parts) for parts in phrases.values()])
            vectors = self._look_up([part for parts in phrases.values() for part in parts])
            rows[list(phrases)] = np.add.reduceat(vectors, sizes.cumsum() - sizes) / sizes[:, None]
        return rows, [words[at] for at in np.flatnonzero(np.isnan(rows[:, 0]))]

    def _look_up(self, words: list[str]) -> np.ndarray:
        positions = find_words(unpack_words(self.spellings_), words)
        rows = self.vectors_[positions]
        rows[(positions < 0) | ~rows.any(axis=1)] = np.nan
        return rows


@lru_cache(maxsize=1)
def _read(
    path: Path, version: tuple[int, int], limit: int | None
) -> tuple[str, np.ndarray, list[str]]:
    """Remembers the latest file, which a grid search would read again for each fit."""
    return _unpack_table(read_vectors(path, limit=limit))


def _unpack_table(table: pd.DataFrame) -> tuple[str, np.ndarray, list[str]]:
    if table.empty:
        raise ValueError(f"The table of vectors is empty: its shape is {table.shape}.")
    if pd.api.types.is_numeric_dtype(table.index):
        raise ValueError("The table of vectors must be indexed by word: use set_index.")
    if others := [name for name, kind in table.dtypes.items() if kind.kind not in "biuf"]:
        raise ValueError(f"The table of vectors has columns that are not numbers: {others[:5]}.")
    vectors = table.to_numpy(np.float32, na_value=np.nan)
    broken = ~np.isfinite(vectors).all(axis=1) & ~np.isnan(vectors).all(axis=1)
    if broken.any():
        raise ValueError(f"The vector of {table.index[broken][0]!r} holds NaN or infinity.")
    names = [name if isinstance(name, str) else f"vector{name}" for name in table.columns]
    return pack_words(table.index), vectors, names
