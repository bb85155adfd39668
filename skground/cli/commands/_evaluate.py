"""``skground evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from skground.cli import _options as options
from skground.cli._console import note
from skground.cli._destinations import check_output, check_report, save_report


def evaluate(
    sources: Annotated[
        list[Path],
        options.file_argument(
            "MODEL_OR_VECTORS...", "What to score. The others are tested against the first."
        ),
    ],
    ratings: options.Ratings = None,
    categories: options.Categories = None,
    rating: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Score this rating only, not every column. Repeatable."),
    ] = None,
    text: options.MoreText = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.csv", help="Write the ratings with their cosines."),
    ] = None,
    report: options.Report = None,
    limit: options.Limit = None,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Score vectors against people's ratings or categories.

    Ratings give Spearman's rho with the pairs' cosines. Categories give the F-score of a
    clustering.
    """
    if not (ratings or categories):
        raise BadParameter("give --ratings, --categories or both.")
    if (rating or output) and not ratings:
        raise BadParameter("--rating and --output need --ratings.")
    inputs = [*sources, ratings, categories, text]
    check_report(report, inputs, force)
    if output:
        check_output(output, inputs, replace=force)
        if output.suffix.lower() != ".csv":
            raise ValueError(f"{output}: the name must end in .csv.")
    from skground.cli._model import note_unused_text, open_vectors
    from skground.cli._reading import Reader

    note_unused_text(text, sources)
    reader = Reader(["vectors", "text", "ratings", "categories"], read, limit)
    pairs = reader.ratings(ratings, rating) if ratings else None
    gold = reader.categories(categories) if categories else None
    named = [] if pairs is None else [*pairs["word1"], *pairs["word2"]]
    words = list(dict.fromkeys([*named, *([] if gold is None else gold.index)]))
    opened = {
        source: open_vectors(reader, source, text, words) for source in dict.fromkeys(sources)
    }
    from skground.cli.commands._scores import Scores  # Late, so that a bad file is refused at once.

    scores = Scores(pairs, gold, words)
    for source, (vectors, model) in opened.items():
        scores.add(str(source), vectors, advice=model.advice if model and not text else "")
    scores.show(as_json=as_json)
    if output:
        scores.write_cosines(output)
        note(f"Wrote each pair's cosine to {output}.")
    if report:
        scored_on = " and ".join(str(path) for path in (ratings, categories) if path)
        save_report(
            report,
            title="Word vectors against people's judgements",
            notes=[
                f"Scored on {scored_on}. The map and the neighbours show the scored words only."
            ],
            vectors=dict(reversed(scores.vectors.items())),  # The first is usually the baseline.
            similarities=scores.similarities,
            clusterings=scores.clusterings,
            estimators={str(path): model.estimator for path, (_, model) in opened.items() if model},
        )
