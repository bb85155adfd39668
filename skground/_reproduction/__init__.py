"""The evaluation of Silberer and Lapata (2014), on the inputs that are public."""

from skground._reproduction._inputs import Inputs
from skground._reproduction._published import RATERS, USF
from skground._reproduction._scoring import Evaluator, Scores, TrackScores
from skground._reproduction._tracks import DEFAULT_SAE, Track, make_tracks

__all__ = [
    "DEFAULT_SAE",
    "RATERS",
    "USF",
    "Evaluator",
    "Inputs",
    "Scores",
    "Track",
    "TrackScores",
    "make_tracks",
]
