"""Chinese Whispers clustering."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_non_negative, validate_data

from skground.checks import check_choice, check_count, check_number
from skground.graph import neighbour_graph, pairs_above


@dataclass(eq=False, repr=False)
class ChineseWhispers(ClusterMixin, BaseEstimator):
    """Cluster a graph by Chinese Whispers (Biemann 2006), which finds the number of clusters.

    Each node starts in a cluster of its own. In random order, each then joins the cluster to
    which its edges weigh most, until none moves. Edge weights are cosines, and only positive
    ones make an edge, so a vector of zeros stays alone.

    Parameters
    ----------
    n_neighbors : int, default=7
        Link each row to this many nearest rows. An edge that both ends choose counts twice. Above
        100,000 rows they are approximate; see :func:`skground.graph.neighbour_graph`.
    threshold : float, optional
        Instead, link all rows whose cosine is at least this, as Silberer and Lapata (2014) do.
        See :func:`tune_threshold`. More than 25 million such pairs is an error.
    affinity : {"cosine", "precomputed"}, default="cosine"
        With "precomputed", ``X`` is the graph: a square matrix of non-negative weights, dense or
        sparse. Its diagonal is ignored, ``threshold`` drops lighter entries, an edge weighs the
        sum of its two directions, and ``n_neighbors`` is not used.
    max_iter : int, default=100
        The most passes over the nodes.
    random_state : int, RandomState or None, default=None
        Sets the order of the nodes, and breaks ties.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, counted from 0.
    n_clusters_ : int
    n_iter_ : int
        The passes made.

    Examples
    --------
    >>> X = [[1, 0], [9, 1], [0, 1], [1, 9]]
    >>> ChineseWhispers(threshold=0.8, random_state=0).fit_predict(X)
    array([0, 0, 1, 1])
    """

    n_neighbors: int = 7
    _: KW_ONLY
    threshold: float | None = None
    affinity: str = "cosine"
    max_iter: int = 100
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of ``X``, which may be sparse. ``y`` is ignored."""
        self._check_parameters()
        X = validate_data(self, X, accept_sparse="csr")
        edges = self._given_edges(X) if self.affinity == "precomputed" else self._cosine_edges(X)
        rng = check_random_state(self.random_state)
        # A trace of noise breaks ties at random but for good, so that the labels settle.
        edges.data = edges.data * rng.uniform(1, 1 + 1e-9, edges.nnz)
        labels, self.n_iter_ = _whisper(edges + edges.T, self.max_iter, rng)
        clusters, self.labels_ = np.unique(labels, return_inverse=True)
        self.n_clusters_ = len(clusters)
        return self

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_count("max_iter", self.max_iter)
        check_choice("affinity", self.affinity, ("cosine", "precomputed"))
        if self.threshold is not None:
            check_number(
                "threshold", self.threshold, high=1 if self.affinity == "cosine" else np.inf
            )

    def _cosine_edges(self, X: Any) -> sparse.csr_array:
        if self.threshold is not None:
            return pairs_above(X, max(self.threshold, float(np.finfo(np.float32).tiny)))
        indices, cosines = neighbour_graph(X, self.n_neighbors)
        n, k = indices.shape
        starts = np.arange(n + 1) * k
        return sparse.csr_array((cosines.clip(0).ravel(), indices.ravel(), starts), shape=(n, n))

    def _given_edges(self, X: Any) -> sparse.csr_array:
        check_non_negative(X, "ChineseWhispers(affinity='precomputed')")
        if X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed graph must be square, got the shape {X.shape}.")
        edges = sparse.coo_array(X, dtype=np.float64)
        keep = (edges.row != edges.col) & (edges.data >= (self.threshold or 0))
        return sparse.csr_array((edges.data[keep], (edges.row[keep], edges.col[keep])), X.shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags


def _whisper(
    graph: sparse.csr_array, max_iter: int, rng: np.random.RandomState
) -> tuple[list[int], int]:
    """Each node's label, and the passes made.

    A node sees the moves before it at once, so this is a loop. It skips the nodes that no
    neighbour's move can have swayed, which is most of them after two passes.
    """
    edges = list(starmap(range, pairwise(graph.indptr.tolist())))
    targets, weights = graph.indices.data, graph.data.data  # Buffers index faster than arrays.
    labels, stale, n_iter = list(range(len(edges))), [True] * len(edges), 0
    while n_iter < max_iter and any(stale):
        n_iter += 1
        for node in rng.permutation(len(edges)).tolist():
            if not stale[node]:
                continue
            stale[node] = False
            votes: dict[int, float] = {}
            winner, most = labels[node], 0.0
            for edge in edges[node]:
                label, vote = labels[targets[edge]], weights[edge]
                if label in votes:
                    vote += votes[label]
                votes[label] = vote
                if vote > most:
                    winner, most = label, vote
            if winner != labels[node]:
                labels[node] = winner
                for neighbour in targets[edges[node].start : edges[node].stop]:
                    if labels[neighbour] != winner:
                        stale[neighbour] = True
    return labels, n_iter
