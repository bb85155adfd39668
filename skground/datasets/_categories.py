"""Gold categories of McRae's nouns, as Series from noun to category."""

import pandas as pd
import yaml

from skground.datasets._files import public_file
from skground.datasets._spelling import mcrae_spelling

# Fountain and Lapata's raters saw no sense tags. Each noun here takes the one sense of McRae's
# that fits its most typical category (model-labelled). None fits "crane" or "pipe", whose own
# tags keep the bird from being matched with McRae's machine.
_SENSES = {
    "bat": "bat_(baseball)",
    "bin": "bin_(waste)",
    "board": "board_(wood)",
    "bow": "bow_(weapon)",
    "cap": "cap_(hat)",
    "card": "card_(greeting)",
    "crane": "crane_(bird)",
    "fan": "fan_(appliance)",
    "keyboard": "keyboard_(musical)",
    "mole": "mole_(animal)",
    "pipe": "pipe_(instrument)",
    "plug": "plug_(electric)",
    "ring": "ring_(jewelry)",
    "stool": "stool_(furniture)",
    "tank": "tank_(container)",
    "tape": "tape_(scotch)",
}


def fetch_fountain2010(*, keep_battig: bool = False) -> pd.Series:
    """Fetch each noun's most typical category in the norms of Fountain and Lapata (2010).

    A tie goes to the category with fewer rated nouns (a banana is a ``fruit``, not a ``food``),
    then to the first in the alphabet.

    Parameters
    ----------
    keep_battig : bool, default=False
        Keep the nouns of :func:`fetch_battig`. Silberer and Lapata (2014) tune on those, and
        leave them out of the test.

    Returns
    -------
    Series
        Category names, indexed by noun. Nouns are spelled as in :func:`fetch_mcrae`, except
        ``crane_(bird)`` and ``pipe_(instrument)``, senses that it lacks.
    """
    text = public_file("fountain2010").read_text(encoding="utf-8")
    typicality = pd.DataFrame(yaml.safe_load(text)).sort_index(axis=1)
    narrowest_first = typicality.count().sort_values(kind="stable").index
    best = typicality[narrowest_first].idxmax(axis=1)
    categories = _by_noun(best.rename(index=_SENSES).to_dict())
    return categories if keep_battig else categories.drop(fetch_battig().index, errors="ignore")


def fetch_battig() -> pd.Series:
    """Fetch the 82 nouns in 10 categories of Baroni, Murphy, Barbu and Poesio (2010).

    Returns
    -------
    Series
        Category names, indexed by noun, spelled as in :func:`fetch_mcrae`.
    """
    lines = public_file("battig").read_text(encoding="utf-8").strip().splitlines()
    return _by_noun({noun: name for name, *nouns in map(str.split, lines) for noun in nouns})


def _by_noun(categories: dict[str, str]) -> pd.Series:
    series = pd.Series(categories, name="category").rename(index=mcrae_spelling)
    return series.rename_axis("word").sort_index()
