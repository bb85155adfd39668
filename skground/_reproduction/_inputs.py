"""The views of each track, each read or extracted when it is first needed."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skground import datasets
from skground.composition import PerView
from skground.io import read_vectors
from skground.registry import make_extractor
from skground.views import Views
from skground.words import could_match, lookup

_MIN_PICTURES_TO_HOLD_OUT = 4


class Inputs:
    """Views of McRae's nouns. A property raises if its data or an extra is not installed.

    Parameters
    ----------
    vector_file : path, optional
        Word vectors to use in place of spaCy's.
    """

    def __init__(self, vector_file: Path | None = None) -> None:
        self.vector_file = vector_file

    @cached_property
    def mcrae(self) -> Views:
        return Views(**datasets.fetch_mcrae())

    @cached_property
    def nouns(self) -> pd.Index:
        return pd.Index(self.mcrae.words)

    @cached_property
    def word_vectors(self) -> pd.DataFrame:
        if self.vector_file is not None:
            vectors = read_vectors(self.vector_file, words=could_match(self.nouns))
            return lookup(vectors, self.nouns).dropna()
        try:
            return datasets.fetch_word_vectors(self.nouns).dropna()
        except datasets.MissingDataError:
            return datasets.fetch_spacy_vectors(self.nouns).dropna()

    @cached_property
    def visa(self) -> Views:
        return Views(text=self.word_vectors, visual=datasets.fetch_visa())

    @cached_property
    def photos(self) -> Views:
        return Views(text=self.word_vectors, visual=datasets.fetch_photos().features)

    @cached_property
    def photo_halves(self) -> tuple[Views, Views]:
        """Rows to train on, and every second picture of the words that have enough."""
        by_word = pd.Series(0, self.photos.words).groupby(level=0)
        has_enough = by_word.transform("size").to_numpy() >= _MIN_PICTURES_TO_HOLD_OUT
        held_out = has_enough & (by_word.cumcount().to_numpy() % 2 == 1)
        return self.photos[~held_out], self.photos[held_out]

    @cached_property
    def strudel(self) -> pd.DataFrame:
        return self._from_corpus("strudel", power=0.5)

    @cached_property
    def image_features(self) -> pd.DataFrame:
        return self._from_pictures("image")

    @cached_property
    def raw(self) -> Views:
        """The paper's route. As there, no classifier scores a picture that it was trained on."""
        text = self.strudel
        attributes = make_extractor("attributes")
        visual = attributes.cross_transform(self.image_features, hold_out="pictures")
        return Views(text=text, visual=visual).with_all_words()

    @cached_property
    def raw_without_annotations(self) -> Views:
        return Views(text=self.strudel, visual=self.image_features).with_all_words()

    @cached_property
    def bruni(self) -> Views:
        text = self._from_corpus("cooccurrence")
        visual = self._from_pictures("bovw", random_state=0, n_jobs=-1)
        return Views(text=text, visual=visual).with_all_words()

    @cached_property
    def gloss(self) -> Views:
        return Views(text=_extract(make_extractor("gloss"), self.nouns.to_series()))

    def _from_corpus(self, extractor: str, **params: Any) -> pd.DataFrame:
        datasets.fetch_photos()  # Tagging takes minutes, and is of no use without the photos.
        corpus = datasets.fetch_wikipedia_sentences()
        step = make_extractor(extractor, corpus=corpus, n_jobs=-1, **params)
        return _extract(step, self.nouns.to_series())

    def _from_pictures(self, extractor: str, **params: Any) -> pd.DataFrame:
        return _extract(make_extractor(extractor, **params), datasets.fetch_photos().paths)


def _extract(extractor: Any, raw: pd.Series) -> pd.DataFrame:
    view = PerView(text=extractor).fit_transform(Views(text=raw))["text"]
    return pd.DataFrame(view.to_array(np.nan), raw.index, view.columns)[view.present]
