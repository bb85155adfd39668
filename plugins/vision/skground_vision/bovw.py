"""The ``bovw`` extractor: bags of SIFT words."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import MiniBatchKMeans
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skground.checks import check_count
from skground.utils import import_extra
from skground_vision._extractor import (
    Failures,
    Picture,
    PictureExtractor,
    list_pictures,
    noting_failure,
)

_SIDE = 256
_KEYPOINT_SIZE = 2  # OpenCV describes a patch six times as wide.
_TASK_SIZE = 64
_SAMPLES_PER_WORD = 50
_SAMPLES_PER_PICTURE = 100


@dataclass(eq=False, repr=False)
class BagOfVisualWords(PictureExtractor):
    """Describe a picture by how often each visual word occurs in it.

    A picture is turned grey and scaled to a long side of 256 pixels. SIFT descriptors are taken
    on a grid, and each counts for its nearest visual word. The words are k-means centres of
    descriptors from a random sample of the training pictures. Feature ``k`` is ``√(nₖ / Σⱼ nⱼ)``,
    so rows have unit length.

    Parameters
    ----------
    n_words : int, default=1000
        The number of visual words.
    step : int or None, default=12
        The grid's spacing in pixels. ``None`` uses SIFT's own keypoints instead.
    random_state : int, RandomState or None, default=None
    on_error : {"raise", "missing"}, default="raise"
        What a picture that cannot be read does. With ``"missing"``, its row is NaN, and a
        :class:`skground.utils.PictureWarning` names it.
    n_jobs : int, optional
        joblib workers. They must see the same paths.
    verbose : bool or "auto", default="auto"
        Show progress. ``"auto"`` does so on a terminal.

    Attributes
    ----------
    vocabulary_ : ndarray of shape (n_words, 128)
    n_features_out_ : int

    References
    ----------
    Bruni, Tran and Baroni (2014). Multimodal distributional semantics. JAIR 49.
    """

    n_words: int = 1000
    _: KW_ONLY
    step: int | None = 12
    random_state: int | np.random.RandomState | None = None
    on_error: str = "raise"
    n_jobs: int | None = None
    verbose: bool | str = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the visual words.

        Parameters
        ----------
        X : sequence of paths, bytes, Pillow images or arrays
        y : ignored
        """
        check_count("n_words", self.n_words)
        if self.step is not None:
            check_count("step", self.step)
        random_state = check_random_state(self.random_state)
        descriptors = self._sample_descriptors(X, random_state)
        if len(descriptors) < self.n_words:
            raise ValueError(
                f"The pictures give {len(descriptors)} SIFT descriptors, too few for "
                f"n_words={self.n_words}. Lower n_words, or add pictures."
            )
        means = MiniBatchKMeans(
            self.n_words,
            init="random",
            n_init=1,
            batch_size=4096,
            max_iter=10,
            compute_labels=False,
            random_state=random_state,
        )
        self.vocabulary_ = means.fit(descriptors).cluster_centers_
        self.n_features_out_ = self.n_words
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Count the visual words of each distinct picture.

        Parameters
        ----------
        X : sequence of paths, bytes, Pillow images or arrays

        Returns
        -------
        ndarray of float32, shape (n_pictures, n_words)
            A row of NaN where there is no picture, or a blank one.
        """
        check_is_fitted(self)
        return self._extract(X, partial(_bags, self.vocabulary_, self.step), _TASK_SIZE)

    def _sample_descriptors(self, X: Any, random_state: np.random.RandomState) -> np.ndarray:
        listed, failures = list_pictures(X), self._no_failures_yet()  # transform reports them.
        distinct = [listed[rows[0]] for rows in self._rows_by_content(listed, failures).values()]
        wanted = _SAMPLES_PER_WORD * self.n_words
        chosen = random_state.permutation(len(distinct))[: max(100, wanted // _SAMPLES_PER_PICTURE)]
        seeds = random_state.randint(2**31 - 1, size=len(chosen))
        samples = Parallel(self.n_jobs, return_as="generator")(
            delayed(_sample)(distinct[index], self.step, 1 + wanted // len(chosen), seed, failures)
            for index, seed in zip(chosen, seeds, strict=True)
        )
        samples = self._progress("Sampling descriptors", samples, len(chosen))
        return np.vstack([np.empty((0, 128), np.float32), *samples])


def _sample(
    picture: Picture, step: int | None, count: int, seed: int, failures: Failures | None
) -> np.ndarray:
    found = np.empty((0, 128), np.float32)
    with noting_failure(picture, failures):
        found = _descriptors(picture, step)
    return np.random.default_rng(seed).permutation(found)[:count]


def _bags(vocabulary: np.ndarray, step: int | None, pictures: Sequence[Picture]) -> np.ndarray:
    half_norms = np.vecdot(vocabulary, vocabulary) / 2
    bags = np.full((len(pictures), len(vocabulary)), np.nan, np.float32)
    for bag, picture in zip(bags, pictures, strict=True):
        nearest = (_descriptors(picture, step) @ vocabulary.T - half_norms).argmax(axis=1)
        if len(nearest):
            bag[:] = np.sqrt(np.bincount(nearest, minlength=len(bag)) / len(nearest))
    return bags


def _descriptors(picture: Picture, step: int | None) -> np.ndarray:
    """RootSIFT descriptors, less those of patches that are perfectly flat."""
    cv2 = import_extra("cv2", extra="vision")
    grey = picture.open(2 * _SIDE).convert("L")
    width, height = (round(side * _SIDE / max(grey.size)) for side in grey.size)
    pixels = np.asarray(grey.resize((width, height)))
    if step is None:
        _, found = cv2.SIFT_create().detectAndCompute(pixels, None)
    else:
        columns, rows = (range(min(step, side) // 2, side, step) for side in (width, height))
        grid = [cv2.KeyPoint(x, y, _KEYPOINT_SIZE, 0) for y in rows for x in columns]
        _, found = cv2.SIFT_create().compute(pixels, grid)
    if found is None:
        return np.empty((0, 128), np.float32)
    found = found[found.any(axis=1)]
    return np.sqrt(found / found.sum(axis=1, keepdims=True))
