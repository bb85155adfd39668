"""The jobs of ``skground demo``, on words that a fit has not seen."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import RepeatedKFold

from skground.cli._console import working
from skground.composition import word_vectors
from skground.evaluation import categorization, retrieval
from skground.graph import nearest_neighbours
from skground.views import Views

N_FOLDS, N_REPEATS = 3, 2
JOBS = {
    "Clusters": "the F-score of the words' clusters against their categories",
    "By word": "how often a word's nearest word is of its category",
    "By picture": "the same for one drawing with no text",
    "Naming": "how often a drawing's nearest text is its own word's",
}


def run_jobs(models: Mapping[str, Any], data: Any, seed: int) -> pd.DataFrame:
    """A column for each job, and a row for each model and split. NaN is a job beyond a model."""
    views, scores = Views(text=data.text, visual=data.visual), {}
    splits = RepeatedKFold(n_splits=N_FOLDS, n_repeats=N_REPEATS, random_state=seed)
    for split, (_, unseen) in enumerate(splits.split(data.text), 1):
        is_unseen = data.visual.index.isin(data.text.index[unseen])
        train, test = views[~is_unseen], views[is_unseen]
        for name, model in models.items():
            with working(f"Split {split} of {splits.get_n_splits()}: {name}"):
                fitted = clone(model).fit(train, train.words)
                scores[name, split] = list(_score(fitted, test, data.categories))
    return pd.DataFrame(scores, list(JOBS)).T.rename_axis(["model", "split"])


def within_noise(scores: pd.Series) -> list[str]:
    """The best model at one job, and then those that a paired test cannot tell from it."""
    table = scores.unstack("model").dropna(axis=1)
    best, *others = table.mean().sort_values(ascending=False).index
    leads = table[others].rsub(table[best], axis=0)
    # The splits share words, so their scores are not independent (Nadeau and Bengio 2003).
    errors = leads.std() * np.sqrt(1 / len(leads) + 1 / (N_FOLDS - 1))
    return [best, *leads.columns[leads.mean() <= stats.t.ppf(0.975, len(leads) - 1) * errors]]


def _score(model: Any, views: Views, categories: pd.Series) -> Iterator[float]:
    vectors = word_vectors(model, views, all_words=False)
    yield categorization(vectors, categories, warn=False).f_score
    yield _category_accuracy(vectors, vectors, categories)
    drawings = model.transform(Views.aligned({"visual": views["visual"]}, None))
    yield _category_accuracy(pd.DataFrame(drawings, views.words), vectors, categories)
    if not hasattr(model, "transform_views"):
        yield np.nan
        return
    shared = {n: pd.DataFrame(x, views.words) for n, x in model.transform_views(views).items()}
    yield retrieval(shared["visual"], shared["text"].groupby(level=0).first(), k=1).recall[1]


def _category_accuracy(queries: pd.DataFrame, table: pd.DataFrame, categories: pd.Series) -> float:
    if not queries.any(axis=None):
        return np.nan
    first, second = table.index.to_numpy()[nearest_neighbours(queries, table, 2)[0].T]
    nearest = np.where(first == queries.index, second, first)
    return float(np.mean(categories[nearest].to_numpy() == categories[queries.index].to_numpy()))
