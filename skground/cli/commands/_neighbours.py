"""``skground neighbours``."""

from typing import Annotated

from typer import Argument

from skground.cli import _options as options
from skground.cli._console import print_rankings
from skground.cli._sources import ENGLISH
lazy from skground.cli._opening import note_unused_text, open_vectors
lazy from skground.cli._reading import Reader
lazy from skground.evaluation import most_similar
lazy from skground.words import find_words


def neighbours(
    source: options.Source,
    words: Annotated[list[str], Argument(metavar="WORD...", help="The words to look up.")],
    top: options.Top = 10,
    text: options.MoreText = None,
    limit: options.Limit = None,
    read: options.Read = None,
    as_json: options.Json = False,
) -> None:
    """List the words that are most like a word, by cosine."""
    note_unused_text(text, [source])
    reader = Reader(["vectors", "text"], read, limit)
    vectors, model = open_vectors(reader, source, text)
    if model and not text and model.needs_english(words):
        vectors = model.ground(model.read_text(reader, text := ENGLISH))

    rankings = {}
    for word in words:
        try:
            rankings[word] = most_similar(vectors, word, top)
        except ValueError as error:
            if model and not text and find_words(vectors.index, [word])[0] < 0:
                raise ValueError(f"{error} {model.advice}") from error
            raise
    print_rankings(rankings, "word", "cosine", "Nearest to", as_json=as_json)
