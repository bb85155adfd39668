"""``skground reproduce``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skground.cli import _options as options
from skground.cli._console import note, print_json, print_table, say, working
lazy from skground._reproduction import (
    DEFAULT_SAE,
    RATERS,
    USF,
    Evaluator,
    Inputs,
    Scores,
    Track,
    TrackScores,
    make_tracks,
)
lazy from skground.checks import check_choice
lazy from skground.evaluation import most_similar_pairs

_N_LISTED = 10
_PAIR_SETS = {"all": "All", "untouched": "Untouched", "pictured": "With photos"}


def reproduce(
    track: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only mcrae, visa, photos, held-out, raw or best. Repeatable."),
    ] = None,
    vectors: Annotated[
        Path | None, options.file_option(help="Word vectors to use in place of spaCy's.")
    ] = None,
    seeds: Annotated[
        int, Option(min=1, metavar="N", help="Average the autoencoders over this many seeds.")
    ] = 1,
    as_json: options.Json = False,
) -> None:
    """Run the paper's evaluation, and print our figures beside the published ones."""
    with working("Starting"):
        tracks = make_tracks(Inputs(vectors))
        for name in track or ():
            check_choice("--track", name, tracks)
        evaluator = Evaluator()
    if not as_json:
        _introduce(evaluator, seeds)
    results = {}
    chosen = list(dict.fromkeys(track or tracks))
    for number, name in enumerate(chosen, start=1):
        note(f"Running {name} ({number} of {len(chosen)})")
        scores = evaluator.score_track(tracks[name], seeds, working)
        results[name] = _summarize(tracks[name], scores, evaluator)
        if not as_json:
            _show(scores, results[name])
    if as_json:
        print_json(results)


def _introduce(evaluator: Evaluator, seeds: int) -> None:

    for line in (
        "ρ is Spearman's, as semantic / visual, between cosines and people's ratings.",
        f"Raters agree with each other at {_figures(RATERS[:2], 2)}.",
        f"Untouched: the {len(evaluator.untouched):,} of the {len(evaluator.pairs):,} rated pairs "
        "on which no setting was chosen.",
        f"USF: ρ with the strength of free association; the paper tuned on it and reached {USF}.",
        f"F: clusters of Chinese Whispers against {evaluator.categories.nunique()} categories.",
        "Paper: the semantic ρ, visual ρ and F of Silberer and Lapata (2014). Their text and",
        "picture vectors are not public, so only the rows of McRae's norms are like for like.",
    ):
        say(line)
    if seeds > 1:
        say(f"The autoencoders' figures are means over {seeds} seeds.")


def _summarize(track: Track, scores: TrackScores, evaluator: Evaluator) -> dict[str, Any]:

    summary: dict[str, Any] = {
        "title": track.title,
        "note": track.note,
        "rows": [
            {key: value for key, value in vars(row).items() if key != "vectors"}
            for row in scores.rows
        ],
        "skipped": scores.skipped,
        "gain_over_concat": {
            rating: {
                "difference": gain.gain,
                "interval": gain.gain_interval,
                "p_value": gain.p_value,
            }
            for rating, gain in scores.gains.items()
        },
    }
    if scores.rows:
        shown = next((row for row in scores.rows if row.name == DEFAULT_SAE), scores.rows[-1])
        pairs = most_similar_pairs(shown.vectors, _N_LISTED)
        summary["examples"] = {
            "model": shown.name,
            "pairs": pairs[["word1", "word2"]].to_numpy().tolist(),
            "clusters": evaluator.clusters(shown.vectors),
        }
    return summary


def _show(scores: TrackScores, summary: dict[str, Any]) -> None:
    say()
    say(summary["title"])
    if scores.rows:
        say(summary["note"])
        say()
        pair_sets = [_PAIR_SETS[name] for name in scores.rows[0].rho]
        columns = ["Model", "Pairs", *pair_sets, "USF", "F", "Paper"]
        print_table(columns, map(_cells, scores.rows))
    for cause, names in scores.skipped.items():
        say(f"Skipped {', '.join(names)}: {cause}" if scores.rows else f"Skipped: {cause}")
    for rating, gain in scores.gains.items():
        low, high = gain.gain_interval
        say(
            f"BimodalSAE() less concat, {rating}: {gain.gain:+.3f} "
            f"(95% interval {low:+.3f} to {high:+.3f}, first seed)"
        )
    if examples := summary.get("examples"):
        say()
        say(f"Most similar pairs, {examples['model']}:")
        say("  " + ", ".join("/".join(pair) for pair in examples["pairs"]))
        say(f"Largest of its {len(examples['clusters'])} clusters:")
        for words in examples["clusters"][:5]:
            say("  " + ", ".join(words[:_N_LISTED]) + ", ..." * (len(words) > _N_LISTED))


def _cells(row: Scores) -> list[Any]:
    return [
        row.name,
        row.n_pairs["all"],
        *(_figures(rho, 3) for rho in row.rho.values()),
        _figures([row.usf], 2),
        _figures([row.f_score], 2),
        _figures(row.published or (), 2),
    ]


def _figures(values: Any, digits: int) -> str:
    texts = (f"{value:.{digits}f}".replace("0.", ".") for value in values if value is not None)
    return "/".join(texts)
