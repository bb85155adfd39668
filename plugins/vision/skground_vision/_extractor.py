"""What the extractors that read pictures share: their input, and the loop over it."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from skground.utils import FeatureCache, PictureError, progress_bar, slices
from skground_vision.decoding import content_key, open_picture


class Picture(NamedTuple):
    """A path, image or array, and what errors call it if it is not a path."""

    source: Any
    name: str

    def open(self, short_side: int) -> Any:
        return open_picture(self.source, short_side=short_side, name=self.name)


class PictureExtractor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer from a sequence of pictures to one row each."""

    n_jobs: int | None
    verbose: bool | str
    n_features_out_: int

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        transform = cls.transform

        @wraps(transform)
        def keeping_words(self: Any, X: Any) -> Any:
            # The set_output of scikit-learn 1.6 keeps the index of a table, but not of a Series.
            return transform(self, X.to_frame() if isinstance(X, pd.Series) else X)

        cls.transform = keeping_words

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
        pictures = list_pictures(X)
        rows = self._rows_by_content(pictures)
        features = np.full((len(pictures), self.n_features_out_), np.nan, np.float32)
        for key, vector in cache.read(list(rows)) if cache else ():
            features[rows.pop(key)] = vector
        if not rows:
            return features

        keys = list(rows)
        tasks = [keys[task] for task in slices(len(keys), task_size)]
        results = Parallel(self.n_jobs, return_as="generator")(
            delayed(encode)([pictures[rows[key][0]] for key in task]) for task in tasks
        )
        with self._progress("Encoding pictures", total=len(keys)) as progress:
            for task, vectors in zip(tasks, results, strict=True):
                if cache:
                    cache.write(task, vectors)
                for key, vector in zip(task, vectors, strict=True):
                    features[rows[key]] = vector
                progress.update(len(task))
        return features

    def _rows_by_content(self, pictures: Sequence[Picture | None]) -> dict[bytes, list[int]]:
        keys: dict[Any, bytes] = {}
        rows: dict[bytes, list[int]] = {}
        for row, picture in enumerate(self._progress("Reading pictures", pictures)):
            if picture is not None:
                identity = picture.source if isinstance(picture.source, str) else id(picture.source)
                if identity not in keys:
                    keys[identity] = content_key(*picture)
                rows.setdefault(keys[identity], []).append(row)
        return rows

    def _progress(self, label: str, items: Iterable | None = None, total: int | None = None) -> Any:
        return progress_bar(self.verbose, label, "picture", items, total=total)


def list_pictures(X: Any) -> list[Picture | None]:
    """One entry for each row of ``X``; ``None`` where a row has no picture."""
    if isinstance(X, str | os.PathLike):
        raise TypeError(
            f"X must be a sequence of pictures, got the single path {os.fspath(X)!r}. "
            "skground.pictures.read_picture_folder lists a folder."
        )
    if isinstance(X, pd.DataFrame):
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
    return [_as_picture(source, row) for row, source in enumerate(X)]


def _as_picture(source: Any, row: int) -> Picture | None:
    if isinstance(source, str | os.PathLike):
        source = os.path.abspath(source)  # A worker may have another working directory.
    elif pd.api.types.is_scalar(source) and pd.isna(source):
        return None
    return Picture(source, f"the picture in row {row}")
