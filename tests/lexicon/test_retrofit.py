import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skground import datasets, make_refiner
from skground.evaluation import similarity
from skground_lexicon.retrofit import Retrofit

pytestmark = pytest.mark.filterwarnings("ignore:The lexicon links none")
letters = st.sampled_from("abcdefgZ")
lexicons = st.dictionaries(letters, st.lists(letters, max_size=4))


def table(words, seed=0):
    words = list(words)
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(len(words), 3)), words)


def unit(vectors):
    return vectors.div(np.linalg.norm(vectors, axis=1), axis=0)


def linked(model):
    rows, columns = model.links_.nonzero()
    return set(zip(model.words_[rows], model.words_[columns], strict=True))


def by_the_equation(vectors, lexicon, alpha, beta, n_iter):
    start = {word: row.to_numpy() for word, row in unit(vectors).dropna().iterrows()}
    now = dict(start)
    for _ in range(n_iter):
        before = dict(now)
        for word in vectors.index:
            others = [before[w] for w in set(lexicon.get(word, [])) - {word} if w in before]
            if others:
                a, b = alpha * (word in start), beta or 1 / len(others)
                now[word] = (a * start.get(word, 0) + b * sum(others)) / (a + b * len(others))
    return [now.get(word, np.full(3, np.nan)) for word in vectors.index]


@given(
    lexicons,
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([None, 2.0]),
    st.integers(1, 5),
    st.sets(st.sampled_from("bcde")),
)
def test_follows_the_equation(lexicon, alpha, beta, n_iter, blank):
    vectors = table("abcdefg")
    vectors.loc[list(blank)] = np.nan
    result = Retrofit(lexicon, alpha=alpha, beta=beta, n_iter=n_iter).fit_transform(vectors)
    assert_allclose(result, by_the_equation(vectors, lexicon, alpha, beta, n_iter), atol=1e-6)


@given(lexicons)
def test_a_fitted_word_is_the_same_in_any_table(lexicon):
    vectors = table("abcdefg")
    model = Retrofit(lexicon)
    fitted = model.fit_transform(vectors.iloc[:4])
    assert_allclose(model.transform(vectors.iloc[::-1]).loc[fitted.index], fitted)
    assert_allclose(model.transform(vectors.iloc[[2]]), fitted.iloc[[2]])


def test_new_words_link_to_fitted_words_and_to_each_other():
    vectors = unit(table("abxy"))
    model = Retrofit({"x": ["a"], "y": ["x"]}).fit(vectors.iloc[:2])
    x = (vectors.loc["x"] + vectors.loc["a"]) / 2
    assert_allclose(model.transform(vectors.loc[["x"]]).loc["x"], x)
    assert_allclose(model.transform(vectors).loc["y"], (vectors.loc["y"] + x) / 2)


def test_case_and_sense_tags():
    words = ["Apple", "apple", "pear", "bat_(animal)", "bat_(club)", "owl"]
    lexicon = {"apple": ["pear"], "pear": ["Owl"], "bat": ["owl"], "bat_(club)": []}
    assert linked(Retrofit(lexicon).fit(table(words))) == {
        ("apple", "pear"),
        ("bat_(animal)", "owl"),
    }


def test_input_is_untouched_and_scaling_is_optional():
    vectors = table("abc").astype("float32")
    before = vectors.copy()
    result = Retrofit({"a": ["b"]}, normalize=False).fit_transform(vectors)
    pd.testing.assert_frame_equal(vectors, before)
    assert_allclose(result, [before.iloc[:2].mean(), before.iloc[1], before.iloc[2]], rtol=1e-6)


def test_file_by_name_and_pickled(tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_text("a b c\nb a\n")
    vectors = table("abc")
    model = pickle.loads(pickle.dumps(make_refiner("retrofit", lexicon=str(path)).fit(vectors)))
    path.unlink()  # Fitted words need the file no longer.
    expected = Retrofit({"a": ["b", "c"], "b": ["a"]}).fit_transform(vectors)
    assert_allclose(model.transform(vectors), expected)


def test_warns_when_nothing_links():
    with pytest.warns(UserWarning, match="links none of the 2"):
        Retrofit({"c": ["d"]}).fit(table("ab"))


@pytest.mark.parametrize(("lexicon", "words"), [({"A": ["B"]}, "abc"), ({"a": ["b"]}, "ABC")])
def test_words_match_the_lexicon_in_any_letter_case(lexicon, words):
    expected = Retrofit({"a": ["b"]}).fit_transform(table("abc"))
    assert_allclose(Retrofit(lexicon).fit_transform(table("abc").set_axis(list(words))), expected)


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"lexicon": {"a": "b"}}, TypeError, "list of words"),
        ({"lexicon": 3}, TypeError, "mapping, a path"),
        ({"lexicon": "absent.txt"}, FileNotFoundError, "absent.txt"),
        ({"alpha": -1}, ValueError, "alpha"),
        ({"beta": float("nan")}, ValueError, "beta"),
        ({"n_iter": 0}, ValueError, "n_iter"),
        ({"hypernyms": True}, ValueError, "only to"),
    ],
)
def test_bad_parameters(params, error, message):
    with pytest.raises(error, match=message):
        Retrofit(**{"lexicon": {"a": ["b"]}, **params}).fit(table("ab"))


def test_wordnet_from_a_named_folder(tiny_wordnet, monkeypatch):
    vectors, expected = table(["couch", "sofa", "owl"]), {("couch", "sofa"), ("sofa", "couch")}
    assert linked(Retrofit(wordnet_dir=tiny_wordnet).fit(vectors)) == expected
    monkeypatch.setenv("WNSEARCHDIR", str(tiny_wordnet))
    assert linked(Retrofit().fit(table(["couch", "sofa", "car", "auto"]))) == expected


def test_absent_wordnet_says_how_to_get_it(tmp_path):
    with pytest.raises(FileNotFoundError, match="apt install wordnet-base"):
        Retrofit(wordnet_dir=tmp_path).fit(table("ab"))


def test_wordnet_relations(wordnet):
    vectors = table(["car", "automobile", "motor_vehicle", "taxi"])

    def of_car(**params):
        return {b for a, b in linked(Retrofit(**params).fit(vectors)) if a == "car"}

    assert of_car() == {"automobile"}
    assert of_car(hypernyms=True) == {"automobile", "motor_vehicle"}
    assert of_car(hyponyms=True) == {"automobile", "taxi"}


def test_wordnet_keeps_case_and_senses_apart(wordnet):
    words = ["Turkey", "turkey", "Republic_of_Turkey", "bat_(animal)", "bat_(baseball)"]
    links = linked(Retrofit().fit(table([*words, "chiropteran"])))
    assert links == {
        ("Turkey", "Republic_of_Turkey"),
        ("Republic_of_Turkey", "Turkey"),
        ("bat_(animal)", "chiropteran"),
    }


def test_matches_the_authors_script(glove):
    refined = Retrofit(datasets.fetch_lexicon_path("ppdb")).fit_transform(glove)
    sets = [datasets.fetch_rg65(), datasets.fetch_men("test"), datasets.fetch_wordsim353()]
    assert [similarity(refined, pairs).rho for pairs in sets] == pytest.approx(
        [0.691, 0.708, 0.514], abs=0.005
    )
