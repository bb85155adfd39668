"""Pull each word towards its own nearest neighbours."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from skground.checks import check_count
from skground.graph import nearest_neighbours, neighbour_graph
from skground_lexicon._smoothing import GraphRefiner, link_matrix


@dataclass(eq=False, repr=False)
class Neighbours(GraphRefiner):
    """Smooth word vectors over their own nearest-neighbour graph.

    Each round sets ``qᵢ = (αᵢ·rᵢ + Σⱼ βᵢⱼ·qⱼ) / (αᵢ + Σⱼ βᵢⱼ)``, as in retrofitting, where ``j``
    runs over the fitted words with the largest cosines to word ``i``'s input vector ``rᵢ``.

    A row's result does not depend on the other rows given to ``transform``. A new word links to
    its nearest fitted words. Rows of NaN or of zeros have no neighbours.

    Parameters
    ----------
    n_neighbours : int, default=10
        The links from each word, if there are that many other words. Above 100,000 words they are
        approximate; see :func:`skground.graph.neighbour_graph`.
    alpha : float, default=1.0
        The weight of a word's own vector.
    beta : float, optional
        The weight of each link. By default, 1 over the number of the word's neighbours.
    n_iter : int, default=10
        The number of rounds.
    normalize : bool, default=True
        Scale the input rows to unit length first.

    Attributes
    ----------
    words_ : ndarray of shape (n_words,)
        The fitted words.
    vectors_ : ndarray of shape (n_words, n_features)
        Their input vectors.
    links_ : csr_array of bool, of shape (n_words, n_words)
        Row ``i`` marks the neighbours of word ``i``.
    anchors_ : ndarray of shape (n_words, n_features)
        The fitted words' vectors before the last round.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1.0, 0.0], [0.6, 0.8], [-1.0, 0.0]], ["cat", "dog", "tax"])
    >>> Neighbours(1, n_iter=1).fit_transform(vectors).loc["cat"].to_numpy()
    array([0.8, 0.4], dtype=float32)
    """

    n_neighbours: int = 10
    _: KW_ONLY
    alpha: float = 1.0
    beta: float | None = None
    n_iter: int = 10
    normalize: bool = True

    def _fit_links(self, own: np.ndarray) -> sparse.csr_array:
        check_count("n_neighbours", self.n_neighbours)
        self.vectors_ = own.copy()
        usable = _with_direction(own)
        found, _ = neighbour_graph(own[usable], self.n_neighbours)
        rows = np.repeat(usable, found.shape[1])
        return link_matrix(rows, usable[found].ravel(), (len(own), len(own)))

    def _keeps_links(self, own: np.ndarray, positions: np.ndarray) -> np.ndarray:
        # A fitted word that comes with another vector, from another picture say, searches anew.
        fitted = self.vectors_[positions]
        same = np.abs(own - fitted).max(axis=1) <= 1e-5 * np.abs(fitted).max(axis=1)
        return (positions >= 0) & same

    def _new_links(
        self, words: pd.Index, own: np.ndarray, positions: np.ndarray
    ) -> sparse.csr_array:
        asking, usable = _with_direction(own), _with_direction(self.vectors_)
        found, _ = nearest_neighbours(own[asking], self.vectors_[usable], self.n_neighbours + 1)
        found = usable[found]
        kept = found != positions[asking, None]
        kept &= kept.cumsum(axis=1) <= self.n_neighbours
        rows = np.repeat(asking, kept.sum(axis=1))
        return link_matrix(rows, found[kept], (len(own), len(self.vectors_)))


def _with_direction(vectors: np.ndarray) -> np.ndarray:
    return np.flatnonzero((np.abs(vectors) > 0).any(axis=1))
