"""Sets of several views that are not about words."""

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.utils import Bunch

from skground.checks import check_choice
from skground.datasets._files import local_file, public_files

# Each set's file, its key for the labels, and the names of its views.
_MULTIVIEW = {
    "scene15": ("Scene_15.mat", "Y", ["gist", "phog", "lbp"]),
    "bbcsport": ("BBCSport.mat", "y", ["segment1", "segment2"]),
    "leaves100": ("100Leaves.mat", "y", ["view1", "view2", "view3"]),
    "cub": ("cub_googlenet_doc2vec_c10.mat", "gt", ["visual", "text"]),
}


def fetch_multiview(name: str) -> Bunch:
    """Fetch one of four standard sets for classification from several views.

    Parameters
    ----------
    name : {"scene15", "bbcsport", "leaves100", "cub"}
        4,485 scenes (Fei-Fei and Perona 2005), 544 sports articles (Greene and Cunningham 2006),
        1,600 leaves (Mallah et al. 2013), or 600 birds with captions (Wah et al. 2011, with the
        features of Zhang et al. 2019).

    Returns
    -------
    Bunch
        views : dict of ndarray
            Two or three matrices by name, for ``Views(**views)``.
        labels : ndarray of int
            The rows are sorted by class, so shuffle them for cross-validation.
    """
    check_choice("name", name, _MULTIVIEW)
    file, key, names = _MULTIVIEW[name]
    stored = loadmat(public_files("multiview")[file])
    labels = stored[key].ravel().astype(int)
    tables = (table if len(table) == len(labels) else table.T for table in stored["X"].ravel())
    return Bunch(views=dict(zip(names, tables, strict=True)), labels=labels)


def fetch_nutrimouse() -> Bunch:
    """Read the nutrition study of 40 mice by Martin et al. (2007).

    Returns
    -------
    Bunch
        gene : DataFrame of shape (40, 120)
            Gene expression.
        lipid : DataFrame of shape (40, 21)
            Fatty acid concentrations.
        diet, genotype : Series
            The two sets of labels, with five and two classes.
    """
    gene, lipid, diet, genotype = (
        pd.read_csv(local_file(f"nutrimouse/{name}.csv", f"mvlearn's nutrimouse {name} table"))
        for name in ("gene", "lipid", "diet", "genotype")
    )
    return Bunch(gene=gene, lipid=lipid, diet=diet["diet"], genotype=genotype["genotype"])


def fetch_wikipedia_crossmodal() -> Bunch:
    """Read the Wikipedia texts and pictures of Rasiwasia et al. (2010).

    Returns
    -------
    Bunch
        text : DataFrame of shape (2866, 10)
            Topic proportions.
        visual : DataFrame of shape (2866, 128)
            Histograms of visual words.
        labels : Series
            One of ten category names for each row.
        is_train : Series of bool
            The authors' split: true for the first 2,173 rows, false for the 693 test rows.
    """
    features_file, names_file, *split_files = (
        local_file(f"wikipedia_crossmodal/{name}", "that file of Rasiwasia et al. (2010)")
        for name in (
            "raw_features.mat",
            "categories.list",
            "trainset_txt_img_cat.list",
            "testset_txt_img_cat.list",
        )
    )
    features = loadmat(features_file)
    names = dict(enumerate(names_file.read_text(encoding="utf-8").split(), start=1))
    train, test = (pd.read_csv(path, sep="\t", header=None)[2] for path in split_files)
    labels = pd.concat([train, test], ignore_index=True).map(names).rename("category")
    return Bunch(
        text=pd.DataFrame(np.vstack([features["T_tr"], features["T_te"]]), labels.index),
        visual=pd.DataFrame(np.vstack([features["I_tr"], features["I_te"]]), labels.index),
        labels=labels,
        is_train=pd.Series(labels.index < len(train), name="is_train"),
    )
