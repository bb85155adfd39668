from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.preprocessing import normalize

from skground import datasets
from skground.evaluation import most_similar, rsa

pytestmark = [pytest.mark.usefixtures("data_dir"), pytest.mark.filterwarnings("error::UserWarning")]


@pytest.fixture(scope="module")
def mcrae(data_dir):
    return datasets.fetch_mcrae()


@pytest.fixture(scope="module")
def rated(data_dir):
    return datasets.fetch_silberer2014()


def unordered(pairs):
    plain = pairs[["word1", "word2"]].replace(r"_\(.*", "", regex=True)
    return {frozenset(pair) for pair in plain.to_numpy()}


@pytest.mark.parametrize(
    ("fetch", "n_pairs", "top"),
    [
        (datasets.fetch_men, 3000, 50),
        (datasets.fetch_wordsim353, 353, 10),
        (datasets.fetch_simlex999, 999, 10),
        (datasets.fetch_mc30, 30, 4),
        (datasets.fetch_rg65, 65, 4),
        (datasets.fetch_rare_words, 2034, 10),
    ],
)
def test_rating_sets(fetch, n_pairs, top):
    pairs = fetch()
    assert list(pairs) == ["word1", "word2", "similarity"]
    assert len(pairs) == n_pairs
    assert pairs["similarity"].between(0, top).all()
    assert pairs["similarity"].max() > 0.9 * top


def test_men_is_split_and_has_no_suffixes():
    assert [len(datasets.fetch_men(part)) for part in ("dev", "test")] == [2000, 1000]
    assert all(word.isalpha() for pair in unordered(datasets.fetch_men()) for word in pair)


def test_all_rated_pairs_join_every_input(rated, mcrae):
    assert list(rated) == ["word1", "word2", "semantic", "visual"]
    assert len(rated) == 7576
    nouns = {*rated["word1"], *rated["word2"]}
    assert {"bat_(animal)", "bat_(baseball)", "mink", "mink_(coat)"} <= nouns
    assert nouns <= set(mcrae.text.index)
    assert nouns <= set(datasets.fetch_visa().index)
    assert nouns == set(datasets.fetch_word_vectors(nouns).index)


@pytest.mark.parametrize(
    ("views", "semantic", "visual"),
    [(["text"], 0.714, 0.582), (["visual"], 0.486, 0.521), (["text", "visual"], 0.675, 0.623)],
)
def test_plain_cosines_on_mcrae(mcrae, rated, views, semantic, visual):
    # Five features are visual for some nouns only; each counts as one column here.
    features = pd.concat([mcrae[view].T for view in views]).groupby(level=0).sum().T
    vectors = normalize(features.to_numpy(float))
    first, second = (mcrae.text.index.get_indexer(rated[word]) for word in ("word1", "word2"))
    cosines = (vectors @ vectors.T)[first, second]
    rhos = [spearmanr(cosines, rated[rating]).statistic for rating in ("semantic", "visual")]
    assert rhos == pytest.approx([semantic, visual], abs=0.0005)


def test_mcrae(mcrae):
    assert len(mcrae.text) == 541
    assert mcrae.text.index.equals(mcrae.visual.index)
    assert list(mcrae.visual.index[mcrae.visual.sum(axis=1) == 0]) == ["cake", "toy"]


def test_visa(mcrae):
    visa = datasets.fetch_visa()
    # 461 if "belt" inherits has_pads and has_head-band from the "earmuffs" nested in it.
    assert visa.shape == (510, 459)
    assert visa.loc["belt", "has_buckle"] == 1
    assert set(visa.index) <= set(mcrae.text.index)
    assert set(np.unique(visa)) == {0, 1}
    rare = datasets.fetch_visa(min_nouns=1)[["has_pads", "has_head-band"]]
    assert rare.sum().tolist() == rare.loc["earmuffs"].tolist() == [1, 1]
    with pytest.raises(ValueError, match="leaves no attribute"):
        datasets.fetch_visa(min_nouns=511)


def test_categories(mcrae):
    battig, gold = datasets.fetch_battig(), datasets.fetch_fountain2010()
    everything = datasets.fetch_fountain2010(keep_battig=True)
    assert (len(battig), battig.nunique(), len(everything)) == (82, 10, 516)
    assert set(battig.index) <= set(mcrae.text.index)
    assert set(everything.index) - set(mcrae.text.index) == {"crane_(bird)", "pipe_(instrument)"}
    assert set(gold.index) == set(everything.index) - set(battig.index)
    assert list(everything[["banana", "rooster", "cap_(hat)"]]) == ["fruit", "bird", "clothing"]


def test_usf(mcrae, rated):
    usf = datasets.fetch_usf()
    assert len(usf) == 63_619
    assert usf["strength"].between(0, 1).all()
    among_nouns = unordered(usf[usf[["word1", "word2"]].isin(set(mcrae.text.index)).all(axis=1)])
    assert len(among_nouns) == 823
    also_rated = among_nouns & set(map(frozenset, rated[["word1", "word2"]].to_numpy()))
    # One more pair is rated as hose_(tubing), which is respelled.
    assert len(also_rated - {frozenset(["hose", "nylons"])}) == 288


def test_development_pairs_are_apart_from_the_rated_pairs(rated):
    development = datasets.fetch_development_pairs()
    for name, at_least in (("usf", 500), ("men", 1900)):
        assert len(development[name]) > at_least
        assert not unordered(development[name]) & unordered(rated)
    assert len(unordered(development["usf"])) == len(development["usf"])
    pd.testing.assert_frame_equal(development["rated"], rated[rated.index % 5 == 0])
    assert len(rated.drop(development["rated"].index)) == 6060


def test_word_vectors():
    assert datasets.fetch_word_vectors().shape == (1953, 300)
    glove = datasets.fetch_glove50()
    assert glove.shape == (150_000, 50)
    assert glove.index[0] == "the"


def test_photos(mcrae):
    photos = datasets.fetch_photos()
    assert photos.features.shape == (2717, 384)
    assert photos.features.index.nunique() == 349
    assert set(photos.features.index) <= set(mcrae.text.index)
    assert all(Path(path).is_file() for path in photos.paths)


def test_sentences_and_lexicons():
    assert len(datasets.fetch_wikipedia_sentences()) == 128_893
    assert datasets.fetch_lexicon_path("ppdb").is_file()
    assert datasets.fetch_lexicon_path("framenet").is_file()


def test_two_view_sets():
    mice, pages = datasets.fetch_nutrimouse(), datasets.fetch_wikipedia_crossmodal()
    assert (mice.gene.shape, mice.lipid.shape) == ((40, 120), (40, 21))
    assert (mice.diet.nunique(), mice.genotype.nunique()) == (5, 2)
    assert (pages.text.shape, pages.visual.shape) == ((2866, 10), (2866, 128))
    assert (pages.labels.nunique(), pages.labels.count(), pages.is_train.sum()) == (10, 2866, 2173)


def test_things_files_are_joined_by_concept():
    things, triplets = datasets.fetch_things(), datasets.fetch_things_triplets()
    assert things.categories.index.equals(things.visual.index)
    assert (
        most_similar(things.visual, "zebra", 5)
        .index.isin(things.categories.query("animal").index)
        .all()
    )
    assert triplets[["a", "b", "c"]].isin(set(things.visual.index)).all(axis=None)
    assert triplets[["odd_a", "odd_b", "odd_c"]].sum(axis=None) == 36_407


def test_imagenet21k_gives_a_word_the_rows_of_its_classes():
    visual = datasets.fetch_imagenet21k()
    assert (visual.index.nunique(), visual.shape[1]) == (15_668, 384)
    assert "leopard" in most_similar(visual.groupby(level=0).mean(), "cheetah", 5)


def test_the_german_sets_keep_their_capitals():
    sizes = {"gur65": 65, "gur350": 350, "zg222": 222, "simlex999": 999, "wordsim353": 350}
    for name, size in sizes.items():
        pairs = datasets.fetch_german_pairs(name)
        assert pairs.shape == (size, 3)
        assert name == "simlex999" or pairs["word1"].str.istitle().mean() > 0.4
    synonyms = datasets.fetch_openthesaurus()
    assert {"abdüsen", "fortfahren"} <= set(synonyms["abreisen"])


def test_sentences_analogies_and_the_matrix_have_their_published_sizes():
    assert [len(datasets.fetch_sst2(part)) for part in ("train", "dev", "test")] == [
        6920,
        872,
        1821,
    ]
    assert datasets.fetch_analogies().groupby("section").size().agg(["size", "sum"]).tolist() == [
        9,
        10_675,
    ]
    assert rsa(datasets.fetch_things().visual, datasets.fetch_things_matrix()).n_used == 48 * 47 / 2


@pytest.mark.parametrize(("tracks", "accuracy"), [("hand", 0.606), ("automatic", 0.508)])
def test_a_uniform_split_of_the_wetlab_recordings(tracks, accuracy):
    shares = [
        np.mean(
            np.arange(len(r["segments"])) * len(r["sentences"]) // len(r["segments"]) == r["steps"]
        )
        for r in datasets.fetch_wetlab(tracks)
    ]
    assert (len(shares), np.mean(shares)) == (6, pytest.approx(accuracy, abs=0.001))
