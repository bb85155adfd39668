"""Attributes of concrete nouns, as people listed or annotated them."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skground.checks import check_count
from skground.datasets._files import public_files


def fetch_mcrae() -> Bunch:
    """Fetch the feature norms of McRae, Cree, Seidenberg and McNorgan (2005), as two views.

    A value is the number of people who listed the feature for the noun. The norms are for
    non-commercial research, with citation.

    Returns
    -------
    Bunch
        visual : DataFrame
            Features of colour, form, surface and motion, for 541 nouns. ``cake`` and ``toy``
            have none, so their rows are zeros.
        text : DataFrame
            All other features, with the same index.
    """
    norms = pd.read_csv(public_files("mcrae")["CONCS_FEATS_concstats_brm.txt"], sep="\t")
    nouns = pd.Index(sorted(set(norms["Concept"])), name="word")
    is_visual = norms["BR_Label"].str.startswith("visual")

    def view(rows: pd.DataFrame) -> pd.DataFrame:
        # The norms list two noun-feature pairs twice, hence the sum.
        counts = rows.groupby(["Concept", "Feature"])["Prod_Freq"].sum().unstack(fill_value=0)
        counts = counts.reindex(nouns, fill_value=0).sort_index(axis=1)
        return counts.rename_axis(columns=None).astype(np.float32)

    return Bunch(text=view(norms[~is_visual]), visual=view(norms[is_visual]))


def fetch_visa(min_nouns: int = 2) -> pd.DataFrame:
    """Fetch the visual attributes of Silberer, Ferrari and Lapata (2013).

    These are people's annotations, not a classifier's output. Attributes marked ``no_evidence``
    or ``not_sure`` count like the others.

    Parameters
    ----------
    min_nouns : int, default=2
        Keep the attributes that at least this many nouns have.

    Returns
    -------
    DataFrame
        Zeros and ones: a row for each of 510 nouns, spelled as in :func:`fetch_mcrae`, and a
        column for each attribute.
    """
    check_count("min_nouns", min_nouns)
    attributes = {
        concept.attrib["name"]: dict.fromkeys(_own_attributes(concept), 1)
        for path in public_files("visa").values()
        for concept in ElementTree.parse(path).iter("concept")
    }
    table = pd.DataFrame(list(attributes.values()), pd.Index(list(attributes), name="word"))
    table = table.fillna(0).astype(np.float32).sort_index().sort_index(axis=1)
    counts = table.sum()
    if min_nouns > counts.max():
        raise ValueError(
            f"min_nouns={min_nouns} leaves no attribute; the most is {counts.max():g}."
        )
    return table.loc[:, counts >= min_nouns]


def _own_attributes(concept: ElementTree.Element) -> list[str]:
    # The files nest "earmuffs" inside "belt", which must not inherit its attributes.
    sections = [section for section in concept if section.tag != "concept"]
    return [name for section in sections for text in section.itertext() for name in text.split()]
