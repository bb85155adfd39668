"""``skground similarity``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skground.cli import _options as options
from skground.cli._console import print_json, print_table, say, working
from skground.cli._destinations import check_output
from skground.utils._messages import counted
lazy from skground.cli._opening import advice_for, note_unused_text, open_vectors, rows_for
lazy from skground.cli._reading import Reader
lazy from skground.evaluation import similarity_matrix
lazy from skground.io import write_vectors

_ENDINGS = (".csv", ".tsv", ".parquet", ".npz")


def similarity(
    source: options.Source,
    words_file: Annotated[
        Path, options.file_option("--words", help="Your words: text, CSV or Excel.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.csv", help="Write the matrix, and not print it."),
    ] = None,
    text: options.MoreText = None,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Give the cosine of each of your words with every other.

    The matrix keeps your order and spelling. A word with no vector keeps an empty row.
    """
    if output:
        check_output(output, [source, words_file, text], replace=force)
        if output.suffix.lower() not in _ENDINGS:
            raise ValueError(f"{output}: the name must end in one of {', '.join(_ENDINGS)}.")

    note_unused_text(text, [source])
    reader = Reader(["vectors", "words", "text"], read)
    words = reader.words(words_file)
    vectors, model = open_vectors(reader, source, text, words)
    rows = rows_for(words, vectors, source, advice_for(model, text))
    matrix = similarity_matrix(rows).round(6)
    unknown = rows.index[rows.isna().all(axis=1)].tolist()
    if output:
        with working(f"Writing {output}"):
            write_vectors(matrix, output)
    if as_json:
        result: dict[str, Any] = (
            {"file": output} if output else {"cosines": matrix.to_numpy(float).round(6).tolist()}
        )
        print_json({"words": words, "unknown": unknown} | result)
    elif output:
        say(f"Wrote the cosines of {counted(len(words), 'word')} to {output}.")
    else:
        print_table(["", *words], matrix.itertuples(name=None))
