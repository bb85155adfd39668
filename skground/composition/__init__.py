"""Pipelines, searches and per-view steps that take several views."""

from skground.composition._folds import ViewsKFold
from skground.composition._per_view import PerView
from skground.composition._pipeline import Pipeline
from skground.composition._search import GridSearchCV
from skground.composition._select_views import SelectViews
from skground.composition._word_vectors import word_vectors

__all__ = ["GridSearchCV", "PerView", "Pipeline", "SelectViews", "ViewsKFold", "word_vectors"]
