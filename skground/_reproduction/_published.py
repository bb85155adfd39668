"""Figures from Silberer and Lapata (2014), whose inputs are not public, McRae's norms aside."""

from typing import NamedTuple


class Published(NamedTuple):
    """Spearman's ρ on the semantic and visual ratings, and the categorisation F."""

    semantic: float
    visual: float
    f_score: float | None = None


RATERS = Published(0.76, 0.63)
USF = 0.33

MCRAE_TEXT = Published(0.71, 0.58, 0.52)
MCRAE_VISUAL = Published(0.49, 0.52, 0.31)
MCRAE_BOTH = Published(0.68, 0.62, 0.42)

TEXT = Published(0.58, 0.46, 0.35)
VISUAL = Published(0.61, 0.56, 0.37)
CONCAT = Published(0.68, 0.58, 0.33)
SVD = Published(0.67, 0.57, 0.39)
KCCA = Published(0.57, 0.55, 0.37)
TEXT_SAE = Published(0.65, 0.52, 0.36)
VISUAL_SAE = Published(0.60, 0.60, 0.35)
SAE = Published(0.70, 0.64, 0.43)

BRUNI = Published(0.52, 0.46, 0.34)
WORD_VECTORS = Published(0.41, 0.34, 0.32)
GLOSS = Published(0.56, 0.48)
