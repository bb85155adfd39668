"""The built-in English table and pictograms, and readers for the public data sets.

``fetch_*`` functions read from the folder that ``SKGROUND_DATA`` names. Without it, they download
a set into the user's cache, where it has a download. Absent data raises :class:`MissingDataError`.
"""

lazy from skground.datasets._categories import fetch_battig, fetch_fountain2010
lazy from skground.datasets._concepts import (
    fetch_imagenet21k,
    fetch_things,
    fetch_things_matrix,
    fetch_things_triplets,
)
lazy from skground.datasets._development import fetch_development_pairs
lazy from skground.datasets._english import load_english
lazy from skground.datasets._files import MissingDataError
lazy from skground.datasets._german import fetch_german_pairs, fetch_openthesaurus
lazy from skground.datasets._inputs import (
    fetch_glove50,
    fetch_lexicon_path,
    fetch_photos,
    fetch_spacy_vectors,
    fetch_wikipedia_sentences,
    fetch_word_vectors,
)
lazy from skground.datasets._multiview import (
    fetch_multiview,
    fetch_nutrimouse,
    fetch_wikipedia_crossmodal,
)
lazy from skground.datasets._norms import fetch_mcrae, fetch_visa
lazy from skground.datasets._pictograms import load_pictograms
lazy from skground.datasets._ratings import (
    fetch_mc30,
    fetch_men,
    fetch_rare_words,
    fetch_rg65,
    fetch_silberer2014,
    fetch_simlex999,
    fetch_usf,
    fetch_wordsim353,
)
lazy from skground.datasets._tasks import fetch_analogies, fetch_sst2, fetch_wetlab, read_tracks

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
    "read_tracks",
]
