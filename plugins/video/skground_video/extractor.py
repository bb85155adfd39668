"""The ``video`` extractor: the mean of a clip's frame features."""

import os
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skground import make_extractor
from skground.base import all_or_nothing
from skground.checks import check_count
from skground.utils import progress_bar
from skground.views import missing_cells
from skground_video._frames import ClipError, check_clip, read_frames

_FRAMES_HELD = 16


@dataclass(eq=False, repr=False)
class VideoEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Encode a clip as the mean of its frames' features (Venugopalan et al. 2015).

    Frames are decoded and encoded a few at a time, so memory does not grow with a clip's length.
    Nothing is learned from the clips.

    Parameters
    ----------
    encoder : transformer, optional
        Turns a list of RGB arrays into rows, after a ``fit`` on no pictures. The default is
        ``make_extractor("image")``, which caches each frame's features.
    frame_step : int, default=10
        Take the first frame, and then one in this many.
    random_state : int, RandomState or None, default=None
        Passed to an encoder that has this parameter. The default encoder uses no chance.
    verbose : bool or "auto", default="auto"
        Show progress. ``"auto"`` does so on a terminal.

    Attributes
    ----------
    encoder_ : transformer
    n_features_out_ : int
    """

    encoder: Any = None
    _: KW_ONLY
    frame_step: int = 10
    random_state: int | np.random.RandomState | None = None
    verbose: bool | str = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the clips' headers, then load the encoder.

        Parameters
        ----------
        X : sequence of paths
            May be empty.
        y : ignored
        """
        check_count("frame_step", self.frame_step)
        if self.encoder is not None and not hasattr(self.encoder, "transform"):
            raise TypeError(
                f"encoder must be a transformer, got {self.encoder!r}. "
                "To choose a model, pass make_extractor('image', model=...)."
            )
        with all_or_nothing(self):
            _check_clips(X)
            default = self.encoder is None
            encoder = make_extractor("image", verbose=False) if default else clone(self.encoder)
            if self.random_state is not None and "random_state" in encoder.get_params():
                encoder.set_params(random_state=self.random_state)
            self.encoder_ = encoder.fit([])
            self.n_features_out_ = len(self.encoder_.get_feature_names_out())
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode each distinct clip.

        Parameters
        ----------
        X : sequence of paths
            ``None``, NaN and "" are missing.

        Returns
        -------
        ndarray of float32, shape (n_clips, n_features_out_)
            A row of NaN where there is no clip.
        """
        check_is_fitted(self)
        rows, paths = _check_clips(X)
        features = np.full((len(paths) + 1, self.n_features_out_), np.nan, np.float32)
        with progress_bar(self.verbose, "Encoding clips", "clip", total=len(paths)) as bar:
            for row, path in enumerate(paths):
                features[row] = self._encode(path)
                bar.update()
        return features[rows]

    def _encode(self, path: str) -> np.ndarray:
        frames = read_frames(path, self.frame_step)
        total, count = np.zeros(self.n_features_out_), 0
        while batch := list(islice(frames, _FRAMES_HELD)):
            try:
                total += np.asarray(self.encoder_.transform(batch)).sum(axis=0, dtype=float)
            except ValueError as error:
                raise ClipError(f"Cannot encode the frames of {path!r}. {error}") from error
            count += len(batch)
        return total / count

    @property
    def _n_features_out(self) -> int:
        return self.n_features_out_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.one_d_array, inputs.two_d_array, inputs.string = True, False, True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _check_clips(X: Any) -> tuple[np.ndarray, list[str]]:
    """The distinct paths, and each row's place among them, which is -1 if it has no clip."""
    if isinstance(X, str | os.PathLike):
        raise TypeError(f"X must be a sequence of clips, got the single path {os.fspath(X)!r}.")
    if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
        X = np.asarray(X)[:, 0]
    elif getattr(X, "ndim", 1) != 1:
        raise TypeError(f"X must hold one path a row, got the shape {X.shape}.")
    paths: dict[str, int] = {}
    rows = []
    clips = np.fromiter(X, object)
    for row, (clip, is_missing) in enumerate(zip(clips, missing_cells(clips), strict=True)):
        if is_missing:
            rows.append(-1)
        elif isinstance(clip, str | os.PathLike):
            rows.append(paths.setdefault(os.fspath(clip), len(paths)))
        else:
            raise TypeError(f"Row {row} must be a clip's path, got {type(clip).__name__}.")
    for path in paths:
        check_clip(path)
    return np.array(rows, int), list(paths)
