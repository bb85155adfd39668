"""The built-in English table and pictograms, and readers for the public data sets.

``fetch_*`` functions read from the folder that ``SKGROUND_DATA`` names. Without it, they download
a set into the user's cache, where it has a download. Absent data raises :class:`MissingDataError`.
"""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground.datasets._categories import fetch_battig, fetch_fountain2010
    from skground.datasets._concepts import (
        fetch_imagenet21k,
        fetch_things,
        fetch_things_matrix,
        fetch_things_triplets,
    )
    from skground.datasets._development import fetch_development_pairs
    from skground.datasets._english import load_english
    from skground.datasets._files import MissingDataError
    from skground.datasets._german import fetch_german_pairs, fetch_openthesaurus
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
    from skground.datasets._tasks import fetch_analogies, fetch_sst2, fetch_wetlab

__all__ = [
    "MissingDataError",
    "fetch_analogies",
    "fetch_battig",
    "fetch_development_pairs",
    "fetch_fountain2010",
    "fetch_german_pairs",
    "fetch_glove50",
    "fetch_imagenet21k",
    "fetch_lexicon_path",
    "fetch_mc30",
    "fetch_mcrae",
    "fetch_men",
    "fetch_multiview",
    "fetch_nutrimouse",
    "fetch_openthesaurus",
    "fetch_photos",
    "fetch_rare_words",
    "fetch_rg65",
    "fetch_silberer2014",
    "fetch_simlex999",
    "fetch_spacy_vectors",
    "fetch_sst2",
    "fetch_things",
    "fetch_things_matrix",
    "fetch_things_triplets",
    "fetch_usf",
    "fetch_visa",
    "fetch_wetlab",
    "fetch_wikipedia_crossmodal",
    "fetch_wikipedia_sentences",
    "fetch_word_vectors",
    "fetch_wordsim353",
    "load_english",
    "load_pictograms",
]

# Most of these import scikit-learn, which takes longer than a whole look-up of words.
_MODULES = {
    "_categories": ["fetch_battig", "fetch_fountain2010"],
    "_concepts": [
        "fetch_imagenet21k",
        "fetch_things",
        "fetch_things_matrix",
        "fetch_things_triplets",
    ],
    "_development": ["fetch_development_pairs"],
    "_english": ["load_english"],
    "_files": ["MissingDataError"],
    "_german": ["fetch_german_pairs", "fetch_openthesaurus"],
    "_inputs": [
        "fetch_glove50",
        "fetch_lexicon_path",
        "fetch_photos",
        "fetch_spacy_vectors",
        "fetch_wikipedia_sentences",
        "fetch_word_vectors",
    ],
    "_multiview": ["fetch_multiview", "fetch_nutrimouse", "fetch_wikipedia_crossmodal"],
    "_norms": ["fetch_mcrae", "fetch_visa"],
    "_pictograms": ["load_pictograms"],
    "_ratings": [
        "fetch_mc30",
        "fetch_men",
        "fetch_rare_words",
        "fetch_rg65",
        "fetch_silberer2014",
        "fetch_simlex999",
        "fetch_usf",
        "fetch_wordsim353",
    ],
    "_tasks": ["fetch_analogies", "fetch_sst2", "fetch_wetlab"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
