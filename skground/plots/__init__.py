"""Plots of results, as Display classes in scikit-learn's manner.

A ``from_*`` method computes and draws; ``plot`` draws again, without computing. Both take ``ax``.
"""

from skground.plots._comparison import ComparisonDisplay
from skground.plots._odd_one_out import OddOneOutDisplay
from skground.plots._rsa import RSADisplay
from skground.plots._similarity import SimilarityDisplay
from skground.plots._training import TrainingCurveDisplay, find_history
from skground.plots._word_map import WordMapDisplay
from skground.utils._messages import printable

__all__ = [
    "ComparisonDisplay",
    "OddOneOutDisplay",
    "RSADisplay",
    "SimilarityDisplay",
    "TrainingCurveDisplay",
    "WordMapDisplay",
    "find_history",
    "printable",
]
