"""``skground embed``."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Option

from skground.cli import _options as options
from skground.cli._console import note, print_json, say, some, working
from skground.cli._destinations import check_output
from skground.utils._messages import counted

if TYPE_CHECKING:
    import pandas as pd

_WORD2VEC = {".txt", ".vec", ".bin"}


def embed(
    model_file: options.ModelFile,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Its ending picks the format: .csv, .tsv, .vec, .txt, .bin, .parquet or .npz.",
        ),
    ],
    text: options.MoreText = None,
    visual: Annotated[
        Path | None, options.visual_option(help="New pictures, of the kind that it was fitted on.")
    ] = None,
    limit: options.Limit = None,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a model's word vectors to a file.

    These are the pictured words' vectors. With --text, every word of that file gets one.
    """
    check_output(output, [model_file, text, visual], replace=force)
    _check_format(output)
    from skground.cli._model import Model
    from skground.cli._reading import Reader
    from skground.io import write_vectors

    reader = Reader(["text", "visual"], read, limit)
    model = Model(model_file)
    pictures = model.read_pictures(reader, visual) if visual else None
    vectors = model.ground(model.read_text(reader, text), pictures)
    if _WORD2VEC.intersection(suffix.lower() for suffix in output.suffixes[-2:]):
        vectors = _without_spaces(vectors)
    with working(f"Writing {output}"):
        write_vectors(vectors, output)
    n_words, width = vectors.shape
    if as_json:
        print_json({"file": output, "words": n_words, "dimensions": width})
        return
    say(f"Wrote {counted(n_words, 'word')} of {counted(width, 'dimension')} to {output}.")
    if text is None:
        note(model.advice)


def _check_format(output: Path) -> None:
    """Write one value under the same name elsewhere, so that a wrong ending shows at once."""
    import pandas as pd

    from skground.io import FormatError, write_vectors

    with TemporaryDirectory() as folder:
        try:
            write_vectors(pd.DataFrame([0.5], ["word"]), Path(folder, output.name))
        except FormatError as error:
            raise FormatError(f"{output}:{str(error).partition(f'{output.name}:')[2]}") from error


def _without_spaces(vectors: "pd.DataFrame") -> "pd.DataFrame":
    """word2vec's way with phrases. If it would merge two words, the writer refuses instead."""
    words = vectors.index.str.replace(" ", "_")
    spaced = vectors.index[words != vectors.index].tolist()
    if not spaced or not words.is_unique:
        return vectors
    warnings.warn(f"This format takes no spaces, so {some(spaced)} got underscores.", stacklevel=2)
    return vectors.set_axis(words)
