"""Our Pipeline and GridSearchCV, scikit-learn's own, and leaks between folds."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import model_selection as stock
from sklearn import pipeline
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from skground import GridSearchCV, PerView, Pipeline, Views, make_fusion, word_vectors

GRID = {"last__n_neighbors": [1]}


def memoriser(last=KNeighborsClassifier, kind=Pipeline, **params):
    return kind([("fusion", make_fusion("concat", weights=(1, 0.1), **params)), ("last", last(1))])


def forms(noise):
    text, visual = noise.text.loc[noise.words].to_numpy(), noise.visual.to_numpy()
    return {
        "tables": (memoriser(), noise.text, noise.visual),
        "arrays": (memoriser(), text, visual),
        "words": (memoriser(), Views(text=noise.text, visual=visual, words=noise.words)),
        "stacked": (memoriser(view_sizes=(30, -1)), np.hstack([text, visual])),
    }


@pytest.mark.parametrize("form", ["tables", "arrays", "words", "stacked"])
def test_random_classes_score_at_chance_and_words_can_be_learnt(noise, form):
    model, *X = forms(noise)[form]
    search = GridSearchCV(model, GRID)
    assert search.fit(*X, noise.classes).best_score_ < 0.45
    assert search.fit(*X, noise.classes.astype(str)).best_score_ < 0.45
    assert search.fit(*X, pd.array(noise.words)).best_score_ == 1
    assert search.fit(*X, pd.Index(noise.words)).best_score_ == 1
    assert search.fit(*X, noise.numbers).best_score_ == 1
    assert search.cv is None


def test_stock_tools_leak_unless_they_get_the_words_as_groups(noise):
    views, model = Views(text=noise.text, visual=noise.visual), memoriser()
    assert stock.cross_val_score(model, views, noise.classes).mean() > 0.95
    folds = {"cv": stock.GroupKFold(), "groups": views.words}
    assert stock.cross_val_score(model, views, noise.classes, **folds).mean() < 0.45


@pytest.mark.parametrize("step", [0.1, 1])
def test_a_number_for_each_word_does_not_leak_into_a_regression(noise, step):
    search = GridSearchCV(memoriser(KNeighborsRegressor), GRID)
    assert search.fit(noise.text, noise.visual, noise.numbers * step).best_score_ < 0.2


def test_words_can_be_learnt_if_two_share_their_text_or_one_has_none(noise):
    text = noise.text.copy()
    text.loc["w1"], text.loc["w2"] = text.loc["w0"], np.nan
    search = GridSearchCV(memoriser(), GRID)
    search.fit(text.loc[noise.words].to_numpy(), noise.visual.to_numpy(), noise.words)
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("labels", ["none", "partial", "column"])
@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_no_word_is_in_two_folds(noise, plain, labels):
    partial = [None if number % 3 else "ab"[number % 2] for number in noise.numbers]
    y = {"none": None, "partial": partial, "column": noise.classes[:, None]}[labels]
    tested = []

    def scorer(estimator, X, y=None):
        tested.extend(X.words.unique())
        return 0

    GridSearchCV(plain, {}, scoring=scorer, cv=4).fit(noise.text, noise.visual, y)
    assert sorted(tested) == sorted(noise.text.index)


def test_the_users_own_folds_and_groups_win(noise):
    arguments = noise.text, noise.visual, noise.classes
    assert GridSearchCV(memoriser(), GRID, cv=stock.KFold()).fit(*arguments).best_score_ > 0.95
    assert GridSearchCV(memoriser(), GRID).fit(*arguments, groups=range(200)).best_score_ > 0.95


def test_scaling_is_learnt_from_the_training_words_alone(noise, plain):
    views = Views(text=noise.text, visual=noise.visual)
    model = Pipeline([("each", PerView(StandardScaler())), ("fusion", plain)])
    results = stock.cross_validate(
        model, views, groups=views.words, cv=stock.GroupKFold(4), scoring=lambda *_: 0,
        return_estimator=True,
    )  # fmt: skip
    seen = [fit["each"].transformers_["text"].n_samples_seen_ for fit in results["estimator"]]
    assert seen == [30] * 4


@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical])
@pytest.mark.parametrize("kind", [GridSearchCV, stock.GridSearchCV, stock.RandomizedSearchCV])
@pytest.mark.filterwarnings("ignore:The total space of parameters")
def test_searches_with_named_scorers(noise, kind, wrap):
    views, y = Views(text=noise.text, visual=noise.visual), wrap(noise.words)
    scoring = ["accuracy", "f1_macro", "neg_log_loss"]
    search = kind(memoriser(kind=pipeline.Pipeline), GRID, scoring=scoring, refit="accuracy", cv=2)
    search = pickle.loads(pickle.dumps(search.fit(views, y)))
    assert search.cv_results_["mean_test_f1_macro"] == 1
    assert_array_equal(search.predict(views), noise.words)


@pytest.mark.parametrize("in_search", [False, True])
def test_every_method_takes_two_views(noise, in_search):
    model = Pipeline([("fusion", make_fusion("concat")), ("last", LogisticRegression())])
    model = GridSearchCV(model, {"last__tol": [0.01, 0.001]}, cv=2) if in_search else model
    views = Views(text=noise.text, visual=noise.visual)
    model = clone(model).fit(noise.text, noise.visual, noise.classes)
    for name in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        method = getattr(model, name)
        assert_array_equal(method(noise.text, noise.visual), method(views))
    assert model.score(noise.text, noise.visual, noise.classes) == model.score(views, noise.classes)
    assert word_vectors(model, views).shape == (40, 42)


def test_methods_exist_just_where_the_last_step_has_them(plain):
    ridge = Pipeline([("fusion", plain), ("last", RidgeClassifier())])
    for wrap in (clone, lambda pipe: GridSearchCV(pipe, {})):
        for pipe, expected in [(ridge, ["predict"]), (ridge[:1], ["transform"])]:
            names = ("predict", "predict_proba", "transform")
            assert [name for name in names if hasattr(wrap(pipe), name)] == expected


def test_set_output_carries_words_through_stock_steps(zoo, plain):
    steps = [("each", PerView(StandardScaler())), ("fusion", plain), ("scale", StandardScaler())]
    pipe = Pipeline(steps).set_output(transform="pandas")
    assert list(pipe.fit_transform(zoo.text, zoo.visual).index) == zoo.words
    assert list(pipe.get_feature_names_out()) == ["sidebyside0", "sidebyside1"]


@pytest.mark.parametrize("container", [pd.Series, list])
def test_lists_of_captions_get_unstratified_folds(container):
    y = container([["a cat"], ["a cat", "a pet"], ["an owl"], ["an owl", "a bird"]])
    held_out = []

    def scoring(estimator, X, captions):
        held_out.append(list(captions))
        return 0.0

    search = GridSearchCV(StandardScaler(), {"with_std": [True]}, cv=2, scoring=scoring)
    search.fit(np.eye(4), y=y)  # By position, a list of lists would be read as the visual view.
    assert held_out == [list(y)[:2], list(y)[2:]]
