"""``skground demo``."""

import os
import warnings
from typing import Any

lazy import pandas as pd

from skground.cli import _options as options
from skground.cli._console import note, print_json, print_table, say, working
from skground.cli._destinations import check_report, save_report
lazy from skground import Views, word_vectors
lazy from skground.cli.commands._demo_jobs import JOBS, N_FOLDS, N_REPEATS, run_jobs, within_noise
lazy from skground.comparison import (
    PICTURES_ALONE,
    TEXT_ALONE,
    make_candidates,
    single_views,
    usable_fusions,
)
lazy from skground.datasets import MissingDataError, fetch_silberer2014, load_pictograms
lazy from skground.evaluation import most_similar, similarity

_EXAMPLES = ("owl", "banana", "guitar", "bus", "hammer")


def demo(
    report: options.Report = None,
    seed: options.Seed = 0,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Compare the fusions at several jobs, on the built-in data. It needs no files."""
    check_report(report, [], force)

    data, pairs = load_pictograms(), _human_ratings()
    models = single_views() | make_candidates({name: {} for name in usable_fusions()}, seed)
    scores = run_jobs(models, data, seed)
    means = scores.groupby("model", sort=False).mean()
    leaders = {job: within_noise(scores[job]) for job in scores.dropna(axis=1, how="all")}
    with working("Fitting on all words"):
        views = Views(text=data.text, visual=data.visual)
        vectors = {
            n: word_vectors(each.fit(views, data.words), views) for n, each in models.items()
        }
    ratings = {
        name: {each: similarity(table, pairs, each, warn=False) for each in pairs.columns[2:]}
        for name, table in vectors.items()
    }
    featured = "sae" if "sae" in models else leaders["Clusters"][0]
    neighbours = _neighbours(vectors, featured)
    if as_json:
        records = [
            {"name": name, "jobs": dict(means.loc[name]), "ratings": _rhos(ratings[name])}
            for name in models
        ]
        print_json({"models": records, "leaders": leaders, "neighbours": neighbours})
    else:
        _show(data, means, leaders, ratings, neighbours)
    if report:
        save_report(
            report,
            title="Text, pictures and both, on the pictograms",
            notes=[*_method(data), *_verdicts(leaders)],
            tables={"Means over the splits": means},
            vectors={featured: vectors[featured]} | vectors,
            estimators=models,
            similarities=ratings,
            words=_EXAMPLES,
            emoji=data.emoji,
            random_state=seed,
        )


def _human_ratings() -> pd.DataFrame:

    if not os.environ.get("SKGROUND_DATA"):
        return pd.DataFrame()
    try:
        pairs = fetch_silberer2014()
    except MissingDataError as error:
        warnings.warn(f"There is no ρ against people's ratings. {error}", stacklevel=3)
        return pd.DataFrame()
    return pairs.drop(pairs.index[::5])  # The fusions' defaults were chosen on every fifth pair.


def _rhos(results: dict[str, Any]) -> dict[str, Any]:
    return {rating: {"rho": each.rho, "used": each.n_used} for rating, each in results.items()}


def _method(data: Any) -> list[str]:

    return [
        f"{len(data.text)} words in {data.categories.nunique()} categories, with a text vector "
        f"each and {len(data.visual):,} drawings.",
        f"Each of {N_FOLDS * N_REPEATS} splits keeps one word in {N_FOLDS} out of the fit, and "
        "scores those words.",
        *(f"{job}: {meaning}." for job, meaning in JOBS.items()),
    ]


def _verdicts(leaders: dict[str, list[str]]) -> list[str]:
    return [
        f"{job}: {best} leads, "
        + (f"but within noise of {', '.join(rivals)}." if rivals else "by more than noise.")
        for job, (best, *rivals) in leaders.items()
    ]


def _neighbours(vectors: dict[str, Any], featured: str) -> dict[str, dict[str, list[str]]]:

    return {
        word: {
            name: most_similar(vectors[name], word, 5).index.tolist()
            for name in (TEXT_ALONE, PICTURES_ALONE, featured)
        }
        for word in _EXAMPLES
    }


def _show(
    data: Any,
    means: pd.DataFrame,
    leaders: dict[str, list[str]],
    ratings: dict[str, dict[str, Any]],
    neighbours: dict[str, dict[str, list[str]]],
) -> None:
    for line in _method(data):
        say(line)
    rated = next(iter(ratings.values()))
    for result in list(rated.values())[:1]:
        say(f"ρ: with people's ratings of {result.n_used:,} pairs, after one fit on all words.")
    say()
    print_table(
        ["Model", *means, *(f"ρ, {rating}" for rating in rated)],
        [[name, *row, *(r.rho for r in ratings[name].values())] for name, row in means.iterrows()],
    )
    for line in ["", *_verdicts(leaders), ""]:
        say(line)
    print_table(
        ["Word", "Model", "Nearest words"],
        [
            ["" if row else f"{word} {data.emoji[word]}", name, ", ".join(nearest)]
            for word, models in neighbours.items()
            for row, (name, nearest) in enumerate(models.items())
        ],
    )
    if not rated:
        note("\nSet SKGROUND_DATA to a folder of the public data sets to add people's ratings.")
