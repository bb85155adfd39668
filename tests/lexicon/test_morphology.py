import pickle
from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

from skground import datasets
from skground.graph import unit_rows
from skground_lexicon._affixes import propose_rules
from skground_lexicon.morphology import Morphology


@pytest.fixture(scope="module")
def language():
    """Made-up words. -ами has two meanings, не- has one, and -ок is mere spelling."""
    rng = np.random.default_rng(0)
    stems = list(dict.fromkeys("".join(rng.choice(list("бвгджзлпрстф"), 7)) for _ in range(120)))
    noun, verb, plural, tense, negative = rng.normal(size=(5, 60))
    is_noun = (np.arange(len(stems)) % 2 == 0)[:, None]
    base = rng.normal(size=(len(stems), 60)) + np.where(is_noun, noun, verb)
    inflected = base + 2 * np.where(is_noun, plural, tense)
    forms = {
        "{}": base,
        "{}ами": inflected,
        "не{}": base + negative,
        "не{}ами": inflected + negative,
        "{}ок": rng.normal(size=base.shape),
    }
    tables = [pd.DataFrame(rows, list(map(form.format, stems))) for form, rows in forms.items()]
    vectors = pd.concat(tables)
    return stems, vectors + 0.05 * rng.normal(size=vectors.shape)


@pytest.fixture(scope="module")
def model(language):
    """Fitted without the derived forms of the first two stems."""
    stems, vectors = language
    held_out = [form.format(s) for s in stems[:2] for form in ["{}ами", "не{}", "не{}ами"]]
    return Morphology(min_cosine=0.8).fit(vectors.drop(held_out))


def cosines(a, b):
    return (unit_rows(a) * unit_rows(b)).sum(axis=1)


@given(st.lists(st.text("abc", max_size=5), unique=True, max_size=25), st.booleans())
def test_proposals_match_a_search_of_all_pairs(words, prefix):
    turn = -1 if prefix else 1
    expected = defaultdict(set)
    for (i, a), (j, b) in combinations(enumerate(word[::turn] for word in words), 2):
        n = max(i for i in range(min(len(a), len(b)) + 1) if a[:i] == b[:i])
        if n >= 1 and max(len(a), len(b)) - n <= 2:
            expected[a[n:][::turn], b[n:][::turn]].add((i, j))
    rules = propose_rules(words, "prefix" if prefix else "suffix", 2, 1, 2)
    found = {(r.old, r.new): set(zip(r.bases, r.derived, strict=True)) for r in rules}
    assert found == {rule: pairs for rule, pairs in expected.items() if len(pairs) >= 2}


def test_keeps_only_the_rules_that_the_vectors_bear_out(model):
    assert model.rules()["directions"].to_dict() == {"-ами": 2, "не-": 1}


def test_unseen_words_get_the_right_direction(language, model):
    stems, vectors = language
    words = [stems[0] + "ами", stems[1] + "ами", "не" + stems[0], f"не{stems[1]}ами"]
    filled = model.transform(vectors.iloc[:0].reindex([*words, "qqqq"]))
    assert cosines(filled.loc[words], vectors.loc[words]).min() > 0.95
    assert filled.loc["qqqq"].isna().all()


def test_analyses(language, model):
    stems, _ = language
    seen = model.analyse(f"не{stems[5]}ами")
    assert list(seen["base"]) == [stems[5]]
    assert sorted(seen["rules"][0]) == ["-ами", "не-"]
    unseen = model.analyse(f"не{stems[0]}ами")
    assert list(unseen["base"]) == [stems[0]] * 2
    assert unseen["weight"].sum() == pytest.approx(1)
    assert model.analyse("qqqq").empty


def test_edges_lead_to_more_frequent_words(model):
    assert (model.parents_ >= 0).sum() > 300
    assert (model.parents_ < np.arange(len(model.words_))).all()


def with_noise(language, rows):
    """Stems and their forms in -ами, of which the last half are rare; and a noisy copy."""
    stems, vectors = language
    truth, n_frequent = vectors.iloc[: 2 * len(stems)], 3 * len(stems) // 2
    noisy = truth.copy()
    noisy.iloc[rows] += np.random.default_rng(1).normal(size=noisy.iloc[rows].shape)
    return truth, noisy, Morphology(n_frequent=n_frequent).fit_transform(noisy)


def test_only_rare_words_move_and_towards_the_truth(language):
    truth, noisy, result = with_noise(language, rare := slice(180, None))
    assert_allclose(result.iloc[:180], noisy.iloc[:180])
    before, after = (cosines(table.iloc[rare], truth.iloc[rare]) for table in (noisy, result))
    assert after.mean() > before.mean() + 0.02
    assert_allclose(np.linalg.norm(result, axis=1), np.linalg.norm(noisy, axis=1), rtol=1e-5)


def test_rare_words_stay_if_they_are_no_noisier(language):
    _, noisy, result = with_noise(language, slice(120, 180))
    assert_allclose(result, noisy, rtol=1e-6)


def test_counts_replace_row_order(language):
    _, vectors = language
    counts = dict(zip(vectors.index, range(len(vectors), 0, -1), strict=True))
    shuffled = Morphology(counts=counts).fit(vectors.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.rules(), Morphology().fit(vectors).rules())


def test_one_row_after_pickling(language, model):
    stems, vectors = language
    table = vectors.iloc[:3].reindex([*stems[:3], "не" + stems[0]])
    alone = pickle.loads(pickle.dumps(model)).transform(table.iloc[[-1]])
    assert_allclose(alone, model.transform(table).iloc[[-1]], equal_nan=False)


@pytest.mark.parametrize("words", [["cat", "cats", "dog"], ["a"], ["1", "2"]])
def test_a_small_vocabulary_warns_and_changes_nothing(words):
    vectors = pd.DataFrame(np.eye(3)[: len(words)], words)
    with pytest.warns(UserWarning, match="no affix rule"):
        model = Morphology().fit(vectors)
    assert_allclose(model.transform(vectors), vectors)
    assert model.rules().empty


@pytest.mark.parametrize(
    "params", [{"max_steps": 9}, {"rare_weight": 2}, {"min_stem": 0}, {"counts": {"x": 1}}]
)
def test_bad_parameters(language, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        Morphology(**params).fit(language[1])


def test_a_vocabulary_of_codes_is_refused():
    words = ["".join(code) + stem * 3 for stem in "xy" for code in product("abcdefghijk", repeat=3)]
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(len(words), 20)), words)
    with pytest.raises(ValueError, match="over the limit"):
        Morphology(min_pairs=2).fit(vectors)


def test_english_rules_and_rare_words(glove):
    pairs = datasets.fetch_rare_words()
    vectors = glove.iloc[:50_000]
    model = Morphology().fit(vectors)
    assert {"-s", "-ing", "-ed", "-ly", "un-"} <= set(model.rules().index[:30])
    before = vectors.reindex(pd.unique(pairs[["word1", "word2"]].to_numpy().ravel()))

    def rho(table):
        table = table.fillna(0)  # A word without a vector has cosine 0 with everything.
        scores = cosines(table.loc[pairs["word1"]], table.loc[pairs["word2"]])
        return spearmanr(scores, pairs["similarity"]).statistic

    assert rho(model.transform(before)) >= rho(before) + 0.03


def test_a_compound_is_the_mean_of_its_parts_with_the_head_foremost(language):
    (first, second, *others), vectors = language
    known = vectors.loc[others[:20]].to_numpy() + vectors.loc[others[20:40]].to_numpy()
    compounds = pd.DataFrame(known, np.strings.add(others[:20], others[20:40]))
    nouns = pd.concat([vectors, compounds]).rename(str.capitalize)
    model = Morphology(min_cosine=0.8).fit(nouns.drop(f"{first}ами".capitalize()))
    word = f"{first}ами{second}".capitalize()
    parts = model.analyse(word)
    assert parts["base"].tolist() == [first.capitalize(), second.capitalize()]
    assert parts["rules"].tolist() == [["-ами", "compound"], ["compound"]]
    expected = [0.4, 0.6] @ unit_rows(vectors.loc[[f"{first}ами", second]])
    assert cosines(model.transform(nouns.reindex([word])), [expected])[0] > 0.98

    nouns.iloc[-20:] = known[::-1]  # Now words only happen to look like compounds.
    assert model.fit(nouns).transform(nouns.reindex([word])).isna().all(axis=None)
