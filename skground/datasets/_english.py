"""The table of English words that ships with the package; see scripts/build_english.py."""

from collections.abc import Iterable
from importlib.resources import files

import numpy as np
import pandas as pd

from skground.words import distinct_words, lookup

_FILE = files("skground.datasets") / "data" / "english.npz"


def load_english(words: Iterable[str] | None = None) -> pd.DataFrame:
    """Load grounded vectors of English words and two-word nouns. Nothing is downloaded.

    They join what text, dictionary definitions and pictures say of a word, and have learnt from
    no ratings. ``NOTICE`` credits their sources.

    Parameters
    ----------
    words : sequence of str, optional
        The words to keep, each once, in this order and spelling. They match as in
        :func:`skground.words.find_words`. An unknown word gets a row of NaN, and a warning names
        it. By default, all words: in lower case, the most frequent first, and then the phrases.

    Returns
    -------
    DataFrame of float32
        One row a word, at unit length.

    Examples
    --------
    >>> vectors = load_english(["Ice Cream", "sorbet", "hammer"])
    >>> (vectors @ vectors.loc["sorbet"]).drop("sorbet").idxmax()
    'Ice Cream'
    """
    steps = stored_english()
    if words is not None:
        steps = lookup(steps, distinct_words(words), warn=True)
    return at_unit_length(steps)


def stored_english() -> pd.DataFrame:
    """The table as it is stored, in whole numbers."""
    with _FILE.open("rb") as file, np.load(file) as stored:
        words = pd.Index(stored["words"].tobytes().decode().split("\n"), name="word")
        return pd.DataFrame(stored["columns"].T, words, copy=False)


def at_unit_length(steps: pd.DataFrame) -> pd.DataFrame:
    values = np.array(steps, np.float32, order="C")
    values /= np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
    return pd.DataFrame(values, steps.index, copy=False)
