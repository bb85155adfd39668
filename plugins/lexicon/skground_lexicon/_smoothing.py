"""The solver that ``retrofit`` and ``neighbours`` share: average each word with its links."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from skground.base import BaseRefiner
from skground.checks import check_count, check_number
from skground.graph import unit_rows
from skground.utils import pack_words, unpack_words
from skground.words import find_words
from skground_lexicon._vocabulary import HasVocabulary


class GraphRefiner(HasVocabulary, BaseRefiner):
    """Smooth vectors over a graph of words, which a subclass supplies.

    ``fit`` runs every round but the last and keeps the result as ``anchors_``. ``transform`` runs
    the last round against them, so a fitted word comes out the same in any table.
    """

    alpha: float
    beta: float | None
    n_iter: int
    normalize: bool

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Link the words of ``X``, a table with one row a word. ``y`` is ignored."""
        check_number("alpha", self.alpha)
        if self.beta is not None:
            check_number("beta", self.beta)
        check_count("n_iter", self.n_iter)
        own = self._own_vectors(X)
        self.packed_words_ = pack_words(X.index)
        self.links_ = self._fit_links(own)
        self.anchors_ = self._solve(own, self.links_, own[:0], self.n_iter - 1)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Refine a table of fitted words, new words, or both."""
        own = self._own_vectors(X)
        known, words = unpack_words(self.packed_words_), X.index.astype(str)
        is_same = np.array_equal(known, words)
        positions = np.arange(len(words)) if is_same else find_words(known, words, exact=True)
        old = self._keeps_links(own, positions)
        if old.any():
            # A new word gets an empty row here, so this round leaves it as it is.
            links = self.links_[positions]
            links = _only(links, np.repeat(old, np.diff(links.indptr)))
            self._solve(own, links, self.anchors_, 1)
        if not old.all():
            new = own[~old]
            links = self._new_links(words[~old], new, positions[~old])
            own[~old] = self._solve(new, links, self.anchors_, self.n_iter)
        return pd.DataFrame(own, X.index, X.columns, copy=False)

    def _fit_links(self, own: np.ndarray) -> sparse.csr_array:
        """The links from each fitted word to the other fitted words."""
        raise NotImplementedError

    def _new_links(
        self, words: pd.Index, own: np.ndarray, positions: np.ndarray
    ) -> sparse.csr_array:
        """The links from these rows: to the fitted words, and in later columns to each other."""
        raise NotImplementedError

    def _keeps_links(self, own: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Which rows use the links that ``fit`` found for their word."""
        return positions >= 0

    def _own_vectors(self, X: pd.DataFrame) -> np.ndarray:
        own = np.array(X, order="C")
        if self.normalize:
            known = ~np.isnan(own[:, 0])
            own[known] = unit_rows(own[known])
        return own

    def _solve(
        self, own: np.ndarray, links: sparse.csr_array, fixed: np.ndarray, n_iter: int
    ) -> np.ndarray:
        """Run rounds on ``own``, in place. Links point into ``fixed``, and past it into ``own``."""
        moving = np.flatnonzero(np.diff(links.indptr))
        links = links[moving]
        links.resize(len(moving), len(fixed) + len(own))
        now = start = own[moving]
        present = ~np.isnan(np.concatenate([fixed[:, 0], own[:, 0]]))
        has_start = present[len(fixed) + moving]
        start[~has_start] = 0
        resting = np.ones(len(own), dtype=bool)
        resting[moving] = False
        stale = True
        for _ in range(n_iter):
            if stale:  # The weights change only while words without a vector are gaining one.
                hold, pull = self._weights(links @ present.astype(np.float64), has_start)
                weights = _only(links, present[links.indices]).astype(own.dtype)
                weights.data *= np.repeat(pull, np.diff(weights.indptr))
                to_own = weights[:, len(fixed) :]
                to_resting = _only(to_own, resting[to_own.indices])
                # Whatever does not move is summed once, not in every round.
                constant = hold.astype(own.dtype)[:, None] * start
                for part, table in [(weights[:, : len(fixed)], fixed), (to_resting, own)]:
                    if part.nnz:
                        constant += part @ table
                to_moving = to_own[:, moving]
                places = len(fixed) + moving
                is_new = (pull > 0) & ~present[places]
                gained = places[is_new]
                present[gained], stale = True, len(gained) > 0
            now = to_moving @ now
            now += constant
        now[~present[len(fixed) + moving]] = np.nan
        own[moving] = now
        return own

    def _weights(self, degrees: np.ndarray, has_start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's share for its own vector, and for each neighbour that has a vector."""
        beta = 1 / np.maximum(degrees, 1) if self.beta is None else self.beta
        alpha = self.alpha * has_start
        total = alpha + beta * degrees
        unmoved = (degrees == 0) | (total == 0)
        total[unmoved] = 1
        return np.where(unmoved, 1, alpha / total), np.where(unmoved, 0, beta / total)


def link_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix that marks each listed link once."""
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


def _only(matrix: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """A copy with only the marked ones of its stored entries."""
    matrix = matrix.copy()
    matrix.data *= kept
    matrix.eliminate_zeros()
    return matrix
