"""The strongest pipeline that we found on development data. It needs the ``text`` extra."""

from typing import Any

import pandas as pd

from skground.autoencoders import BimodalSAE
from skground.composition import PerView, Pipeline
from skground.registry import make_extractor
from skground.views import Views, pool_by_word


def best_recipe(random_state: Any = None) -> Pipeline:
    """Add two Hugging Face models' vectors of each English noun, and fuse all four views.

    Fit it on :func:`recipe_views`. SigLIP's text tower learnt from captioned pictures, so it knows
    what things look like even where the visual view is missing.
    """
    captions = make_extractor(
        "encoder", model="google/siglip-base-patch16-224", template="a photo of a {}."
    )
    phrases = make_extractor(
        "encoder",
        model="sentence-transformers/all-mpnet-base-v2",
        template="the shape and colour of a {}",
    )
    return Pipeline(
        [
            ("extract", PerView(captions=captions, phrases=phrases)),
            ("fusion", BimodalSAE(random_state=random_state)),
        ]
    )


def recipe_views(text: pd.DataFrame, visual: pd.DataFrame) -> Views:
    """One row for each word of ``text``, with the views that :func:`best_recipe` takes.

    Parameters
    ----------
    text : DataFrame
        Word vectors, one row a word.
    visual : DataFrame
        Attributes or picture features, indexed by word. A word's rows are averaged.
    """
    words = text.index
    visual = pool_by_word(visual, visual.index)
    return Views(text=text, visual=visual, captions=words, phrases=words, words=words)
