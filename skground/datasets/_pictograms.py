"""The data set that ships with the package."""

from importlib.resources import files

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

_DATA = files("skground.datasets") / "data"


def load_pictograms() -> Bunch:
    """Load words for concrete things, with a text vector and several drawings of each.

    The drawings are emoji by up to six artists. Nothing is downloaded.

    Returns
    -------
    Bunch
        text : DataFrame of shape (n_words, 300)
            spaCy's ``en_core_web_lg`` vectors, indexed by word.
        visual : DataFrame of shape (n_pictures, 384)
            DINOv2-small features, indexed by word, so the index repeats.
        words : ndarray of shape (n_pictures,)
            Each picture's word; use it as ``y``.
        artists : ndarray of shape (n_pictures,)
            The icon set that each picture comes from.
        categories, groups : Series
            Each word's Unicode subgroup (``food-fruit``) and group (``food-drink``).
        emoji : Series
            Each word's emoji, for display.
        DESCR : str
            Description and credits.

    Examples
    --------
    >>> load_pictograms().categories["owl"]
    'animal-bird'
    """
    with (_DATA / "pictograms.npz").open("rb") as file, np.load(file) as stored:
        vocabulary, words = pd.Index(stored["vocabulary"], name="word"), stored["words"]
        return Bunch(
            text=pd.DataFrame(stored["text"].astype(np.float32), vocabulary),
            visual=pd.DataFrame(stored["visual"].astype(np.float32), pd.Index(words, name="word")),
            words=words,
            artists=stored["artists"],
            categories=pd.Series(stored["categories"], vocabulary, name="category"),
            groups=pd.Series(stored["groups"], vocabulary, name="group"),
            emoji=pd.Series(stored["emoji"], vocabulary, name="emoji"),
            DESCR=(_DATA / "pictograms.txt").read_text(encoding="utf-8"),
        )
