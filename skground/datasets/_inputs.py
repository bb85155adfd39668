"""Vectors, photos, sentences and lexicons that users bring. None of them is downloaded."""

import csv
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skground.checks import check_choice
from skground.datasets._files import MissingDataError, local_file
from skground.io import read_vectors
from skground.words import find_words

_Table = TypeVar("_Table", pd.Series, pd.DataFrame)
_SPACY_MODEL = "en_core_web_lg"
_LEXICON_FILES = {"ppdb": "ppdb-xl.txt.gz", "framenet": "framenet.txt.gz"}


def fetch_spacy_vectors(words: Iterable[str] | None = None) -> pd.DataFrame:
    """Read the 300-dimensional vectors of spaCy's installed ``en_core_web_lg`` (Explosion, CC0).

    This needs no ``SKGROUND_DATA``, and downloads nothing.

    Parameters
    ----------
    words : sequence of str, optional
        The words to keep, in this order and spelling. Letter case is ignored, ``bat_(animal)``
        takes the vector of ``bat``, and unknown words are left out. By default, all words of the
        model, in lower case and in its order, which starts with the most frequent.

    Returns
    -------
    DataFrame
        One row a word.
    """
    if find_spec(_SPACY_MODEL) is None or find_spec("spacy") is None:
        raise MissingDataError(
            f"spaCy's {_SPACY_MODEL} is not installed: run "
            f"pip install spacy && python -m spacy download {_SPACY_MODEL}"
        )
    # Only the vocabulary is needed, so the pipeline's components are left unloaded.
    vocab = import_module("spacy").load(_SPACY_MODEL, config={"nlp": {"pipeline": []}}).vocab
    # The model gives every letter case of a word the same row.
    rows = pd.Series({vocab.strings[key].lower(): n for key, n in vocab.vectors.key2row.items()})
    rows = _select(rows, words)
    return pd.DataFrame(vocab.vectors.data[rows.to_numpy()], rows.index, copy=False)


def fetch_word_vectors(words: Iterable[str] | None = None) -> pd.DataFrame:
    """Read a subset of spaCy's ``en_core_web_lg`` vectors (Explosion, CC0) from a file.

    Parameters
    ----------
    words : sequence of str, optional
        The words to keep, as in :func:`fetch_spacy_vectors`. By default, all in the file.

    Returns
    -------
    DataFrame
        One row a word.
    """
    contents = "spaCy's en_core_web_lg vectors, as gzipped word2vec text,"
    path = local_file("word_vectors/spacy_lg_300d.txt.gz", contents)
    return _select(read_vectors(path), words)


def fetch_glove50() -> pd.DataFrame:
    """Read the 50-dimensional GloVe 6B vectors of Pennington et al. (2014).

    Returns
    -------
    DataFrame
        One row a word, the most frequent first.
    """
    vocabulary = local_file("glove50/vocab.txt", "the words of GloVe 6B, one a line,")
    vectors = local_file("glove50/vectors.f16.npy", "their 50-dimensional vectors, one a row,")
    words = vocabulary.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    return _table(vectors, words, vocabulary)


def fetch_photos() -> Bunch:
    """Read photos of McRae's nouns, with their DINOv2-small features.

    Returns
    -------
    Bunch
        features : DataFrame
            One row a photo, indexed by noun, so the index repeats.
        paths : Series of str
            Each photo's file, with the same index.
        sources : Series of str
            The collection that each photo comes from, with the same index.
    """
    listing = local_file("photos/index.tsv", "a table of your photos (columns noun, file, source)")
    vectors = local_file("photos/dinov2_small.f16.npy", "one row of features for each photo")
    photos = pd.read_csv(listing, sep="\t", dtype=str, keep_default_na=False)
    if absent := sorted({"noun", "file", "source"} - set(photos)):
        raise ValueError(f"{listing} lacks the tab-separated columns {absent}.")
    features = _table(vectors, list(photos["noun"]), listing)
    paths = [str(listing.parent / "images" / file) for file in photos["file"]]
    return Bunch(
        features=features,
        paths=pd.Series(paths, features.index, name="path"),
        sources=photos["source"].set_axis(features.index),
    )


def fetch_wikipedia_sentences() -> pd.Series:
    """Read Wikipedia sentences (CC BY-SA) that mention McRae's nouns.

    Returns
    -------
    Series of str
        The distinct sentences, in the file's order.
    """
    contents = "a gzipped tab-separated table with a column named sentence"
    path = local_file("wikipedia/mcrae_sentences.tsv.gz", contents)
    # Quotation marks belong to the sentences; read as quoting, they would merge rows.
    rows = pd.read_csv(
        path, sep="\t", usecols=["sentence"], quoting=csv.QUOTE_NONE, keep_default_na=False
    )
    return rows["sentence"].drop_duplicates(ignore_index=True)


def fetch_lexicon_path(name: str) -> Path:
    """Find a lexicon of Faruqui et al. (2015), to read with ``skground.io.read_lexicon``.

    Parameters
    ----------
    name : {"ppdb", "framenet"}

    Returns
    -------
    Path
    """
    check_choice("name", name, _LEXICON_FILES)
    contents = "the lexicon from github.com/mfaruqui/retrofitting, gzipped,"
    return local_file(f"lexicons/{_LEXICON_FILES[name]}", contents)


def _table(vectors_file: Path, words: list[str], words_file: Path) -> pd.DataFrame:
    vectors = np.load(vectors_file)
    if len(vectors) != len(words):
        raise ValueError(
            f"{vectors_file} has {len(vectors)} rows, but {words_file} lists {len(words)}."
        )
    return pd.DataFrame(vectors.astype(np.float32), pd.Index(words, name="word"))


def _select(table: _Table, words: Iterable[str] | None) -> _Table:
    if words is None:
        return table.rename_axis("word")
    if isinstance(words, str):
        raise TypeError(f"words must be a sequence of words, got the one string {words!r}.")
    asked = pd.Index(list(words), name="word").unique()
    positions = find_words(table.index, asked)
    return table.iloc[positions[positions >= 0]].set_axis(asked[positions >= 0])
