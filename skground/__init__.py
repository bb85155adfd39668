"""Word meaning grounded in text and pictures, as scikit-learn estimators."""

lazy from skground.autoencoders import BimodalSAE, DenoisingAE, StackedAE
lazy from skground.composition import (
    GridSearchCV,
    PerView,
    Pipeline,
    SelectViews,
    ViewsKFold,
    word_vectors,
)
lazy from skground.persistence import load, save
lazy from skground.pictures import read_picture_folder
lazy from skground.registry import list_plugins, make_extractor, make_fusion, make_refiner
lazy from skground.views import Views

__version__ = "0.1.0"

__all__ = [
    "BimodalSAE",
    "DenoisingAE",
    "GridSearchCV",
    "PerView",
    "Pipeline",
    "SelectViews",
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
