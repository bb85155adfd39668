"""One table with texts, categories, numbers and gaps, through an ordinary pipeline."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import loguniform, randint
from sklearn import clone
from sklearn.compose import make_column_selector
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder, StandardScaler

from skground import (
    BimodalSAE,
    GridSearchCV,
    PerView,
    Pipeline,
    SelectViews,
    Views,
    ViewsKFold,
    load,
    make_extractor,
    make_fusion,
    save,
    word_vectors,
)

COLUMNS = {"text": "title", "visual": "photo", "brand": ["brand"], "numbers": ["weight", "age"]}


@pytest.fixture
def table():
    """The price follows the weight, and the kind shows in the title and the photo."""
    rng, kinds = np.random.default_rng(0), np.array(["mug", "lamp", "desk"] * 20)
    table = pd.DataFrame(
        {
            "id": range(60),
            "title": [f"{kind} number{row}" for row, kind in enumerate(kinds)],
            "photo": list(np.tile(np.eye(3, 12), (20, 1)) + 0.1 * rng.normal(size=(60, 12))),
            "brand": rng.choice(["007", "7", "acme"], 60),
            "weight": rng.normal(500, 9, 60),
            "age": rng.integers(1, 9, 60).astype(float),
            "kind": kinds,
        }
    )
    table["price"] = 2 * table["weight"]
    table.loc[[3, 4], "title"] = [None, ""]
    table.loc[5, "photo"] = None
    table.loc[6, "brand"] = None
    table.loc[7, "age"] = np.nan
    return table


def pipeline(*last, fusion=None, **columns):
    steps = PerView(text=TfidfVectorizer(), brand=OneHotEncoder(), numbers=SimpleImputer())
    fusion = make_fusion("concat") if fusion is None else fusion
    first = [("views", SelectViews(**COLUMNS | columns)), ("extract", steps), ("fusion", fusion)]
    return Pipeline([*first, *(("last", each) for each in last)])


def small_sae():
    return BimodalSAE(40, finetune_epochs=2, random_state=0)


def test_a_saved_pipeline_gives_each_row_alone_what_it_gives_the_batch(table, tmp_path):
    pipe = pipeline(Ridge(), fusion=small_sae()).fit(table, table["price"])
    assert pipe.score(table, table["price"]) > 0.7
    save(pipe, tmp_path / "model.skg")
    loaded, records = load(tmp_path / "model.skg"), table[:9].to_dict("records")
    alone = [loaded.predict(pd.DataFrame([row]).iloc[:, ::-1])[0] for row in records]
    np.testing.assert_allclose(alone, pipe.predict(table[:9]), rtol=1e-5)


def test_polars_positions_and_an_index_change_nothing(table):
    expected = pipeline().fit_transform(table)
    lists = [None if each is None else list(each) for each in table["photo"].replace(np.nan, None)]
    polar = pl.from_pandas(table.drop(columns="photo")).with_columns(pl.Series("photo", lists))
    by_position = pipeline(text=1, visual=2, brand=[3], numbers=slice(4, 6))
    chosen = pipeline(numbers=make_column_selector("weight|age"))
    for pipe, X in (
        (pipeline(), polar),
        (pipeline(numbers=slice("weight", "age")), table.set_axis(["same"] * 60)),
        (by_position, table.to_numpy()),
        (chosen, table),
    ):
        np.testing.assert_allclose(pipe.fit_transform(X), expected, atol=1e-6)


def test_a_step_sees_the_cells_as_they_came(table):
    seen = {}

    def spy(name):
        return FunctionTransformer(lambda X: seen.update({name: X}) or np.ones((len(X), 1)))

    table = table.assign(id=table["id"] + 2**40, day=pd.Timestamp("2020-02-29"))
    views = SelectViews(**COLUMNS, code=["id"], mixed=["day", "brand"]).fit_transform(table)
    PerView(**{name: spy(name) for name in views.names}).fit(pickle.loads(pickle.dumps(views)))
    assert seen["text"].shape == (58,)
    assert set(seen["brand"]["brand"]) == {"007", "7", "acme"}
    assert seen["numbers"]["age"].isna().sum() == 1
    assert seen["code"]["id"].tolist() == table["id"].tolist()
    pd.testing.assert_frame_equal(seen["mixed"], table[["day", "brand"]])


def test_only_an_imputer_sees_rows_that_are_wholly_empty():
    views = Views(
        a=pd.Series([1, None, 3]), b=[[1, 2], [np.nan] * 2, [2, 1]], c=[["x"], [""], ["x"]]
    )
    modes = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    step = PerView(a=SimpleImputer(strategy="constant", fill_value=9), b=PCA(1), c=modes)
    for output in (step.fit_transform(views), step.transform(views)):
        assert output["a"].to_array().ravel().tolist() == [1, 9, 3]
        assert output["b"].present.tolist() == [True, False, True]
        assert output["c"].to_array().ravel().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("step", "message"),
    [("numbers", "NaN in row 7.*SimpleImputer"), ("brand", "acme.*Encoder"), ("text", "extractor")],
)
def test_the_fusion_says_which_step_a_view_needs(table, step, message):
    with pytest.raises(ValueError, match=message) as refusal:
        pipeline().set_params(**{f"extract__{step}": "passthrough"}).fit(table)
    assert "word" not in str(refusal.value)


@pytest.mark.parametrize("fusion", [small_sae(), make_fusion("concat"), make_fusion("svd")])
def test_a_row_with_no_view_is_the_average_row(table, fusion):
    table = table.drop(7)
    table.loc[0, ["title", "photo", "brand", "weight", "age"]] = None
    pipe = pipeline(fusion=fusion).set_params(extract__numbers="passthrough")
    fused = pipe.fit_transform(table)
    np.testing.assert_allclose(fused[0], fused[1:].mean(axis=0), atol=1e-5)
    np.testing.assert_array_equal(pipe.transform(table[:1])[0], fused[0])


def test_the_classifier_gives_a_row_with_no_view_the_shares_of_the_classes(table):
    views = {"visual": table["photo"], "weight": table["weight"]}
    model = small_sae().fit(views, ["rare"] * 15 + ["usual"] * 45)
    nothing = {"visual": [None], "weight": [np.nan]}
    np.testing.assert_allclose(model.predict_proba(nothing), [[0.25, 0.75]])
    assert model.predict(nothing).tolist() == ["usual"]


def test_tools_that_want_a_table_take_the_pipeline(table):
    pipe = pipeline(Ridge()).fit(table, table["price"])
    found = permutation_importance(pipe, table, table["price"], n_repeats=1, random_state=0)
    assert table.columns[found.importances_mean.argmax()] == "weight"
    with pytest.raises(ValueError, match="column_names"):
        BaggingClassifier(pipeline(LogisticRegression())).fit(table, table["kind"])
    named = pipeline(LogisticRegression(), column_names=list(table))
    bagged = BaggingClassifier(named, 3, random_state=0).fit(table, table["kind"])
    assert bagged.score(table, table["kind"]) > 0.9


def test_default_folds_keep_a_repeated_title_together(table):
    table = pd.concat([table] * 3, ignore_index=True).drop(columns="photo")
    table["weight"] += np.random.default_rng(0).normal(size=180)
    y = np.tile(np.random.default_rng(1).permutation([0, 1] * 30), 3)
    pipe = pipeline(LogisticRegression(alpha=0.01), visual=None)
    assert GridSearchCV(pipe, {}, cv=3).fit(table, y).best_score_ < 0.7
    assert GridSearchCV(pipe, {}, cv=KFold(3)).fit(table, y).best_score_ > 0.8
    titles = table["title"].replace("", None)
    for train, test in ViewsKFold(3).split(table, y):
        assert set(titles[train].dropna()).isdisjoint(titles[test])


def test_folds_keep_copies_of_a_picture_together():
    pictures = [Image.new("L", (4, 4), shade % 6) for shade in range(12)]
    for _, test in ViewsKFold(3).split(Views(visual=pictures)):
        assert set(np.bincount(test % 6)) <= {0, 2}


def test_a_pipeline_infers_and_decodes_in_the_units_of_the_table(table):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    pipe = pipeline(Ridge(), fusion=small_sae()).set_params(extract__numbers=numbers)
    pipe.fit(table, table["price"])
    guesses = pipe.infer(table.drop(columns=["weight", "age"]), view="numbers")
    assert guesses["weight"].mean() == pytest.approx(table["weight"].mean(), abs=1)
    assert set(pipe.infer(table, view="brand")["brand"]) <= {"007", "7", "acme"}
    assert pipe.infer(table, view="visual")["photo"][5].shape == (12,)

    pipe = pipe[:-1].set_params(views__text=None, extract__text="passthrough").fit(table)
    restored = pipe.inverse_transform(pipe.transform(table))
    np.testing.assert_allclose(restored["weight"], table["weight"], atol=2)
    assert (restored["brand"] == table["brand"]).sum() == 59


def test_infer_takes_the_other_view_alone_and_names_a_step_that_cannot_be_undone():
    text, visual = np.random.default_rng(0).normal(size=(2, 20, 6))
    steps = PerView(text=Normalizer(), visual=StandardScaler())
    pipe = Pipeline([("scale", steps), ("fusion", small_sae())]).fit(text, 9 * visual + 500)
    assert pipe.infer(text).mean() == pytest.approx(500, abs=2)
    assert not hasattr(pipe, "inverse_transform")
    with pytest.raises(ValueError, match="no inverse_transform"):
        pipe.infer(visual, view="text")
    assert not hasattr(Pipeline([("fusion", make_fusion("concat"))]), "infer")


def test_dicts_series_and_tensors_are_views():
    text, visual = np.random.default_rng(0).integers(9, size=(2, 20, 6)).astype(float)
    concat = make_fusion("concat", weights={"visual": 2})
    expected = concat.fit_transform(text, visual[:, :1], None)
    for X in (
        {"text": torch.tensor(text).bfloat16(), "visual": pd.Series(visual[:, 0])},
        {"text": torch.tensor(text, requires_grad=True), "visual": visual[:, 0].tolist()},
        {"visual": pl.Series(visual[:, 0]), "text": list(torch.tensor(text).bfloat16())},
    ):
        np.testing.assert_allclose(Pipeline([("fusion", concat)]).fit_transform(X), expected)


def test_set_params_names_a_further_view():
    pipe = Pipeline([("extract", PerView()), ("fusion", make_fusion("concat"))])
    pipe.set_params(extract__numbers=PCA(), extract__numbers__n_components=1)
    assert clone(pipe).fit_transform({"text": np.eye(4), "numbers": np.eye(4)}).shape == (4, 5)
    with pytest.raises(ValueError, match="cannot be called 'fit'"):
        PerView().set_params(fit=PCA())


def test_a_random_search_can_be_saved(table, tmp_path):
    grid = {"last__alpha": loguniform(0.1, b=9), "last__max_iter": randint(50, 99)}
    folds = ViewsKFold(2, views=SelectViews(**COLUMNS))
    search = RandomizedSearchCV(pipeline(Ridge()), grid, n_iter=2, cv=folds, random_state=0)
    save(search.fit(table, table["price"]), tmp_path / "search.skg")
    again = load(tmp_path / "search.skg").fit(table, table["price"])
    assert again.cv_results_["params"] == search.cv_results_["params"]


def test_a_column_of_words_gives_word_vectors(table):
    vectors = word_vectors(pipeline(words="kind").fit(table), table)
    assert list(vectors.index) == ["mug", "lamp", "desk"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="age"), "no column 'age' for view 'numbers'.*'title'"),
        (lambda table: table.rename(columns={"id": "age"}), "several columns called 'age'"),
        (lambda table: table.iloc[0], "One row is a table too"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(table, change, message):
    with pytest.raises(ValueError, match=message):
        SelectViews(**COLUMNS).fit(table).transform(change(table))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["owl", "cat", "", " ", None, np.nan, pd.NA]), min_size=1))
def test_each_kind_of_blank_is_a_missing_text(titles):
    source = pd.DataFrame([[1.0], [2.0]], ["owl", "cat"])
    lookup = make_extractor("vectors", source=source).fit(["owl"])
    expected = [{"owl": 1, "cat": 2}.get(str(title), np.nan) for title in titles]
    np.testing.assert_array_equal(lookup.transform(titles)[:, 0], expected)
    np.testing.assert_array_equal(Views(text=titles)["text"].present, ~np.isnan(expected))
