"""What the base classes promise: argument forms, checks, words on the output, and refits."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import NotFittedError

from skground import Pipeline, Views
from skground.base import BaseFusion, BaseRefiner

TEXT, VISUAL, Y = np.array([[1], [2]]), np.array([[3, 4], [5, 6]]), ["a", "b"]
STACKED = np.hstack([TEXT, VISUAL])


class Double(BaseRefiner):
    def fit(self, X, y=None):
        self.words_ = list(X.index)
        return self

    def transform(self, X):
        return 2 * X


@pytest.mark.parametrize("in_pipeline", [False, True])
@pytest.mark.parametrize(
    ("args", "kwargs", "labels"),
    [
        ((TEXT, VISUAL, Y), {}, Y),
        ((TEXT, VISUAL), {"y": Y}, Y),
        ((TEXT, VISUAL), {}, None),
        ((TEXT, VISUAL, None), {}, None),
        ((TEXT.tolist(), VISUAL.tolist()), {}, None),
        ((TEXT, sparse.csr_array(VISUAL)), {}, None),
        ((Views(text=TEXT, visual=VISUAL), Y), {}, Y),
        ((), {"X": Views(text=TEXT, visual=VISUAL), "y": Y}, Y),
    ],
)
def test_argument_forms(plain, in_pipeline, args, kwargs, labels):
    model = Pipeline([("fusion", plain)]) if in_pipeline else plain
    assert_array_equal(model.fit_transform(*args, **kwargs), STACKED)
    assert model.fit(*args, **kwargs) is model
    assert plain.labels_ == labels
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(TEXT, VISUAL), STACKED)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((STACKED, Y), "names no views"),
        ((STACKED, np.array([[0], [1]])), "may be y or the visual view"),
        ((STACKED, pd.DataFrame({"price": [0.5, 1.5]})), "may be y or the visual view"),
        ((TEXT, VISUAL, Y, Y), r"takes \(X_text, X_vis, y\)"),
        ((Views(text=TEXT), VISUAL, Y), r"takes \(X_text, X_vis, y\)"),
        ((TEXT, VISUAL, Y[:1]), "y has 1 labels, but there are 2 rows"),
        ((TEXT, VISUAL, "ab"), "y has no labels"),
        ((Y, VISUAL), "'text' holds text or pictures"),
        ((TEXT, VISUAL * np.nan), "'visual' is empty"),
    ],
)
def test_bad_arguments(plain, args, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plain.fit(*args)


def test_either_view_may_be_left_out_at_transform(plain):
    plain.fit(TEXT, VISUAL)
    assert plain.transform(TEXT, None)[0].tolist() == [1, -1, -1]
    assert plain.transform(None, VISUAL)[0].tolist() == [-1, 3, 4]


def test_views_are_matched_by_name_at_transform(plain):
    plain.fit(Views(sound=TEXT, visual=VISUAL))
    assert_array_equal(plain.transform(Views(visual=VISUAL, sound=TEXT)), STACKED)
    with pytest.raises(ValueError, match="'text' was not among"):
        plain.transform(TEXT, VISUAL)


def test_widths_and_column_names_are_checked(plain):
    named = pd.DataFrame(VISUAL, columns=["red", "round"])
    plain.fit(TEXT, named)
    with pytest.raises(ValueError, match="'text' has 2 columns, but had 1"):
        plain.transform(VISUAL, TEXT)
    with pytest.raises(ValueError, match="'visual' has other column names"):
        plain.transform(TEXT, named[["round", "red"]])


def test_a_stacked_matrix(plain):
    plain.set_params(view_sizes=(1, -1))
    assert_array_equal(plain.fit_transform(STACKED, [["a"], ["b"]]), STACKED)
    assert plain.view_widths_ == {"text": 1, "visual": 2}
    with pytest.raises(ValueError, match="NaN"):
        plain.fit([[np.nan, 1, 2], [3, 4, 5]])
    for sizes in [(3, -1), (-1, -1), (1, 1), (3,), (1.5, 1.5)]:
        with pytest.raises(ValueError, match="view_sizes"):
            plain.set_params(view_sizes=sizes).fit(STACKED)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_the_owl_is_not_labelled_cat(zoo, plain, output):
    visual = zoo.visual.iloc[:4]  # As long as the text, whose index scikit-learn would copy.
    with config_context(transform_output=output):
        fused = plain.fit_transform(zoo.text, visual)
    assert list(fused.index) == zoo.words[:4]
    fused = plain.set_output(transform=output).transform(zoo.text, visual)
    assert list(fused.index) == zoo.words[:4]
    assert list(fused.columns) == ["sidebyside0", "sidebyside1"]


def test_set_output_without_words(plain):
    assert isinstance(plain.fit_transform(TEXT, VISUAL, Y), np.ndarray)
    assert plain.set_output(transform="pandas").transform(TEXT, VISUAL).shape == (2, 3)


def test_a_refit_starts_afresh_and_a_failed_one_keeps_the_earlier(plain):
    plain.set_params(view_sizes=(1, -1)).fit(pd.DataFrame(STACKED, columns=[*"abc"]))
    plain.set_params(view_sizes=None).fit(TEXT, TEXT, None)
    assert not hasattr(plain, "feature_names_in_")
    with pytest.raises(ValueError, match="labels"):
        plain.fit(TEXT, VISUAL, Y[:1])
    assert plain.transform(TEXT, TEXT).shape == (2, 2)


def test_ctrl_c_leaves_no_model(plain):
    class Interrupted(type(plain)):
        def fit(self, X, y=None):
            super().fit(X, y)
            if y is not None:
                raise KeyboardInterrupt

    model = Interrupted().fit(TEXT, VISUAL)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TEXT, VISUAL, Y)
    with pytest.raises(NotFittedError):
        model.transform(TEXT, VISUAL)


def test_a_refiner_pools_by_word_and_spreads_back(zoo, plain):
    pipe = Pipeline([("fusion", plain), ("refine", Double())])
    refined = pipe.fit_transform(zoo.text, zoo.visual)
    assert pipe["refine"].words_ == ["owl", "cat", "dog"]
    assert list(refined.index) == zoo.words
    assert refined.to_numpy().tolist() == [[60, 63], [20, 23], [60, 63], [40, 42], [20, 23]]


def test_a_refiner_without_words_raises(plain):
    pipe = Pipeline([("fusion", plain), ("refine", Double())])
    with pytest.raises(ValueError, match="needs each row's word"):
        pipe.fit(TEXT, VISUAL, [0, 1])
    assert list(pipe.fit_transform(TEXT, VISUAL, Y).index) == Y
    with pytest.raises(ValueError, match="needs each row's word"):
        pipe.transform(TEXT, VISUAL)


def test_a_refiner_must_keep_every_word(zoo):
    class Lossy(Double):
        def transform(self, X):
            return X[1:]

    with pytest.raises(ValueError, match="gave the shape"):
        Lossy().fit_transform(zoo.visual)


class Centring:
    """A mixin, with no base class of ours, whose fit calls transform."""

    def fit(self, X, y=None):
        self.mean_ = 0
        self.mean_ = np.asarray(self.transform(X)).mean(axis=0)
        return self

    def transform(self, X):
        return (X["visual"].to_array() if isinstance(X, Views) else X) - self.mean_


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize("order", [1, -1], ids=["mixin first", "mixin last"])
def test_a_fusion_may_inherit_a_fit_that_calls_transform(order, output):
    fusion = type("Centred", (Centring, BaseFusion)[::order], {})().set_output(transform=output)
    fused = fusion.fit_transform(pd.DataFrame(TEXT, Y), pd.DataFrame(VISUAL, Y))
    assert fused.to_dict("index") == {
        "a": {"centred0": -1, "centred1": -1},
        "b": {"centred0": 1, "centred1": 1},
    }
    with pytest.raises(ValueError, match="y has 1 labels"):
        fusion.fit(TEXT, VISUAL, Y[:1])


def test_a_refiner_may_inherit_a_fit_that_calls_transform():
    class Centred(Centring, BaseRefiner):
        pass

    rows = pd.DataFrame([[0], [2], [7]], ["owl", "owl", "cat"])
    assert Centred().fit_transform(rows)[0].tolist() == [-3, -3, 3]


def test_mixins_keep_pythons_order_of_methods():
    class Doubling(Centring):
        def transform(self, X):
            return 2 * super().transform(X)

    class Centred(Centring, BaseFusion):
        pass

    class Both(Centred, Doubling):
        pass

    assert Both().fit(TEXT, VISUAL).mean_.tolist() == [8, 10]
