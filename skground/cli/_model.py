"""The model file: a fitted estimator, and what the commands keep beside it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import skground
from skground.cli._console import some, working
from skground.cli._destinations import check_output
from skground.cli._reading import Reader, check_finite, warn_of_no_text
from skground.cli._sources import ENGLISH, is_model, kind_of
from skground.persistence import read_metadata
from skground.pictures import is_picture
from skground.views import Views, pool_by_word
from skground.words import find_words, lookup, other_words, respell

_OTHER_SUFFIXES = {".csv", ".tsv", ".txt", ".vec", ".parquet", ".npz", ".xlsx", ".html", ".htm"}
_KEY = "command line"
_WORDS_AT_ONCE = 10_000


def are_pictures(path: Path) -> bool:
    """Whether it is a picture or a folder, and so no table."""
    return path.is_dir() or is_picture(path)


def check_model_output(path: Path, inputs: Iterable[Path | None], force: bool) -> None:
    """Check where a model will go. It may replace another model."""
    check_output(path, inputs, replace=force or is_model(path))
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise ValueError(
            f"{path}: this command writes a model, so name it like {path.stem}.skg. "
            "'skground embed' then writes its word vectors."
        )


def save_model(
    path: Path, fusion: Any, encoder: Any, views: Views, text: pd.DataFrame, text_path: Path
) -> pd.DataFrame:
    """Save a fusion that was fitted on ``views``, and return the pictured words' vectors."""
    vectors = in_order_of(text, skground.word_vectors(fusion, views, all_words=False))
    features = pd.DataFrame(views["visual"].to_array(), columns=views["visual"].columns)
    steps = [("pictures", encoder)] * (encoder is not None) + [("fusion", fusion)]
    kept = {
        "vectors": vectors,
        "text": text,
        "visual": pool_by_word(features, views.words).dropna(),
        "text_file": text_path.as_posix()
        if kind_of(text_path) == "encoder" and not text_path.exists()
        else text_path.name,
    }
    skground.save(skground.Pipeline(steps), path, metadata={_KEY: kept})
    return vectors


class Model:
    """A model file. One that was saved from Python has the estimator only, and so no words."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with working(f"Opening {path}"):
            metadata = read_metadata(path)
        kept = metadata.get(_KEY, {}) if isinstance(metadata, dict) else {}
        nothing = pd.DataFrame(index=pd.Index([], dtype=str, name="word"))
        self.vectors: pd.DataFrame = kept.get("vectors", nothing)
        self.text: pd.DataFrame = kept.get("text", nothing)
        self.visual: pd.DataFrame = kept.get("visual", nothing)
        self.text_file: str = kept.get("text_file", "FILE")

    @cached_property
    def estimator(self) -> Any:
        """Loaded on first use, because an autoencoder takes seconds to import."""
        with working(f"Opening {self.path}"):
            return skground.load(self.path)

    @property
    def fusion(self) -> Any:
        """The estimator, without any step that only encodes pictures."""
        steps = [step for name, step in getattr(self.estimator, "steps", ()) if name != "pictures"]
        return steps[0] if len(steps) == 1 else self.estimator

    @property
    def reads_pictures(self) -> bool:
        """Whether it was fitted on picture files, and not on a table of features."""
        return "pictures" in dict(getattr(self.estimator, "steps", {}))

    @property
    def advice(self) -> str:
        """How to get a vector for a word that the model lacks."""
        return f"For words with no picture, add --text {self.text_file}."

    def needs_english(self, words: Iterable[str]) -> bool:
        """Whether it was fitted on the built-in table, and one of these words had no picture."""
        return self.text_file == ENGLISH.name and -1 in find_words(self.text.index, words)

    def read_text(
        self, reader: Reader, path: Path | None, words: Iterable[str] | None = None
    ) -> pd.DataFrame:
        """The text vectors in ``path``, which must be those of the fit; or else the kept ones.

        A model that was fitted on ``english`` finds any of ``words`` there by itself.
        """
        if path is None and words is not None and self.needs_english(words):
            path = ENGLISH
        if path is None:
            return self.text
        if self.text.empty:
            return reader.vectors("text", path, words if kind_of(path) == "encoder" else None)
        text = reader.vectors("text", path, None if words is None else [*words, *self.text.index])
        again = lookup(text, self.text.index).dropna()
        if again.empty:
            raise ValueError(
                f"{path} has none of the words that {self.path} was fitted on, such as "
                f"{some(self.text.index)}, so its vectors may be of another space than those of "
                f"{self.text_file}. Use that file, or add some of its rows to this one."
            )
        if text.shape[1] != self.text.shape[1] or not np.allclose(
            again, self.text.loc[again.index], rtol=0.01, atol=0.001
        ):
            raise ValueError(
                f"{path} does not hold the word vectors that {self.path} was fitted on, which "
                f"came from {self.text_file}."
            )
        return text.set_axis(self.text.columns, axis=1)  # Some formats keep no column names.

    def read_pictures(self, reader: Reader, path: Path, name: str = "visual") -> Any:
        """New pictures, which must be of the same kind as at the fit."""
        if self.reads_pictures and not path.is_dir():
            raise ValueError(f"{self.path} was fitted on a folder of pictures, so it needs one.")
        if are_pictures(path) and not self.reads_pictures and not self.vectors.empty:
            raise ValueError(
                f"{self.path} was fitted on a table of features, so it needs a table with the same "
                "columns, not pictures."
            )
        return reader.pictures(name, path)

    def ground(self, text: pd.DataFrame, pictures: Any = None) -> pd.DataFrame:
        """The vectors of the kept words, and of those in ``pictures`` and in ``text``."""
        if self.vectors.empty:
            return in_order_of(text, self._ground_together(text, pictures))
        pictured = self.vectors
        if pictures is not None:
            known = self.vectors.index.append(text.index).unique()
            pictures = pictures.set_axis(respell(known, pictures.index))
            words = pictures.index.unique()
            rows = lookup(text, words).combine_first(lookup(self.text, words)).reindex(words)
            warn_of_no_text(rows)
            new = skground.word_vectors(self.estimator, Views(text=rows, visual=pictures))
            pictured = pd.concat([pictured[~pictured.index.isin(new.index)], new])
        is_new = other_words(text.index, pictured.index) & text.iloc[:, 0].notna().to_numpy()
        if not is_new.any():
            return in_order_of(text, pictured)
        return self._extended(pictured, text, np.flatnonzero(is_new))

    def _ground_together(self, text: pd.DataFrame, pictures: Any) -> pd.DataFrame:
        # Such a model may end in a refiner, which needs all words at once.
        if text.empty and pictures is None:
            raise ValueError(f"{self.path} was saved with no words. Add --text FILE.")
        views = Views(text=None if text.empty else text.dropna(how="all"), visual=pictures)
        return skground.word_vectors(self.estimator, views)

    def _extended(self, known: pd.DataFrame, text: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        values = np.empty((len(known) + len(rows), known.shape[1]), np.float32)
        order = np.argsort(np.append(_ranks(text, known.index), rows), kind="stable")
        old, new = np.split(order.argsort(), [len(known)])
        values[old] = known
        fusion = self.fusion
        with working(f"Grounding {len(rows):,} words"):
            for start in range(0, len(rows), _WORDS_AT_ONCE):
                part = text.take(rows[start : start + _WORDS_AT_ONCE])
                check_finite(part, "--text")
                values[new[start:][: len(part)]] = fusion.transform(Views(text=part))
        words = known.index.append(text.index[rows])[order]
        return pd.DataFrame(values, words, known.columns, copy=False)


def in_order_of(text: pd.DataFrame, vectors: pd.DataFrame) -> pd.DataFrame:
    """The vectors in the text's order, which other programs read as frequency; the rest last."""
    return vectors.take(np.argsort(_ranks(text, vectors.index), kind="stable"))


def _ranks(text: pd.DataFrame, words: pd.Index) -> np.ndarray:
    return find_words(text.index, words) % (len(text) + 1)
