"""Turn word vectors towards some people's sense of similarity."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import rankdata
from sklearn.utils.extmath import randomized_svd

from skground.base import BaseRefiner
from skground.checks import check_number
from skground.evaluation import odd_one_out, similarity
from skground.graph import unit_rows
from skground.io import read_pairs, read_triplets
from skground.words import find_words

type Judgements = pd.DataFrame | str | os.PathLike[str] | None

_ALPHAS = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
_MAX_DIRECTIONS, _N_ITERATIONS, _N_FOLDS, _MIN_ITEMS = 100, 25, 3, 10
# People's choices among three pairs are a softmax of the cosines, times this.
_SHARPNESS = 6.0


class _Items(NamedTuple):
    """For each pair or triplet, its words' rows, and its rating's rank or its shares of votes."""

    rows: np.ndarray
    targets: np.ndarray

    def take(self, mask: np.ndarray) -> _Items:
        return _Items(self.rows[mask], self.targets[mask])


@dataclass(eq=False, repr=False)
class Align(BaseRefiner):
    """Learn a linear map under which cosines follow your own ratings or triplets.

    The map is ``x ↦ x + (x·B)·Δ·Bᵀ``, where ``B`` holds the judged words' leading directions. ``Δ``
    minimises ``loss + α‖Δ‖²``. For ratings, the loss is minus the correlation of the cosines with
    the ratings' ranks. For triplets, it is the cross-entropy of people's choices. The map moves
    every word, judged or not. Score it only on words that are in none of the judgements.

    Parameters
    ----------
    ratings : DataFrame or path, optional
        Rated pairs, as from :func:`skground.io.read_pairs`.
    rating : str, optional
        The rating column. The default is that of :func:`skground.evaluation.similarity`.
    triplets : DataFrame or path, optional
        In place of ``ratings``, as from :func:`skground.io.read_triplets`.
    alpha : float or "auto", default="auto"
        The penalty. "auto" takes the one that does best on held-out words, in three folds. If none
        beats the input there, the vectors stay as they are.

    Attributes
    ----------
    alpha_ : float
        Infinite if the vectors stay as they are.
    directions_, change_ : ndarray
        ``B`` and ``Δ``.

    Examples
    --------
    >>> vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4))).rename("w{}".format)
    >>> pairs = pd.MultiIndex.from_product([vectors.index] * 2).to_frame(False, ["word1", "word2"])
    >>> pairs["first"] = np.outer(vectors[0], vectors[0]).ravel()
    >>> aligned = Align(pairs).fit_transform(vectors)
    >>> similarity(vectors, pairs).rho < 0.7 < 0.9 < similarity(aligned, pairs).rho
    True
    """

    ratings: Judgements = None
    _: KW_ONLY
    rating: str | None = None
    triplets: Judgements = None
    alpha: float | str = "auto"

    def fit(self, X: pd.DataFrame, y: Any = None) -> Align:
        """Learn the map from the judgements about words that have a vector."""
        if self.alpha != "auto":
            check_number("alpha, if not 'auto',", self.alpha, strict=True)
        words, targets = self._judgements(X)
        if len(words) < _MIN_ITEMS:
            raise ValueError(
                f"Only {len(words)} judgements have vectors; align needs {_MIN_ITEMS}."
            )
        used, rows = np.unique(find_words(X.index, words.to_numpy().ravel()), return_inverse=True)
        items, unit = _Items(rows.reshape(words.shape), targets), unit_rows(X.take(used))
        self.directions_ = randomized_svd(unit, min(_MAX_DIRECTIONS, *unit.shape), random_state=0)[
            2
        ].T
        inside = unit @ self.directions_
        space = np.hstack([inside, unit - inside @ self.directions_.T]), inside.shape[1]
        self.alpha_ = _choose_alpha(*space, items) if isinstance(self.alpha, str) else self.alpha
        alphas = [alpha for alpha in _ALPHAS if alpha > self.alpha_] + [self.alpha_]
        *_, self.change_ = _path(*space, items, list(filter(np.isfinite, alphas)))
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """Apply the map. A row of NaN stays one."""
        x = X.to_numpy()
        return x + x @ self.directions_ @ (self.change_ @ self.directions_.T)

    def _judgements(self, X: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        if (self.ratings is None) == (self.triplets is None):
            raise ValueError("align needs either ratings= or triplets=, as a table or a file.")
        if self.ratings is not None:
            pairs = similarity(X, _table(self.ratings, read_pairs), self.rating).pairs
            return pairs[["word1", "word2"]], rankdata(pairs["rating"])
        triplets = _table(self.triplets, read_triplets).reset_index(drop=True)
        triplets = triplets.loc[odd_one_out(X, triplets).triplets.index]
        votes = triplets[["odd_a", "odd_b", "odd_c"]].to_numpy(float, na_value=0)
        return triplets[["a", "b", "c"]], votes / votes.sum(axis=1, keepdims=True)


def _table(given: Any, read: Any) -> pd.DataFrame:
    return read(given) if isinstance(given, str | os.PathLike) else given


def _choose_alpha(x: np.ndarray, width: int, items: _Items) -> float:
    folds = np.random.default_rng(0).permutation(len(x)) % _N_FOLDS
    losses = np.zeros(1 + len(_ALPHAS))
    for fold in range(_N_FOLDS):
        n_held_out = (folds[items.rows] == fold).sum(axis=1)
        train, test = items.take(n_held_out == 0), items.take(n_held_out > 0)
        if min(len(train.rows), len(test.rows)) > 2:
            losses += [_loss(each, x, test)[0] for each in _path(x, width, train, _ALPHAS)]
    return (np.inf, *_ALPHAS)[losses.argmin()]


def _path(x: np.ndarray, width: int, items: _Items, alphas: Any) -> Iterator[np.ndarray]:
    """No change, and then the best one for each penalty, found from the one before."""

    def objective(flat: np.ndarray, alpha: float) -> tuple[float, np.ndarray]:
        loss, gradient = _loss(flat.reshape(width, width).astype(np.float32), x, items)
        return loss + alpha * flat @ flat, gradient.ravel() + 2 * alpha * flat

    flat = np.zeros(width * width)
    yield flat.reshape(width, width).astype(np.float32)
    for alpha in alphas:
        options = {"maxiter": _N_ITERATIONS, "maxcor": 5, "ftol": 1e-5}
        flat = minimize(objective, flat, (alpha,), "L-BFGS-B", True, options=options).x
        yield flat.reshape(width, width).astype(np.float32)


def _loss(change: np.ndarray, x: np.ndarray, items: _Items) -> tuple[float, np.ndarray]:
    """The loss and its gradient. The change acts on the first columns of ``x``."""
    width = len(change)
    z = np.hstack([x[:, :width] + x[:, :width] @ change, x[:, width:]])
    lengths = np.linalg.norm(z, axis=1, keepdims=True).clip(min=1e-12)
    z /= lengths
    is_pairs = items.rows.shape[1] == 2
    first, second = (
        items.rows[:, at].ravel() for at in ((0, 1) if is_pairs else ([1, 0, 0], [2, 2, 1]))
    )
    is_dense = len(z) ** 2 < 50 * len(first)
    cosines = (z @ z.T)[first, second] if is_dense else np.einsum("ij,ij->i", z[first], z[second])
    loss, slopes = (_rating_loss if is_pairs else _triplet_loss)(cosines, items.targets)
    links = sparse.coo_array((slopes.astype(z.dtype), (first, second)), (len(z), len(z)))
    links = links.toarray() if is_dense else links
    by_z = links @ z + links.T @ z
    by_z = (by_z - z * np.vecdot(by_z, z)[:, None])[:, :width] / lengths
    return loss, x[:, :width].T @ by_z


def _rating_loss(cosines: np.ndarray, ranks: np.ndarray) -> tuple[float, np.ndarray]:
    centred = np.array([cosines - cosines.mean(), ranks - ranks.mean()])
    u, v = unit_rows(centred, np.float64)
    return -(u @ v), (u * (u @ v) - v) / (np.linalg.norm(centred[0]) or 1)


def _triplet_loss(cosines: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
    logs = log_softmax(_SHARPNESS * cosines.reshape(-1, 3), axis=1)
    slopes = _SHARPNESS * (np.exp(logs) - shares) / len(shares)
    return -np.vdot(logs, shares) / len(shares), slopes.ravel()
