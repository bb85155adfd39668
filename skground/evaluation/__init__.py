"""Score word vectors against people's judgements, and look at their cosines."""

lazy from skground.evaluation._analogies import AnalogyResult, analogies
lazy from skground.evaluation._categories import (
    CategorizationResult,
    categorization,
    semeval_f_score,
    tune_threshold,
)
lazy from skground.evaluation._most_similar import (
    most_similar,
    most_similar_pairs,
    similarity_matrix,
)
lazy from skground.evaluation._ratings import (
    SimilarityComparison,
    SimilarityResult,
    compare_similarity,
    similarity,
)
lazy from skground.evaluation._retrieval import RetrievalResult, retrieval, retrieval_scorer
lazy from skground.evaluation._rsa import RSAResult, rsa
lazy from skground.evaluation._scorers import (
    AllRows,
    categorization_scorer,
    odd_one_out_scorer,
    rsa_scorer,
    similarity_scorer,
)
lazy from skground.evaluation._tables import CoverageWarning
lazy from skground.evaluation._triplets import OddOneOutResult, odd_one_out
lazy from skground.evaluation._whispers import ChineseWhispers

__all__ = [
    "AllRows",
    "AnalogyResult",
    "CategorizationResult",
    "ChineseWhispers",
    "CoverageWarning",
    "OddOneOutResult",
    "RSAResult",
    "RetrievalResult",
    "SimilarityComparison",
    "SimilarityResult",
    "analogies",
    "categorization",
    "categorization_scorer",
    "compare_similarity",
    "most_similar",
    "most_similar_pairs",
    "odd_one_out",
    "odd_one_out_scorer",
    "retrieval",
    "retrieval_scorer",
    "rsa",
    "rsa_scorer",
    "semeval_f_score",
    "similarity",
    "similarity_matrix",
    "similarity_scorer",
    "tune_threshold",
]
