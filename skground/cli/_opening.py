"""Open a command's source, whether it is a model or plain vectors."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from skground.cli._console import some
from skground.cli._reading import Reader
from skground.cli._sources import ENGLISH, is_model
from skground.words import lookup
lazy from skground.cli._model import Model


def open_vectors(
    reader: Reader,
    source: Path,
    text: Path | None,
    words: list[str] | None = None,
    visual: Path | None = None,
) -> tuple[pd.DataFrame, Model | None]:
    """The vectors of any source, with at least those of ``words``; and the model, if it is one."""
    if not is_model(source):
        return reader.vectors("vectors", source, words), None
    model = Model(source)
    pictures = model.read_pictures(reader, visual) if visual else None
    if pictures is not None and words is not None:
        words = [*words, *pictures.index]
    if pictures is not None and not text and model.needs_english(pictures.index):
        words = words or list(pictures.index)
    return model.ground(model.read_text(reader, text, words), pictures), model


def advice_for(model: Model | None, text: Path | None) -> str:
    """How to get a vector for a word that was asked for and not found, if there is a way."""
    return model.advice if model and not text and model.text_file != ENGLISH.name else ""


def rows_for(
    words: list[str], vectors: pd.DataFrame, source: Path, advice: str = ""
) -> pd.DataFrame:
    """A row for each word as the user spells it, with a warning of those that are empty."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = lookup(vectors, words, warn=True)
    if rows.isna().all(axis=None):
        raise ValueError(f"{source} has a vector for none of the words: {some(words)}. {advice}")
    for each in caught:
        warnings.warn(f"{each.message} {advice}", stacklevel=2)
    return rows


def note_unused_text(text: Path | None, sources: Iterable[Path]) -> None:
    """Warn if ``--text`` is given with no model."""
    if text and not any(map(is_model, sources)):
        warnings.warn("--text is for models, and is not used here.", stacklevel=2)
