"""Where word vectors come from: a file, a model, or a name such as ``english``."""

import re
from pathlib import Path
from typing import Any

from typer import BadParameter
lazy import pandas as pd

lazy from skground import datasets
lazy from skground.datasets._english import at_unit_length, stored_english
lazy from skground.registry import make_extractor
lazy from skground.words import distinct_words, find_words

ENGLISH = Path("english")
_SPACY_MODEL = re.compile(r"[a-z]{2,3}_[a-z0-9_]+_(sm|md|lg|trf)")
# A mistyped path, such as data/vectors.vec, must not be sent to the hub.
_HUB_MODEL = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_ENDING = re.compile(r"\.([a-zA-Z]+|bz2)")


def kind_of(source: Path) -> str | None:
    """Whether it is a "file", "english", "spacy" or an "encoder". A file wins over a name."""
    if source.exists() and not source.is_dir():
        return "file"
    if source == ENGLISH:
        return "english"
    if _SPACY_MODEL.fullmatch(str(source)):
        return "spacy"
    is_path = source.parent.exists() or _FILE_ENDING.fullmatch(source.suffix)
    on_hub = _HUB_MODEL.fullmatch(source.as_posix()) and not is_path
    return "encoder" if on_hub or (source / "config.json").is_file() else None


def check_sources(given: Any) -> Any:
    """Typer's callback for an argument or option that takes sources."""
    for source in given if isinstance(given, list | tuple) else filter(None, [given]):
        if kind_of(Path(source)) is None:
            cause = "is a folder" if Path(source).is_dir() else "does not exist"
            raise BadParameter(
                f"{str(source)!r} {cause}. Give a file, english, a spaCy model such as "
                "de_core_news_lg, or a Hugging Face model as owner/name."
            )
    return given


def named_vectors(
    source: Path, words: list[str] | None, limit: int | None
) -> tuple[pd.DataFrame, int]:
    """The vectors of a source that is no file, with at least those of ``words``; and its size."""
    kind = kind_of(source)
    if kind == "english":
        table = stored_english()[:limit]
        if words is None:
            return at_unit_length(table), len(table)
        rows = sorted({*find_words(table.index, words)} - {-1})
        return at_unit_length(table.take(rows)), len(table)
    if kind == "spacy":
        table = datasets.fetch_spacy_vectors(model=str(source))[:limit]
        return table, len(table)
    if words is None:
        raise ValueError(
            f"{source} can encode any word, and so has no list of its own. Write the vectors that "
            f"you need to a file first, with: skground embed ... --words FILE"
        )
    index = distinct_words(words).rename("word")
    encoded = make_extractor("encoder", model=source.as_posix()).fit_transform(index)
    return pd.DataFrame(encoded, index).dropna(), len(index)


def is_model(path: Path) -> bool:
    """Whether a file is meant as a model, even a damaged one."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(64)
    # A zip archive names its first member near its start.
    return path.suffix.lower() == ".skg" or (start.startswith(b"PK") and b"skground.json" in start)
