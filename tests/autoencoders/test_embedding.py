"""The default embedding, the shared space, and the settings for views by name."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score

from skground import BimodalSAE, PerView, Views
from skground.evaluation import retrieval
from skground.graph import unit_rows
from skground.scaling import fit_scalers


def related_views(n_rows, *widths, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    meanings = rng.normal(size=(n_rows, 8))
    return [
        meanings @ rng.normal(size=(8, width)) + rng.normal(0, noise, (n_rows, width))
        for width in widths
    ]


def scaled(X):
    return {name: each.transform(X[name].to_array()) for name, each in fit_scalers(X).items()}


@settings(max_examples=10)
@given(st.lists(st.floats(0.1, 5), min_size=3, max_size=3), st.integers(0, 99))
def test_with_all_the_share_it_keeps_the_weighted_views_dot_products(weights, seed):
    X = Views(**dict(zip("abc", related_views(30, 3, 4, 5, seed=seed), strict=True)))
    model = BimodalSAE(16, input_share=1, weights=weights, finetune_epochs=1, random_state=0)
    embedded = model.fit_transform(X)
    stacked = np.hstack([x * w for x, w in zip(scaled(X).values(), weights, strict=True)])
    stacked /= np.linalg.norm(weights)
    assert_allclose(embedded @ embedded.T, stacked @ stacked.T, atol=2e-3)


def test_the_rest_of_a_dot_product_is_the_cosine_of_the_codes(shallow):
    X = Views(**dict(zip(("text", "visual"), related_views(12, 4, 3), strict=True)))
    codes = unit_rows(shallow(n_components=32, input_share=0).fit_transform(X))
    embedded = shallow(n_components=32, input_share=0.3).fit_transform(X)
    stacked = np.hstack(list(scaled(X).values()))
    expected = 0.3 * stacked @ stacked.T / 2 + 0.7 * codes @ codes.T
    assert_allclose(embedded @ embedded.T, expected, atol=2e-3)


def test_a_missing_view_is_a_ridge_regression_on_the_other(shallow):
    text, visual = related_views(50, 6, 4)
    X = Views(text=text, visual=visual)
    model, inputs = shallow().fit(X), scaled(X)
    guess = Ridge(50 * 0.15 / 6).fit(inputs["text"], inputs["visual"]).predict(inputs["text"])
    guess = fit_scalers(X)["visual"].inverse_transform(guess)
    assert_allclose(model.transform(text, None), model.transform(text, guess), atol=1e-4)


def test_the_share_rises_with_the_vocabulary_and_for_measurements_or_unrelated_views(shallow):
    words = [f"w{i}" for i in range(20_000)]
    text, visual = (pd.DataFrame(each, words) for each in related_views(20_000, 64, 64))

    def share(X):
        return shallow(finetune_epochs=1).fit(X).input_share_

    looked_up = Views(text=text, visual=visual[:100])
    assert share(Views(text=text[:100], visual=visual[:100])) == pytest.approx(0.2)
    assert share(looked_up) == share(looked_up[:50]) == pytest.approx(0.55)
    assert share(Views(sound=text[:100], visual=visual[:100])) == pytest.approx(0.55)
    assert share(PerView().fit_transform(looked_up)) == pytest.approx(0.55)
    assert share(Views(a=text[:100].to_numpy(), b=visual[-100:].to_numpy())) == pytest.approx(0.9)
    assert share(Views(a=text.iloc[:100, :5], b=visual.iloc[:100, :5])) == pytest.approx(0.9)


def test_words_unlike_the_pictured_ones_do_not_become_alike(shallow):
    rng, words = np.random.default_rng(0), [f"w{i}" for i in range(1000)]
    text = pd.DataFrame(rng.normal(size=(1000, 64)), words)
    text.iloc[:100] += 1.5 * rng.normal(size=64)
    visual = text[:100] @ rng.normal(size=(64, 64))
    model = shallow(n_components=200, input_share=1).fit(text, visual)
    others = unit_rows(model.transform(text[100:], None))
    assert (others @ others.T).mean() < 0.1


def test_rows_that_lack_a_sparse_view_do_not_become_alike(shallow):
    rng = np.random.default_rng(0)
    text, visual = rng.normal(size=(200, 64)), np.eye(200, 300)
    visual[:, -1] = 1
    model = shallow(n_components=100, input_share=1).fit(text[:100], visual[:100])
    others = unit_rows(model.transform(text[100:], None))
    assert (others @ others.T).mean() < 0.1


def test_a_signal_along_the_mean_is_kept(shallow):
    rng, y = np.random.default_rng(0), np.arange(400) % 10 > 0
    shifted = rng.normal(size=(400, 64)) + y[:, None]
    embedded = shallow(n_components=64).fit_transform(shifted, rng.normal(size=(400, 64)))
    classifier = LogisticRegression(class_weight="balanced").fit(embedded[:200], y[:200])
    assert classifier.score(embedded[200:], y[200:]) > 0.98


def test_no_column_is_left_with_mere_rounding_errors(shallow):
    deviations = shallow(n_components=100).fit_transform(*related_views(300, 3, 2)).std(axis=0)
    assert deviations.min() > deviations.max() / 100


@pytest.mark.parametrize("width", [12, 1500])
def test_inverse_transform_restores_new_rows(shallow, width):
    text, visual = related_views(250, width, 10, noise=0.05)
    model = shallow(n_components=32).fit(sparse.csr_array(text[:200]), visual[:200])
    restored = model.inverse_transform(model.transform(text[200:], visual[200:]))
    assert r2_score(unit_rows(text[200:]), unit_rows(restored[0])) > 0.95
    assert r2_score(visual[200:], restored[1]) > 0.95


def test_new_rows_find_themselves_in_every_other_view(shallow):
    tables = dict(zip(("text", "visual", "sound"), related_views(250, 20, 70, 12), strict=True))
    X = Views(**tables)
    shared = shallow(n_components=40).fit(X[:200]).transform_views(X[200:])
    assert {each.shape for each in shared.values()} == {(50, 40)}
    for queries, items in (("text", "visual"), ("visual", "sound"), ("sound", "text")):
        assert retrieval(shared[queries], shared[items]).recall[1] > 0.9


@pytest.mark.parametrize("kind", ["shallow", "deep"])
@pytest.mark.parametrize("labels", ["words", "groups"])
def test_a_views_place_rests_on_that_view_alone(request, data, kind, labels):
    model = request.getfixturevalue(kind)().fit(data.T, data.V, data[labels])
    both = model.transform_views(data.T, data.V)
    has_classes = (kind, labels) == ("shallow", "groups")
    assert both["text"].shape == (120, model.n_components + 4 * has_classes)
    alone = model.transform_views(None, data.V)
    assert_allclose(alone["visual"], both["visual"], atol=1e-6)
    assert alone["text"].shape == both["text"].shape
    assert np.isnan(alone["text"]).all()


def test_views_that_no_row_has_together_still_fit(shallow):
    a, b = related_views(40, 5, 6)
    a[:20] = b[20:] = np.nan
    model = shallow().fit(a, b, np.arange(40) % 2)
    assert np.isfinite(model.transform(a, b)).all()
    assert np.isfinite(model.transform_views(a, b)["text"][20:]).all()


def test_predict_draws_curved_borders(shallow):
    X, y = make_circles(600, noise=0.05, factor=0.5, random_state=0)
    X = Views(a=X, b=np.random.default_rng(0).normal(size=(600, 1)))
    assert shallow(n_components=3).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_each_view_has_its_own_layers_and_mask(shallow):
    X = Views(**dict(zip(("text", "visual", "sound"), related_views(30, 5, 6, 7), strict=True)))
    model = shallow(visual_layers=(4,), view_layers={"sound": (6, 3)}, view_masks={"visual": 1})
    model.fit(X)
    widths = {n: [len(each["bias"]) for each in v["layers"]] for n, v in model.network_.items()}
    assert widths == {"text": [16], "visual": [4, 16], "sound": [6, 3, 16]}
    assert model.sources_ == ["text", "sound"]


@pytest.mark.parametrize("input_share", [0, "auto"])
def test_a_view_of_weight_zero_has_no_say(shallow, input_share):
    text, visual, other = related_views(60, 5, 6, 6)
    model = shallow(weights={"visual": 0}, input_share=input_share)
    assert_array_equal(model.fit_transform(text, visual), model.fit_transform(text, other[::-1]))
