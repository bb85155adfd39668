"""Base classes for plugin authors."""

from skground.base._extractor import BaseWordExtractor
from skground.base._fitting import all_or_nothing
from skground.base._fusion import BaseFusion
from skground.base._fusion import split_stacked as split_stacked
from skground.base._refiner import BaseRefiner
from skground.base._transformer import ViewsTransformer as ViewsTransformer
from skground.utils._messages import quote_words
from skground.words import UnknownWordsWarning

__all__ = [
    "BaseFusion",
    "BaseRefiner",
    "BaseWordExtractor",
    "UnknownWordsWarning",
    "all_or_nothing",
    "quote_words",
]
