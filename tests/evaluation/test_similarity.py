import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics.pairwise import cosine_similarity

from skground.evaluation import CoverageWarning, compare_similarity, similarity
from skground.evaluation._bootstrap import spearman_influences


def rated(seed=0, n_words=20):
    """Vectors, and tied ratings that follow their cosines loosely."""
    rng = np.random.default_rng(seed)
    vectors = pd.DataFrame(rng.normal(size=(n_words, 5)), [f"w{i}" for i in range(n_words)])
    pairs = pd.DataFrame(itertools.combinations(vectors.index, 2), columns=["word1", "word2"])
    cosines = cosine_similarity(vectors)[np.triu_indices(n_words, 1)]
    noise = rng.normal(size=len(pairs))
    return vectors, pairs.assign(semantic=(3 * cosines + noise).round(), visual=noise), cosines


@given(st.integers(0, 1000), st.sampled_from(["semantic", "visual", None]))
def test_rho_is_scipys(seed, rating):
    vectors, pairs, cosines = rated(seed)
    result = similarity(vectors.sample(frac=1, random_state=seed), pairs, rating)
    assert result.rating == (rating or "semantic")
    assert result.rho == pytest.approx(stats.spearmanr(cosines, pairs[result.rating]).statistic)
    np.testing.assert_allclose(result.cosines, cosines, atol=1e-11)


def test_zero_rows_count_and_nan_rows_are_unknown():
    rows = {"cat": [1, 0], "dog": [3, 4], "toy": [0, 0], "yak": [np.nan] * 2}
    pairs = pd.DataFrame(
        [
            ("CAT", "dog_(pet)", 5),
            ("cat", "yak", 3),
            ("cat", "toy", 1),
            ("emu", "dog", 2),
            ("dog", "dog", 6),
            ("gnu", "cat", np.nan),
        ],
        columns=["word1", "word2", "score"],
    )
    result = similarity(pd.DataFrame(rows).T, pairs)
    assert (result.n_used, result.n_total, result.unknown) == (3, 5, ["emu", "yak"])
    assert result.pairs["cosine"].to_dict() == {0: 0.6, 2: 0, 4: 1}
    assert result.ratings.tolist() == [5, 1, 6]


@pytest.mark.parametrize("dtype", [bool, "int8", "Float64", object, pd.SparseDtype(float, 0)])
def test_other_column_types(dtype):
    vectors, pairs, _ = rated()
    binary = (vectors > 0).astype(float)
    assert similarity(binary.astype(dtype), pairs).rho == similarity(binary, pairs).rho


def test_interval_is_lazy_seeded_and_agrees_with_plain_resampling():
    vectors, pairs, cosines = rated()
    result = similarity(vectors, pairs)
    assert "interval" not in vars(result)
    assert result.interval == pickle.loads(pickle.dumps(similarity(vectors, pairs))).interval
    assert result.interval[0] < result.rho < result.interval[1]
    rng, ratings = np.random.default_rng(3), pairs["semantic"].to_numpy()
    draws = [rng.integers(len(pairs), size=len(pairs)) for _ in range(500)]
    rhos = [stats.spearmanr(cosines[draw], ratings[draw]).statistic for draw in draws]
    interval = result.bootstrap(0.8, resample="pairs")
    assert interval == pytest.approx(np.quantile(rhos, [0.1, 0.9]), abs=0.007)


@given(st.integers(0, 1000))
def test_an_items_influence_is_what_one_more_copy_of_it_does_to_rho(seed):
    x, y = np.random.default_rng(seed).permuted([np.arange(12) // 2, np.arange(12) // 3], axis=1)
    before = stats.spearmanr(x, y).statistic
    more = [np.append(np.arange(12).repeat(300), item) for item in range(12)]
    changes = [300 * (stats.spearmanr(x[rows], y[rows]).statistic - before) for rows in more]
    np.testing.assert_allclose(spearman_influences(x, y), changes, atol=1e-3)


def test_equally_good_models_seldom_differ_though_pairs_share_words():
    p_values = []
    for seed in range(150):
        (truth, pairs, _), rng = rated(seed, 30), np.random.default_rng(seed + 1000)
        a, b = (similarity(truth + rng.normal(0, 0.6, truth.shape), pairs) for _ in "ab")
        tests = (b.gain_over(a, resample=each, n_resamples=200) for each in ("words", "pairs"))
        p_values.append([test.p_value for test in tests])
    by_words, by_pairs = np.mean(np.array(p_values) < 0.05, axis=0)
    assert by_words <= 0.08 < 0.15 < by_pairs


def test_pairs_that_share_no_word_lose_no_certainty():
    vectors, _, _ = rated(n_words=400)
    pairs = pd.DataFrame({"word1": vectors.index[::2], "word2": vectors.index[1::2]})
    result = similarity(vectors, pairs.assign(rating=np.arange(200)))
    assert result.interval == pytest.approx(result.bootstrap(resample="pairs"), abs=0.015)


def test_a_gain_is_the_second_models_lead():
    vectors, pairs, _ = rated()
    found = compare_similarity(vectors[[0, 1]], vectors, pairs)
    assert 0 < found.gain_interval[0] < found.gain == -found.difference < found.gain_interval[1]


def test_three_pairs_have_an_interval():
    vectors, pairs, _ = rated(n_words=3)
    assert np.isfinite(similarity(vectors, pairs, "visual").interval).all()


def test_collapsed_vectors_have_no_rho():
    vectors, pairs, _ = rated()
    with pytest.warns(UndefinedMetricWarning, match="same cosine"):
        result = similarity(pd.DataFrame(np.outer(range(1, 21), [1, 7]), vectors.index), pairs)
    assert np.isnan([result.rho, *result.interval]).all()


def test_mostly_unknown_words_are_counted_and_shown():
    vectors, pairs, _ = rated()
    with pytest.warns(CoverageWarning, match="15 of the 20 words have no vector: 'w5', 'w6'"):
        assert similarity(vectors[:5], pairs).n_used == 10
    with pytest.raises(ValueError, match=r"Only 0 of the 190 .* 20 of the 20 .*'w0'.*'/en/w0'"):
        similarity(vectors.add_prefix("/en/", axis=0), pairs)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda v, p: (v.to_numpy(), p), "DataFrame indexed by word"),
        (lambda v, p: (pd.concat([v, v[:1]]), p), "these repeat: 'w0'"),
        (lambda v, p: (v.assign(note="x"), p), "only numbers"),
        (lambda v, p: (v.replace(v.iloc[3, 0], np.nan), p), "'w3' hold NaN"),
        (lambda v, p: (v.replace(v.iloc[3, 0], np.inf), p), "'w3' hold NaN or infinity"),
        (lambda v, p: (v, "ratings.csv"), "read_pairs"),
        (lambda v, p: (v, p.astype(str)), "a numeric rating"),
        (lambda v, p: (v, p.drop(columns="word2")), "needs the columns"),
        (lambda v, p: (v, p, "Visual"), "'semantic', 'visual'"),
        (lambda v, p: (v, p.replace("w19", None)), "lack a word"),
        (lambda v, p: (v, p.assign(semantic=np.inf)), "infinite rating"),
        (lambda v, p: (v, p[:0]), "Only 0 of the 0"),
    ],
)
def test_bad_input(spoil, message):
    with pytest.raises((TypeError, ValueError), match=message):
        similarity(*spoil(*rated()[:2]))


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    vectors, pairs, _ = rated(n_words=40)
    noisy = vectors + np.random.default_rng(1).normal(scale=0.25, size=vectors.shape)
    assert similarity(noisy, pairs).interval[1] > similarity(vectors, pairs).interval[0]
    gain, loss = (
        compare_similarity(vectors, noisy, pairs),
        compare_similarity(noisy, vectors, pairs),
    )
    assert 0 < gain.interval[0] < gain.difference < gain.interval[1]
    assert 0 < gain.p_value == loss.p_value < 0.05
    assert loss.difference == -gain.difference


def test_comparison_uses_the_pairs_that_both_cover():
    vectors, pairs, _ = rated()
    result = compare_similarity(vectors[:15], vectors[5:], pairs.set_axis([7] * len(pairs)))
    assert (result.n_used, result.n_total) == (45, 190)
    assert result.rho_a == result.rho_b == similarity(vectors[5:15], pairs).rho
    assert (result.interval, result.p_value) == ((0, 0), 1)
    with pytest.raises(ValueError, match="share too few words"):
        compare_similarity(vectors[:10], vectors[9:], pairs)
