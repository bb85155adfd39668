"""Every job that a default fusion must do well, in one table.

    python benchmarks/scoreboard.py [FUSION] [--quick] [--only JOB] [--set NAME=VALUE]

Needs SKGROUND_DATA, spaCy and its en_core_web_lg. Figures are means of three seeds. --quick runs
one seed on development data only, which is what settings may be chosen on.
"""

import argparse
import ast
import time
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skground import Views, datasets, make_extractor, make_fusion, word_vectors
from skground.comparison import seeded
from skground.evaluation import retrieval, similarity
from skground.graph import nearest_neighbours, unit_rows

N_COMMON_WORDS, N_UNSEEN_WORDS = 20_000, 100
spacy_vectors = cache(datasets.fetch_spacy_vectors)
multiview = cache(datasets.fetch_multiview)


@cache
def visual(name):
    if name == "photos":
        return datasets.fetch_photos().features
    if name == "pictograms":
        return datasets.load_pictograms().visual
    return {"VisA": datasets.fetch_visa, "imagenet21k": datasets.fetch_imagenet21k}[name]()


@cache
def text_of(name):
    if name == "pictograms":
        return datasets.load_pictograms().text
    return datasets.fetch_word_vectors(visual(name).index.unique())


@cache
def ratings(quick):
    rated = {
        "MEN": datasets.fetch_men("test"),
        "SimLex": datasets.fetch_simlex999(),
        "WordSim": datasets.fetch_wordsim353(),
        "Rare Words": datasets.fetch_rare_words(),
        "paper": datasets.fetch_silberer2014(),
    }
    if not quick:
        return rated
    men = datasets.fetch_development_pairs()["men"]
    return {name: pairs[::5] for name, pairs in rated.items()} | {"MEN": men}


@cache
def vocabulary(quick):
    """The commonest words and the rated ones."""
    text = spacy_vectors()
    rated = pd.concat([pairs[["word1", "word2"]] for pairs in ratings(quick).values()]).stack()
    is_rated = text.index.isin(rated.str.lower().str.replace(r"_\(.*", "", regex=True))
    is_word = text.index.str.isalpha()
    return text[is_rated | (is_word & (is_word.cumsum() <= N_COMMON_WORDS))]


def rho(vectors, pairs, rating=None):
    return similarity(vectors, pairs, rating, warn=False).rho


def whole_vocabulary(make, seed, quick):
    text, rated, figures = vocabulary(quick), ratings(quick), {}
    for name in ("imagenet21k", "photos"):
        vectors = word_vectors(make(seed).fit(text, visual(name)), text, visual(name))
        vectors = vectors[vectors.index.isin(text.index)]
        gains = [rho(vectors, rated[each]) - rho(text, rated[each]) for each in list(rated)[:4]]
        figures[f"Whole vocabulary, {name}: mean gain in ρ; worst; the paper's semantic ρ"] = [
            np.mean(gains),
            min(gains),
            rho(vectors, rated["paper"]),
        ]
    return figures


def hidden_pictures(make, seed, quick):
    text, pictures, figures = text_of("VisA"), visual("VisA"), []
    hidden = np.random.default_rng(seed + 100 * quick).permutation(text.index)[: len(text) // 2]
    pictures = pictures.drop(hidden)
    for vectors in (word_vectors(make(seed).fit(text, pictures), text, pictures), text):
        is_hidden = vectors.index.isin(hidden)
        nearest, _ = nearest_neighbours(vectors, vectors, 5, exclude_self=True)
        figures.append(1 - is_hidden[nearest[is_hidden]].mean())
    return {"Half the nouns unpictured: pictured share of their neighbours; for text": figures}


def papers_pairs(make, seed, quick):
    pairs, figures = ratings(quick)["paper"], {}
    for name in ("VisA", "photos"):
        views = text_of(name), visual(name)
        vectors = word_vectors(make(seed).fit(*views), *views)
        covered = pairs[pairs[["word1", "word2"]].isin(set(vectors.index)).all(axis=1)]
        figures[f"The paper's pairs, {name}: semantic ρ; visual ρ"] = [
            rho(vectors, covered, rating) for rating in ("semantic", "visual")
        ]
    return figures


@cache
def things_views():
    pictures = datasets.fetch_things().visual
    lookup = make_extractor("vectors", source=spacy_vectors())
    return pd.DataFrame(lookup.fit_transform(pictures.index), pictures.index), pictures


def things(make, seed, quick):
    vectors = word_vectors(make(seed).fit(*things_views()), *things_views())
    unit = pd.DataFrame(unit_rows(vectors), vectors.index)
    if quick:
        members = datasets.fetch_things().categories.loc[unit.index].astype(int)
        members = members[members.any(axis=1)]
        rows, above = unit.loc[members.index].to_numpy(), np.triu_indices(len(members), 1)
        shares = (members.to_numpy() @ members.to_numpy().T > 0)[above]
        area = roc_auc_score(shares, (rows @ rows.T)[above])
        return {"THINGS: area under the curve of cosines, for sharing a category": [area]}
    triplets = datasets.fetch_things_triplets()
    a, b, c = (unit.loc[triplets[name]].to_numpy() for name in "abc")
    odd = np.argmax([np.vecdot(b, c), np.vecdot(a, c), np.vecdot(a, b)], axis=0)
    answers = triplets[["odd_a", "odd_b", "odd_c"]].to_numpy()
    return {"THINGS odd-one-out": [np.mean(answers[np.arange(len(odd)), odd] / answers.sum(1))]}


def splits(labels, seed, quick):
    """Five folds or, for development, a validation split of the first fold's training rows."""
    folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(labels, labels))
    rows = folds[0][0]
    return [train_test_split(rows, stratify=labels[rows], random_state=seed)] if quick else folds


def scenes(make, seed, quick):
    if not hasattr(make(seed), "predict"):
        return {}
    data = multiview("scene15")
    complete, y = dict(list(data.views.items())[:2]), data.labels
    lacks = np.random.default_rng(seed).choice(3, len(y), p=[0.25, 0.25, 0.5])[:, None]
    partial = {n: np.where(lacks == at, np.nan, x) for at, (n, x) in enumerate(complete.items())}
    figures = [
        np.mean([make(seed).fit(X[a], y[a]).score(X[b], y[b]) for a, b in splits(y, seed, quick)])
        for X in (Views(**complete), Views(**partial))
    ]
    return {"Scene-15, predict: complete; half the rows lack one view": figures}


def unlabelled_codes(make, seed, quick):
    def accuracy(step, X, y):
        scores = []
        for train, test in splits(y, seed, quick):
            svm = SVC().fit(step.fit_transform(X[train]), y[train])
            scores.append(svm.score(step.transform(X[test]), y[test]))
        return np.mean(scores)

    gains = []
    for name in ("scene15", "bbcsport", "leaves100", "cub"):
        views, y = multiview(name).views, multiview(name).labels
        by_rows = accuracy(make_fusion("concat", scale="rows"), Views(**views), y)
        by_columns = accuracy(make_pipeline(StandardScaler()), np.hstack(list(views.values())), y)
        gains.append(accuracy(make(seed), Views(**views), y) - max(by_rows, by_columns))
    return {"SVM on codes, less the better stacking: Scene-15; BBCSport; 100Leaves; CUB": gains}


def wikipedia(make, seed, quick):
    if not hasattr(make(seed), "transform_views"):
        return {}
    data, figures = datasets.fetch_wikipedia_crossmodal(), {}
    X, y = Views(text=data.text, visual=data.visual), data.labels.to_numpy()
    train, test = np.flatnonzero(data.is_train), np.flatnonzero(~data.is_train)
    if quick:
        train, test = train_test_split(train, stratify=y[train], random_state=seed)
    for name, labels in (("no labels", None), ("labels", y[train])):
        shared = make(seed).fit(X[train], labels).transform_views(X[test])
        figures[f"Wikipedia retrieval mAP, {name}: text to picture; picture to text"] = [
            retrieval(shared[queries], shared[items], y[test]).mean_average_precision
            for queries, items in (("text", "visual"), ("visual", "text"))
        ]
    return figures


def naming(make, seed, quick):
    if not hasattr(make(seed), "transform_views"):
        return {}
    figures = []
    for name in ("photos", "pictograms"):
        text, pictures = text_of(name), visual(name)
        words = np.random.default_rng(seed).permutation(text.index)
        unseen, seen = words[:N_UNSEEN_WORDS], words[N_UNSEEN_WORDS:]
        trials = [(unseen, seen)]
        if quick:
            trials = [(part, np.setdiff1d(seen, part)) for part in np.array_split(seen, 4)]
        right = []
        for unseen, seen in trials:
            model = make(seed).fit(text.loc[seen], pictures.loc[seen])
            names = model.transform_views(text.loc[unseen], None)["text"]
            shown = model.transform_views(None, pictures.loc[unseen])["visual"]
            found = retrieval(shown, names, pictures.loc[unseen].index, unseen, k=1)
            right.append(found.recall[1])
        figures.append(np.mean(right))
    return {"Naming pictures of unseen words: photos; pictograms": figures}


JOBS = {
    job.__name__: job
    for job in (
        whole_vocabulary,
        hidden_pictures,
        papers_pairs,
        things,
        scenes,
        unlabelled_codes,
        wikipedia,
        naming,
    )
}


def score(make, jobs=JOBS, quick=False):
    """Print each job's rows, for the fusions that ``make(seed)`` builds."""
    for job in jobs:
        start = time.perf_counter()
        try:
            runs = [JOBS[job](make, seed, quick) for seed in range(1 if quick else 3)]
        except ValueError as refusal:
            print(f"| {job} | {refusal} | |")
            continue
        seconds = time.perf_counter() - start
        for name in runs[0]:
            figures = "; ".join(f"{each:.4f}" for each in np.mean([run[name] for run in runs], 0))
            print(f"| {name} | {figures} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fusion", nargs="?", default="sae")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", action="append", choices=JOBS)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    given = parser.parse_args()
    params = {k: ast.literal_eval(v) for k, v in (each.split("=", 1) for each in given.set)}
    score(
        lambda seed: seeded(make_fusion(given.fusion, **params), seed),
        given.only or JOBS,
        given.quick,
    )
