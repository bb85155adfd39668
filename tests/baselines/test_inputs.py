"""What all baselines must cope with."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from skground import Views, make_fusion
from skground.views import _view, dense
from skground_baselines import _spaces

LEARNED = ["svd", "cca", "kcca", "imagined"]
ALL = ["concat", *LEARNED]


@pytest.mark.parametrize("name", ALL)
def test_scikit_learn_conformance(name):
    results = check_estimator(make_fusion(name, view_sizes=(1, -1)), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", LEARNED)
def test_blocks_and_row_order_change_nothing(name, related, monkeypatch):
    text, visual = related(90, 14, 12)
    text = text[np.arange(90) % 30]
    text[:20] = visual[70:] = np.nan
    fusion = make_fusion(name, **({} if name == "imagined" else {"n_components": 4}))
    expected = fusion.fit_transform(text, visual)
    monkeypatch.setattr(_view, "_BLOCK_VALUES", 200)
    found = fusion.fit(text[::-1], visual[::-1]).transform(text, visual)
    if name == "kcca":  # Its signs follow the landmarks that it keeps.
        found *= np.sign((found * expected).sum(axis=0))
    assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("shape", [(40, 900), (300, 200)])
def test_very_sparse_views_equal_dense_ones(name, shape, related):
    text = sparse.random_array(shape, density=0.015, rng=0, format="csr")
    (visual,) = related(shape[0], 12)
    fusion = make_fusion(name)
    expected = fusion.fit_transform(text.toarray(), visual)
    found = dense(fusion.fit_transform(text, visual))
    assert_allclose(found @ found.T, expected @ expected.T, atol=1e-2)


@pytest.mark.parametrize("name", ["svd", "cca"])
def test_a_view_that_is_too_large_is_reduced_to_its_main_directions(name, related, monkeypatch):
    views = related(150, 100, 12)
    exact = make_fusion(name, n_components=3).fit_transform(*views)
    monkeypatch.setattr(_spaces, "MAX_EXACT_SIZE", 50)
    monkeypatch.setattr(_spaces, "_REDUCED_SIZE", 30)
    reduced = make_fusion(name, n_components=3).fit_transform(*views)
    assert not np.array_equal(reduced, exact)
    assert np.linalg.norm(reduced @ reduced.T - exact @ exact.T) < 0.05 * np.linalg.norm(
        exact @ exact.T
    )


@pytest.mark.parametrize("name", ["cca", "kcca"])
def test_a_missing_view_takes_the_scores_of_the_other(name, related):
    text, visual = related(60, 12, 15)
    fusion = make_fusion(name, n_components=3).fit(text, visual)
    both = fusion.transform(text, visual)
    assert_allclose(fusion.transform(text, None), np.tile(both[:, :3], 2))
    assert np.isnan(fusion.transform_views(text, None)["visual"]).all()


@pytest.mark.parametrize("name", LEARNED)
def test_a_memory_map_is_never_loaded_whole(name, tmp_path, related, monkeypatch):
    text, looks = related(20, 30, 256)
    words = np.arange(20_000) % 20
    visual = np.memmap(tmp_path / "pictures", np.float32, "w+", shape=(len(words), 256))
    visual[:] = looks[words] + np.random.default_rng(0).standard_normal(visual.shape, np.float32)
    X = Views(text=text[words], visual=visual)
    fusion = make_fusion(name, **({"n_landmarks": 50} if name == "kcca" else {}))
    monkeypatch.setattr(_view, "_BLOCK_VALUES", 2**15)
    tracemalloc.start()
    fusion.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < visual.nbytes / 3


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("concat", "weights", (1, 2, 3)),
        ("svd", "weights", (0, 0)),
        ("svd", "n_components", 0),
        ("cca", "n_components", 2.5),
        ("cca", "alpha", -1),
        ("cca", "combine", "sum"),
        ("kcca", "kernel", "poly"),
        ("kcca", "gamma", 0),
        ("kcca", "n_landmarks", 1),
        ("imagined", "alpha", np.nan),
        ("imagined", "weights", (1, -1)),
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value, related):
    with pytest.raises(ValueError, match=parameter):
        make_fusion(name, **{parameter: value}).fit(*related(20, 5, 5))


@pytest.mark.parametrize("name", ["cca", "kcca", "imagined"])
def test_views_that_cannot_be_related_are_refused(name, related):
    text, visual = related(20, 12, 12)
    for constant in (np.ones_like(text), np.zeros_like(text), np.ones((20, 2))):
        with pytest.raises(ValueError, match="View 'text' does not vary"):
            make_fusion(name).fit(constant, visual)
    text[:10] = visual[10:] = np.nan
    with pytest.raises(ValueError, match="At least 2 rows must have all of the views"):
        make_fusion(name).fit(text, visual)
