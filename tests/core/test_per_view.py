import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler, TargetEncoder

from skground import PerView, Pipeline, Views, make_fusion, make_refiner, word_vectors


class Spy(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None, words=None):
        self.X_, self.y_, self.words_ = X, y, words
        return self

    def transform(self, X):
        return X


def test_a_step_sees_only_the_distinct_present_rows_of_a_slice(zoo):
    views = Views(text=zoo.text, visual=zoo.visual).with_all_words()[[0, 1, 2, 5]]
    steps = PerView(Spy(), Spy()).fit(views, [None, "pet", "wild", "other"]).transformers_
    assert steps["text"].X_["t"].tolist() == [30, 10, 40]
    assert list(steps["text"].words_) == ["owl", "cat", "idea"]
    assert list(steps["text"].y_) == ["wild", "pet", "other"]
    assert steps["visual"].X_["v"].tolist() == [31, 11, 32]


def test_words_reach_steps_inside_pipelines_and_unions(zoo):
    inner = make_union(
        make_pipeline(StandardScaler(), "passthrough", Spy()), MaxAbsScaler(), "drop"
    )
    model = PerView(visual=make_pipeline(inner, Spy()))
    output = model.fit_transform(zoo.text, zoo.visual)["visual"].to_array()
    fitted = model.transformers_["visual"]
    assert list(fitted[0]["pipeline"][-1].words_) == list(fitted[1].words_) == zoo.words
    assert_allclose(output[:, 1], zoo.visual["v"] / 32)
    assert_array_equal(model.transform(zoo.text, zoo.visual)["visual"].to_array(), output)


@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical, lambda y: pd.array(y, "Int64")])
def test_a_supervised_step_takes_any_labels(noise, wrap):
    model = PerView(visual=LinearDiscriminantAnalysis())
    views = model.fit_transform(noise.text, noise.visual, wrap(noise.classes))
    assert views["visual"].width == 3


def test_a_refiner_refines_one_view(noise):
    refiner = make_refiner("neighbours")
    model = PerView(text=refiner).fit(noise.text, noise.visual, noise.classes.astype(str))
    expected = refiner.fit_transform(noise.text).loc[noise.words]
    assert_allclose(model.transform(noise.text, noise.visual)["text"].to_array(), expected, 0, 1e-5)


def test_raw_views_and_sparse_output():
    model = PerView(text=CountVectorizer())
    views = model.fit_transform(["red owl", None, "red cat", "red owl"], np.eye(4))
    assert sparse.issparse(views["text"].table)
    assert views["text"].to_array(-1).tolist() == [[0, 1, 1], [-1] * 3, [1, 0, 1], [0, 1, 1]]
    assert list(model.get_feature_names_out()) == ["text__cat", "text__owl", "text__red"]
    assert model.transform(None, np.eye(4)).names == ["visual"]


def test_a_row_of_nan_from_a_step_is_a_missing_view(zoo, plain):
    no_owls = FunctionTransformer(lambda X: X.where(X < 30))
    pipe = Pipeline([("each", PerView(no_owls, no_owls)), ("fusion", plain)])
    assert pipe.fit_transform(zoo.text, zoo.visual).loc["owl"].isna().all(axis=None)
    assert list(word_vectors(pipe, zoo.text, zoo.visual).index) == ["cat", "dog"]


def test_extra_views_are_parameters_like_any_other(zoo):
    model = clone(PerView(visual="drop", sound=StandardScaler()))
    model.set_params(sound__with_std=False)
    assert "with_std=False" in repr(model)
    views = Views(text=zoo.text, visual=zoo.visual, sound=zoo.text, smell=zoo.text)
    output = pickle.loads(pickle.dumps(model.fit(views))).transform(views)
    assert output.names == ["text", "sound", "smell"]
    assert output["sound"].to_array().ravel().tolist() == [10, -10, 10, 0, -10]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (PerView(text="vectors"), "step for view 'text' must be"),
        (PerView(text=np.eye(2)), "step for view 'text' must be"),
        (PerView(sound=Spy()), "step for view 'sound', but the views"),
        (PerView("drop", "drop"), "No view is left"),
        (PerView(visual=FunctionTransformer(lambda X: X[1:])), "gave 4 rows for 5"),
    ],
)
def test_bad_steps(zoo, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(zoo.text, zoo.visual)


def test_two_raw_views_without_labels_need_views():
    with pytest.raises(ValueError, match="two lists with no labels"):
        PerView().fit(["owl"], ["owl.png"])
    assert PerView().fit_transform(["owl"], ["owl.png"], ["owl"]).names == ["text", "visual"]


@pytest.mark.parametrize("wrap", [lambda step: step, make_pipeline])
def test_a_supervised_step_learns_from_every_row(wrap):
    rng = np.random.default_rng(0)
    brands = rng.integers(4, size=(400, 1))
    y = brands.ravel() + rng.normal(size=400)
    X = Views(text=brands, visual=rng.normal(size=(400, 3)))
    model = PerView(text=wrap(TargetEncoder())).fit(X, y)
    expected = TargetEncoder().fit(brands, y).transform(brands)
    assert_allclose(model.transform(X)["text"].to_array(), expected, rtol=1e-5)


def test_another_persons_step_gets_every_label_that_differs(zoo):
    step = PerView(Spy()).fit(zoo.text, zoo.visual, [1, 2, 3, 4, 2]).transformers_["text"]
    assert (step.X_["t"].tolist(), list(step.y_)) == ([30, 10, 30, 20, 10], [1, 2, 3, 4, 2])


@pytest.mark.parametrize("routing", [False, True])
def test_sample_weight_reaches_the_steps(zoo, routing):
    weights, text = np.array([1, 0, 2, 1, 0]), StandardScaler()
    with config_context(enable_metadata_routing=routing):
        if routing:
            text = make_pipeline(text.set_fit_request(sample_weight=True), Spy())
        pipe = Pipeline(
            [("each", PerView(text, MaxAbsScaler())), ("fusion", make_fusion("concat"))]
        )
        pipe.fit(
            zoo.text, zoo.visual, **{"sample_weight" if routing else "each__sample_weight": weights}
        )
    fitted = pipe["each"].transformers_["text"]
    assert (fitted[0] if routing else fitted).mean_ == [27.5]
    with pytest.raises(TypeError, match="takes sample_weight"):
        PerView(MaxAbsScaler()).fit(zoo.text, zoo.visual, sample_weight=weights)
