import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

from skground import GridSearchCV, PerView, Pipeline, Views, make_fusion
from skground.evaluation import retrieval, retrieval_scorer


@pytest.fixture
def related():
    rng = np.random.default_rng(0)
    text = rng.normal(size=(90, 6))
    return text, text @ rng.normal(size=(6, 30)) + rng.normal(size=(90, 30))


@given(st.integers(0, 999), st.integers(1, 4))
def test_it_agrees_with_scikit_learn(seed, k):
    rng = np.random.default_rng(seed)
    queries, items = rng.normal(size=(7, 5)), rng.normal(size=(12, 5))
    asked, offered = rng.integers(3, size=7), np.arange(12) % 3
    cosines, relevant = cosine_similarity(queries, items), asked[:, None] == offered
    found = retrieval(queries, items, asked, offered, k=k)
    expected = np.mean(list(map(average_precision_score, relevant, cosines, strict=True)))
    assert found.mean_average_precision == pytest.approx(expected)
    best = np.take_along_axis(relevant, np.argsort(-cosines)[:, :k], axis=1)
    assert found.recall == {k: pytest.approx(best.any(axis=1).mean())}


def test_ties_earn_nothing():
    found = retrieval(np.ones((4, 2)), np.ones((4, 2)), k=1)
    assert (found.mean_average_precision, found.recall) == (0.25, {1: 0})


def test_tables_match_by_word_and_absent_rows_are_left_out():
    queries = pd.DataFrame([[1, 0], [0, 1], [1, 1], [np.nan] * 2], ["owl", "cat", "moa", "cat"])
    found = retrieval(queries, pd.DataFrame([[0, 2], [3, 0]], ["cat", "owl"]))
    assert (found.mean_average_precision, found.n_queries) == (1, 2)
    with pytest.raises(ValueError, match="share no label"):
        retrieval(queries, pd.DataFrame([[0, 2]], ["yak"]))


@pytest.mark.parametrize("name", ["cca", "kcca"])
def test_a_search_over_cca_needs_no_scorer(related, name):
    search = GridSearchCV(make_fusion(name), {"n_components": [1, 6]}, cv=3).fit(*related)
    assert search.best_params_ == {"n_components": 6}
    assert search.best_score_ > 0.8


def test_a_pipeline_retrieves_with_its_last_step(related):
    steps = [("extract", PerView(visual=PCA(2))), ("fusion", make_fusion("cca"))]
    pipe = Pipeline(steps).fit(*related)
    shared = pipe.transform_views(*related)
    expected = retrieval(shared["visual"], shared["text"]).mean_average_precision
    X = Views(text=related[0], visual=related[1])
    assert retrieval_scorer("visual", "text")(pipe, X) == pytest.approx(expected)
    assert not hasattr(pipe.set_params(fusion=make_fusion("concat")), "transform_views")
    with pytest.raises(ValueError, match="cannot retrieve"):
        retrieval_scorer()(pipe.fit(X), X)
