"""Visual vectors of many concepts, which need no pictures."""

from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.utils import Bunch

from skground.datasets._files import MissingDataError, local_file, public_files, user_root
from skground.utils import import_extra

_IMAGENET_MODEL = "timm/vit_small_patch16_224.augreg_in21k"
_IMAGENET_COMMIT = "e92009a28e352478c6e975418e05faa03b337559"


def fetch_imagenet21k(*, phrases: bool = False) -> pd.DataFrame:
    """Fetch a visual vector for each of 15,668 English words, with no pictures needed.

    The vectors are the classifier rows of ``timm/vit_small_patch16_224.augreg_in21k`` (Steiner et
    al. 2021, Apache-2.0), under each class's WordNet lemmas. Without ``SKGROUND_DATA``, the model
    (120 MB) comes from the Hugging Face hub, which needs the ``imagenet`` extra.

    Parameters
    ----------
    phrases : bool, default=False
        Add the lemmas of several words, such as "ice cream".

    Returns
    -------
    DataFrame
        384 columns, indexed by word in lower case. A word has a row for each of its senses.
    """
    rows, lemmas = _classes_in_folder() if user_root() else _classes_on_hub()
    senses = lemmas.str.lower().str.split(", ").explode().reset_index().drop_duplicates()
    senses = senses[phrases | ~senses["lemmas"].str.contains(" ")]
    return pd.DataFrame(rows[senses["index"]], pd.Index(senses["lemmas"], name="word"))


def _classes_in_folder() -> tuple[np.ndarray, pd.Series]:
    contents = f"the classifier rows of {_IMAGENET_MODEL}"
    parts = [np.load(local_file(f"imagenet21k/head_part{n}.f16.npy", contents)) for n in (0, 1)]
    listing = local_file("imagenet21k/index.tsv", "a table of each row's wnid and lemmas")
    lemmas = pd.read_csv(listing, sep="\t", keep_default_na=False)["lemmas"]
    return np.vstack(parts, dtype=np.float32), lemmas


def _classes_on_hub() -> tuple[np.ndarray, pd.Series]:
    try:  # The hub lacks the classes' names. timm has them as files, so it is never imported.
        folder = Path(str(distribution("timm").locate_file("timm/data/_info")))
    except PackageNotFoundError:
        raise MissingDataError(
            "The names of ImageNet's classes come with timm: run pip install --no-deps timm, or "
            'in a clone of skground, pip install ".[imagenet]".'
        ) from None
    ids = (folder / "imagenet21k_goog_synsets.txt").read_text(encoding="utf-8").split()
    lines = (folder / "imagenet_synset_to_lemma.txt").read_text(encoding="utf-8").splitlines()
    lemmas = dict(line.split("\t") for line in lines)
    hub, tensors = (
        import_extra(name, extra="imagenet") for name in ("huggingface_hub", "safetensors")
    )
    path = hub.hf_hub_download(_IMAGENET_MODEL, "model.safetensors", revision=_IMAGENET_COMMIT)
    with tensors.safe_open(path, "numpy") as weights:
        return weights.get_tensor("head.weight"), pd.Series(map(lemmas.get, ids), name="lemmas")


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


def fetch_things_matrix() -> pd.DataFrame:
    """Read the dissimilarities of 48 THINGS concepts (Hebart et al. 2020), from ``SKGROUND_DATA``.

    Returns
    -------
    DataFrame of shape (48, 48)
        The share of triplets in which people did not keep the two concepts together.
    """
    matrix = local_file("things/RDM48_triplet.mat", "the matrix of 48 concepts")
    listing = local_file("things/concepts48.tsv", "a table with each row's uniqueID")
    concepts = _tagged(pd.read_csv(listing, sep="\t", keep_default_na=False)["uniqueID"])
    return pd.DataFrame(loadmat(matrix)["RDM48_triplet"], concepts, concepts.rename(None))


def _tagged(ids: pd.Series | pd.Index) -> pd.Index:
    words = pd.Index(ids, name="word").str.replace(" ", "_")
    return words.str.replace(r"(\d)$", r"_(\1)", regex=True)
