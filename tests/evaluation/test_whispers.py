import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.linalg import block_diag
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.utils.estimator_checks import parametrize_with_checks

from skground.evaluation import ChineseWhispers


@parametrize_with_checks([ChineseWhispers(), ChineseWhispers(threshold=0.5)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def cluster(X, seed=0, **params):
    return ChineseWhispers(random_state=seed, **params).fit_predict(X)


@given(st.integers(0, 1000), st.integers(1, 40), st.booleans())
def test_every_node_ends_in_its_heaviest_cluster(seed, n, tied):
    rng = np.random.default_rng(seed)
    given_graph = (rng.random((n, n)) < 0.1) * (1 if tied else rng.random((n, n)))
    model = ChineseWhispers(affinity="precomputed", random_state=seed).fit(given_graph)
    graph = (given_graph + given_graph.T) * (1 - np.eye(n))
    votes = graph @ np.eye(model.n_clusters_)[model.labels_]
    np.testing.assert_allclose(votes[range(n), model.labels_], votes.max(axis=1))
    assert model.n_iter_ < model.max_iter


def test_a_light_bridge_does_not_join_two_cliques():
    graph = block_diag(np.ones((5, 5)), np.ones((4, 4)), 0)
    graph[4, 5] = 0.9
    for seed in range(10):
        labels = cluster(sparse.csr_array(graph), seed, affinity="precomputed")
        assert adjusted_rand_score(labels, [0] * 5 + [1] * 4 + [2]) == 1


def test_ties_fall_either_way():
    graph = block_diag(np.full((3, 3), 5.0), np.full((3, 3), 5.0), 0)
    graph[6, [0, 3]] = 1
    runs = [cluster(graph, seed, affinity="precomputed") for seed in range(40)]
    assert 10 < sum(labels[6] == labels[0] for labels in runs) < 30


def test_threshold_means_the_same_on_vectors_and_on_their_graph():
    X = np.random.default_rng(0).normal(size=(60, 4))
    graph = np.tril(cosine_similarity(X).clip(0))
    labels = cluster(X, threshold=0.8)
    np.testing.assert_array_equal(labels, cluster(graph, threshold=0.8, affinity="precomputed"))
    np.testing.assert_array_equal(labels, cluster(sparse.csr_array(X), threshold=0.8))
    assert labels.max() > cluster(X, threshold=0.3).max()


@pytest.mark.parametrize("params", [{}, {"threshold": 0}])
def test_zero_and_opposite_vectors_stay_alone(params):
    labels = cluster([[1, 0], [2, 0.1], [0, 0], [0, 0], [-1, 0]], **params)
    assert adjusted_rand_score(labels, [0, 0, 1, 2, 3]) == 1


def test_memory_stays_far_below_a_full_matrix():
    X = np.random.default_rng(0).normal(size=(8000, 4))
    tracemalloc.start()
    cluster(X, max_iter=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(X) ** 2 / 8


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"n_neighbors": 0}, np.eye(2), "n_neighbors"),
        ({"max_iter": 0}, np.eye(2), "max_iter"),
        ({"threshold": 40}, np.eye(2), r"threshold must be a number in \[0, 1\]"),
        ({"threshold": np.nan}, np.eye(2), r"threshold must be a number in \[0, 1\]"),
        ({"affinity": "rbf"}, np.eye(2), "affinity"),
        ({"affinity": "precomputed"}, np.ones((2, 3)), "square"),
        ({"affinity": "precomputed"}, -np.eye(2), "Negative"),
    ],
)
def test_bad_input(params, X, message):
    with pytest.raises(ValueError, match=message):
        cluster(X, **params)
