"""The pairs on which settings may be chosen, kept apart from the test ratings."""

import pandas as pd

from skground.datasets._norms import fetch_mcrae
from skground.datasets._ratings import WORDS, fetch_men, fetch_silberer2014, fetch_usf
from skground.datasets._spelling import mcrae_spelling
from skground.words import plain_form


def fetch_development_pairs() -> dict[str, pd.DataFrame]:
    """Fetch three sets of pairs for choosing settings.

    The rated pairs are those of :func:`fetch_silberer2014`. They are removed from the first two
    sets in either order, under any sense tag or alias.

    Returns
    -------
    dict of DataFrame
        ``"usf"``
            Unordered pairs of McRae's nouns in the USF norms, less the rated pairs. ``strength``
            is the mean over the directions that the norms list.
        ``"men"``
            MEN's development pairs, less the rated pairs.
        ``"rated"``
            Every fifth rated pair: rows 0, 5, 10, ..., which keep those numbers as their index.
    """
    rated = fetch_silberer2014()
    usf = fetch_usf()
    usf = usf[usf[WORDS].isin(set(fetch_mcrae().text.index)).all(axis=1)]
    usf = usf.assign(word1=usf[WORDS].min(axis=1), word2=usf[WORDS].max(axis=1))
    usf = usf.groupby(WORDS, as_index=False).mean()
    return {
        "usf": _without(usf, rated),
        "men": _without(fetch_men("dev"), rated),
        "rated": rated.iloc[::5],
    }


def _without(pairs: pd.DataFrame, excluded: pd.DataFrame) -> pd.DataFrame:
    return pairs[~_unordered(pairs).isin(_unordered(excluded))].reset_index(drop=True)


def _unordered(pairs: pd.DataFrame) -> pd.Series:
    plain = pairs[WORDS].map(lambda word: mcrae_spelling(plain_form(word)))
    return pd.Series(list(map(frozenset, plain.to_numpy())), pairs.index, dtype=object)
