import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize, scale
from sklearn.svm import SVC

from skground import Views, make_fusion
from skground.checks import check_choice, check_count, check_number
from skground.datasets import fetch_multiview
from skground.scaling import ViewScaler, fit_scalers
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
    scalers = fit_scalers(part, "rows")
    for name, view in part.items():
        unit = normalize(view.to_array())
        mean = pd.DataFrame(unit, part.words).groupby(level=0).mean().mean().to_numpy()
        assert_allclose(scalers[name].transform(view.to_array()), normalize(unit - mean), atol=1e-6)


@pytest.mark.parametrize("width", [9, 10, 30, 64])
def test_a_table_of_measurements_keeps_its_magnitudes(width):
    table = np.random.default_rng(0).lognormal(size=(500, width))
    table[:, 0] *= 1000
    assert_allclose(scaled(table) * width**0.5, scale(table), atol=1e-4)


@pytest.mark.parametrize("draw", ["lognormal", "normal"])
def test_no_width_is_a_cliff(draw):
    table = getattr(np.random.default_rng(0), draw)(size=(400, 260)) * np.append(1000, np.ones(259))
    kept = [np.corrcoef(scaled(table[:, :n])[:, 0], table[:, 0])[0, 1] for n in range(2, 260)]
    assert min(kept) > 0.93
    assert np.abs(np.diff(kept)).max() < 0.01


def test_an_embedding_keeps_only_its_directions():
    table = np.random.default_rng(0).normal(size=(100, 50))
    assert_allclose(scaled(table * np.linspace(1, 3, 100)[:, None]), scaled(table), atol=1e-5)


def test_scaling_is_set_by_view_name(noise):
    views = Views(text=noise.text, visual=noise.visual, sound=noise.visual)
    fused = make_fusion("concat", scale={"visual": "none", "sound": "rows"}).fit_transform(views)
    assert_allclose(fused.iloc[:, 30:42], noise.visual, rtol=1e-6)
    assert_allclose(np.linalg.norm(fused.iloc[:, 42:], axis=1), 1, rtol=1e-5)
    for wrong, message in (({"smell": "rows"}, "Each key of scale"), ("unit", "scale must be")):
        with pytest.raises(ValueError, match=message):
            fit_scalers(views, wrong)


@given(
    seed=st.integers(0, 99), width=st.integers(1, 16), method=st.sampled_from(["auto", "columns"])
)
def test_a_narrow_view_comes_back_whole(seed, width, method):
    rng = np.random.default_rng(seed)
    table = (rng.normal(size=(9, width)) * 10.0 ** rng.integers(-3, 4, width) + 5).astype("f4")
    scaler = ViewScaler(method=method).fit(as_view("numbers", table))
    restored = scaler.inverse_transform(scaler.transform(table))
    assert_allclose((restored - table) / table.std(axis=0), 0, atol=2e-3)


@pytest.mark.parametrize("name", ["scene15", "bbcsport", "leaves100", "cub"])
def test_concat_is_as_good_as_the_better_way_to_scale(data_dir, name):
    data = fetch_multiview(name)
    rows = np.arange(len(data.labels))[
        :: 3 if name == "scene15" else 2 if name == "bbcsport" else 1
    ]
    tables, folds = (
        [view[rows] for view in data.views.values()],
        StratifiedKFold(3, shuffle=True, random_state=0),
    )
    ours = make_fusion("concat").fit_transform(Views(**data.views)[rows])
    by_rows = [normalize(normalize(table) - normalize(table).mean(axis=0)) for table in tables]
    auto, *others = (
        cross_val_score(SVC(), X, data.labels[rows], cv=folds).mean()
        for X in (ours, np.hstack(by_rows), scale(np.hstack(tables)))
    )
    assert auto > max(others) - 0.02


def test_a_very_sparse_view_stays_sparse_and_zeros_stay_zeros():
    rows = scaled(sparse.csr_array(3 * np.eye(5, 200, k=-1)))
    assert sparse.issparse(rows)
    assert_allclose(rows.toarray(), np.eye(5, 200, k=-1))


@given(seed=st.integers(0, 99), width=st.integers(1, 60), power=st.integers(-9, 25))
def test_scaling_ignores_units_and_storage(seed, width, power):
    matrix = np.random.default_rng(seed).normal(size=(8, width))
    expected = scaled(matrix)
    assert_allclose(dense(scaled(sparse.csr_array(matrix * 10.0**power))), expected, atol=1e-4)
    assert (expected**2).sum(axis=1).mean() == pytest.approx(1, abs=1e-4)
