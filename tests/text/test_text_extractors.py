"""What holds for all the extractors of words, alone and inside the core's pipelines."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skground import PerView, Pipeline, Views, make_extractor, make_fusion, word_vectors
from skground.base import UnknownWordsWarning

WORDS = ["canary", "parrot", "onions"]


def dense(rows):
    return rows.toarray() if sparse.issparse(rows) else rows


@pytest.fixture(params=["strudel", "cooccurrence", "vectors"])
def extractor(request, zoo):
    if request.param == "vectors":
        return make_extractor("vectors", source=pd.DataFrame(np.eye(3), index=WORDS))
    return make_extractor(request.param, corpus=zoo)


@pytest.mark.parametrize("wrap", [tuple, np.array, pd.Index, pd.Series, pd.DataFrame])
def test_any_column_of_words(extractor, wrap):
    expected = dense(clone(extractor).fit_transform(WORDS))
    np.testing.assert_array_equal(dense(extractor.fit_transform(wrap(WORDS * 2))), [*expected] * 2)


def test_no_words_give_no_rows(extractor):
    rows = extractor.fit(WORDS).transform([])
    assert rows.shape == (0, len(extractor.get_feature_names_out()))


def test_pickling(extractor):
    expected = dense(extractor.fit_transform(WORDS))
    restored = pickle.loads(pickle.dumps(extractor))
    np.testing.assert_array_equal(dense(restored.transform(WORDS)), expected)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ("canary", TypeError, "the one string"),
        (["canary", 3], TypeError, "row 1 holds 3"),
        (np.ones((2, 2)), ValueError, "one column"),
        ({"canary"}, ValueError, "got a set"),
        ([], ValueError, "at least one text"),
    ],
)
def test_bad_words(extractor, X, error, message):
    with pytest.raises(error, match=message):
        extractor.fit(X)


def test_a_failed_fit_leaves_it_unfitted(extractor):
    with pytest.raises(ValueError, match="zebra"):
        extractor.fit(WORDS).fit(["zebra"])
    with pytest.raises(NotFittedError):
        extractor.transform(WORDS)


def test_an_unknown_word_is_a_missing_view_in_a_pipeline(extractor):
    words = [*WORDS, "zebra"]
    views = Views(text=words, visual=np.random.default_rng(0).random((4, 3)), words=words)
    pipe = Pipeline([("extract", PerView(text=extractor)), ("fusion", make_fusion("concat"))])
    with pytest.warns(UnknownWordsWarning, match="zebra"):
        vectors = word_vectors(pipe.fit(views), views)
    assert list(vectors.index) == words
    assert np.isfinite(vectors.to_numpy()).all()
