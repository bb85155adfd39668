"""The three autoencoders. ``_modules`` has their equations, and ``_base`` the course of a fit."""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground.autoencoders._bimodal import BimodalSAE
    from skground.autoencoders._unimodal import DenoisingAE, StackedAE
    from skground.autoencoders.callbacks import TrackSimilarity

__all__ = ["BimodalSAE", "DenoisingAE", "StackedAE", "TrackSimilarity"]

# skorch takes seconds to import.
_MODULES = {
    "_bimodal": ["BimodalSAE"],
    "_unimodal": ["DenoisingAE", "StackedAE"],
    "callbacks": ["TrackSimilarity"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
