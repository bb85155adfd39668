"""The forms that views and labels may take."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from skground import DenoisingAE, StackedAE, Views, word_vectors
from skground.autoencoders import _lazy_rows, _targets


def mapped(array, path):
    np.save(path, array)
    return np.load(path, mmap_mode="r")


@pytest.mark.parametrize("cached", [True, False])
def test_storage_does_not_change_the_model(each, data, tmp_path, monkeypatch, cached):
    model, views = each
    views = [np.round(3 * view).clip(min=0) for view in views]
    expected = clone(model).fit(*views, data.words).transform(*views)
    if not cached:
        monkeypatch.setattr(_lazy_rows, "_MAX_CACHED_BYTES", 0)
    forms = [
        [view.astype(np.int16) for view in views],
        [sparse.csr_array(view) for view in views],
        [sparse.coo_matrix(view) for view in views],
        [pd.DataFrame(view) for view in views],
        [mapped(view, tmp_path / f"{i}.npy") for i, view in enumerate(views)],
    ]
    for form in forms:
        assert_allclose(model.fit(*form, data.words).transform(*form), expected, atol=1e-4)


def test_boolean_views_are_zeros_and_ones(each):
    model, views = each
    flags, numbers = [view > 0 for view in views], [1.0 * (view > 0) for view in views]
    assert_array_equal(model.fit_transform(*flags), model.fit_transform(*numbers))


@pytest.mark.parametrize("kind", ["shallow", "deep"])
def test_joined_tables_repeated_arrays_and_a_stacked_matrix_agree(request, data, kind):
    make = request.getfixturevalue(kind)
    expected = make(batch_size=32).fit_transform(data.T, data.V, data.words)
    joined = make(batch_size=32).fit_transform(data.text[::-1], data.visual, data.words)
    assert list(joined.index) == list(data.words)
    assert_array_equal(joined, expected)
    assert_array_equal(make(batch_size=32).fit_transform(data.text, data.V, data.words), expected)
    stacked = make(batch_size=32, view_sizes=(14, -1))
    assert_array_equal(stacked.fit_transform(np.hstack([data.T, data.V]), data.words), expected)


def test_a_fit_leaves_its_input_alone(shallow, data):
    views = [np.tanh(view).astype(np.float32) for view in (data.T, data.V)]
    copies = [view.copy() for view in views]
    for scale in (True, False):
        shallow(scale=scale).fit_transform(*views)
    assert all(map(np.array_equal, views, copies, strict=True))


def test_long_input_is_encoded_as_its_parts_are(deep, data):
    data.V[::7] = np.nan
    model = deep().fit(data.T, data.V, data.groups)
    rows = np.random.default_rng(0).integers(120, size=2500)
    for method in (model.transform, model.predict_proba, model.infer):
        assert_allclose(method(data.T[rows], data.V[rows]), method(data.T, data.V)[rows], atol=1e-3)


@pytest.mark.parametrize(
    ("names", "gap", "container"),
    [
        (["ant", "bee", "nan", "owl"], None, list),
        (["ant", "bee", "nan", "owl"], np.nan, list),
        (["ant", "bee", "nan", "owl"], None, pd.Categorical),
        ([-1, 0, 3, 9], None, list),
        ([-1, 0, 3, 9], np.nan, np.array),
        ([-1, 0, 3, 9], None, lambda labels: pd.Series(labels, dtype="Int64")),
    ],
)
def test_partial_labels_of_any_kind(deep, data, names, gap, container):
    y = container([gap if row % 2 else names[group] for row, group in enumerate(data.groups)])
    model = deep().fit(data.T, data.V, y)
    assert list(model.classes_) == names
    predicted = model.predict(data.T, data.V)
    right = predicted == np.array(names)[data.groups]
    assert right[1::2].mean() > 0.9
    assert model.score(data.T, data.V, y) == right[::2].mean()
    assert_array_equal(model.classes_[model.predict_proba(data.T, data.V).argmax(1)], predicted)


@pytest.mark.parametrize("y", [[None] * 120, [np.nan] * 120, pd.Series([np.nan] * 120)])
def test_no_labelled_row_is_no_labels(deep, data, y):
    model, plain = deep().fit(data.T, data.V, y), deep().fit(data.T, data.V)
    assert_array_equal(model.transform(data.T, data.V), plain.transform(data.T, data.V))
    assert model.score(data.T, data.V, y) == plain.score(data.T, data.V) < 0
    assert len(model.classes_) == 0
    with pytest.raises(ValueError, match="without labels"):
        model.predict(data.T, data.V)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.full(120, np.nan), "all NaN"),
        (["a", 1] * 60, "mixes"),
        ([0, 1], "2 labels"),
    ],
)
def test_bad_labels(shallow, data, y, message):
    with pytest.raises(ValueError, match=message):
        shallow().fit(data.T, data.V, y)


@pytest.mark.parametrize("kind", ["shallow", "deep"])
@pytest.mark.parametrize("cached", [True, False])
def test_rows_may_lack_a_view(request, data, monkeypatch, kind, cached):
    if not cached:
        monkeypatch.setattr(_lazy_rows, "_MAX_CACHED_BYTES", 0)
    text, visual = data.T.copy(), data.V.copy()
    text[:12] = visual[30:] = np.nan
    model = request.getfixturevalue(kind)(batch_size=6, early_stopping=True)
    codes = model.fit_transform(text, visual, data.groups)
    assert np.isfinite(codes).all()
    assert_allclose(codes[:12], model.transform(None, visual[:12]), atol=1e-5)
    assert_allclose(codes[30:], model.transform(Views(text=text[30:])), atol=1e-5)
    assert not np.allclose(codes[30:], model.transform(data.T, data.V)[30:], atol=0.01)
    assert model.score(text, visual, data.groups) > 0.8
    assert -np.inf < model.score(text, visual) < 0


def test_words_with_no_picture_are_embedded_near_their_group(shallow, data):
    visual = data.visual.loc[data.text.index[:32]]
    model = shallow(finetune_epochs=60).fit(Views(text=data.text, visual=visual).with_all_words())
    vectors = word_vectors(model, data.text, visual).to_numpy()
    assert_array_equal((vectors[32:] @ vectors[:32].T).argmax(axis=1) % 4, np.arange(8) % 4)


def test_three_views(deep, data):
    sound = np.tanh(data.V[:, :5] + data.T[:, :5])
    sound[::5] = np.nan
    views = Views(text=data.T, visual=data.V, sound=sound)
    model = deep(neighbour_weight=0.5).fit(views, data.groups)
    assert "sound layer 1" in model.history_
    codes = model.transform(views)
    assert [part.shape[1] for part in model.inverse_transform(codes)] == [14, 12, 5]
    differs = ~np.isclose(codes, model.transform(data.T, data.V), atol=1e-5).all(axis=1)
    assert_array_equal(differs, np.arange(120) % 5 > 0)
    assert_array_equal(model.infer(views, view="sound"), model.infer(data.T, data.V, view="sound"))
    assert model.score(Views(visual=data.V), data.groups) > 0.8


@pytest.mark.parametrize("case", ["one row", "one class", "constant", "zeros", "huge", "narrow"])
@pytest.mark.parametrize("early_stopping", [False, True])
def test_degenerate_data_gives_finite_codes(each, data, case, early_stopping):
    model, (*others, last) = each
    y = data.groups
    if case == "one row":
        others, last, y = [view[:1] for view in others], last[:1], y[:1]
    y = np.zeros_like(y) if case == "one class" else y
    changed = {"constant": last * 0 + 3, "zeros": last * 0, "huge": last * 1e30}
    views = *others, (changed | {"narrow": last[:, :1]}).get(case, last)
    codes = model.set_params(early_stopping=early_stopping).fit_transform(*views, y)
    assert len(codes) == len(y)
    assert np.isfinite(codes).all()
    assert np.isfinite(model.score(*views))
    if hasattr(model, "predict"):
        assert_allclose(model.predict_proba(*views).sum(axis=1), 1, rtol=1e-6)  # float32
        assert set(model.predict(*views)) <= set(y)


def test_neighbours_come_from_a_sample_in_a_large_vocabulary(shallow, hook, monkeypatch):
    monkeypatch.setattr(_targets, "_MAX_CANDIDATES", 20)
    batches, visual = [], np.random.default_rng(0).uniform(size=(100, 4))
    model = shallow(scale=False, n_neighbours=10**12, neighbour_weight=1)
    model.set_params(callbacks=[hook(on_batch_begin=lambda net, batch, **_: batches.append(batch))])
    model.fit(np.eye(100), visual)
    # Each word's text is a column of its own, so a target shows which words it leans on.
    leans_on = batches[0].views["text"].targets > 0
    assert set(leans_on.sum(dim=1).tolist()) == {2}
    assert 10 < leans_on.any(dim=0).sum() <= 20


@pytest.mark.parametrize("kind", [DenoisingAE, StackedAE])
def test_one_view_models_refuse_two(kind, data):
    with pytest.raises(ValueError, match="takes one view"):
        kind().fit(Views(text=data.T, visual=data.V))


def test_one_view_models_check_column_names_after_a_fit_on_views(data):
    model = DenoisingAE(3, epochs=1).fit(Views(text=data.text))
    assert_array_equal(model.transform(data.text), model.transform(Views(text=data.text)))
    with pytest.raises(ValueError, match="feature names"):
        model.transform(data.text.iloc[:, ::-1])


def test_bad_views_are_named_before_training(shallow, data, hook):
    model = shallow(callbacks=[hook(on_train_begin=lambda *_, **__: pytest.fail("It trained."))])
    for value, message in ((np.nan, "'visual' has NaN"), (np.inf, "'visual' has infinity")):
        with pytest.raises(ValueError, match=message):
            model.fit(data.T, np.where(np.eye(120, 12), value, data.V))
    for visual in (data.V[:7], data.V[:, :0], data.V * np.nan):
        with pytest.raises(ValueError, match="'visual'"):
            model.fit(data.T, visual)
    with pytest.raises(ValueError, match=r"scale=False, view 'visual' must lie in \[-1, 1\]"):
        model.set_params(scale=False).fit(np.tanh(data.T), data.V)


def test_other_widths_and_columns_are_refused_after_the_fit(shallow, data):
    model = shallow().fit(data.text, data.visual, data.groups)
    for method in (model.transform, model.predict, model.score, model.infer):
        with pytest.raises(ValueError, match="'text' has 13 columns"):
            method(data.T[:, 1:], data.V)
        with pytest.raises(ValueError, match="'text' has other column names"):
            method(data.text.iloc[:, ::-1], data.visual)
    with pytest.raises(ValueError, match="3 columns, not 16"):
        model.inverse_transform(np.zeros((2, 3)))


def test_only_the_view_called_text_takes_the_text_parameters(deep, data):
    one = deep().fit(Views(image=data.V, title=data.T))
    other = deep().fit(Views(title=data.T, image=data.V))
    assert list(one.history_)[:2] == ["image layer 1", "title layer 1"]
    X = Views(image=data.V, title=data.T)
    assert_array_equal(one.transform(X), other.transform(X))
    assert [part.shape[1] for part in other.inverse_transform(one.transform(X))] == [14, 12]


def test_a_word_with_many_pictures_gets_no_more_of_an_epoch(shallow, data, hook):
    rows, seen = np.append(np.arange(120), [0] * 680), []
    visual = data.V[rows] + np.random.default_rng(0).normal(0, 0.01, (800, 12))
    count = hook(on_batch_begin=lambda net, batch, **_: seen.extend(batch.labels.tolist()))
    shallow(finetune_epochs=1, callbacks=[count]).fit(data.T[rows], visual, data.words[rows])
    assert np.bincount(seen).tolist() == [20] * 40
