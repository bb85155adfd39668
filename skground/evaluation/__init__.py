"""Score word vectors against people's judgements, and look at their cosines."""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground.evaluation._categories import (
        CategorizationResult,
        categorization,
        semeval_f_score,
        tune_threshold,
    )
    from skground.evaluation._most_similar import (
        most_similar,
        most_similar_pairs,
        similarity_matrix,
    )
    from skground.evaluation._ratings import (
        SimilarityComparison,
        SimilarityResult,
        compare_similarity,
        similarity,
    )
    from skground.evaluation._retrieval import RetrievalResult, retrieval, retrieval_scorer
    from skground.evaluation._rsa import RSAResult, rsa
    from skground.evaluation._scorers import (
        AllRows,
        categorization_scorer,
        odd_one_out_scorer,
        rsa_scorer,
        similarity_scorer,
    )
    from skground.evaluation._tables import CoverageWarning
    from skground.evaluation._triplets import OddOneOutResult, odd_one_out
    from skground.evaluation._whispers import ChineseWhispers

__all__ = [
    "AllRows",
    "CategorizationResult",
    "ChineseWhispers",
    "CoverageWarning",
    "OddOneOutResult",
    "RSAResult",
    "RetrievalResult",
    "SimilarityComparison",
    "SimilarityResult",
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

# Most of these import scikit-learn, which takes longer than a whole look-up of words.
_MODULES = {
    "_categories": ["CategorizationResult", "categorization", "semeval_f_score", "tune_threshold"],
    "_most_similar": ["most_similar", "most_similar_pairs", "similarity_matrix"],
    "_ratings": ["SimilarityComparison", "SimilarityResult", "compare_similarity", "similarity"],
    "_retrieval": ["RetrievalResult", "retrieval", "retrieval_scorer"],
    "_rsa": ["RSAResult", "rsa"],
    "_scorers": [
        "AllRows",
        "categorization_scorer",
        "odd_one_out_scorer",
        "rsa_scorer",
        "similarity_scorer",
    ],
    "_tables": ["CoverageWarning"],
    "_triplets": ["OddOneOutResult", "odd_one_out"],
    "_whispers": ["ChineseWhispers"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
