from importlib.resources import files

import numpy as np
import pytest

from skground import datasets
from skground.base import UnknownWordsWarning
from skground.evaluation import similarity
from skground.graph import nearest_neighbours


@pytest.fixture(scope="module")
def english():
    return datasets.load_english()


def test_the_table_is_large_but_its_file_is_small(english):
    assert len(english) >= 50_000
    assert english.index.is_unique
    assert (
        english.index.get_loc("the")
        < english.index.get_loc("owl")
        < english.index.get_loc("ice cream")
    )
    np.testing.assert_allclose(np.linalg.norm(english, axis=1), 1, atol=1e-5)
    assert len((files("skground.datasets") / "data" / "english.npz").read_bytes()) <= 16e6


def test_words_keep_their_order_and_spelling_and_the_unknown_are_named(english):
    with pytest.warns(UnknownWordsWarning, match="1 of the 4 words .* 'blorf'"):
        found = datasets.load_english(["Ice_Cream", "blorf", "bat_(animal)", "OWL", "blorf"])
    assert list(found.index) == ["Ice_Cream", "blorf", "bat_(animal)", "OWL"]
    np.testing.assert_allclose(found, english.reindex(["ice cream", "", "bat", "owl"]), atol=1e-6)


def test_a_nearest_word_is_of_the_same_category_more_often_than_by_text_alone(english):
    data, shares = datasets.load_pictograms(), []
    categories = data.categories[data.categories.index.isin(english.index)]
    for table in (data.text, english):
        rows = table.loc[categories.index]
        nearest = nearest_neighbours(rows, rows, 1, exclude_self=True)[0][:, 0]
        shares.append(np.mean(categories.to_numpy()[nearest] == categories))
    assert shares[1] > shares[0] + 0.02


def test_it_follows_peoples_ratings_of_the_development_pairs(english, data_dir):
    pairs = datasets.fetch_development_pairs()
    assert similarity(english, pairs["men"]).rho > 0.87
    assert similarity(english, pairs["rated"], "visual").rho > 0.68
