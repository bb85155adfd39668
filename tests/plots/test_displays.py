from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from scipy.spatial.distance import cdist

from skground import BimodalSAE, Pipeline, Views, make_fusion
from skground.comparison import compare_fusions, split_gold
from skground.evaluation import categorization, similarity, similarity_matrix
from skground.plots import (
    ComparisonDisplay,
    OddOneOutDisplay,
    RSADisplay,
    SimilarityDisplay,
    TrainingCurveDisplay,
    WordMapDisplay,
)

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")


def assert_apart(texts):
    boxes = [text.get_window_extent() for text in texts]
    assert boxes
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def drawn_labels(display):
    display.figure_.canvas.draw()
    return display.labels_.shown


def test_similarity_draws_each_pair_on_the_given_axes(vectors, pairs):
    ax = pyplot.subplots()[1]
    display = SimilarityDisplay.from_vectors(vectors, pairs, name="$a^$", ax=ax, c="red")
    result = similarity(vectors, pairs)
    assert display.ax_ is ax
    assert display.scatter_.get_offsets().T.tolist() == [[*result.ratings], [*result.cosines]]
    assert ax.get_title() == f"$a^$\nρ = {result.rho:.3f}, on 300 of 300 pairs"
    ratings, medians = display.line_.get_data()
    assert medians[ratings < 2.8].max() < 0.3 < 0.7 < medians[ratings > 3.2].min()
    display.figure_.canvas.draw()  # As TeX, the title and the rating's name would raise.


def test_few_pairs_have_no_line(vectors, pairs):
    assert SimilarityDisplay.from_vectors(vectors, pairs[:20]).line_ is None


def test_comparison_draws_scores_and_intervals_in_order(vectors, pairs):
    results = {"all": similarity(vectors, pairs), "$b^$": similarity(vectors.iloc[:, 2:], pairs)}
    display = ComparisonDisplay.from_results(results, chosen="$b^$")
    display.figure_.canvas.draw()
    assert display.scatter_.get_offsets()[:, 0].tolist() == [r.rho for r in results.values()]
    drawn = [tuple(segment[:, 0]) for segment in display.intervals_.get_segments()]
    assert drawn == [r.interval for r in results.values()]
    labels = [(t.get_text(), t.get_fontweight()) for t in display.ax_.get_yticklabels()]
    assert labels == [("all", "normal"), ("$b^$", "bold")]


def test_many_long_names_stay_apart_and_close_scores_stay_close():
    name = "sae n_components=256 text_mask=0.{} visual_mask=0.5 learning_rate=0.001".format
    display = ComparisonDisplay({name(k): 0.5 + k / 1e4 for k in range(20)}).plot()
    display.figure_.canvas.draw()
    labels = display.ax_.get_yticklabels()
    assert_apart(labels)
    assert labels[7].get_text().split() == name(7).split()
    assert np.ptp(display.ax_.get_xlim()) == pytest.approx(0.1)


def test_rho_and_f_are_not_mixed(vectors, pairs, categories):
    results = {"a": similarity(vectors, pairs), "b": categorization(vectors, categories)}
    with pytest.raises(ValueError, match="one kind"):
        ComparisonDisplay.from_results(results)


def test_training_curves_come_from_inside_a_search(vectors):
    model = BimodalSAE(
        3, text_layers=(4,), pretrain_epochs=2, finetune_epochs=3, early_stopping=True
    )
    search = SimpleNamespace(best_estimator_=Pipeline([("fusion", model)]).fit(vectors, vectors))
    display = TrainingCurveDisplay.from_estimator(search)
    assert [ax.get_title() for ax in display.axes_] == list(model.history_)
    for key in ("train_loss", "valid_loss"):
        losses = [epoch[key] for epoch in model.history_["fine-tuning"]]
        assert display.lines_["fine-tuning"][key].get_ydata().tolist() == losses
    with pytest.raises(ValueError, match="one Axes for each"):
        display.plot(pyplot.subplots()[1])


def test_rho_has_its_own_axis():
    display = TrainingCurveDisplay({"top": [{"train_loss": 400.0, "rho": 0.5}]}).plot()
    assert display.lines_["top"]["rho"].axes.get_ylim()[1] < 1


def test_a_model_without_history(vectors):
    with pytest.raises(ValueError, match="needs a fitted autoencoder"):
        TrainingCurveDisplay.from_estimator(make_fusion("concat").fit(vectors, vectors))


def test_the_map_finds_the_groups_and_keeps_them_together(vectors, categories):
    display = WordMapDisplay.from_vectors(vectors)
    assert (pd.crosstab(display.clusters, categories) > 0).to_numpy().sum() == 4
    assert len(set(display.colours_.values())) == 4
    nearest = cdist(display.points, display.points).argsort(axis=1)[:, 1]
    assert categories.iloc[nearest].tolist() == categories.tolist()


def test_given_clusters_choose_the_words(vectors, odd_words):
    vectors.loc["word0"] = np.nan
    clusters = dict.fromkeys([*odd_words, "word0", "unknown"], "odd")
    assert WordMapDisplay.from_vectors(vectors, clusters).points.index.tolist() == odd_words


def test_labels_are_the_words_as_written(odd_words):
    points = pd.DataFrame({"x": range(9), "y": range(9)}, [*odd_words, "a\x00\n"])
    labels = drawn_labels(WordMapDisplay(points, [0] * 9).plot())
    assert {text.get_text() for text in labels} == {*odd_words, r"a\x00\n"}


@settings(max_examples=8)
@given(st.integers(2, 120), st.floats(2, 9), st.integers(0, 99))
def test_labels_never_overlap_at_any_size(n_words, inches, seed):
    rng = np.random.default_rng(seed)
    words = ["W" * length for length in rng.integers(1, 12, n_words)]
    points = pd.DataFrame(rng.normal(size=(n_words, 2)) ** 3, words)
    display = WordMapDisplay(points, rng.integers(5, size=n_words)).plot()
    display.figure_.set_size_inches(inches, 4)
    assert_apart(drawn_labels(display))
    pyplot.close(display.figure_)


def test_a_large_vocabulary_is_sampled_and_says_so():
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 5))).rename("w{}".format)
    display = WordMapDisplay.from_vectors(vectors, max_words=100, max_labels=20)
    assert display.ax_.get_title() == "A sample: 100 of 50,000 words"
    assert (len(display.points), len(drawn_labels(display))) == (100, 20)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("values", [np.eye(2), np.ones((20, 3)), np.zeros((3, 3)), [[1], [-1]]])
def test_degenerate_vectors_still_give_a_map(values):
    display = WordMapDisplay.from_vectors(pd.DataFrame(values))
    assert np.isfinite(display.points.to_numpy()).all()
    assert drawn_labels(display)


def test_a_comparison_of_fusions_shows_its_held_out_scores(vectors, pairs):
    views = Views(text=vectors, visual=vectors.iloc[:, ::-1] ** 2)
    halves = split_gold(pairs, vectors.index)
    comparison = compare_fusions(views, {"svd": make_fusion("svd")}, *halves)
    display = ComparisonDisplay.from_comparison(comparison)
    held_out = [similarity(entry.vectors, halves[1]).rho for entry in comparison.entries.values()]
    assert display.scatter_.get_offsets()[:, 0].tolist() == pytest.approx(held_out)
    assert display.chosen == "svd"


def test_a_comparison_takes_the_nested_results_of_a_report(vectors, pairs):
    good, poor = (similarity(each, pairs) for each in (vectors, vectors.iloc[:, 3:]))
    display = ComparisonDisplay.from_results({"a": {"x": good}, "b": {"x": poor}}, chosen="b")
    assert display.scores == {"a": good.rho, "b": poor.rho}
    display = ComparisonDisplay.from_results({"a": {"x": good, "y": poor}, "b": {"x": poor}})
    assert list(display.scores) == ["a, x", "b, x", "a, y"]


def test_a_perfect_model_mirrors_peoples_matrix(vectors, categories):
    display = RSADisplay.from_vectors(vectors, 1 - similarity_matrix(vectors), name="$m^$")
    cells = display.image_.get_array().filled(0)
    np.testing.assert_allclose(cells, cells.T, atol=0.2)
    assert (np.diff(categories[display.words_].factorize()[0]) != 0).sum() == 3
    display.figure_.canvas.draw()


def test_agreement_rises_with_the_margin(vectors):
    rows = np.random.default_rng(0).integers(60, size=(300, 3))
    triplets = pd.DataFrame(vectors.index.to_numpy()[rows], columns=list("abc"))
    triplets[["odd_a", "odd_b", "odd_c"]] = 0.01 + (
        rows[:, [1, 0, 0]] % 4 == rows[:, [2, 2, 1]] % 4
    )
    margins, agreement = OddOneOutDisplay.from_vectors(vectors, triplets).line_.get_data()
    assert (np.diff(margins) > 0).all()
    assert agreement[0] < 0.4 < 0.9 < agreement[-1]
