from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine, pdist, squareform
from scipy.stats import spearmanr

import skground
from skground import GridSearchCV, Views, make_extractor, make_fusion, make_refiner, word_vectors
from skground.evaluation import (
    AllRows,
    most_similar,
    odd_one_out,
    odd_one_out_scorer,
    rsa,
    rsa_scorer,
    similarity,
    similarity_matrix,
)


def table(seed, n_words=8):
    values = np.random.default_rng(seed).normal(size=(n_words, 4))
    return pd.DataFrame(values, [f"w{number}" for number in range(n_words)])


def distances(vectors):
    return pd.DataFrame(squareform(pdist(vectors, "cosine")), vectors.index, vectors.index)


def answers(vectors):
    """Three people in four follow the vectors, and one always takes the first word."""
    rows = []
    for three in combinations(vectors.index, 3):
        gaps = [cosine(*vectors.loc[[w for w in three if w != odd]].to_numpy()) for odd in three]
        rows.append([*three, *(3 * np.eye(3)[np.argmin(gaps)] + [1, 0, 0])])
    return pd.DataFrame(rows, columns=["a", "b", "c", "odd_a", "odd_b", "odd_c"])


def test_odd_one_out_is_the_mean_share_that_agrees():
    triplets = answers(table(0))
    result = odd_one_out(table(0), triplets)
    assert (
        result.accuracy
        == result.ceiling
        == pytest.approx(0.75 + np.mean(triplets["odd_a"] == 4) / 4)
    )
    assert result.interval[0] < result.accuracy < result.interval[1]
    assert odd_one_out(table(0) * 0 + 1, triplets).accuracy == pytest.approx(1 / 3)
    partial = odd_one_out(table(0).drop("w0"), triplets)
    assert (partial.n_used, partial.n_total, partial.unknown) == (35, 56, ["w0"])


@given(st.integers(0, 999), st.sampled_from(["whole", "similar", "lower", "zeros", "shuffled"]))
def test_rsa_is_spearmans_rho_in_any_layout(seed, layout):
    matrix, below = distances(table(seed)), np.tri(8, dtype=bool)
    matrix = {
        "whole": matrix,
        "similar": 5 - matrix,
        "lower": matrix.where(below),
        "zeros": matrix.where(below.T, 0),
        "shuffled": matrix.iloc[:, ::-1],
    }[layout]
    expected = spearmanr(pdist(table(seed), "cosine"), pdist(table(seed + 1), "cosine")).statistic
    assert rsa(table(seed + 1), matrix).rho == pytest.approx(expected)


def test_the_permutation_test_nears_the_exact_one():
    vectors, matrix = table(0, 5), distances(table(2, 5))
    result = rsa(vectors, matrix)
    rhos = [
        spearmanr(pdist(vectors.take(order), "cosine"), squareform(matrix)).statistic
        for order in map(list, permutations(range(5)))
    ]
    assert result.p_value == pytest.approx(np.mean(np.array(rhos) >= result.rho - 1e-9), abs=0.04)
    assert rsa(table(0), distances(table(0))).p_value < 0.003


def test_a_matrix_whose_kind_is_unclear_is_refused():
    matrix = distances(table(0)).where(~np.eye(8, dtype=bool))
    with pytest.raises(ValueError, match="Give the kind"):
        rsa(table(0), matrix)
    assert rsa(table(0), matrix, "dissimilarity").rho == pytest.approx(1)


@pytest.mark.parametrize(
    "scorer", [odd_one_out_scorer(answers(table(1))), rsa_scorer(distances(table(1)))]
)
def test_the_scorers_find_the_view_that_people_follow(scorer, tmp_path):
    grid = {"weights": [(1, 0), (0, 1)]}
    search = GridSearchCV(make_fusion("concat", scale="none"), grid, scoring=scorer, cv=AllRows())
    assert search.fit(table(0), table(1)).best_params_ == {"weights": (0, 1)}
    skground.save(search, tmp_path / "search.skg")
    assert skground.load(tmp_path / "search.skg").score(table(0), table(1)) == search.best_score_


def test_most_similar_takes_a_vector():
    vectors = table(0)
    found = most_similar(vectors, 2 * vectors.loc["w3"][::-1], k=3)
    assert list(found.index) == ["w3", *most_similar(vectors, "w3", k=2).index]
    with pytest.raises(ValueError, match="one vector of 4 numbers"):
        most_similar(vectors, ["w1", "w2"])


def test_a_matrix_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit of 30,000"):
        similarity_matrix(table(0, 30_001))


def test_gensims_vectors_stand_for_a_table(in_gensim):
    def describe(KeyedVectors, words, values):
        keyed = KeyedVectors(4)
        keyed.add_vectors(words, values)
        return [name for name in dir(KeyedVectors) if name[0] != "_"], vars(keyed)

    # An object with the real one's attributes, and its methods' names.
    vectors = table(0).astype("f4")
    names, attributes = in_gensim(describe, list(vectors.index), vectors.to_numpy())
    keyed = type("KeyedVectors", (), dict.fromkeys(names))()
    vars(keyed).update(attributes)
    pairs = rsa(vectors, distances(table(1))).pairs.drop(columns="cosine")
    visual = table(2)[:5]
    for use in (
        lambda text: similarity(text, pairs).rho,
        lambda text: most_similar(text, "w1"),
        lambda text: similarity_matrix(text, ["w2", "w1"]),
        lambda text: Views(text=text, visual=visual)["text"].to_array(),
        lambda text: word_vectors(make_fusion("concat").fit(text, visual), text, visual),
        lambda text: make_refiner("neighbours").fit_transform(text),
        lambda text: make_extractor("vectors", source=text).fit_transform(["w4"]),
    ):
        np.testing.assert_allclose(use(keyed), use(vectors), atol=1e-5)
