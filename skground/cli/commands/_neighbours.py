"""``skground neighbours``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from skground.cli import _options as options
from skground.cli._console import print_rankings


def neighbours(
    source: Annotated[Path, options.file_argument("MODEL_OR_VECTORS", "Where the vectors are.")],
    words: Annotated[list[str], Argument(metavar="WORD...", help="The words to look up.")],
    top: options.Top = 10,
    text: options.MoreText = None,
    limit: options.Limit = None,
    read: options.Read = None,
    as_json: options.Json = False,
) -> None:
    """List the words that are most like a word, by cosine."""
    from skground.cli._model import note_unused_text, open_vectors
    from skground.cli._reading import Reader
    from skground.words import find_words

    note_unused_text(text, [source])
    vectors, model = open_vectors(Reader(["vectors", "text"], read, limit), source, text)
    from skground.evaluation import most_similar  # Late, so that a bad file is refused at once.

    rankings = {}
    for word in words:
        try:
            rankings[word] = most_similar(vectors, word, top)
        except ValueError as error:
            if model and not text and find_words(vectors.index, [word])[0] < 0:
                raise ValueError(f"{error} {model.advice}") from error
            raise
    print_rankings(rankings, "word", "cosine", "Nearest to", as_json=as_json)
