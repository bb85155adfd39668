"""Log-linear models of the objects given the sentences, with a hidden path (Naim et al. 2015).

The features are pairs of a noun and an object, and objects alone. The CRF also learns the jumps
and the diagonal. It compares the *forced* lattice, in which segments hold the objects that were
seen, with the *full* one, in which a segment may hold any set of objects of its recording.

The perceptron and the SVM keep to the best forced path, as in the paper's constrained decoding.
They rank each segment's objects above their *rivals*, the sets of objects of all its recording's
segments. The penalty draws weights to those they start from, since zeros prefer no path.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from skground.utils import slices
from skground_video._lattice import forward_backward, viterbi
from skground_video._problems import Numbering, Parameters, Problem

_CRF_PENALTY = 3.0
_SVM_PENALTY = 0.8
_SVM_DELAY = 10
_PERCEPTRON_STEP = 0.1
_WARM_UP_PASSES = 5
_BLOCK = 2**20


def emissions(parameters: Parameters, problem: Problem) -> np.ndarray:
    """The score of each segment's objects under each sentence, times the segment's weight."""
    scores = _set_scores(parameters, problem)
    if "is_ranking" in parameters:  # A ranking leaves each sentence's level open.
        scores -= logsumexp(scores, axis=0, b=_rival_shares(problem)[:, None])
    return problem.weights[:, None] * scores[problem.recording.sets]


def associations(parameters: Parameters, problem: Problem) -> np.ndarray:
    """The weight of each pair of the problem's nouns and objects."""
    return parameters["pairs"][problem.pairs]


class Weights:
    """One flat vector, and the named parts of it."""

    def __init__(self, numbering: Numbering, start: Parameters) -> None:
        sizes = {"pairs": len(numbering.pairs) + 1, "objects": len(numbering.objects) + 1}
        parts = {name: np.zeros(size) for name, size in sizes.items()} | start
        self.shapes = {name: part.shape for name, part in parts.items()}
        self.cuts = np.cumsum([part.size for part in parts.values()])[:-1]
        self.start = np.concatenate([part.ravel() for part in parts.values()])

    def parts(self, flat: np.ndarray) -> Parameters:
        """Views into ``flat``."""
        pieces = zip(self.shapes.items(), np.split(flat, self.cuts), strict=True)
        return {name: piece.reshape(shape) for (name, shape), piece in pieces}


def train_crf(
    problems: Sequence[Problem],
    weights: Weights,
    alpha: float,
    max_iter: int,
    report: Callable[[float], None],
) -> Parameters:
    """Maximise the penalised likelihood of the objects, summed over paths, by L-BFGS.

    A tracker's long false runs draw a start from zero into a poor optimum, which the perceptron's
    bounded steps avoid. But the perceptron commits to one path, and only other recordings can
    correct it. So its weights are the start if most objects occur in several recordings.
    """
    penalty, start = _CRF_PENALTY * alpha, weights.start.copy()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        moved = flat - weights.start
        slope = penalty * moved
        parameters, gradient = weights.parts(flat), weights.parts(slope)
        total = sum(add_crf_gradient(parameters, problem, gradient) for problem in problems)
        return total + penalty / 2 * moved @ moved, slope

    if np.median(np.bincount(np.concatenate([problem.objects for problem in problems]))) > 1:
        passes = train_online(problems, weights, "perceptron", alpha, np.random.RandomState(0))
        warm, _ = next(islice(passes, _WARM_UP_PASSES - 1, None))
        start = np.concatenate([warm[name].ravel() for name in weights.shapes])
    result = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": max_iter},
        callback=lambda intermediate_result: report(-intermediate_result.fun),
    )
    return weights.parts(result.x)


def train_online(
    problems: Sequence[Problem],
    weights: Weights,
    model: str,
    alpha: float,
    random: np.random.RandomState,
) -> Iterator[tuple[Parameters, float]]:
    """Yield, after each pass, the mean of the passes' weights and minus the pass's loss.

    The SVM has a penalty and a falling step. The perceptron has no penalty and a fixed step.
    """
    flat, mean, marker = weights.start.copy(), weights.start, {"is_ranking": np.ones(1)}
    parameters = weights.parts(flat) | marker
    for n_passes in count(1):
        step = _PERCEPTRON_STEP / alpha
        if model == "svm":
            shrinkage = 1 / (n_passes + _SVM_DELAY)
            step = shrinkage / (_SVM_PENALTY * alpha)
            flat -= shrinkage * (flat - weights.start)
        loss = sum(
            add_ranking_gradient(parameters, problems[index], parameters, -step)
            for index in random.permutation(len(problems))
        )
        mean = mean + (flat - mean) / n_passes
        yield weights.parts(mean) | marker, -loss


def add_crf_gradient(parameters: Parameters, problem: Problem, target: Parameters) -> float:
    """Add the slope of minus one recording's log likelihood to ``target``, and return that loss."""
    recording, weights = problem.recording, problem.weights[:, None]
    scores = _set_scores(parameters, problem)  # (sets, sentences)
    prior = -parameters["diagonal"] * problem.distances
    jumps, totals = parameters["jumps"][problem.jump_kinds], logsumexp(scores, axis=0)
    forced = forward_backward(prior + weights * scores[recording.sets], jumps)
    full = forward_backward(prior + weights * totals, jumps)
    expected = np.exp(scores - totals) * (weights * full.emissions).sum(axis=0)
    _add_slopes(problem, expected - recording.sum_by_set(weights * forced.emissions), target)
    target["jumps"] += problem.count_jumps(full.jumps - forced.jumps)
    target["diagonal"] += (problem.distances * (forced.emissions - full.emissions)).sum()
    return full.score - forced.score


def add_ranking_gradient(
    parameters: Parameters, problem: Problem, target: Parameters, scale: float = 1.0
) -> float:
    """Likewise, times ``scale``, for the mean over rivals of ``max(0, 1 + its score - own score)``.

    Against the best rival alone, a sentence with several sets of objects could never be right, and
    the weights would fall back to zero.
    """
    lattice = emissions(parameters, problem) - parameters["diagonal"] * problem.distances
    path = viterbi(lattice, parameters["jumps"][problem.jump_kinds])
    seen = problem.recording.sum_by_set(problem.weights[:, None] * path.emissions)
    scores, shares = _set_scores(parameters, problem), _rival_shares(problem)
    loss, slopes = 0.0, np.zeros_like(scores)
    for sentence in np.flatnonzero(seen.any(axis=0)):
        own = np.flatnonzero(seen[:, sentence])
        for part in slices(len(own), max(1, _BLOCK // len(scores))):
            gaps = 1 + scores[:, sentence] - scores[own[part], sentence, None]
            weights = (gaps >= 0) * shares * seen[own[part], sentence, None]
            slopes[:, sentence] += weights.sum(axis=0)
            slopes[own[part], sentence] -= weights.sum(axis=1)
            loss += np.vdot(weights, gaps)
    _add_slopes(problem, scale * slopes, target)
    return float(loss)


def _add_slopes(problem: Problem, by_set: np.ndarray, target: Parameters) -> None:
    objects = by_set.T @ problem.recording.has_object
    target["pairs"][problem.pairs] += _noun_features(problem).T @ objects
    target["objects"][problem.objects] += objects.sum(axis=0)


def _rival_shares(problem: Problem) -> np.ndarray:
    return problem.recording.sum_by_set(problem.weights) / problem.weights.sum()


def _set_scores(parameters: Parameters, problem: Problem) -> np.ndarray:
    by_object = _noun_features(problem) @ associations(parameters, problem)
    return problem.recording.has_object @ (by_object + parameters["objects"][problem.objects]).T


def _noun_features(problem: Problem) -> np.ndarray:
    """Rows of unit length, so that a long sentence does not learn faster than a short one."""
    has_noun = problem.recording.has_noun
    return has_noun / np.sqrt(has_noun.sum(axis=1, keepdims=True).clip(min=1))
