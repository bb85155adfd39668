"""The prior over a network's labels: its features, mean-field inference and its estimation.

A tie's label is 0 or 1. The six weights are the bias of label 1, its weight for mutual friends,
and one for each kind of triad, which has 0, 1, 2 or 3 ties with label 1.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from skground_social._graph import Graph

N_WEIGHTS = 6


class Block(NamedTuple):
    """Ties that share no triad, and so can be updated at once."""

    ties: np.ndarray
    owners: np.ndarray  # for each of their triads, the position of its tie in `ties`
    others: np.ndarray  # and its other two ties


class Prior:
    """The prior on one graph."""

    def __init__(self, graph: Graph):
        self.graph = graph
        owners, others = graph.sides()
        self.everything = Block(np.arange(len(graph)), owners, others)
        sets = graph.independent_sets()
        self.blocks = []
        for number in range(sets.max() + 1):
            ties, sides = np.flatnonzero(sets == number), sets[owners] == number
            self.blocks.append(Block(ties, np.searchsorted(ties, owners[sides]), others[sides]))

    def features(self, q: np.ndarray, block: Block | None = None) -> np.ndarray:
        """How each feature changes as a tie goes from 0 to 1, if others are 1 with chance ``q``."""
        ties, owners, others = block or self.everything
        a, b = q[others].T
        none, one, two = (
            np.bincount(owners, chance, len(ties))
            for chance in ((1 - a) * (1 - b), a + b - 2 * a * b, a * b)
        )
        mutual = self.graph.mutual_friends[ties]
        return np.column_stack([np.ones(len(ties)), mutual, -none, none - one, one - two, two])

    def sweep(self, q: np.ndarray, evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Update each tie once. This is coordinate ascent, so it cannot oscillate."""
        q = q.copy()
        for block in self.blocks:
            q[block.ties] = expit(evidence[block.ties] + self.features(q, block) @ weights)
        return q

    def mean_field(
        self, evidence: np.ndarray, weights: np.ndarray, tol: float, max_iter: int
    ) -> tuple[np.ndarray, bool]:
        """Each tie's chance of label 1, given its terms' log-odds; and whether it settled."""
        q = expit(evidence)
        for _ in range(max_iter):
            q, earlier = self.sweep(q, evidence, weights), q
            if np.abs(q - earlier).max() < tol:
                return q, True
        return q, False


def estimate_weights(features: np.ndarray, q: np.ndarray, penalty: float) -> np.ndarray:
    """The weights, by noise-contrastive estimation, from ties that are 1 with chance ``q``.

    A noise network is the data with one tie's label redrawn at the overall rate. A classifier
    tells the two apart by log P(y) - log P_noise(y), so the prior's normaliser cancels. Only
    draws that change the label matter, so the sum over all draws is exact and short.
    """
    rate = label_rate(q)
    chances = np.concatenate([q * (1 - rate), (1 - q) * rate]).clip(min=1e-12)
    weights = chances / penalty  # As scikit-learn's versions name the penalty differently.
    classifier = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    classifier.fit(np.tile(features[:, 1:], (2, 1)), np.repeat([1, 0], len(q)), weights)
    return np.concatenate([classifier.intercept_ + logit(rate), classifier.coef_[0]])


def label_rate(q: np.ndarray) -> float:
    """The share of label 1, smoothed so that it is never 0 or 1."""
    return (q.sum() + 1) / (len(q) + 2)


def bias_only(q: np.ndarray) -> np.ndarray:
    """The weights of a prior that ignores the network."""
    return np.array([logit(label_rate(q))] + [0.0] * (N_WEIGHTS - 1))


def swap_labels(weights: np.ndarray) -> np.ndarray:
    """The same prior, with labels 0 and 1 exchanged."""
    return np.concatenate([-weights[:2], weights[:1:-1]])
