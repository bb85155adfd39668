"""Means and second moments of several views, read a block at a time."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skground.views import ABSENT, Views, blocks
from skground_baselines._linalg import TOLERANCE
from skground_baselines._spaces import Space


class Moments(NamedTuple):
    """Each view's mean, and the mean outer product of each pair of views, in the views' order."""

    means: dict[str, np.ndarray]
    products: dict[tuple[str, str], np.ndarray]

    def product(self, first: str, second: str) -> np.ndarray:
        """``E[x·yᵀ]``."""
        if (first, second) in self.products:
            return self.products[first, second]
        return self.products[second, first].T

    def covariance(self, first: str, second: str) -> np.ndarray:
        """``E[x·yᵀ] - E[x]·E[y]ᵀ``."""
        return self.product(first, second) - np.outer(self.means[first], self.means[second])

    def check_variation(self, name: str) -> None:
        """Raise if the view is the same in all rows."""
        squares, mean = self.products[name, name].trace(), self.means[name]
        if squares - mean @ mean <= TOLERANCE * squares:
            raise ValueError(f"View {name!r} does not vary in the rows that have every view.")


def complete_rows(X: Views) -> Views:
    """The rows that have every view."""
    complete = np.logical_and.reduce([view.present for _, view in X.items()])
    if (count := np.count_nonzero(complete)) < 2:
        raise ValueError(
            f"At least 2 rows must have all of the views {X.names}, but got {count} sample(s)."
        )
    return X if complete.all() else X[np.flatnonzero(complete)]


def moments(X: Views, spaces: dict[str, Space]) -> Moments:
    """Moments over the rows of ``X``, where a missing view counts as zeros.

    A word counts once, however many rows it has. A table row that repeats is read once a block.
    """
    pairs = [(name, name) for name in spaces] + list(combinations(spaces, 2))
    sums = {name: np.zeros(space.size) for name, space in spaces.items()}
    products = {(a, b): np.zeros((spaces[a].size, spaces[b].size)) for a, b in pairs}
    most_repeated = min((X[name] for name in spaces), key=lambda view: view.n_distinct)
    order = np.argsort(most_repeated.index, kind="stable")
    weights = X.row_weights()
    weights = (weights / weights.mean()).astype(np.float32)
    for block in blocks(len(X), max(space.size for space in spaces.values())):
        rows = order[block]
        parts = {n: _Part.read(X[n].index[rows], weights[rows], spaces[n]) for n in spaces}
        for name, part in parts.items():
            sums[name] += part.counts @ part.table
            products[name, name] += part.gram()
        for a, b in combinations(spaces, 2):
            products[a, b] += parts[a].cross(parts[b])
    for total in (*sums.values(), *products.values()):
        total /= len(X)
    return Moments(sums, products)


class _Part(NamedTuple):
    """One view of a block of rows: its distinct coordinates, and each row's place among them.

    ``weights`` are the rows', and ``counts`` their sum for each distinct row.
    """

    table: np.ndarray
    places: np.ndarray
    weights: np.ndarray
    counts: np.ndarray

    @classmethod
    def read(cls, table_rows: np.ndarray, weights: np.ndarray, space: Space) -> _Part:
        present = table_rows != ABSENT
        places = np.full(len(table_rows), ABSENT)
        distinct, places[present] = np.unique(table_rows[present], return_inverse=True)
        counts = np.bincount(places[present], weights[present])
        table = space.read(distinct) if len(distinct) else np.empty((0, space.size), np.float32)
        return cls(table, places, weights, counts.astype(np.float32))

    def gram(self) -> np.ndarray:
        weighted = self.table
        if (self.counts != 1).any():
            weighted = weighted * np.sqrt(self.counts)[:, None]
        return weighted.T @ weighted

    def cross(self, other: _Part) -> np.ndarray:
        if len(self.table) > len(other.table):
            return other.cross(self).T
        is_one_to_one = len(self.table) == len(self.places) and (self.weights == 1).all()
        if is_one_to_one and np.array_equal(self.places, other.places):
            return self.table.T @ other.table
        both = (self.places != ABSENT) & (other.places != ABSENT)
        links = sparse.csr_array(
            (self.weights[both], (self.places[both], other.places[both])),
            shape=(len(self.table), len(other.table)),
        )
        return self.table.T @ (links @ other.table)
