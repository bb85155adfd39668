"""``skground compare``."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from skground.cli import _options as options
from skground.cli._console import note, print_json, print_table, say, some, working
from skground.cli._destinations import check_report, save_report
from skground.cli._sources import ENGLISH
lazy from skground import comparison, make_fusion
lazy from skground.cli._model import check_model_output, save_model
lazy from skground.cli._reading import Reader
lazy from skground.cli._training import configure, encode_pictures, read_views
lazy from skground.comparison import PICTURES_ALONE, TEXT_ALONE, Comparison, Entry, score_of
lazy from skground.evaluation import SimilarityResult


def compare(
    visual: options.Visual,
    text: options.Text = ENGLISH,
    ratings: options.Ratings = None,
    categories: options.Categories = None,
    rating: Annotated[
        str | None, Option(metavar="COLUMN", help="The rating to use, if not the first.")
    ] = None,
    fusions: Annotated[
        list[str] | None,
        Option("--fusion", metavar="NAME", help="Try this fusion only, not all. Repeatable."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="FUSION.NAME=VALUE",
            help="A parameter, as in svd.n_components=50. Repeat it to try several values.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="MODEL", help="Save the chosen model.")
    ] = None,
    report: options.Report = None,
    extractor: options.Extractor = "image",
    seed: options.Seed = 0,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Try each fusion, and choose the best for your data.

    A random half of the ratings or categories makes the choice. The other half gives the scores,
    so the choice does not flatter the winner.
    """
    if bool(ratings) == bool(categories):
        raise BadParameter("give either --ratings or --categories.")
    if rating and not ratings:
        raise BadParameter("--rating needs --ratings.")

    inputs = [text, visual, ratings, categories]
    check_report(report, inputs, force)
    if output:
        check_model_output(output, inputs, force)
    reader = Reader(["text", "visual", "ratings", "categories"], read)
    if ratings:
        pairs = reader.ratings(ratings, [rating] if rating else None, only_one=True)
        gold, (first, *others) = pairs.iloc[:, :3], pairs.columns[2:]
        if others:
            note(f"Using the rating {first!r}. For {some(others)}, add --rating.")
    elif categories:
        gold = reader.categories(categories)
    views, text_vectors = read_views(reader, text, visual)

    plain = {name: make_fusion(name) for name in fusions or comparison.usable_fusions()}
    grids, encoder = configure(plain, extractor, visual, settings, seed)
    halves = comparison.split_gold(gold, comparison.complete_words(views), seed)
    views, step = encode_pictures(views, encoder)
    candidates = comparison.make_candidates(grids, seed)
    found = comparison.compare_fusions(views, candidates, *halves, progress=working)
    _show(found, len(gold), as_json)
    if output:
        save_model(output, found.entries[found.chosen].estimator, step, views, text_vectors, text)
        note(f"Saved {found.chosen} as {output}.")
    if report:
        about = (
            f"Text: {text}. Pictures: {visual}. Scored on {ratings or categories}. Seed: {seed}."
        )
        save_report(
            report, title="Fusions compared", notes=[about], comparison=found, random_state=seed
        )


def _show(found: Comparison, n_given: int, as_json: bool) -> None:

    baseline = found.entries[TEXT_ALONE]
    with working("Finding the intervals"):
        summary: dict[str, Any] = {
            "chosen": found.chosen,
            "measure": "rho" if isinstance(baseline.test, SimilarityResult) else "f_score",
            "choosing_size": baseline.development.n_used,
            "held_out_size": baseline.test.n_used,
            "models": [_record(*each, baseline) for each in found.entries.items()],
            "controls": [_record(*each, baseline) for each in found.controls.items()],
            "total": n_given,
        }
    unit, headings = "words", ["Choosing", "Held out"]
    title = "F-score of the clusters against the categories"
    if isinstance(baseline.test, SimilarityResult):
        summary["rating"], unit = baseline.test.rating, "pairs"
        title = f"Spearman's ρ with the rating {summary['rating']!r}, and its gain over text alone"
        headings += ["95% interval", "Gain", "95% interval"]
    if as_json:
        print_json(summary)
        return
    models, controls = (
        [[name + " *" * (name == found.chosen), *rest] for name, *rest in map(dict.values, records)]
        for records in (summary["models"], summary["controls"])
    )
    print_table(["Model", *headings], models, title)
    say()
    print_table(
        ["Control", *headings], controls, "Controls. The first two get no help from pictures."
    )
    for line in ["", *_verdict(found, unit)]:
        say(line)
    if left_out := n_given - summary["choosing_size"] - summary["held_out_size"]:
        say(f"{left_out:,} of the {n_given:,} {unit} lack a picture, a text vector or a value.")


def _record(name: str, entry: Entry, baseline: Entry) -> dict[str, Any]:
    """A model's score on both halves and, for ratings, its gain over the baseline."""
    record: dict[str, Any] = {"name": name, "choosing": score_of(entry.development)}
    record["held_out"] = score_of(entry.test)
    if isinstance(entry.test, SimilarityResult) and isinstance(baseline.test, SimilarityResult):
        record |= {"interval": entry.test.interval, "gain": None, "gain_interval": None}
        if entry is not baseline:
            found = entry.test.gain_over(baseline.test)
            record |= {"gain": found.gain, "gain_interval": found.gain_interval}
    return record


def _verdict(found: Comparison, unit: str) -> list[str]:
    """Lines that say what was chosen, and how far to trust each column."""
    chosen = found.entries[found.chosen]
    lines = [
        f"* Chosen: {found.chosen}, the best fusion on {chosen.development.n_used:,} {unit}. "
        f"Its score on the other {chosen.test.n_used:,} is {score_of(chosen.test):.3f}."
    ]
    for name in (TEXT_ALONE, PICTURES_ALONE):
        if score_of(found.entries[name].development) >= score_of(chosen.development):
            lines.append(f"On the choosing half, no fusion did better than {name}.")
    return lines
