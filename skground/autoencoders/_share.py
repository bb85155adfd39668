"""How much of the embedding ``input_share="auto"`` gives to the views themselves.

The code draws together the words that all views find related. That suits a small vocabulary of one
kind of word. It blurs a large one, and rows that are no words. It gains nothing if the views agree
on little, or if they are a few measurements, which have little noise to remove.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import torch
from torch.nn.functional import cosine_similarity, normalize

from skground.autoencoders._coordinates import Coordinates, sample_rows
from skground.views import Views

_N_WORDS, _SHARES, _MOST = (500, 20_000), (0.2, 0.55), 0.9
_AGREEMENTS = (0.1, 0.25)
_N_ROWS = 512


def choose_share(views: Views, coordinates: Mapping[str, Coordinates]) -> float:
    """From the number of words, the kind of the views, and their agreement."""
    n_words = max(views.word_numbers().max() + 1, views.vocabulary_size)
    share = np.interp(np.log(n_words) if "text" in views else np.inf, np.log(_N_WORDS), _SHARES)
    wideness = np.mean([each.length_power for each in coordinates.values()])
    agreement = np.mean(
        [_agreement(views, dict(two)) for two in combinations(coordinates.items(), 2)]
    )
    trust = wideness * np.interp(agreement, _AGREEMENTS, (0, 1))
    return float(np.interp(trust, (0, 1), (_MOST, share)))


def _agreement(views: Views, pair: Mapping[str, Coordinates]) -> float:
    """The correlation between two views' cosines, over pairs of rows."""
    cosines = []
    for table in map(normalize, sample_rows(views, pair, _N_ROWS).tables.values()):
        above = (table @ table.T)[*torch.triu_indices(len(table), len(table), 1)]
        cosines.append(above - above.mean())
    return float(cosine_similarity(cosines[0], cosines[1], dim=0))
