"""What a view may hold, and what slices and pickles keep."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from skground import Views, make_fusion

MATRIX = np.array([[1, 0], [0, 1], [1, 0], [1, 1]])
GAP = np.array([[1, 2], [np.nan, np.nan], [3, 4]])


@pytest.mark.parametrize(
    "wrap",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda m: m.astype(bool),
        lambda m: m.astype(object),
        lambda m: m.astype(np.float16),
        lambda m: pd.DataFrame(m).astype({0: "Int64", 1: "boolean"}),
        lambda m: pd.DataFrame(m).astype("float64[pyarrow]"),
        lambda m: pd.DataFrame(m).astype(pd.SparseDtype(int)),
    ],
)
def test_any_kind_of_matrix(wrap):
    views = Views(text=wrap(MATRIX), visual=wrap(MATRIX))
    assert views.shape == (4, 4)
    for _, view in views.items():
        assert_array_equal(view.to_array(), MATRIX.astype(np.float32), strict=True)
    assert (views["text"].n_distinct, views["visual"].n_distinct) == (3, 4)


@pytest.mark.parametrize(
    "data",
    [
        GAP,
        sparse.csr_array(GAP),
        pd.DataFrame(GAP).astype("Int64"),
        np.ma.masked_equal([[1, 2], [0, 0], [3, 4]], 0),
        [[1, 2], [None, None], [3, 4]],
    ],
)
def test_a_row_of_nan_is_a_missing_view(data):
    view = Views(text=np.eye(3), visual=data)["visual"]
    assert view.present.tolist() == [True, False, True]
    assert_array_equal(view.to_array(), GAP)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical])
def test_raw_views_keep_distinct_entries(gap, wrap):
    view = Views(text=wrap(["nan", gap, "owl", "nan"]), visual=MATRIX)["text"]
    assert view.is_raw
    assert (view.table.tolist(), view.index.tolist()) == (["nan", "owl"], [0, -1, 1, 0])


@pytest.mark.parametrize(
    ("visual", "message"),
    [
        ([[1, np.nan], [1, 2]], "'visual' has NaN in row 0"),
        ([[1, 2], [np.inf, 2]], "'visual' has infinity.* in row 1"),
        ([[1, 2], [1e300, 2]], "'visual' has infinity.* in row 1"),
        (sparse.csr_array([[1, 2], [np.nan, 0]]), "'visual' has NaN in row 1"),
        (np.ones((3, 2)), "'text' has 2 rows, but view 'visual' has 3"),
        (np.ones((2, 0)), "'visual' is empty"),
        (np.ones((2, 2, 2)), "'visual' holds text or pictures"),
        (np.ones((2, 2), complex), "'visual' must be a 2-D"),
        ([[1, 2], [3]], "'visual' is not a matrix"),
        (pd.DataFrame({"word": ["a", "b"], "x": [1, 2]}), "'visual' is not a matrix"),
        ("pictures.csv", "'visual' is the single string"),
    ],
)
def test_bad_views_are_named(visual, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make_fusion("concat").fit(Views(text=np.eye(2), visual=visual))


def test_a_word_with_no_view_has_no_vector():
    fused = make_fusion("concat").fit_transform(Views(text=GAP, visual=GAP, words=["a", "b", "c"]))
    assert fused.isna().all(axis=1).tolist() == [False, True, False]


def test_a_memory_map_is_not_copied(tmp_path):
    stored = np.lib.format.open_memmap(tmp_path / "visual.npy", "w+", np.float32, (4, 2))
    views = Views(text=MATRIX, visual=stored)[1:]
    stored[1] = 7
    assert views["visual"].table[0].tolist() == [7, 7]


def test_views_are_found_by_name():
    views = Views(sound=MATRIX, text=MATRIX)
    assert views.names == ["text", "sound"]
    assert "sound" in views
    assert "visual" not in views
    with pytest.raises(KeyError, match="the views are"):
        views["visual"]
    with pytest.raises(IndexError, match="by row only"):
        views[:, 0]
    with pytest.raises(TypeError, match="Put a fusion"):
        np.asarray(views)
    with pytest.raises(ValueError, match="1 words for 4 rows"):
        views.with_words(["owl"])


def test_a_slice_and_its_pickle_hold_only_its_own_rows(noise):
    views = Views(text=noise.text, visual=noise.visual)
    part = views[noise.words == "w3"]
    assert_array_equal(part["text"].table, noise.text.loc[["w3"]].astype(np.float32))
    stored = pickle.dumps(part)
    assert noise.text.loc["w3"].to_numpy().tobytes() in stored
    assert len(stored) < len(pickle.dumps(views)) / 10


@given(
    numbers=st.lists(st.integers(-1, 4), min_size=1, max_size=12),
    is_sparse=st.booleans(),
    data=st.data(),
)
def test_slices_and_pickles_agree_with_numpy(numbers, is_sparse, data):
    text = np.array([[np.nan] * 2 if number < 0 else [number, 1] for number in numbers])
    visual, words = np.arange(len(text))[:, None], np.array([f"w{n}" for n in numbers])
    views = Views(text=sparse.csr_array(text) if is_sparse else text, visual=visual, words=words)
    for _ in range(2):
        n = len(text)
        rows = data.draw(
            st.slices(n)
            | st.lists(st.booleans(), min_size=n, max_size=n).map(np.array)
            | st.lists(st.integers(-n, n - 1), min_size=1)
        )
        text, visual, words = text[rows], visual[rows], words[rows]
        views = pickle.loads(pickle.dumps(views[rows, ...]))
        assert_array_equal(views["text"].to_array(), text)
        assert_array_equal(views["visual"].to_array(), visual)
        assert list(views.words) == list(words)
        assert views["text"].n_distinct == len(set(words) - {"w-1"})
        if not len(text):
            break
