"""The models' sums and gradients, against brute force."""

import os
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from skground.datasets import fetch_wetlab
from skground_video import InstructionAligner, _discriminative, _generative
from skground_video._problems import Numbering, prior_jumps

SMALL = [
    {
        "sentences": [["cup", "milk", "spoon", "jug"], [], ["milk", "pan"]],
        "segments": [[1], [1, 2], [], [1]],
    }
]


def test_latent_emissions_and_counts_sum_over_every_set_of_visible_nouns():
    aligner = InstructionAligner("latent_hmm", alpha=0.01, max_iter=2).fit(SMALL)
    (problem,), random = aligner._read(SMALL), np.random.default_rng(0)
    recording = problem.recording
    visible = random.uniform(0.1, 0.9, len(recording.nouns) + 1)
    model = _generative._Emissions(aligner.parameters_ | {"visible": visible}, problem)
    posterior = random.dirichlet(np.ones(3), 4)
    np.testing.assert_allclose(model.table.sum(axis=1), 1)

    scores, pairs, seen = np.zeros((4, 3)), np.zeros_like(model.table), np.zeros(len(visible) - 1)
    for segment, sentence in np.ndindex(4, 3):
        nouns = np.flatnonzero(recording.has_noun[sentence])
        for thing in np.flatnonzero(recording.has_object[recording.sets[segment]]):
            total, picked, shown = 0, np.zeros_like(seen), np.zeros_like(seen)
            for mask in product([False, True], repeat=len(nouns)):
                on = nouns[np.array(mask, bool)]
                chance = np.where(mask, visible[nouns], 1 - visible[nouns]).prod() / (len(on) + 1)
                joint = chance * (model.background[thing] + model.table[on, thing].sum())
                total += joint
                shown[on] += joint
                picked[on] += chance * model.table[on, thing]
            scores[segment, sentence] += np.log(total)
            pairs[:, thing] += posterior[segment, sentence] * picked / total
            seen += posterior[segment, sentence] * shown / total
    np.testing.assert_allclose(model.scores, scores)
    np.testing.assert_allclose(model.counts(posterior)[0], pairs)
    np.testing.assert_allclose(model.counts(posterior)[1], seen)


@pytest.mark.parametrize("model", ["hmm", "latent_hmm", "crf"])
def test_the_objective_never_falls(planted, model):
    objective = InstructionAligner(model, max_iter=12).fit(planted[0][:8]).objective_
    assert np.diff(objective).min() > -1e-8
    assert objective[-1] > objective[0] + 1


def test_the_latent_model_learns_which_nouns_go_unseen(planted):
    X = [r | {"sentences": [f"{s} Wait a minute." for s in r["sentences"]]} for r in planted[0]]
    aligner = InstructionAligner("latent_hmm", diagonal=3).fit(X)
    visible = dict(zip(aligner.nouns_, aligner.parameters_["visible"], strict=False))
    assert visible["minute"] < 0.5 < min(visible[f"noun{i}"] for i in range(8))


@pytest.mark.parametrize("model", ["crf", "svm"])
def test_the_loss_matches_brute_force_and_the_gradient_its_slope(model):
    (problem,) = InstructionAligner(model, max_iter=1, repeats=1).fit(SMALL)._read(SMALL)
    start = {"jumps": prior_jumps(2), "diagonal": np.ones(1)}
    weights = _discriminative.Weights(Numbering.learn([problem.recording]), start)
    flat = np.random.default_rng(1).normal(size=len(weights.start))
    parameters, gradient = weights.parts(flat), np.zeros_like(flat)
    name = "add_crf_gradient" if model == "crf" else "add_ranking_gradient"

    def loss_at(point, slope=None):
        target = weights.parts(np.zeros_like(point) if slope is None else slope)
        return getattr(_discriminative, name)(weights.parts(point), problem, target)

    by_set, true = _discriminative._set_scores(parameters, problem), problem.recording.sets
    forced, full = {}, []
    for path in combinations_with_replacement(range(3), 4):
        moves = np.diff([-1, *path, 3])
        if moves.max() <= 2:
            prior = parameters["jumps"][problem.jump_kinds, moves].sum()
            prior -= parameters["diagonal"][0] * problem.distances[range(4), path].sum()
            forced[path] = prior + by_set[true, path].sum()
            full += [prior + by_set[sets, path].sum() for sets in product(range(3), repeat=4)]
    best = max(forced, key=forced.get)
    hinges = np.maximum(0, 1 + by_set[true][:, best] - by_set[true, best]).mean(axis=0).sum()
    likelihood = logsumexp([*forced.values()]) - logsumexp(full)
    assert loss_at(flat, gradient) == pytest.approx(-likelihood if model == "crf" else hinges)
    np.testing.assert_allclose(gradient, approx_fprime(flat, loss_at, 1e-7), atol=1e-5)


@pytest.mark.parametrize(("tracks", "least"), [("hand", 80), ("automatic", 62)])
@pytest.mark.parametrize("model", ["crf", "perceptron", "svm"])
def test_the_models_learn_on_their_authors_recordings(model, tracks, least):
    if not Path(os.environ.get("SKGROUND_DATA", "no data"), "wetlab").is_dir():
        pytest.skip("needs the wetlab recordings: set SKGROUND_DATA to the folder of public data")
    X = fetch_wetlab(tracks)
    aligner = InstructionAligner(model, random_state=0).fit(X)
    assert 100 * aligner.score(X, [each["steps"] for each in X]) > least
