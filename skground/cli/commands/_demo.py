"""``skground demo``."""

import os
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

from skground.cli import _options as options
from skground.cli._console import note, print_json, print_table, say, working
from skground.cli._destinations import check_report, save_report
from skground.cli.commands._compare import marked, summarize, verdict

if TYPE_CHECKING:
    import pandas as pd

    from skground.comparison import Comparison
    from skground.evaluation import SimilarityResult

_EXAMPLES = ("owl", "banana", "guitar", "bus", "hammer")


class Demo(NamedTuple):
    """The pictograms, the models, and each model's results on any ratings that are at hand."""

    data: Any
    comparison: "Comparison"
    ratings: dict[str, dict[str, "SimilarityResult"]]


def demo(
    report: options.Report = None,
    seed: options.Seed = 0,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Compare the fusions on the built-in data. It needs no files."""
    check_report(report, [], force)
    found = _compare(seed)
    summary: dict[str, Any] = summarize(found.comparison) | {"neighbours": _neighbours(found)}
    for model in summary["models"]:
        model["ratings"] = {
            rating: {"rho": result.rho, "used": result.n_used}
            for rating, result in found.ratings[model["name"]].items()
        }
    if as_json:
        print_json(summary)
    else:
        _show(found, summary)
    if report:
        save_report(
            report,
            title="Text, pictures and both, on the pictograms",
            notes=[_inputs(found)],
            comparison=found.comparison,
            similarities=found.ratings,
            words=_EXAMPLES,
            emoji=found.data.emoji,
            random_state=seed,
        )


def _compare(seed: int) -> Demo:
    """Choose among the fusions on the categories of half the words, and score on the others."""
    with working("Starting"):
        from skground.autoencoders import BimodalSAE
        from skground.comparison import compare_fusions, make_candidates, split_gold, usable_fusions
        from skground.datasets import load_pictograms
        from skground.evaluation import similarity
        from skground.views import Views

    data, pairs = load_pictograms(), _human_ratings()
    candidates = make_candidates({name: {} for name in usable_fusions()}, seed)
    candidates["sae, as in the paper"] = BimodalSAE.from_paper(random_state=seed)
    comparison = compare_fusions(
        Views(text=data.text, visual=data.visual),
        candidates,
        *split_gold(data.categories, data.text.index, seed),
        progress=working,
    )
    ratings = {
        name: {
            each: similarity(entry.vectors, pairs, each, warn=False) for each in pairs.columns[2:]
        }
        for name, entry in comparison.entries.items()
    }
    return Demo(data, comparison, ratings)


def _human_ratings() -> "pd.DataFrame":
    import pandas as pd

    from skground.datasets import MissingDataError, fetch_silberer2014

    if not os.environ.get("SKGROUND_DATA"):
        return pd.DataFrame()
    try:
        pairs = fetch_silberer2014()
    except MissingDataError as error:
        warnings.warn(f"There is no ρ against people's ratings. {error}", stacklevel=3)
        return pd.DataFrame()
    return pairs.drop(pairs.index[::5])  # The fusions' defaults were chosen on every fifth pair.


def _inputs(found: Demo) -> str:
    data = found.data
    return f"{len(data.text)} words, with a text vector each and {len(data.visual):,} drawings."


def _neighbours(found: Demo) -> dict[str, dict[str, list[str]]]:
    from skground.comparison import PICTURES_ALONE, TEXT_ALONE
    from skground.evaluation import most_similar

    entries = found.comparison.entries
    return {
        word: {
            name: most_similar(entries[name].vectors, word, 5).index.tolist()
            for name in (TEXT_ALONE, PICTURES_ALONE, found.comparison.chosen, "sae")
            if name in entries
        }
        for word in _EXAMPLES
    }


def _show(found: Demo, summary: dict[str, Any]) -> None:
    data, comparison = found.data, found.comparison
    say(_inputs(found))
    say(f"F: how well their clusters match {data.categories.nunique()} categories, unseen in fits.")
    ratings = found.ratings[comparison.chosen]
    for result in list(ratings.values())[:1]:
        say(f"ρ: how well their cosines match people's ratings of {result.n_used:,} pairs.")
    say()
    print_table(
        ["Model", "F, choosing", "F, held out", *(f"ρ, {rating}" for rating in ratings)],
        [
            [marked(model["name"], comparison), model["choosing"], model["held_out"]]
            + [result["rho"] for result in model["ratings"].values()]
            for model in summary["models"]
        ],
    )
    for line in ["", *verdict(comparison, "words"), ""]:
        say(line)
    print_table(
        ["Word", "Model", "Nearest words"],
        [
            ["" if row else f"{word} {data.emoji[word]}", name, ", ".join(nearest)]
            for word, models in summary["neighbours"].items()
            for row, (name, nearest) in enumerate(models.items())
        ],
    )
    if not ratings:
        note("\nSet SKGROUND_DATA to a folder of the public data sets to add people's ratings.")
