"""Which rows belong together. A wrong pairing must never pass in silence."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skground import GridSearchCV, PerView, Pipeline, StackedAE, Views, word_vectors

pytestmark = pytest.mark.filterwarnings("error")

SHUFFLED = ["owl", "idea", "cat", "dog"]
ONE_EACH = np.array([[31], [41], [11], [21]])


def rows(views):
    return np.hstack([view.to_array(fill=-1) for _, view in views.items()]).tolist()


def numbered(index):
    return pd.DataFrame(np.arange(len(index)), index)


def test_tables_join_by_word_in_the_order_of_the_pictures(zoo):
    views = Views(visual=zoo.visual, text=zoo.text)
    assert (rows(views), list(views.words)) == (zoo.paired, zoo.words)
    assert views["text"].n_distinct == 3


def test_identical_indexes_pair_by_position(zoo):
    text = pd.DataFrame(np.arange(5), zoo.words)
    assert rows(Views(text=text, visual=zoo.visual))[:3] == [[0, 31], [1, 11], [2, 32]]


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.Index, pd.Categorical])
def test_words_or_string_labels_join_a_table_to_an_array(zoo, plain, wrap):
    pictures, words = zoo.visual.to_numpy(), wrap(zoo.words)
    assert rows(Views(text=zoo.text, visual=pictures, words=words)) == zoo.paired
    assert_array_equal(plain.fit_transform(zoo.text, pictures, words), zoo.paired)


def test_words_come_from_the_index_before_the_labels(zoo, plain):
    fused = plain.fit_transform(zoo.text, zoo.visual, ["dog"] * 5)
    assert (fused.to_numpy().tolist(), list(fused.index)) == (zoo.paired, zoo.words)


def test_rows_with_one_class_keep_their_own_text(plain):
    fused = plain.fit_transform([[1], [2]], [[3], [4]], ["bird", "bird"])
    assert fused.tolist() == [[1, 3], [2, 4]]


def test_text_only_words_enter_only_on_request(zoo):
    views = Views(text=zoo.text, visual=zoo.visual)
    assert rows(views.with_all_words()) == [*zoo.paired, [40, -1]]
    chosen = Views(text=zoo.text, visual=zoo.visual.iloc[:2], words=["idea", "owl"])
    assert rows(chosen) == [[40, -1], [30, 31]]


@pytest.mark.parametrize("y", [SHUFFLED, [word.title() for word in SHUFFLED]])
def test_labels_join_tables_of_equal_length(zoo, plain, y):
    fused = plain.fit_transform(zoo.text, ONE_EACH, y)
    assert_array_equal(fused["sidebyside0"] + 1, fused["sidebyside1"])


@pytest.mark.parametrize("y", [["owl", None, "cat", "dog"], ["owl", "owl", "cat", "dog"]])
def test_labels_that_may_be_words_or_classes_are_refused(zoo, plain, y):
    with pytest.raises(ValueError, match="could pair by position"):
        plain.fit(zoo.text, ONE_EACH, y)


def test_classes_do_not_join_because_one_is_a_word(zoo, plain):
    with pytest.raises(ValueError, match="most labels, such as 'bird'"):
        plain.fit(zoo.text, zoo.visual.to_numpy(), ["bird", "cat", "bird", "canine", "cat"])


def test_a_model_that_joined_on_y_does_not_later_pair_by_position(zoo, plain):
    pipe = Pipeline([("each", PerView()), ("fusion", plain)]).fit(zoo.text, ONE_EACH, SHUFFLED)
    guessed = pickle.loads(pickle.dumps(Views(text=zoo.text, visual=ONE_EACH)[:3]))
    for X in [(zoo.text, ONE_EACH), (guessed,)]:
        with pytest.raises(ValueError, match="joined by word at fit"):
            pipe.transform(*X)
        with pytest.raises(ValueError, match="joined by word at fit"):
            word_vectors(pipe, *X)
    assert pipe.transform(zoo.text, ONE_EACH, SHUFFLED).loc["owl"].tolist() == [30, 31]
    assert pipe.transform(zoo.text, ONE_EACH, zoo.text.index).loc["cat"].tolist() == [10, 31]
    assert pipe.transform(zoo.text.loc[["owl"]], [[33]]).loc["owl"].tolist() == [30, 33]


@pytest.mark.parametrize("y", [None, ["cat", None, "owl", "idea"], ["a", "a", "b", "b"]])
def test_a_model_that_paired_by_position_keeps_doing_so(zoo, plain, y):
    fused = plain.fit(zoo.text, ONE_EACH, y).transform(zoo.text, ONE_EACH)
    assert fused.loc["cat"].tolist() == [10, 31]


def test_a_filtered_table_of_pictures_joins_by_its_own_labels(zoo, plain):
    table = zoo.visual.reset_index(names="word").query("v > 11").sort_values("v")
    fused = plain.fit_transform(zoo.text.iloc[:3], table[["v"]], table["word"])
    assert fused.to_numpy().tolist() == [[10, 12], [20, 21], [30, 31], [30, 32]]


@pytest.mark.parametrize("index", [[0, 1, 2], [7, 8, 9], pd.Index([7, 8, 9], object)])
def test_integer_indexes_pair_by_position(index):
    views = Views(text=numbered(range(3)), visual=numbered(index))
    assert (rows(views), views.words) == ([[0, 0], [1, 1], [2, 2]], None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([0, 1, 2], [2, 0, 1]),
        ([0, 1, 3], [0, 2, 3]),
        ([0, 1, 2], [1, 2, 3]),
        ([4, 5, 6], [7, 8, 9]),
    ],
)
def test_tables_that_were_sorted_or_filtered_apart_are_refused(plain, one, other):
    table, y = numbered(one), numbered(other)[0]
    with pytest.raises(ValueError, match="'text' and 'visual' have different indexes"):
        Views(text=table, visual=numbered(other))
    with pytest.raises(ValueError, match="'visual' and 'words' have different indexes"):
        Views(visual=table, words=y.astype(str))
    fitted = Pipeline([("fusion", plain), ("last", Ridge())]).fit(np.eye(3), table, table[0])
    for call in (
        lambda: plain.fit(np.eye(3), table, y),
        lambda: plain.fit(Views(text=table)[[0, 1, 2]], y),
        lambda: make_pipeline(PerView(), Ridge()).fit(Views(text=table), y),
        lambda: fitted.score(np.eye(3), table, y),
        lambda: GridSearchCV(fitted, {}, cv=2).fit(np.eye(3), table, y),
        lambda: StackedAE().fit(table, y),
    ):
        with pytest.raises(ValueError, match="'X' and 'y' have different indexes"):
            call()


def test_labels_in_the_order_of_the_text_are_refused(zoo, plain):
    visual = pd.DataFrame(ONE_EACH, SHUFFLED)
    classes = pd.Series(["pet", "pet", "wild", "other"], zoo.text.index)
    swapped = classes.loc[["owl", "idea", "dog", "cat"]].rename(str.title)
    for y in (zoo.text.index, classes, swapped):
        with pytest.raises(ValueError, match="another order"):
            plain.fit(zoo.text, visual, y)
    assert plain.fit(zoo.text, visual, classes.loc[SHUFFLED]).labels_.iloc[0] == "wild"


def test_a_few_wrong_labels_are_no_other_order(noise, plain):
    y = np.append(noise.words[1], noise.words[1:])
    assert plain.fit(noise.text, noise.visual, y).labels_ is y


@pytest.mark.parametrize("spell", [str.title, str.upper])
@pytest.mark.parametrize("is_cased", [False, True])
def test_a_word_is_one_word_whatever_the_pictures_call_it(zoo, plain, spell, is_cased):
    text = pd.concat([zoo.text, -zoo.text.rename(spell)]) if is_cased else zoo.text
    visual = zoo.visual.rename(spell)
    vectors = word_vectors(plain.fit(text, visual), text, visual)
    assert vectors.equals(word_vectors(plain, text, zoo.visual))
    assert vectors.loc["owl"].tolist() == [30, 31.5]


def test_names_keep_their_capitals(plain):
    text = numbered(["Turkey", "France", "Peru", "turkey", "france"])
    views = Views(text=text, visual=numbered(["Peru", "Turkey", "France"])).with_all_words()
    assert list(views.words) == ["Peru", "Turkey", "France", "turkey", "france"]
    assert rows(views) == [[2, 0], [0, 1], [1, 2], [3, -1], [4, -1]]
    both = numbered(["France", "Peru", "Turkey", "france", "peru", "turkey"])
    with pytest.raises(ValueError, match="both 'Turkey' and 'turkey'"):
        Views(text=both, visual=numbered(["Turkey", "France", "Peru"]))


def test_spellings_that_the_pictures_tell_apart_stay_apart():
    pictured = ["Turkey", "turkey", "ice cream", "ice_cream", "bat_(a)", "bat_(b)"]
    views = Views(text=numbered(["turkey", "ice_cream", "bat"]), visual=numbered(pictured))
    assert list(views.with_all_words().words) == [
        *pictured[:2],
        *pictured[3:4],
        *pictured[3:],
        "bat",
    ]


def test_a_word_of_two_tables_is_added_once():
    text, sound = numbered(["owl", "idea"]), numbered(["Idea", "hum", "owl"])
    views = Views(text=text, visual=numbered(["owl"]), sound=sound).with_all_words()
    assert list(views.words) == ["owl", "idea", "hum"]
    assert rows(views) == [[0, 0, 2], [1, -1, 0], [-1, -1, 1]]


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ({"text": numbered(["a", "b"]), "visual": numbered(["c", "d"])}, "'text'.*'visual' share"),
        ({"text": numbered([*"aab"]), "visual": numbered([*"aba"])}, "'text'.*'visual'.*several"),
        ({"text": numbered([*"ab"]), "visual": np.eye(3)}, "'text' has 2.*'visual' has 3"),
        ({"text": ["a", "b"], "visual": numbered([*"ba"])}, "'text' has 'a'.*'visual' has 'b'"),
        (
            {"text": numbered([*"ab"]), "visual": np.eye(2), "sound": numbered([*"ba"])},
            "'visual' has no words.*'text'.*'sound'",
        ),
        ({"text": numbered(["a", None])}, "word of row 1 is missing"),
        ({"text": np.eye(2), "words": ["a"]}, "words= has 1 rows"),
    ],
)
def test_anything_else_is_an_error_that_names_the_views(views, message):
    with pytest.raises(ValueError, match=message):
        Views(**views)


@given(
    known=st.lists(st.integers(1, 8), unique=True).flatmap(
        lambda some: st.permutations([0, *some])
    ),
    pictured=st.lists(st.integers(1, 8)).flatmap(lambda some: st.permutations([0, *some])),
)
def test_each_row_gets_the_text_of_its_own_word(known, pictured):
    text, visual = (pd.DataFrame(ns, [f"w{n}" for n in ns]) for ns in (known, pictured))
    views = Views(text=text, visual=visual).with_all_words()
    expected = [[n if n in known else -1, n] for n in pictured]
    expected += [[n, -1] for n in known if n not in pictured]
    assert rows(views) == expected
    assert list(views.words) == [f"w{max(row)}" for row in expected]
