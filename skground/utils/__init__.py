"""Helpers for plugin authors. The built-in plugins use the same ones."""

from skground.utils._devices import PRECISIONS, choose_precision, usable_device
from skground.utils._extras import import_extra
from skground.utils._pretrained import quiet_transformers
from skground.utils._slicing import slices
lazy from skground.utils._caches import cache_folder
lazy from skground.utils._feature_cache import FeatureCache
lazy from skground.utils._model_files import ModelFiles
lazy from skground.utils._picture_headers import (
    PictureError,
    PictureWarning,
    check_size,
    naming_failures,
    opened_file,
    opened_stream,
)
lazy from skground.utils._progress import progress_bar
lazy from skground.utils._vocabulary import pack_words, unpack_words

__all__ = [
    "PRECISIONS",
    "FeatureCache",
    "ModelFiles",
    "PictureError",
    "PictureWarning",
    "cache_folder",
    "check_size",
    "choose_precision",
    "import_extra",
    "naming_failures",
    "opened_file",
    "opened_stream",
    "pack_words",
    "progress_bar",
    "quiet_transformers",
    "slices",
    "unpack_words",
    "usable_device",
]
