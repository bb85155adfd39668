"""No repeat is on both sides of a fold, and a category breaks no split."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from skground import GridSearchCV, Pipeline, Views, ViewsKFold, load, make_fusion, save

MEMORISER = Pipeline([("fusion", make_fusion("concat")), ("last", KNeighborsClassifier(1))])


def held_out(X, y=None, **params):
    """Each row's fold."""
    folds = np.full(len(X), -1)
    for number, (train, test) in enumerate(ViewsKFold(**params).split(X, y)):
        assert sorted([*train, *test]) == list(range(len(X)))
        folds[test] = number
    return folds


def is_together(folds, ids):
    return pd.Series(folds).groupby(np.asarray(ids)).nunique().max() == 1


@pytest.mark.parametrize("form", ["file names", "second keyword", "pictures", "with a brand"])
def test_random_classes_score_at_chance(noise, form):
    repeated, single = noise.text.loc[noise.words].to_numpy(), noise.visual.to_numpy()
    files = [f"{row}.jpg" for row in range(200)]
    X = Views(
        **{
            "file names": {
                "text": pd.DataFrame(repeated, files),
                "visual": pd.DataFrame(single, files),
            },
            "second keyword": {"image": single, "title": repeated},
            "pictures": {"text": single, "visual": repeated},
            "with a brand": {"brand": np.eye(3)[np.arange(200) % 3], "title": repeated},
        }[form]
    )
    assert cross_val_score(MEMORISER, X, noise.classes).mean() > 0.7
    assert GridSearchCV(MEMORISER, {}).fit(X, noise.classes).best_score_ < 0.45
    assert cross_val_score(MEMORISER, X, noise.classes, cv=ViewsKFold()).mean() < 0.45


@pytest.mark.parametrize("n_brands", [2, 8, 15])
@pytest.mark.parametrize("code", ["one-hot", "number", "raw"])
def test_a_category_is_learnt_and_not_held_out(noise, n_brands, code):
    brands = np.arange(200) % n_brands
    view = {"one-hot": np.eye(20)[brands], "number": brands[:, None], "raw": brands.astype(str)}
    folds = held_out(Views(visual=noise.visual.to_numpy(), brand=view[code]))
    assert np.bincount(folds).tolist() == [40] * 5
    assert pd.Series(folds).groupby(brands).nunique().min() == 5


def test_a_placeholder_links_no_rows(noise):
    pictures = noise.visual.to_numpy().copy()
    pictures[::2] = 1
    folds = held_out(Views(text=noise.text, visual=pictures, words=noise.words))
    assert is_together(folds, noise.words)
    assert np.bincount(folds).tolist() == [40] * 5


def test_repeats_that_link_all_rows_are_refused(noise):
    X = Views(
        text=noise.text.to_numpy()[noise.numbers], visual=noise.text.to_numpy()[np.arange(200) % 40]
    )
    with pytest.raises(ValueError, match=r"No 5 folds keep the repeats of view .* groups="):
        held_out(X)
    assert len(list(ViewsKFold().split(X, groups=noise.numbers))) == 5


def test_a_picture_stays_in_one_fold_when_its_word_is_spread(noise):
    twice = np.arange(200).repeat(2)
    X = Views(text=noise.text, visual=noise.visual.iloc[twice])
    folds = held_out(X, X.words)
    assert is_together(folds, twice)
    assert pd.Series(folds).groupby(X.words).nunique().min() > 2


def test_numbers_name_words_only_for_a_classification(noise):
    X, regressor = Views(text=noise.text, visual=noise.visual), KNeighborsRegressor(1)
    pipe = Pipeline([("fusion", make_fusion("concat")), ("last", regressor)])
    assert cross_val_score(pipe, X, noise.numbers, cv=ViewsKFold()).mean() < 0.2
    folds = ViewsKFold(task="classification")
    assert cross_val_score(MEMORISER, X, noise.numbers, cv=folds).mean() > 0.9


@given(seed=st.integers(0, 999), shuffle=st.booleans())
def test_repeats_in_either_view_stay_together(seed, shuffle):
    rng = np.random.default_rng(seed)
    texts, pictures = rng.integers(150, size=(2, 60))
    table = rng.normal(size=(150, 12))
    X = Views(text=table[texts], visual=table[pictures])
    folds = held_out(X, n_splits=3, shuffle=shuffle, random_state=seed if shuffle else None)
    assert is_together(folds, texts)
    assert is_together(folds, pictures)


def test_a_search_with_these_folds_can_be_saved(noise, tmp_path):
    search = GridSearchCV(MEMORISER, {}, cv=ViewsKFold(3)).fit(
        noise.text, noise.visual, noise.classes
    )
    save(search, tmp_path / "search.skg")
    assert load(tmp_path / "search.skg").cv.n_splits == 3
