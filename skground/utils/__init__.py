"""Helpers for plugin authors. The built-in plugins use the same ones."""

from typing import TYPE_CHECKING

from skground.utils._devices import PRECISIONS, choose_precision, usable_device
from skground.utils._extras import import_extra
from skground.utils._lazy import lazy_names
from skground.utils._pretrained import quiet_transformers
from skground.utils._slicing import slices

if TYPE_CHECKING:
    from skground.utils._caches import cache_folder
    from skground.utils._feature_cache import FeatureCache
    from skground.utils._model_files import ModelFiles
    from skground.utils._picture_headers import (
        PictureError,
        check_size,
        naming_failures,
        opened_file,
    )
    from skground.utils._progress import progress_bar
    from skground.utils._vocabulary import pack_words, unpack_words

__all__ = [
    "PRECISIONS",
    "FeatureCache",
    "ModelFiles",
    "PictureError",
    "cache_folder",
    "check_size",
    "choose_precision",
    "import_extra",
    "lazy_names",
    "naming_failures",
    "opened_file",
    "pack_words",
    "progress_bar",
    "quiet_transformers",
    "slices",
    "unpack_words",
    "usable_device",
]

# Each of these imports a library that most programs do not need.
_MODULES = {
    "_caches": ["cache_folder"],
    "_feature_cache": ["FeatureCache"],
    "_model_files": ["ModelFiles"],
    "_picture_headers": ["PictureError", "check_size", "naming_failures", "opened_file"],
    "_progress": ["progress_bar"],
    "_vocabulary": ["pack_words", "unpack_words"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
