"""Word meaning grounded in text and pictures, as scikit-learn estimators."""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground.autoencoders import BimodalSAE, DenoisingAE, StackedAE
    from skground.composition import GridSearchCV, PerView, Pipeline, ViewsKFold, word_vectors
    from skground.persistence import load, save
    from skground.pictures import read_picture_folder
    from skground.registry import list_plugins, make_extractor, make_fusion, make_refiner
    from skground.views import Views

__version__ = "0.1.0"

__all__ = [
    "BimodalSAE",
    "DenoisingAE",
    "GridSearchCV",
    "PerView",
    "Pipeline",
    "StackedAE",
    "Views",
    "ViewsKFold",
    "list_plugins",
    "load",
    "make_extractor",
    "make_fusion",
    "make_refiner",
    "read_picture_folder",
    "save",
    "word_vectors",
]

# scikit-learn and torch take seconds to import, so each name is imported when it is first used.
_MODULES = {
    "autoencoders": ["BimodalSAE", "DenoisingAE", "StackedAE"],
    "composition": ["GridSearchCV", "PerView", "Pipeline", "ViewsKFold", "word_vectors"],
    "persistence": ["load", "save"],
    "pictures": ["read_picture_folder"],
    "registry": ["list_plugins", "make_extractor", "make_fusion", "make_refiner"],
    "views": ["Views"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
