import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import normalize

from skground import Views
from skground.checks import check_choice, check_count, check_number
from skground.scaling import ViewScaler
from skground.utils._labels import encode_labels
from skground.views import as_view, dense


@pytest.mark.parametrize("wrap", [list, tuple, pd.Series, pd.Categorical, pd.array, pd.Index])
@pytest.mark.parametrize("gap", [None, np.nan])
@pytest.mark.parametrize("names", [["None", "nan"], [-1, 3]])
def test_only_none_and_nan_are_unlabelled(wrap, gap, names):
    classes, codes = encode_labels(wrap([names[1], gap, names[0], names[1]]), 4)
    assert (list(classes), list(codes)) == (names, [1, -1, 0, 1])


def test_mixed_labels_are_refused():
    with pytest.raises(ValueError, match="mixes kinds"):
        encode_labels(["1", 1], 2)


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (check_count, [1, np.int8(3)], [0, True, 1.0, "1", None]),
        (check_number, [0, 0.5, np.float32(2)], [-1, np.nan, np.inf, "1", None]),
        (lambda *a: check_choice(*a, ["a", None]), ["a", None], ["b", ["a"], np.array(["a"])]),
    ],
)
def test_checks_name_the_parameter(check, good, bad):
    for value in good:
        check("size", value)
    for value in bad:
        with pytest.raises(ValueError, match=r"^size must be"):
            check("size", value)


def scaled(matrix):
    view = as_view("text", matrix)
    return ViewScaler().fit(view).transform(view.table)


def test_scaling_counts_each_word_of_the_slice_once(noise):
    part = Views(text=noise.text, visual=noise.visual)[:30]
    unit = normalize(noise.text.loc[part.words.unique()])
    rows = ViewScaler().fit(part["text"]).transform(part["text"].table)
    assert_allclose(rows, normalize(unit - unit.mean(axis=0)), atol=1e-6)


def test_a_very_sparse_view_stays_sparse_and_zeros_stay_zeros():
    rows = scaled(sparse.csr_array(3 * np.eye(5, 200, k=-1)))
    assert sparse.issparse(rows)
    assert_allclose(rows.toarray(), np.eye(5, 200, k=-1))


@given(seed=st.integers(0, 99), width=st.integers(1, 20), power=st.integers(-9, 25))
def test_scaling_ignores_units_and_storage(seed, width, power):
    matrix = np.random.default_rng(seed).normal(size=(8, width))
    expected = scaled(matrix)
    assert_allclose(dense(scaled(sparse.csr_array(matrix * 10.0**power))), expected, atol=1e-4)
    assert (expected**2).sum(axis=1).mean() == pytest.approx(1, abs=1e-4)
