"""``skground embed``."""

import warnings
from pathlib import Path
from typing import Annotated

from typer import Option
lazy import pandas as pd

from skground.cli import _options as options
from skground.cli._console import note, print_json, say, some, working
from skground.cli._destinations import check_output, check_vector_format
from skground.cli._sources import is_model
from skground.utils._messages import counted
lazy from skground.cli._opening import advice_for, note_unused_text, open_vectors, rows_for
lazy from skground.cli._reading import Reader
lazy from skground.io import write_vectors

_WORD2VEC = {".txt", ".vec", ".bin"}


def embed(
    source: options.Source,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Its ending picks the format: .csv, .tsv, .vec, .txt, .bin, .parquet or .npz.",
        ),
    ],
    words_file: Annotated[
        Path | None, options.file_option("--words", help="Write only these words, in their order.")
    ] = None,
    text: options.MoreText = None,
    visual: Annotated[
        Path | None, options.visual_option(help="New pictures, of the kind that it was fitted on.")
    ] = None,
    limit: options.Limit = None,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write word vectors to a file.

    A model gives its pictured words' vectors. With --text, every word of that file gets one.
    """
    check_output(output, [source, words_file, text, visual], replace=force)
    check_vector_format(output)
    if visual and not is_model(source):
        raise ValueError(f"{source} is no model, so it takes no --visual. Run 'skground fit'.")

    note_unused_text(text, [source])
    reader = Reader(["vectors", "words", "text", "visual"], read, limit)
    words = reader.words(words_file) if words_file else None
    vectors, model = open_vectors(reader, source, text, words, visual)
    if words is not None:
        vectors = rows_for(words, vectors, source, advice_for(model, text))
    if _WORD2VEC.intersection(suffix.lower() for suffix in output.suffixes[-2:]):
        vectors = _without_spaces(_without_empty_rows(vectors) if words else vectors)
    with working(f"Writing {output}"):
        write_vectors(vectors, output)
    n_words, width = vectors.shape
    if as_json:
        print_json({"file": output, "words": n_words, "dimensions": width})
        return
    say(f"Wrote {counted(n_words, 'word')} of {counted(width, 'dimension')} to {output}.")
    if model and not text and not words:
        note(model.advice)


def _without_empty_rows(vectors: pd.DataFrame) -> pd.DataFrame:
    if len(known := vectors.dropna(how="all")) < len(vectors):
        warnings.warn("This format takes no empty rows, so they are left out.", stacklevel=2)
    return known


def _without_spaces(vectors: pd.DataFrame) -> pd.DataFrame:
    """word2vec's way with phrases. If it would merge two words, the writer refuses instead."""
    words = vectors.index.str.replace(" ", "_")
    spaced = vectors.index[words != vectors.index].tolist()
    if not spaced or not words.is_unique:
        return vectors
    warnings.warn(f"This format takes no spaces, so {some(spaced)} got underscores.", stacklevel=2)
    return vectors.set_axis(words)
