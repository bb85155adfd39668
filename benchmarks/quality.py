"""The ablation, the words with hidden pictures, and the two sets that are not about words.

Needs SKGROUND_DATA. Name ``ablation``, ``hidden`` or ``transfer`` to run only that.
"""

import sys

import numpy as np
from harness import print_row
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

from skground import BimodalSAE, Pipeline, Views, datasets, make_fusion, word_vectors
from skground._reproduction._inputs import Inputs
from skground.evaluation import similarity

INPUTS = Inputs()
PAPER_LAYERS = {"text_layers": (700, 500), "visual_layers": (170, 100), "n_components": 500}
DEFAULT_CHANGES = {
    "`BimodalSAE()`": {},
    "the code alone": {"input_share": 0},
    "the views alone": {"input_share": 1},
    "no neighbours": {"neighbour_weight": 0},
    "no gain": {"gain": 1},
    "no masks": {"text_mask": 0, "visual_mask": 0},
    "masks of 0.6": {"text_mask": 0.6, "visual_mask": 0.6},
    "no centroids": {"centroids": False},
    "label loss, δc = 0.1": {"label_weight": 0.1},
    "the joint layer pretrained": {"pretrain_epochs": "auto"},
    "the paper's layers, pretrained": {**PAPER_LAYERS, "pretrain_epochs": "auto"},
}
PAPER_CHANGES = {
    "`from_paper()`": {},
    "no pretraining": {"pretrain_epochs": 0},
    "no fine-tuning": {"finetune_epochs": 0},
    "no label loss": {"label_weight": 0},
    "no masks ": {"mask": 0, "text_mask": 0},
    "no centroids ": {"centroids": False},
    "no weight penalty": {"weight_penalty": 0},
}


def rhos(vectors, pairs):
    covered = pairs[pairs["word1"].isin(vectors.index) & pairs["word2"].isin(vectors.index)]
    return [similarity(vectors, covered, rating).rho for rating in ("semantic", "visual")]


def mean_figures(runs):
    return " / ".join(f"{value:.3f}".lstrip("0") for value in np.mean(runs, axis=0))


def embed(model, train, test=None):
    model.fit(train, train.words)
    return word_vectors(model, train if test is None else test, all_words=False)


def ablation():
    """On the development pairs, as means of two seeds."""
    pairs = datasets.fetch_development_pairs()["rated"]
    tracks = INPUTS.visa, INPUTS.photos, INPUTS.mcrae
    print_row(
        "concat", *(mean_figures([rhos(embed(make_fusion("concat"), X), pairs)]) for X in tracks)
    )
    for make, changes in ((BimodalSAE, DEFAULT_CHANGES), (BimodalSAE.from_paper, PAPER_CHANGES)):
        for name, change in changes.items():
            models = [make(random_state=seed, **change) for seed in range(2)]
            runs = ([rhos(embed(model, X), pairs) for model in models] for X in tracks)
            print_row(name.strip(), *map(mean_figures, runs))


def hidden():
    """Five times, hide the pictures of a random half of the words."""
    pairs = datasets.fetch_silberer2014()
    for name, X in (("VisA", INPUTS.visa), ("photos", INPUTS.photos), ("McRae", INPUTS.mcrae)):
        runs = []
        for seed in range(5):
            words = X.words.unique()
            hidden_words = np.random.default_rng(seed).choice(words, len(words) // 2, replace=False)
            is_hidden = X.words.isin(hidden_words)
            visual = X["visual"].to_array()
            visual[is_hidden] = np.nan
            views = Views(text=X["text"], visual=visual, words=X.words)
            n_hidden = pairs[["word1", "word2"]].isin(hidden_words).sum(axis=1)
            text = embed(make_fusion("concat", weights=(1, 0)), views)
            fused = embed(BimodalSAE(random_state=seed), views[~is_hidden], views)
            runs.append([rhos(v, pairs[n_hidden == n]) for n in (2, 1) for v in (text, fused)])
        print_row(name, *map(mean_figures, np.swapaxes(runs, 0, 1)))


def transfer():
    """Fusions learn without labels, on the training rows only."""
    wikipedia, mice = datasets.fetch_wikipedia_crossmodal(), datasets.fetch_nutrimouse()
    folds = RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0)
    for name, X, y in (
        (
            "wikipedia_crossmodal",
            Views(text=wikipedia.text, visual=wikipedia.visual),
            wikipedia.labels,
        ),
        ("nutrimouse, diet", Views(text=mice.gene, visual=mice.lipid), mice.diet),
        ("nutrimouse, genotype", Views(text=mice.gene, visual=mice.lipid), mice.genotype),
    ):
        scores = []
        for fusion in (make_fusion("concat"), BimodalSAE(random_state=0)):
            classifier = LogisticRegressionCV(
                alphas=np.logspace(3, -1, 5),
                cv=3,
                max_iter=1000,
                l1_ratios=(0,),
                scoring="accuracy",
            )
            steps = [("fusion", fusion), ("scale", StandardScaler()), ("classify", classifier)]
            scores.append(cross_val_score(Pipeline(steps), X, y, cv=folds))
        gain = scores[1] - scores[0]
        spread = f"{gain.mean():+.3f} ± {gain.std(ddof=1):.3f}"
        print_row(name, *(f"{score.mean():.3f}" for score in scores), spread)


if __name__ == "__main__":
    for part in (ablation, hidden, transfer):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
