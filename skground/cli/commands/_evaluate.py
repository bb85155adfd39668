"""``skground evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from skground.cli import _options as options
from skground.cli._console import note
from skground.cli._destinations import check_output, check_report, save_report
lazy from skground.cli._opening import advice_for, note_unused_text, open_vectors
lazy from skground.cli._reading import Reader
lazy from skground.cli.commands._benchmarks import read_benchmarks
lazy from skground.cli.commands._scores import Scores


def evaluate(
    sources: Annotated[
        list[Path],
        options.source_argument(
            "MODEL_OR_VECTORS...", "What to score. The others are tested against the first."
        ),
    ],
    ratings: Annotated[
        list[Path] | None, options.file_option(help="Rated pairs of words. Repeatable.")
    ] = None,
    triplets: Annotated[
        list[Path] | None, options.file_option(help="Choices of the odd one out. Repeatable.")
    ] = None,
    matrix: Annotated[
        list[Path] | None, options.file_option(help="A (dis)similarity matrix. Repeatable.")
    ] = None,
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
    table: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Write models by benchmarks as .csv, .md or .tex. Repeatable."),
    ] = None,
    report: options.Report = None,
    limit: options.Limit = None,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Score vectors against people's judgements.

    Ratings and matrices give Spearman's rho with the cosines, triplets the share of choices that
    agree, and categories the F-score of a clustering. Several files of a kind give one table.
    """
    given = {"ratings": ratings, "matrix": matrix, "triplets": triplets}
    files = {option: paths or [] for option, paths in given.items()}
    files["categories"] = [categories] if categories else []
    if not (paths := [path for each in files.values() for path in each]):
        raise BadParameter("give --ratings, --triplets, --matrix or --categories.")
    if (rating and not ratings) or (output and len(files["ratings"]) != 1):
        raise BadParameter("--rating and --output need --ratings, and --output just one.")
    inputs = [*sources, *paths, text]
    check_report(report, inputs, force)
    _check_outputs(output, table or [], inputs, force)

    note_unused_text(text, sources)
    reader = Reader(["vectors", "text", *files], read, limit)
    benchmarks = read_benchmarks(reader, files, rating)
    words = list(dict.fromkeys(word for each in benchmarks for word in each.words))
    opened = {
        source: open_vectors(reader, source, text, words) for source in dict.fromkeys(sources)
    }

    scores = Scores(benchmarks, words)
    for source, (vectors, model) in opened.items():
        scores.add(str(source), vectors, advice_for(model, text))
    scores.show(as_json=as_json, briefly=max(map(len, files.values())) > 1)
    if output:
        scores.write_cosines(output)
        note(f"Wrote each pair's cosine to {output}.")
    for path in table or ():
        scores.write_summary(path)
        note(f"Wrote the table to {path}.")
    if report:
        clusterings = scores.of("categorization").items()
        save_report(
            report,
            title="Word vectors against people's judgements",
            notes=[
                f"Scored on {', '.join(map(str, paths))}. "
                "The map and the neighbours show the scored words only."
            ],
            vectors=dict(reversed(scores.vectors.items())),  # The first is usually the baseline.
            similarities=scores.of("similarity", "rsa"),
            triplets=scores.of("odd_one_out"),
            clusterings={name: each for name, found in clusterings for each in found.values()},
            estimators={str(path): model.estimator for path, (_, model) in opened.items() if model},
        )


def _check_outputs(
    output: Path | None, tables: list[Path], inputs: list[Path | None], force: bool
) -> None:
    targets = [(output, [".csv"])] if output else []
    for path, endings in targets + [(path, [".csv", ".md", ".tex"]) for path in tables]:
        check_output(path, inputs, replace=force)
        if path.suffix.lower() not in endings:
            raise ValueError(f"{path}: the name must end in {' or '.join(endings)}.")
    if output and output.resolve() in map(Path.resolve, tables):
        raise ValueError(f"{output} cannot hold both the cosines and the table.")
