"""Choose a fusion on some human judgements, and score it on others."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from skground.composition import Pipeline, word_vectors
from skground.evaluation import (
    CategorizationResult,
    OddOneOutResult,
    SimilarityResult,
    categorization,
    similarity,
)
from skground.registry import PluginError, list_plugins, load_plugin, make_fusion, make_refiner
from skground.views import Views, row_words
from skground.words import find_words

type Gold = pd.DataFrame | pd.Series
type Result = SimilarityResult | OddOneOutResult | CategorizationResult

TEXT_ALONE, PICTURES_ALONE = "text alone", "pictures alone"
TEXT_TWICE, SHUFFLED, SMOOTHED = "text twice", "shuffled pictures", "concat, then neighbours"
_MIN_ITEMS = 10


class Entry(NamedTuple):
    """One fitted model, its vectors, and its results on the two sets of judgements."""

    estimator: Any
    vectors: pd.DataFrame
    development: Result
    test: Result


@dataclass(frozen=True, eq=False)
class Comparison:
    """What :func:`compare_fusions` found.

    Attributes
    ----------
    entries : dict of Entry
        By name: text alone, pictures alone, and then the fusions.
    chosen : str
        The fusion with the best development score.
    controls : dict of Entry
        The models of :func:`make_controls` for the chosen fusion.
    """

    entries: dict[str, Entry]
    chosen: str
    controls: dict[str, Entry] = field(default_factory=dict)


def score_of(result: Result) -> float:
    """ρ for ratings and matrices, the accuracy for triplets, and F for categories."""
    if isinstance(result, OddOneOutResult):
        return result.accuracy
    return result.rho if isinstance(result, SimilarityResult) else result.f_score


def complete_words(views: Views) -> pd.Index:
    """The words that have every view. Only on these can all models be scored alike."""
    if (words := row_words(views)) is None:
        raise ValueError("The views need words: index the tables by word.")
    return words[np.logical_and.reduce([view.present for _, view in views.items()])].unique()


def split_gold(gold: Gold, words: pd.Index, random_state: int | None = 0) -> tuple[Gold, Gold]:
    """Split the judgements about ``words`` at random into a development half and a test half.

    A pair that is listed twice, in either order, stays in one half. Each category is halved.

    Parameters
    ----------
    gold : DataFrame or Series
        Rated pairs, as ``word1``, ``word2`` and one rating; or each word's category.
    words : Index
        Judgements about other words are left out.
    random_state : int or None, default=0
    """
    gold = gold.dropna()
    is_pairs = isinstance(gold, pd.DataFrame)
    named = np.column_stack([gold["word1"], gold["word2"]] if is_pairs else [gold.index])
    positions = find_words(words, named.ravel()).reshape(named.shape)
    covered = (positions >= 0).all(axis=1)
    _, firsts, items = np.unique(
        np.sort(positions[covered]), axis=0, return_index=True, return_inverse=True
    )
    if len(firsts) < _MIN_ITEMS:
        unknown = pd.unique(named[positions < 0])[:5].tolist()
        raise ValueError(
            f"Only {len(firsts)} of the {len(gold):,} {'pairs' if is_pairs else 'words'} can be "
            f"scored, and a comparison needs {_MIN_ITEMS}."
            + (f" Words that lack a text vector or a picture include {unknown}." if unknown else "")
        )
    gold = gold[covered]
    strata = np.zeros(len(firsts)) if is_pairs else gold.factorize()[0][firsts]
    dealt = np.lexsort([np.random.default_rng(random_state).random(len(firsts)), strata])
    in_test = np.isin(items.ravel(), dealt[1::2])
    return gold[~in_test], gold[in_test]


def usable_fusions() -> list[str]:
    """The names of the installed fusions that load, with a warning about each of the others."""
    usable = []
    for name in list_plugins("fusion"):
        try:
            load_plugin("fusion", name)
        except PluginError as error:
            warnings.warn(f"{error} It is left out.", stacklevel=2)
        else:
            usable.append(name)
    return usable


def make_candidates(
    grids: Mapping[str, Mapping[str, Iterable[Any]]], random_state: int | None = 0
) -> dict[str, Any]:
    """Build a seeded fusion for each combination of values, named like ``"svd n_components=50"``.

    Parameters
    ----------
    grids : dict
        For each fusion's name, a dict from parameter to the values to try.
    random_state : int or None, default=0
    """
    candidates = {}
    for name, grid in grids.items():
        for params in ParameterGrid({key: list(values) for key, values in grid.items()}):
            label = " ".join([name, *(f"{key}={value}" for key, value in params.items())])
            candidates[label] = seeded(make_fusion(name), random_state).set_params(**params)
    return candidates


def seeded(estimator: Any, random_state: int | None) -> Any:
    """``estimator``, with its ``random_state`` set if it has one."""
    is_random = "random_state" in estimator.get_params()
    return estimator.set_params(random_state=random_state) if is_random else estimator


def single_views() -> dict[str, Any]:
    """The two baselines that read one view each."""
    return {
        TEXT_ALONE: make_fusion("concat", weights={"visual": 0}),
        PICTURES_ALONE: make_fusion("concat", weights={"text": 0}),
    }


def make_controls(
    name: str, fusion: Any, views: Views, random_state: int | None = 0
) -> dict[str, tuple[Any, Views]]:
    """Three unfitted models, each with its views, that show where a fusion's gain comes from.

    The fusion with the text as both views, and with each word's pictures given to another word,
    show what it gains with no help from pictures. ``concat`` and then the ``neighbours`` refiner
    shows what plain smoothing gains with their help.
    """
    texts = views[views["text"].present]
    twice = texts.derive({"text": texts["text"], "visual": texts["text"]}, texts.words)
    smoothed = Pipeline([("fusion", make_fusion("concat")), ("refine", make_refiner("neighbours"))])
    return {
        f"{name}, {TEXT_TWICE}": (clone(fusion), twice),
        f"{name}, {SHUFFLED}": (clone(fusion), _shuffle_pictures(views, random_state)),
        SMOOTHED: (smoothed, views),
    }


def _shuffle_pictures(views: Views, random_state: int | None) -> Views:
    pictured = np.flatnonzero(views["visual"].present)
    _, firsts, words = np.unique(
        views.word_numbers()[pictured], return_index=True, return_inverse=True
    )
    rows = np.arange(len(views))
    rows[pictured] = np.random.default_rng(random_state).permutation(pictured[firsts])[words]
    heirs = views[rows]
    return heirs.derive(dict(heirs.items()) | {"visual": views["visual"]}, heirs.words)


def compare_fusions(
    views: Views,
    candidates: Mapping[str, Any],
    development: Gold,
    test: Gold,
    *,
    progress: Callable[[str], AbstractContextManager[Any]] = nullcontext,
) -> Comparison:
    """Fit each fusion on all rows, choose one on ``development``, and score all on ``test``.

    Each view alone, scaled, is scored too, and so are the chosen fusion's controls. A fusion that
    refuses these views is left out with a warning.

    Parameters
    ----------
    views : Views
        ``text`` and ``visual``, with words.
    candidates : dict
        Unfitted fusions by name, as from :func:`make_candidates`.
    development, test : DataFrame or Series
        Rated pairs or categories, as from :func:`split_gold`.
    progress : callable, optional
        Given a description, it returns a context manager that is held around that fit.

    Returns
    -------
    Comparison
    """
    models = single_views() | dict(candidates)
    score = similarity if isinstance(test, pd.DataFrame) else categorization
    words = complete_words(views)
    failures = []

    def fit_and_score(jobs: Mapping[str, tuple[Any, Views]]) -> dict[str, Entry]:
        entries = {}
        for number, (name, (model, X)) in enumerate(jobs.items(), 1):
            with progress(f"Fitting {number} of {len(jobs)}: {name}"):
                try:
                    fitted = clone(model).fit(X, X.words)
                except ValueError as error:
                    failures.append(f"{name} cannot be fitted: {error}")
                    continue
                vectors = word_vectors(fitted, X, all_words=False)
                vectors = vectors[vectors.index.isin(words)]
                results = (score(vectors, gold, warn=False) for gold in (development, test))
                entries[name] = Entry(fitted, vectors, *results)
        return entries

    entries = fit_and_score({name: (model, views) for name, model in models.items()})
    scores = {name: score_of(entries[name].development) for name in candidates if name in entries}
    if not scores:
        raise ValueError(failures[0] if failures else "There is no fusion to compare.")
    if np.isnan(list(scores.values())).all():
        raise ValueError("No fusion can be chosen: the ratings or the cosines are all equal.")
    chosen = pd.Series(scores).idxmax()
    controls = fit_and_score(make_controls(chosen, candidates[chosen], views))
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    return Comparison(entries, chosen, controls)
