"""What ``y`` may be, and how far ``predict_proba`` can be believed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge

from skground import BimodalSAE, Pipeline, Views, datasets

rng = np.random.default_rng(0)


@pytest.mark.parametrize(
    "y",
    [
        np.linspace(0, 1, 120),
        rng.lognormal(4, 1, 120).round().astype(int),
        pd.Series(rng.integers(18, 80, 120)),
        rng.integers(2, size=(120, 3)),
        [["a cat"], ["an owl", "a bird"]] * 60,
    ],
    ids=["fractions", "prices", "ages", "multilabel", "captions"],
)
def test_a_y_that_holds_no_classes_is_not_taken_for_them(shallow, data, y):
    model = shallow().fit(data.T, data.V, y)
    assert not len(model.classes_)
    with pytest.raises(ValueError, match="put a regressor"):
        model.predict(data.T, data.V)


@pytest.mark.parametrize(
    "y",
    [np.arange(120), np.arange(120) % 60 + 1, [10, 200, 3000] * 40, pd.Categorical(range(50, 170))],
    ids=["codes", "codes from 1", "few", "categorical"],
)
def test_whole_numbers_that_name_classes(shallow, data, y):
    assert_array_equal(shallow().fit(data.T, data.V, y).classes_, np.unique(y))


def test_it_can_precede_a_regressor(shallow, data):
    y = data.meanings.loc[data.words, 0].to_numpy()
    pipe = Pipeline([("fusion", shallow()), ("price", Ridge())]).fit(data.T, data.V, y)
    assert pipe.score(data.T, data.V, y) > 0.8


def test_labels_cannot_be_scored_after_a_fit_without_them(shallow, data):
    with pytest.raises(ValueError, match="cannot predict or score labels"):
        shallow().fit(data.T, data.V).score(data.T, data.V, data.groups)


@pytest.mark.parametrize("noise", [1, 2, 4])
def test_confidence_is_accuracy_from_any_views(shallow, noise):
    rng, y = np.random.default_rng(0), np.arange(3000) % 30
    text, visual = (
        rng.normal(size=(30, width))[y] + noise * rng.normal(size=(3000, width))
        for width in (20, 60)
    )
    model = shallow(n_components=100).fit(text[:900], visual[:900], y[:900])
    for views in ((text[900:], visual[900:]), (text[900:], None), (None, visual[900:])):
        confidence = model.predict_proba(*views).max(axis=1).mean()
        assert confidence == pytest.approx(model.score(*views, y[900:]), abs=0.05)


def test_with_one_row_a_class_it_is_unsure_of_new_things(shallow):
    text, visual = np.random.default_rng(0).normal(size=(2, 200, 60))
    model = shallow(n_components=100).fit(text[:100], visual[:100], np.arange(100))
    assert model.predict_proba(None, visual[100:]).max(axis=1).mean() < 0.6
    assert model.score(None, visual[:100], np.arange(100)) == 1


def test_confidence_on_photos(data_dir):
    photos = datasets.fetch_photos().features
    is_unseen = photos.index.isin(photos.index.unique()[::5])
    is_test = (photos.groupby(level=0).cumcount() % 4 == 3).to_numpy()
    train, test = photos[~is_unseen & ~is_test], photos[~is_unseen & is_test]
    text = datasets.fetch_word_vectors(photos.index.unique())
    model = BimodalSAE(random_state=0).fit(text, train, train.index)
    confidence = model.predict_proba(None, test).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(Views(visual=test), test.index), abs=0.05)
    assert (model.predict_proba(None, photos[is_unseen]).max(axis=1) > 0.99).mean() <= 0.05
