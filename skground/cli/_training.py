"""From a vector file and pictures to views that a fusion can be fitted on."""

from pathlib import Path
from typing import Any

import pandas as pd

import skground
from skground.cli._console import note, some
from skground.cli._model import in_order_of
from skground.cli._options import Grids, only_values, parameter_grids
from skground.cli._reading import Reader, check_finite, warn_of_no_text
from skground.utils._messages import counted
from skground.views import Views
from skground.words import lookup, respell
lazy from skground.comparison import seeded


def configure(
    fusions: dict[str, Any], extractor: str, visual: Path, settings: list[str] | None, seed: int
) -> tuple[Grids, Any]:
    """The fusions' values from ``--set``, and the extractor that ``visual`` needs, if any."""
    if not visual.is_dir():
        return parameter_grids(settings, fusions), None
    encoder = seeded(skground.make_extractor(extractor), seed)
    grids = parameter_grids(settings, fusions | {extractor: encoder})
    return grids, encoder.set_params(**only_values("--set", grids.pop(extractor)))


def read_views(reader: Reader, text: Path, visual: Path) -> tuple[Views, pd.DataFrame]:
    """A row for each picture, not yet encoded; and the text vectors of the pictured words."""
    pictures = reader.pictures("visual", visual)
    vocabulary = reader.vectors("text", text, pictures.index)
    pictures = pictures.set_axis(respell(vocabulary.index, pictures.index))
    words = pictures.index.unique()
    vectors = lookup(vocabulary, words).dropna(how="all")
    unknown = words.difference(vectors.index, sort=False).tolist()
    if len(vectors) < 2:
        raise ValueError(
            f"{text} has vectors for {len(vectors)} of the {counted(len(words), 'word')} in "
            f"{visual}, and a fit needs two or more."
            + (f" It lacks {some(unknown)}." if unknown else "")
        )
    check_finite(vectors, text)
    warn_of_no_text(vectors.reindex(words))
    # With a row for every word, even one of NaN, no word is matched a second time.
    views = Views(text=vectors.reindex(words), visual=pictures)
    views.vocabulary_size = reader.n_rows["text"]  # The model is for the skipped words too.
    return views, in_order_of(vocabulary, vectors)


def encode_pictures(views: Views, extractor: Any) -> tuple[Views, Any]:
    """The views with features for pictures, and the fitted step that made them, if any."""
    if extractor is None:
        return views, None
    note(f"Encoding {counted(len(views), 'picture')}.")
    step = skground.PerView(visual=extractor)
    return step.fit_transform(views, views.words), step
