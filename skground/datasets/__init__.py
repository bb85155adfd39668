"""An embedded data set, and readers for the public ones.

``fetch_*`` functions read from the folder that ``SKGROUND_DATA`` names. Without it, they download
a set into the user's cache, where it has a download. Absent data raises :class:`MissingDataError`.
"""

from skground.datasets._categories import fetch_battig, fetch_fountain2010
from skground.datasets._concepts import fetch_imagenet21k, fetch_things, fetch_things_triplets
from skground.datasets._development import fetch_development_pairs
from skground.datasets._files import MissingDataError
from skground.datasets._inputs import (
    fetch_glove50,
    fetch_lexicon_path,
    fetch_photos,
    fetch_spacy_vectors,
    fetch_wikipedia_sentences,
    fetch_word_vectors,
)
from skground.datasets._multiview import (
    fetch_multiview,
    fetch_nutrimouse,
    fetch_wikipedia_crossmodal,
)
from skground.datasets._norms import fetch_mcrae, fetch_visa
from skground.datasets._pictograms import load_pictograms
from skground.datasets._ratings import (
    fetch_mc30,
    fetch_men,
    fetch_rare_words,
    fetch_rg65,
    fetch_silberer2014,
    fetch_simlex999,
    fetch_usf,
    fetch_wordsim353,
)

__all__ = [
    "MissingDataError",
    "fetch_battig",
    "fetch_development_pairs",
    "fetch_fountain2010",
    "fetch_glove50",
    "fetch_imagenet21k",
    "fetch_lexicon_path",
    "fetch_mc30",
    "fetch_mcrae",
    "fetch_men",
    "fetch_multiview",
    "fetch_nutrimouse",
    "fetch_photos",
    "fetch_rare_words",
    "fetch_rg65",
    "fetch_silberer2014",
    "fetch_simlex999",
    "fetch_spacy_vectors",
    "fetch_things",
    "fetch_things_triplets",
    "fetch_usf",
    "fetch_visa",
    "fetch_wikipedia_crossmodal",
    "fetch_wikipedia_sentences",
    "fetch_word_vectors",
    "fetch_wordsim353",
    "load_pictograms",
]
