"""Visual vectors of many concepts, which need no pictures."""

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skground.datasets._files import local_file, public_files


def fetch_imagenet21k() -> pd.DataFrame:
    """Read a visual vector for each of 15,668 English words, from ``SKGROUND_DATA``.

    The vectors are the classifier rows of ``timm/vit_small_patch16_224.augreg_in21k`` (Steiner et
    al. 2021, Apache-2.0), under those of each class's WordNet lemmas that are one word.

    Returns
    -------
    DataFrame
        384 columns, indexed by word in lower case. A word has a row for each of its senses.
    """
    contents = "the classifier rows of timm/vit_small_patch16_224.augreg_in21k"
    parts = [np.load(local_file(f"imagenet21k/head_part{n}.f16.npy", contents)) for n in (0, 1)]
    listing = local_file("imagenet21k/index.tsv", "a table of each row's wnid and lemmas")
    lemmas = pd.read_csv(listing, sep="\t", keep_default_na=False)["lemmas"]
    senses = lemmas.str.lower().str.split(", ").explode().reset_index().drop_duplicates()
    senses = senses[~senses["lemmas"].str.contains(" ")]
    rows = np.vstack(parts, dtype=np.float32)[senses["index"]]
    return pd.DataFrame(rows, pd.Index(senses["lemmas"], name="word"))


def fetch_things() -> Bunch:
    """Fetch the 1,854 object concepts of THINGS (Hebart et al. 2019).

    A concept that shares its word with others has a sense tag, as in ``bow_(3)``.

    Returns
    -------
    Bunch
        visual : DataFrame of shape (1854, 512)
            CLIP ViT-B/32 features of one picture a concept (Tan et al. 2024).
        categories : DataFrame of bool, of shape (1854, 53)
            The categories of Stoinski et al. A concept may be in none, or in several.
    """
    paths = public_files("things")
    concepts = pd.read_csv(paths["features_manifest.csv"], keep_default_na=False)["text1"]
    table = pd.read_csv(paths["categories53.tsv"], sep="\t", index_col="uniqueID")
    categories = table.drop(columns="Word").notna().set_axis(_tagged(table.index))
    visual = pd.DataFrame(np.load(paths["features_clip_base.npy"]), _tagged(concepts), dtype="f4")
    return Bunch(visual=visual, categories=categories.loc[visual.index])


def fetch_things_triplets() -> pd.DataFrame:
    """Read 1,000 odd-one-out triplets of THINGS (Hebart et al. 2023), from ``SKGROUND_DATA``.

    Returns
    -------
    DataFrame
        The concepts ``a``, ``b`` and ``c``, spelled as in :func:`fetch_things`, and ``odd_a``,
        ``odd_b`` and ``odd_c``: how many people chose each as the odd one out.
    """
    path = local_file("things/triplets_testset2.tsv", "the second test set's tallied triplets")
    triplets = pd.read_csv(path, sep="\t", keep_default_na=False)
    return triplets.assign(**{name: _tagged(triplets[name]) for name in "abc"})


def _tagged(ids: pd.Series | pd.Index) -> pd.Index:
    words = pd.Index(ids, name="word").str.replace(" ", "_")
    return words.str.replace(r"(\d)$", r"_(\1)", regex=True)
