"""What the extractors that read pictures share: their input, and the loop over it."""

import io
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from skground.checks import check_choice
from skground.utils import FeatureCache, PictureError, PictureWarning, progress_bar, slices
from skground.views import missing_cells
from skground.words import as_table
from skground_vision.decoding import content_key, open_picture

_MOST_NAMED = 20
type Failures = dict[str | int, str]


class Picture(NamedTuple):
    """A path, bytes, image or array, and its first row."""

    source: Any
    row: int

    @property
    def name(self) -> str:
        """What errors call it if it is not a path."""
        return f"the picture in row {self.row}"

    def open(self, short_side: int) -> Any:
        return open_picture(self.source, short_side=short_side, name=self.name)


@contextmanager
def noting_failure(picture: Picture, failures: Failures | None) -> Iterator[None]:
    """Note that the block could not read the picture, and go on; with no ``failures``, raise."""
    try:
        yield
    except PictureError as error:
        if failures is None:
            raise
        failures[picture.source if isinstance(picture.source, str) else picture.row] = str(error)


class PictureExtractor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer from a sequence of pictures to one row each."""

    n_jobs: int | None
    on_error: str
    verbose: bool | str
    n_features_out_: int

    @property
    def _n_features_out(self) -> int:
        return self.n_features_out_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _extract(
        self,
        X: Any,
        encode: Callable[[Sequence[Picture]], np.ndarray],
        task_size: int,
        cache: FeatureCache | None = None,
    ) -> np.ndarray:
        """Encode each distinct picture that the cache lacks. Only this process uses the cache."""
        pictures, failures = list_pictures(X), self._no_failures_yet()
        rows = self._rows_by_content(pictures, failures)
        features = np.full((len(pictures), self.n_features_out_), np.nan, np.float32)
        for key, vector in cache.read(list(rows)) if cache else ():
            features[rows.pop(key)] = vector
        keys, is_lenient = list(rows), failures is not None
        tasks = [keys[task] for task in slices(len(keys), task_size)]
        results = Parallel(self.n_jobs if tasks else 1, return_as="generator")(
            delayed(_encode_readable)(
                encode, {key: pictures[rows[key][0]] for key in task}, is_lenient
            )
            for task in tasks
        )
        with self._progress("Encoding pictures", total=len(keys)) as progress:
            for task, (vectors, failed) in zip(tasks, results, strict=True):
                if cache and vectors:
                    cache.write(vectors, np.array(list(vectors.values())))
                for key, vector in vectors.items():
                    features[rows[key]] = vector
                if failures is not None:
                    failures |= failed
                progress.update(len(task))
        if failures:
            warnings.warn(_left_out(failures), stacklevel=4)
        return features

    def _no_failures_yet(self) -> Failures | None:
        check_choice("on_error", self.on_error, ("raise", "missing"))
        return {} if self.on_error == "missing" else None

    def _rows_by_content(
        self, pictures: Sequence[Picture | None], failures: Failures | None
    ) -> dict[bytes, list[int]]:
        keys: dict[Any, bytes] = {}
        rows: dict[bytes, list[int]] = {}
        for picture in filter(None, self._progress("Reading pictures", pictures)):
            identity = picture.source if isinstance(picture.source, str) else id(picture.source)
            with noting_failure(picture, failures):
                if identity not in keys:
                    keys[identity] = content_key(picture.source, picture.name)
                rows.setdefault(keys[identity], []).append(picture.row)
        return rows

    def _progress(self, label: str, items: Iterable | None = None, total: int | None = None) -> Any:
        return progress_bar(self.verbose, label, "picture", items, total=total)


def _encode_readable(
    encode: Callable[[Sequence[Picture]], np.ndarray], pictures: dict[bytes, Any], is_lenient: bool
) -> tuple[dict[bytes, np.ndarray], Failures]:
    """The vectors of one batch. A file that is cut short fails only now, when it is decoded."""
    try:
        return dict(zip(pictures, encode(list(pictures.values())), strict=True)), {}
    except PictureError:
        if not is_lenient:
            raise
    vectors = {}
    failures: Failures = {}
    for key, picture in pictures.items():
        with noting_failure(picture, failures):
            vectors[key] = encode([picture])[0]
    return vectors, failures


def _left_out(failures: Failures) -> PictureWarning:
    reasons = list(failures.values())
    more = "\nThe warning's errors attribute lists them all." * (len(reasons) > _MOST_NAMED)
    warning = PictureWarning(
        f"Left out, as missing, {len(reasons):,} of the pictures:\n"
        + "\n".join(reasons[:_MOST_NAMED])
        + more
    )
    warning.errors = failures
    return warning


def list_pictures(X: Any) -> list[Picture | None]:
    """One entry for each row of ``X``; ``None`` where a row has no picture."""
    if isinstance(X, str | os.PathLike):
        raise TypeError(
            f"X must be a sequence of pictures, got the single path {os.fspath(X)!r}. "
            "skground.pictures.read_picture_folder lists a folder."
        )
    if isinstance(X, bytes):
        raise TypeError("X must be a sequence of pictures. Put a single picture in a list.")
    if isinstance(X := as_table(X), pd.DataFrame):
        X = X.to_numpy()
    if isinstance(X, np.ndarray):
        if X.ndim == 2 and X.shape[1] == 1:
            X = X[:, 0]
        # One colour picture would otherwise pass for a stack of thin grey ones.
        if X.ndim in (0, 2) or (X.ndim == 3 and X.shape[2] <= 4):
            raise PictureError(
                f"X must hold one picture a row, got an array of shape {X.shape}. "
                "Put a single picture in a list."
            )
    cells = np.fromiter(X, object)
    return [
        None if is_missing else Picture(_as_source(cell), row)
        for row, (cell, is_missing) in enumerate(zip(cells, missing_cells(cells), strict=True))
    ]


def _as_source(cell: Any) -> Any:
    if isinstance(cell, str | os.PathLike):
        return os.path.abspath(cell)  # A worker may have another working directory.
    if isinstance(cell, io.BytesIO):
        return cell.getvalue()
    return bytes(cell) if isinstance(cell, bytearray | memoryview) else cell
