"""The ``image`` extractor: features from a Hugging Face vision model."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skground.checks import check_choice, check_count
from skground.utils import PRECISIONS, FeatureCache, ModelFiles, cache_folder
from skground_vision._extractor import Picture, PictureExtractor, list_pictures
from skground_vision.decoding import check_picture
lazy from skground_vision._backbone import load_backbone

# Raise this whenever decoding or pooling changes, so that old cached features are not served.
_CACHE_VERSION = 2
# Pictures are shrunk early to no less than this many times the model's input.
_OVERSAMPLING = 3


@dataclass(eq=False, repr=False)
class ImageEncoder(PictureExtractor):
    """Encode pictures with a Hugging Face vision model.

    A picture's vector is the model's pooled output: DINOv2's class token, the image embedding of
    SigLIP or CLIP, ResNet's averaged last layer. A ViT without a trained pooler gives its class
    token. Nothing is learned from the pictures.

    Parameters
    ----------
    model : str or path, default="facebook/dinov2-small"
        A name on the Hugging Face Hub, or a folder written by ``save_pretrained``.
    revision : str, optional
        A branch, tag or commit of a model on the hub.
    batch_size : int, default=8
        Pictures in one forward pass. Small batches are fastest on a CPU; raise it on a GPU.
    device : str, default="cpu"
        A PyTorch device, such as ``"cuda"``.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        ``"auto"`` is bfloat16 where the device has instructions for it, and float32 elsewhere. The
        cosine between the two results is above .999.
    cache : bool or path, default=True
        The folder for finished features, which are keyed by the picture's content, the model's
        files and the precision. ``True`` is ``skground/features`` in the user's cache folder.
    on_error : {"raise", "missing"}, default="raise"
        What a picture that cannot be read does. With ``"missing"``, its row is NaN, and a
        :class:`skground.utils.PictureWarning` names it.
    n_jobs : int, optional
        joblib workers, each with its own copy of the model. They must see the same paths.
    verbose : bool or "auto", default="auto"
        Show progress. ``"auto"`` does so on a terminal.

    Attributes
    ----------
    n_features_out_ : int
    revision_ : str or None
        The commit of a model on the hub, which ``transform`` keeps to.
    fingerprint_ : str
        A hash of the model's files. ``transform`` refuses to encode with any other model.
    """

    model: str | os.PathLike[str] = "facebook/dinov2-small"
    _: KW_ONLY
    revision: str | None = None
    batch_size: int = 8
    device: str = "cpu"
    precision: str = "auto"
    cache: bool | str | os.PathLike[str] = True
    on_error: str = "raise"
    n_jobs: int | None = None
    verbose: bool | str = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the pictures' headers, then load the model.

        Parameters
        ----------
        X : sequence of paths, bytes, Pillow images or arrays
            May be empty.
        y : ignored
        """
        check_count("batch_size", self.batch_size)
        if self._no_failures_yet() is None:  # First, so that PyTorch need not load for a refusal.
            for picture in filter(None, self._progress("Checking pictures", list_pictures(X))):
                check_picture(picture.source, picture.name)
        checkpoint = ModelFiles.find(self.model, self.revision, extra="vision")
        backbone = load_backbone(checkpoint, self.device, self._precision())
        self.revision_, self.fingerprint_ = checkpoint.revision, backbone.fingerprint
        self.n_features_out_ = backbone.n_features
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode each distinct picture that is not in the cache.

        Parameters
        ----------
        X : sequence of paths, bytes, Pillow images or arrays
            See :func:`skground_vision.decoding.open_picture`. ``None``, NaN and "" are missing.

        Returns
        -------
        ndarray of float32, shape (n_pictures, n_features_out_)
            A row of NaN where there is no picture.
        """
        check_is_fitted(self)
        precision = self._precision()
        # A worker may have another working directory.
        is_folder = (folder := Path(self.model).expanduser()).is_dir()
        model = folder.absolute() if is_folder else self.model, self.revision_ or self.revision
        encode = partial(_encode, *model, self.device, precision, self.fingerprint_)
        return self._extract(X, encode, self.batch_size, self._feature_cache(precision))

    def _precision(self) -> str:
        check_choice("precision", self.precision, PRECISIONS)
        if self.precision != "auto":
            return self.precision
        revision = getattr(self, "revision_", None) or self.revision
        return ModelFiles.find(self.model, revision, extra="vision").precision("auto", self.device)

    def _feature_cache(self, precision: str) -> FeatureCache | None:
        folder = cache_folder(self.cache, "features")
        name = f"{self.fingerprint_}-{precision}-v{_CACHE_VERSION}.sqlite"
        return FeatureCache(folder / name) if folder else None


def _encode(
    model: Any,
    revision: str | None,
    device: str,
    precision: str,
    fingerprint: str,
    pictures: Sequence[Picture],
) -> np.ndarray:

    backbone = load_backbone(ModelFiles.find(model, revision, extra="vision"), device, precision)
    backbone.require_fingerprint(fingerprint)
    short_side = _OVERSAMPLING * backbone.input_side
    return backbone.encode(picture.open(short_side) for picture in pictures)
