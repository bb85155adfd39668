"""German ratings, and a German thesaurus."""

import re
from collections import defaultdict

import pandas as pd

from skground.checks import check_choice
from skground.datasets._files import local_file, public_files
from skground.io import read_pairs

_FILES = {
    "gur65": "wortpaare65.gold.pos.txt",
    "gur350": "wortpaare350.gold.pos.txt",
    "zg222": "wortpaare222.gold.pos.txt",
    "simlex999": "simlex-german.txt",
    "wordsim353": "wordsim353-german.txt",
}


def fetch_german_pairs(name: str) -> pd.DataFrame:
    """Fetch one of five sets of rated German word pairs.

    Parameters
    ----------
    name : {"gur65", "gur350", "zg222", "simlex999", "wordsim353"}
        The first two are by Gurevych (2005) and the third by Zesch and Gurevych (2006). The last
        two are the translations that Leviant and Reichart (2015) had rated again.
        Nouns have their capitals in all but SimLex.

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``.
    """
    check_choice("name", name, _FILES)
    path = public_files("german")[_FILES[name]]
    pairs = read_pairs(path)
    return pairs.set_axis(["word1", "word2", "similarity"], axis=1)


def fetch_openthesaurus() -> dict[str, list[str]]:
    """Read the German synonyms of OpenThesaurus (LGPL), from ``SKGROUND_DATA``.

    Returns
    -------
    dict of list of str
        Each word's synonyms in all its senses, without the remarks in brackets. ``retrofit`` takes
        it as its ``lexicon``.
    """
    path = local_file("german/openthesaurus.txt", "OpenThesaurus in its text format")
    synonyms: dict[str, set[str]] = defaultdict(set)
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            words = {" ".join(each.split()) for each in re.sub(r"\([^()]*\)", "", line).split(";")}
            for word in words - {""}:
                synonyms[word] |= words - {word, ""}
    return {word: sorted(synonyms[word]) for word in sorted(synonyms) if synonyms[word]}
