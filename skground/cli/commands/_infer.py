"""``skground infer``."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter

from skground.cli import _options as options
from skground.cli._console import print_rankings
from skground.cli._sources import is_model
lazy from skground.cli._model import Model
lazy from skground.cli._reading import Reader
lazy from skground.cli.commands._guesses import describe_words, name_pictures, read_queries


def infer(
    model_file: Annotated[
        Path, options.source_argument("MODEL", "A model from 'fit' or 'compare'.")
    ],
    words: Annotated[
        list[str] | None, Argument(metavar="WORD", help="The words to describe.")
    ] = None,
    pictures: Annotated[
        list[Path] | None,
        options.visual_option(
            "--picture",
            help="A picture to name, or a folder of them; or a table with a row for each, if the "
            "model was fitted on a table. Repeatable.",
        ),
    ] = None,
    top: options.Top = 10,
    text: options.MoreText = None,
    read: options.Read = None,
    as_json: options.Json = False,
) -> None:
    """Guess a word's visual attributes, or a picture's word.

    A word is described from its text vector alone. Where the visual features have no names, as
    with a folder of pictures, you get the pictured words that it should look like. A picture is
    named among the pictured words or, with --text, among all words of that file.
    """
    if bool(words) == bool(pictures):
        raise BadParameter("give either words or --picture.")
    for word in words or ():
        if "." in word and os.path.isfile(word):
            raise BadParameter(f"{word} is a file. To name a picture, put --picture before it.")
    if not is_model(model_file):
        raise ValueError(
            f"{model_file} is no model, and word vectors cannot infer. Run 'skground fit'."
        )

    reader = Reader(["text", "picture"], read)
    model = Model(model_file)
    if words:
        guesses = describe_words(model, words, model.read_text(reader, text, words), top)
    else:
        queries = read_queries(model, reader, pictures or [])
        guesses = name_pictures(
            model, queries, model.read_text(reader, text) if text else None, top
        )
    print_rankings(*guesses, as_json=as_json)
