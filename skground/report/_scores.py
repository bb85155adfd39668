"""The sections about scores and training."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from skground.comparison import Comparison, Result, score_of
from skground.evaluation import (
    CategorizationResult,
    OddOneOutResult,
    RSAResult,
    SimilarityComparison,
    SimilarityResult,
)
from skground.plots import (
    ComparisonDisplay,
    OddOneOutDisplay,
    RSADisplay,
    SimilarityDisplay,
    TrainingCurveDisplay,
    find_history,
)
from skground.report._svg import as_svg, blank_axes

_MAX_SCATTERS, _MAX_TRAINED, _N_DISAGREEMENTS = 4, 4, 8


def comparison_section(comparison: Comparison) -> dict[str, Any]:
    """Each model's score on both halves; for ratings, the chosen model's held-out pairs too."""
    chosen, entries = comparison.chosen, comparison.entries | comparison.controls
    best = entries[chosen]
    is_rated = isinstance(best.test, SimilarityResult)
    return {
        "is_rated": is_rated,
        "best": best,
        "gains": _gains({n: each.test for n, each in entries.items()}) if is_rated else {},
        "controls": list(comparison.controls),
        "rows": [
            (name, score_of(entry.development), score_of(entry.test), entry.test)
            for name, entry in entries.items()
        ],
        "plot": _score_plot({name: entry.test for name, entry in entries.items()}, chosen),
        "detail": _rating_detail({chosen: best.test}) if is_rated else None,
    }


def rating_sections(
    similarities: Mapping[str, Mapping[str, SimilarityResult]], chosen: str | None
) -> list[dict[str, Any]]:
    """A section for each rating."""
    return [
        {
            "rating": rating,
            "results": results,
            "gains": _gains(results),
            "same_pairs": len({tuple(r.pairs.index) for r in results.values()}) == 1,
            "plot": _score_plot(results, chosen),
            "detail": _rating_detail({chosen: results[chosen]} if chosen in results else results),
        }
        for rating, results in _by_benchmark("similarities", similarities).items()
    ]


def triplet_sections(
    triplets: Mapping[str, Mapping[str, OddOneOutResult]], chosen: str | None
) -> list[dict[str, Any]]:
    """A section for each set of triplets."""
    return [
        {
            "name": label,
            "results": results,
            "plot": _score_plot(results, chosen),
            "details": [
                _drawn(OddOneOutDisplay(result, name=name))
                for name, result in list(results.items())[:_MAX_SCATTERS]
            ],
        }
        for label, results in _by_benchmark("triplets", triplets).items()
    ]


def category_section(
    clusterings: Mapping[str, CategorizationResult], chosen: str | None
) -> dict[str, Any]:
    """Each model's F-score."""
    return {"results": clusterings, "plot": _score_plot(clusterings, chosen)}


def training_sections(estimators: Mapping[str, Any], featured: str) -> dict[str, Any]:
    """The curves of the first few trained models. A figure a stage lets a narrow page wrap them."""
    histories = {name: found for name, each in estimators.items() if (found := find_history(each))}
    shown = sorted(histories, key=lambda name: name != featured)[:_MAX_TRAINED]
    curves = {
        name: [
            _drawn(TrainingCurveDisplay({stage: records}))
            for stage, records in histories[name].items()
        ]
        for name in shown
    }
    return {"curves": curves, "n_left_out": len(histories) - len(shown)}


def _by_benchmark(argument: str, by_model: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    by_benchmark: dict[str, dict[str, Any]] = {}
    for name, results in by_model.items():
        if not isinstance(results, Mapping):
            raise TypeError(f"{argument} must be like {{'my model': {{'semantic': result}}}}.")
        for label, result in results.items():
            by_benchmark.setdefault(label, {})[name] = result
    return by_benchmark


def _gains(results: Mapping[str, Any]) -> dict[str, SimilarityComparison]:
    """Each later model's gain over the first, if they share enough pairs."""
    (_, baseline), *others = results.items()
    gains = {}
    for name, result in others:
        with suppress(ValueError):
            gains[name] = result.gain_over(baseline)
    return gains


def _drawn(display: Any) -> Markup:
    return as_svg(display.plot(blank_axes(display.SIZE)))


def _score_plot(results: Mapping[str, Result], chosen: str | None) -> Markup | None:
    if len(results) < 2:
        return None
    ax = blank_axes(ComparisonDisplay.size_for(results))
    chosen = chosen if chosen in results else None
    return as_svg(ComparisonDisplay.from_results(results, chosen=chosen, ax=ax))


def _rating_detail(results: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """For the first few models, the scatter plot and the pairs that fit the ratings worst."""
    details = []
    for name, result in list(results.items())[:_MAX_SCATTERS]:
        pairs = result.pairs.reset_index(drop=True)
        # Not ranks: where most pairs share the lowest rating, those would pick out trifles.
        scores = pairs[["cosine", "rating"]].astype(float)
        standard = (scores - scores.mean()) / scores.std()
        gaps = (standard["cosine"] - standard["rating"]).abs()
        display = (
            RSADisplay(result, name=name)
            if isinstance(result, RSAResult)
            else SimilarityDisplay(result, name=name)
        )
        worst = pairs.loc[gaps.dropna().nlargest(_N_DISAGREEMENTS).index].to_dict("records")
        details.append({"name": name, "plot": _drawn(display), "disagreements": worst})
    return details
