import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import MaxAbsScaler

from skground import GridSearchCV, Pipeline, Views, make_fusion, make_refiner, word_vectors
from skground.views._pooling import pool_by_word

MEANS = {"owl": [30, 31.5], "cat": [10, 11.5], "dog": [20, 21]}


def as_dict(vectors):
    return {word: row.tolist() for word, row in vectors.iterrows()}


def test_every_word_of_the_text_table_is_embedded(zoo, plain):
    plain.fit(zoo.text, zoo.visual)
    for rest in [(zoo.visual,), (zoo.visual.to_numpy(), zoo.words)]:
        vectors = word_vectors(plain, zoo.text, *rest)
        assert list(vectors.index) == ["owl", "cat", "dog", "idea"]
        assert as_dict(vectors) == MEANS | {"idea": [40, -1]}
    assert as_dict(word_vectors(plain, zoo.text, zoo.visual, all_words=False)) == MEANS
    assert as_dict(word_vectors(plain, Views(text=zoo.text)))["owl"] == [30, -1]


def test_many_rows_are_embedded_a_block_at_a_time(plain, monkeypatch):
    numbers = np.random.default_rng(0).integers(50, size=50_000)
    views = Views(text=numbers[:, None], visual=np.arange(50_000)[:, None], words=numbers)
    sizes, transform = [], plain.fit(views).transform
    monkeypatch.setattr(plain, "transform", lambda X: sizes.append(len(X)) or transform(X))
    expected = transform(views).groupby(numbers, sort=False).mean()
    assert_allclose(word_vectors(Pipeline([("fusion", plain)]), views), expected, rtol=1e-4)
    assert max(sizes) < 25_000


@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical, lambda y: pd.array(y, "Int64")])
def test_any_labels_name_the_words_and_unlabelled_rows_are_skipped(zoo, plain, wrap):
    text, visual = np.hsplit(np.array(zoo.paired), 2)
    vectors = word_vectors(plain.fit(text, visual, None), text, visual, wrap([-1, 7, -1, None, 7]))
    assert as_dict(vectors) == {-1: MEANS["owl"], 7: MEANS["cat"]}


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, sparse.coo_matrix, list])
def test_one_matrix(wrap):
    X = wrap([[1], [2], [4], [3]])
    vectors = word_vectors(MaxAbsScaler().fit(X), X, ["a", None, "b", "a"])
    assert as_dict(vectors) == {"a": [0.5], "b": [1]}


def test_labels_give_a_refiner_its_words(noise):
    X = noise.visual.to_numpy()
    refiner = make_refiner("neighbours").fit(X, noise.words)
    assert_allclose(word_vectors(refiner, X, noise.words), word_vectors(refiner, noise.visual))


def test_a_classifier_is_skipped_however_deep_it_lies(zoo, plain):
    inner = Pipeline([("fusion", plain), ("last", DummyClassifier())])
    search = GridSearchCV(inner, {}, cv=2)
    for model in (inner, search, Pipeline([("nothing", "passthrough"), ("search", search)])):
        model.fit(zoo.text, zoo.visual, [0, 1, 0, 1, 1])
        assert as_dict(word_vectors(model, zoo.text, zoo.visual, all_words=False)) == MEANS
    search.set_params(refit=False)
    with pytest.raises(ValueError, match="refit=False"):
        word_vectors(search, zoo.text, zoo.visual)


@pytest.mark.parametrize(
    ("y", "message"), [(None, "needs each row's word"), ([None] * 2, "needs"), (["a"], "1 labels")]
)
def test_rows_without_words(plain, y, message):
    with pytest.raises(ValueError, match=message):
        word_vectors(plain.fit(np.eye(2), np.eye(2)), np.eye(2), np.eye(2), y)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-9, 9) | st.none()), min_size=1))
def test_pooling_agrees_with_pandas(rows):
    table = pd.DataFrame(rows).set_index(0).astype(np.float32)
    expected, pooled = table.groupby(level=0, sort=False).mean(), pool_by_word(table, table.index)
    assert list(pooled.index) == list(expected.index)
    assert_allclose(pooled, expected, atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_words_pass_through_plain_steps_to_a_refiner_without_warnings():
    rng = np.random.default_rng(0)
    words = [f"w{i // 2}" for i in range(40)]
    text, visual = rng.normal(size=(20, 12)).repeat(2, axis=0), rng.normal(size=(40, 12))
    steps = [make_fusion("concat"), PCA(5), make_refiner("neighbours", n_neighbours=3)]
    pipe = Pipeline(list(zip("fpr", steps, strict=True)))
    expected = pipe.fit_transform(text, visual, words).iloc[::2]
    vectors = word_vectors(pipe, text, visual, words)
    assert list(vectors.index) == words[::2]
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
