"""Score word vectors against people's similarity ratings and categories."""

from skground.evaluation._categories import (
    CategorizationResult,
    categorization,
    semeval_f_score,
    tune_threshold,
)
from skground.evaluation._most_similar import most_similar, most_similar_pairs
from skground.evaluation._ratings import (
    SimilarityComparison,
    SimilarityResult,
    compare_similarity,
    similarity,
)
from skground.evaluation._retrieval import RetrievalResult, retrieval, retrieval_scorer
from skground.evaluation._scorers import AllRows, categorization_scorer, similarity_scorer
from skground.evaluation._tables import CoverageWarning
from skground.evaluation._whispers import ChineseWhispers

__all__ = [
    "AllRows",
    "CategorizationResult",
    "ChineseWhispers",
    "CoverageWarning",
    "RetrievalResult",
    "SimilarityComparison",
    "SimilarityResult",
    "categorization",
    "categorization_scorer",
    "compare_similarity",
    "most_similar",
    "most_similar_pairs",
    "retrieval",
    "retrieval_scorer",
    "semeval_f_score",
    "similarity",
    "similarity_scorer",
    "tune_threshold",
]
