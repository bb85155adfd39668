import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

import skground
from skground.evaluation import odd_one_out, similarity
from skground.graph import unit_rows
from skground_lexicon.align import Align, _Items, _loss

rng = np.random.default_rng(0)
VECTORS = pd.DataFrame(rng.normal(size=(120, 12))).rename("w{}".format)
FELT = unit_rows(VECTORS * np.repeat([3, 0.5], [3, 9]))
SEEN, UNSEEN = rng.integers(80, size=(3, 600)), rng.integers(80, 120, size=(3, 600))


def pairs(rows):
    rating = np.vecdot(FELT[rows[0]], FELT[rows[1]])
    return pd.DataFrame(
        {"word1": VECTORS.index[rows[0]], "word2": VECTORS.index[rows[1]], "r": rating}
    )


def triplets(rows):
    a, b, c = FELT[rows]
    odd = np.eye(3)[np.argmax([np.vecdot(b, c), np.vecdot(a, c), np.vecdot(a, b)], axis=0)]
    words = pd.DataFrame(VECTORS.index.to_numpy()[rows.T], columns=list("abc"))
    return words.join(pd.DataFrame(odd, columns=["odd_a", "odd_b", "odd_c"]))


def test_ratings_carry_over_to_words_that_are_in_none(tmp_path):
    pairs(SEEN).to_csv(tmp_path / "ratings.csv", index=False)
    skground.save(Align(tmp_path / "ratings.csv").fit(VECTORS), tmp_path / "m.skg")
    aligned = skground.load(tmp_path / "m.skg").transform(VECTORS[80:])
    assert (
        similarity(VECTORS, pairs(UNSEEN)).rho
        < 0.75
        < 0.95
        < similarity(aligned, pairs(UNSEEN)).rho
    )


def test_triplets_carry_over_too():
    aligned = Align(triplets=triplets(SEEN)).fit_transform(VECTORS)
    before, after = (odd_one_out(each, triplets(UNSEEN)).accuracy for each in (VECTORS, aligned))
    assert after > before + 0.15


def test_ratings_that_the_vectors_already_follow_do_no_harm():
    felt, noisy = pd.DataFrame(FELT, VECTORS.index), pairs(SEEN[:, :150])
    noisy["r"] += np.random.default_rng(0).normal(0, 0.5, 150)
    assert similarity(Align(noisy).fit_transform(felt), pairs(UNSEEN)).rho > 0.98
    assert similarity(Align(noisy, alpha=0.001).fit_transform(felt), pairs(UNSEEN)).rho < 0.9


def test_it_needs_enough_judgements_of_one_kind():
    with pytest.raises(ValueError, match="either ratings= or triplets="):
        Align().fit(VECTORS)
    with pytest.raises(ValueError, match="Only 5 judgements"):
        Align(pairs(SEEN[:, :5])).fit(VECTORS)


@given(st.integers(0, 999), st.sampled_from([2, 3]), st.sampled_from([6, 60]))
def test_the_gradient_is_that_of_the_loss(seed, size, n_words):
    rng = np.random.default_rng(seed)
    x, change = rng.normal(size=(n_words, 5)), rng.normal(0, 0.1, 9)
    rows = np.array([rng.choice(n_words, size, replace=False) for _ in range(15)])
    items = _Items(rows, rng.random(15) if size == 2 else rng.dirichlet([1] * 3, 15))
    expected = approx_fprime(change, lambda flat: _loss(flat.reshape(3, 3), x, items)[0])
    np.testing.assert_allclose(
        _loss(change.reshape(3, 3), x, items)[1].ravel(), expected, atol=1e-4
    )
