"""Read the user's files, as ``--read`` and ``--limit`` say."""

import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skground import io
from skground.cli._console import showing_what_is_read, some, working
from skground.cli._options import assign, only_values
from skground.cli._sources import kind_of, named_vectors
from skground.io._names import rating_columns
from skground.io._source import Source
from skground.pictures import read_picture_folder
from skground.utils import opened_file
from skground.words import could_match
lazy from skground.evaluation._rsa import as_similarities

_ANY_FILE = tuple(field.name for field in fields(Source) if field.kw_only)
_ARRAYS = ("words_file", "array")
_SETTINGS = {
    "categories": ("layout", "repeats"),
    "matrix": (*_ARRAYS, "kind"),
    "ratings": (),
    "triplets": ("odd",),
    "words": (),
}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_SAMPLE_ROWS = 6
_ADVICE = re.compile(
    rf"[Gg]ive (?:the |its )?({'|'.join(set(_ANY_FILE).union(*_SETTINGS.values()))})\b"
)
_PYTHON_ADVICE = re.compile(r" Give repeats=.*")


class Reader:
    """Reads a command's inputs, which ``--read`` knows by the names in ``inputs``.

    ``n_rows`` has the length of each vector file that was read, with the rows that were skipped.
    """

    def __init__(self, inputs: Iterable[str], read: list[str] | None, limit: int | None = None):
        known = {name: _ANY_FILE + _SETTINGS.get(name, _ARRAYS) for name in inputs}
        grids = assign("--read", read, known)
        self._options = {name: only_values("--read", grid) for name, grid in grids.items()}
        self._limit = limit
        self.n_rows: dict[str, int] = {}
        for options in self._options.values():
            if options.get("separator") in ("tab", "\\t"):
                options["separator"] = "\t"
            for name in options.keys() & {"header", "words_file"}:
                options[name] = _TRUTH.get(options[name].lower(), options[name])
            try:
                "a".encode(options.get("encoding", "utf-8"))
            except LookupError:
                raise ValueError(f"--read: {options['encoding']!r} is not an encoding.") from None

    def vectors(self, name: str, path: Path, words: Iterable[str] | None = None) -> pd.DataFrame:
        """Word vectors: all of them, or at least those that can match one of ``words``."""
        if kind_of(path) != "file":
            with working(f"Loading {path}"):
                wanted_words = None if words is None else list(words)
                vectors, self.n_rows[name] = named_vectors(path, wanted_words, self._limit)
            return vectors
        is_wanted, rows = could_match(words if words is not None else ()), count()

        def keeps(word: str) -> bool:  # The first rows are kept for messages.
            return next(rows) < _SAMPLE_ROWS or is_wanted(word)

        wanted = None if words is None else keeps
        vectors = self._read(name, io.read_vectors, path, words=wanted, limit=self._limit)
        self.n_rows[name] = max(len(vectors), next(rows))
        return vectors

    def pictures(self, name: str, path: Path) -> pd.DataFrame | pd.Series:
        """A folder's picture paths, or a table's row for each picture, indexed by word."""
        if path.is_dir():
            return _checked_pictures(path)
        features = self._read(name, io.read_vectors, path, repeats="keep").dropna(how="all")
        check_finite(features, path)
        return features

    def ratings(
        self,
        path: Path,
        columns: Iterable[str] | None = None,
        *,
        must_have: bool = True,
        only_one: bool = False,
    ) -> pd.DataFrame:
        """Rated pairs, with only these rating columns if any are given.

        Without ``must_have``, it has those among them that the file has, or else its only one.
        The default rating comes first, and with ``only_one`` there must be one.
        """
        pairs = self._read("ratings", io.read_pairs, path)
        present = pairs.columns[2:].tolist()
        default, useful = rating_columns(pairs[present])
        if only_one and not columns and default is None:
            raise ValueError(f"{path} has the ratings {some(present)}. Choose one with --rating.")
        useful.sort(key=lambda name: name != default)
        wanted = list(dict.fromkeys(name.lower() for name in columns or useful))
        if not must_have:
            wanted = [n for n in present if n in wanted] or (useful if len(useful) == 1 else wanted)
        if absent := [name for name in wanted if name not in present]:
            raise ValueError(f"{path} has no rating named {absent[0]!r}. It has {some(present)}.")
        return pairs[["word1", "word2", *wanted]]

    def words(self, path: Path) -> list[str]:
        """A list of words, each once."""
        words = pd.Index(self._read("words", io.read_words, path))
        if len(repeated := words[words.duplicated()].unique()):
            warnings.warn(f"{path} repeats {some(repeated)}. Each gets one row.", stacklevel=2)
        return words.unique().tolist()

    def triplets(self, path: Path) -> pd.DataFrame:
        """Triplets, with the choices of the odd one out."""
        return self._read("triplets", io.read_triplets, path)

    def matrix(self, path: Path) -> tuple[pd.DataFrame, str]:
        """A matrix of words by words, and whether it holds similarities or dissimilarities."""

        def read(path: Path, kind: str | None = None, **options: Any) -> tuple[pd.DataFrame, str]:
            matrix = io.read_matrix(path, **options)
            try:
                return matrix, as_similarities(matrix, kind)[1]
            except ValueError as error:
                raise io.FormatError(f"{path}: {error}") from error

        return self._read("matrix", read, path)

    def categories(self, path: Path) -> pd.Series:
        """Each word's category."""
        return self._read("categories", io.read_categories, path)

    def _read(self, name: str, read: Callable[..., Any], path: Path, **fixed: Any) -> Any:
        with (
            working(f"Reading {path}"),
            showing_what_is_read(),
            warnings.catch_warnings(record=True) as doubts,
        ):
            try:
                table = read(path, **self._options[name], **fixed)
            except io.FormatError as error:
                raise io.FormatError(_advised(str(error), name)) from error
        for doubt in doubts:
            warnings.warn(_advised(str(doubt.message), name), doubt.category, stacklevel=2)
        return table


def _checked_pictures(folder: Path) -> pd.Series:
    """A folder's pictures. A bad header is refused now, before any other file or model loads."""
    paths = read_picture_folder(folder)
    with working(f"Checking {folder}"):
        for path in paths:
            with opened_file(path):
                pass
    return paths


def _advised(message: str, name: str) -> str:
    """A reader's message, with the option that follows its advice."""
    message = _PYTHON_ADVICE.sub("", message)
    message = message.replace("Read it as triplets,", "Give it with --triplets,")
    advice = " or ".join(f"--read {name}.{option}=..." for option in _ADVICE.findall(message))
    return f"{message} (Add {advice})" if advice else message


def check_finite(table: pd.DataFrame | pd.Series, path: Path | str) -> None:
    """Raise, naming the file and the words, where a row has a gap."""
    if table.ndim == 2 and len(broken := table.index[~np.isfinite(table.to_numpy()).all(axis=1)]):
        raise ValueError(
            f"{path}: the rows of {some(broken.unique().tolist())} have empty or infinite values. "
            "Fill them in, with 0 for an attribute that is absent, or remove the rows."
        )


def warn_of_no_text(text: pd.DataFrame) -> None:
    """Warn of the pictured words whose row of ``text`` is NaN."""
    if unknown := text.index[text.isna().all(axis=1)].tolist():
        warnings.warn(
            f"{len(unknown):,} of the {len(text):,} pictured words have no vector in --text, so "
            f"they rest on their pictures alone: {some(unknown)}.",
            stacklevel=2,
        )
