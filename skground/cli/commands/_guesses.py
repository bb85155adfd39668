"""The guesses behind ``skground infer``."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skground.cli._console import some
from skground.cli._model import Model, are_pictures
from skground.cli._reading import Reader, check_finite
from skground.graph import nearest_neighbours
from skground.pictures import is_picture
from skground.views import Views
from skground.words import lookup


class Guesses(NamedTuple):
    """A ranking for each query, the names of its two columns, and the start of its title."""

    rankings: dict[str, pd.Series]
    item: str
    measure: str
    title: str


def describe_words(model: Model, words: list[str], text: pd.DataFrame, top: int) -> Guesses:
    """Each word's likeliest attributes or, if they have no names, the words it should look like."""
    if not hasattr(model.fusion, "infer"):
        raise ValueError(
            f"{model.path} holds a {type(model.fusion).__name__}, which cannot infer visual "
            "features. Fit a model with --fusion sae."
        )
    rows = lookup(text, dict.fromkeys(words))
    if unknown := rows.index[rows.isna().all(axis=1)].tolist():
        advice = f" {model.advice}" if text is model.text else ""
        raise ValueError(f"There is no text vector for {some(unknown)}.{advice}")
    inferred = pd.DataFrame(model.fusion.infer(Views(text=rows), view="visual"), rows.index)
    has_names = inferred.columns.inferred_type == "string" and not model.reads_pictures
    if has_names or model.visual.empty:
        return Guesses(_largest(inferred, top), "attribute", "value", "Likely attributes of")
    centre = model.visual.mean().to_numpy()  # What all pictures share tells no two apart.
    rankings = _nearest(inferred - centre, model.visual - centre, top)
    return Guesses(rankings, "word", "cosine", "Pictured words that should look like")


def read_queries(model: Model, reader: Reader, paths: list[Path]) -> Any:
    """Picture paths or rows of features, under names that tell them apart."""
    if model.reads_pictures or (model.vectors.empty and all(map(are_pictures, paths))):
        files = list(dict.fromkeys(str(file) for path in paths for file in _picture_files(path)))
        return pd.Series(files, pd.Index(files, dtype=object), dtype=object)
    rows = pd.concat([model.read_pictures(reader, path, "picture") for path in paths])
    if rows.index.is_unique:
        return rows
    return rows.set_axis([f"{name} (row {row})" for row, name in enumerate(rows.index, 1)])


def name_pictures(model: Model, pictures: Any, text: pd.DataFrame | None, top: int) -> Guesses:
    """Each picture's likeliest words, among those of ``text`` or else the pictured ones."""
    views, title = Views(visual=pictures), "Likely words for"
    if text is not None:
        return Guesses(
            _nearest(*_in_one_space(model, pictures, text), top), "word", "cosine", title
        )
    if hasattr(model.estimator, "predict_proba"):
        shares = model.estimator.predict_proba(views)
        table = pd.DataFrame(shares, pictures.index, model.estimator.classes_)
        return Guesses(_largest(table, top), "word", "probability", title)
    if model.vectors.empty:
        raise ValueError(f"{model.path} was saved with no words, and is no classifier.")
    rankings = _nearest(model.estimator.transform(views), model.vectors, top)
    return Guesses(rankings, "word", "cosine", title)


def _in_one_space(model: Model, pictures: Any, text: pd.DataFrame) -> tuple[Any, pd.DataFrame]:
    """The pictures and the words. Pictured words go by their text too, or they would always win."""
    if not hasattr(model.estimator, "transform_views"):
        raise ValueError(
            f"{model.path} holds a {type(model.fusion).__name__}, which cannot match pictures to "
            "text. Leave out --text, or fit a model with --fusion sae, cca or kcca."
        )
    check_finite(text := text.dropna(how="all"), "--text")
    shown = model.estimator.transform_views(Views(visual=pictures))["visual"]
    named = model.fusion.transform_views(Views(text=text))["text"]
    return pd.DataFrame(shown, pictures.index), pd.DataFrame(named, text.index, copy=False)


def _picture_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if not file.name.startswith(".") and is_picture(file)
    ]
    if not files:
        raise ValueError(f"{path} holds no pictures.")
    return files


def _largest(table: pd.DataFrame, top: int) -> dict[str, pd.Series]:
    return {str(name): row.nlargest(top) for name, row in table.iterrows()}


def _nearest(queries: pd.DataFrame, table: pd.DataFrame, top: int) -> dict[str, pd.Series]:
    found = zip(queries.index, *nearest_neighbours(np.asarray(queries), table, top), strict=True)
    return {name: pd.Series(cosines, table.index[rows]) for name, rows, cosines in found}
