import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skground import datasets, make_extractor
from skground.evaluation import similarity
from skground_lexicon.gloss import GlossVectors


@pytest.fixture(scope="module")
def gloss(wordnet):
    return make_extractor("gloss").fit(["cat"])


def test_values_on_a_tiny_wordnet(tiny_wordnet):
    model = GlossVectors(None, min_count=1, wordnet_dir=tiny_wordnet)
    chair = pd.Series(model.fit_transform(["chair"])[0], model.get_feature_names_out())
    # "hard seat": hard occurs once, with seat; seat occurs twice, with three other terms.
    hard = pd.Series({"hard": 1, "seat": 1})
    seat = pd.Series({"hard": 1, "seat": 2, "soft": 1, "lounge": 1})
    logs = np.log1p(pd.DataFrame([hard, seat], columns=chair.index).fillna(0))
    total = logs.div(np.linalg.norm(logs, axis=1), axis=0).sum()
    assert_allclose(chair, total / np.linalg.norm(total), atol=1e-6)


def test_tags_pick_the_sense(gloss):
    animal, club, rodent, racket = gloss.transform(
        ["bat_(animal)", "bat_(baseball)", "squirrel", "racquet"]
    )
    assert animal @ rodent > club @ rodent
    assert club @ racket > animal @ racket


def test_concrete_senses_come_first(gloss):
    tiger, lion = gloss.transform(["tiger", "leopard"])
    person, cat = GlossVectors(senses="first").fit_transform(["tiger", "leopard"])
    assert tiger @ lion > person @ cat + 0.2


def test_spellings(gloss):
    assert_allclose(
        gloss.transform(["Owls", "bluejay", "ice cream", "Owls"]),
        gloss.transform(["owl", "blue_jay", "ice_cream", "owl"]),
        atol=1e-6,
        equal_nan=False,
    )


def test_unknown_words_are_missing(gloss):
    with pytest.warns(UserWarning, match="1 of 2 words"):
        rows = gloss.transform(["qzxv", "owl", ""])
    assert np.isnan(rows).all(axis=1).tolist() == [True, False, True]
    with pytest.warns(UserWarning, match="qzxv"):
        assert np.isnan(gloss.transform(["qzxv"])).all()


def test_one_word_after_pickling(gloss):
    alone = pickle.loads(pickle.dumps(gloss)).transform(["owl"])
    assert_allclose(alone[0], gloss.transform(["hawk", "owl"])[1], atol=1e-6)


@pytest.mark.parametrize(
    ("params", "words", "message"),
    [
        ({}, "owl", "sequence"),
        ({}, [], "at least one text"),
        ({}, ["owl", 3], "row 1 holds 3"),
        ({"senses": "some"}, ["owl"], "senses"),
        ({"n_components": 0}, ["owl"], "n_components"),
    ],
)
def test_bad_input(params, words, message):
    with pytest.raises((TypeError, ValueError), match=message):
        GlossVectors(**params).fit(words)


def test_reaches_the_published_figures(gloss, data_dir):
    nouns = datasets.fetch_mcrae().text.index
    vectors, pairs = pd.DataFrame(gloss.transform(nouns), nouns), datasets.fetch_silberer2014()
    assert similarity(vectors, pairs, rating="semantic").rho > 0.56
    assert similarity(vectors, pairs, rating="visual").rho > 0.48
