"""Vectors, photos, sentences and lexicons that users bring. None of them is downloaded."""

import csv
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skground.checks import check_choice
from skground.datasets._files import MissingDataError, local_file
from skground.io import read_vectors
from skground.words import distinct_words, lookup

_LEXICON_FILES = {"ppdb": "ppdb-xl.txt.gz", "framenet": "framenet.txt.gz"}


def fetch_spacy_vectors(
    words: Iterable[str] | None = None, *, model: str = "en_core_web_lg"
) -> pd.DataFrame:
    """Read the word vectors of an installed spaCy model.

    This needs no ``SKGROUND_DATA``, and downloads nothing.

    Parameters
    ----------
    words : sequence of str, optional
        The words to keep, each once, in this order and spelling. They match as in
        :func:`skground.words.find_words`. An unknown word gets a row of NaN, and a warning names
        it. By default, all words of the model in its order, which starts with the most frequent.
        They are in lower case unless the model tells cases apart.
    model : str, default="en_core_web_lg"
        Such as ``"de_core_news_lg"``. The default has 300 columns (Explosion, CC0).

    Returns
    -------
    DataFrame
        One row a word.
    """
    if not model.isidentifier() or find_spec(model) is None or find_spec("spacy") is None:
        raise MissingDataError(
            f"spaCy's {model} is not installed: run "
            f"pip install spacy && python -m spacy download {model}"
        )
    # Only the vocabulary is needed, so the pipeline's components are left unloaded.
    vocab = import_module("spacy").load(model, config={"nlp": {"pipeline": []}}).vocab
    if not vocab.vectors.key2row:
        raise ValueError(f"{model} has no table of word vectors. Most that end in _lg have one.")
    rows = pd.Series({vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()})
    lowered = rows.groupby(rows.index.map(str.lower), sort=False)
    rows = lowered.first() if (lowered.nunique() == 1).all() else rows
    return _select(pd.DataFrame(vocab.vectors.data[rows.to_numpy()], rows.index, copy=False), words)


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


def _select(table: pd.DataFrame, words: Iterable[str] | None) -> pd.DataFrame:
    table = table.rename_axis("word")
    return table if words is None else lookup(table, distinct_words(words), warn=True)
