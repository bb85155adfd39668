"""What training reads and aims at: masking, the centroid target and the neighbour target."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from skground.autoencoders._lazy_rows import LazyRows
from skground.graph import nearest_neighbours
from skground.utils._labels import UNLABELLED
from skground.views import ABSENT, Views

# Neighbours come from a sample of this many words, so that time grows linearly beyond it.
_MAX_CANDIDATES = 10_000
# In a small vocabulary, more neighbours than this share would be words of any kind.
_MAX_SHARE = 0.1


@dataclass(frozen=True)
class TrainingView:
    """One view of the training rows.

    Attributes
    ----------
    rows : LazyRows
        The view's distinct rows.
    index, words : ndarray of int
        Each training row's position in ``rows`` (-1 if absent), and a number for its word.
    mask : float
        The share of inputs that is set to 0.
    centroids : bool
        Make a row's target the mean of itself and the centroid of its word's other rows. Such a
        row already counts as corrupted, so only the rows of words with no others are masked.
    factor : float
        How much the view counts when another view's neighbours are found.
    neighbours : LazyRows, optional
        For each word, a direction to turn its targets to, by the share ``neighbour_weight``.
    """

    rows: LazyRows
    index: np.ndarray
    words: np.ndarray
    mask: float = 0.0
    centroids: bool = False
    factor: float = 1.0
    neighbours: LazyRows | None = None
    neighbour_weight: float = 0.0

    @cached_property
    def first_uses(self) -> np.ndarray:
        """The first training row for each pair of a word and a table row."""
        pairs = pd.Index(self.words * (self.rows.n_rows + 1) + self.index)
        return np.flatnonzero(~pairs.duplicated() & (self.index != ABSENT))

    @cached_property
    def word_sizes(self) -> np.ndarray:
        """How many distinct rows each word has."""
        return np.bincount(self.words[self.first_uses], minlength=self.words.max() + 1)

    @cached_property
    def word_means(self) -> LazyRows:
        """Each word's mean row; anything, for a word that lacks the view."""
        words, table_rows = self.words[self.first_uses], self.index[self.first_uses]
        if self.word_sizes.max() == 1:
            only_rows = np.zeros_like(self.word_sizes)
            only_rows[words] = table_rows
            return self.rows.take(only_rows)
        sums = torch.zeros(len(self.word_sizes), self.rows.width, dtype=torch.float32)
        for rows, block in self.rows.take(table_rows).blocks():
            # On a GPU, this sum would not repeat exactly.
            sums.index_add_(0, torch.from_numpy(words[rows]), block.cpu())
        sums /= torch.from_numpy(self.word_sizes).clamp(min=1)[:, None]
        return LazyRows.of(sums.to(self.rows.device))

    def corrupt(self, x: Tensor, words: Tensor, generator: torch.Generator) -> Tensor:
        if self._centroid_shares is None or not self.mask:
            return masked(x, self.mask, generator)
        return torch.where(self._centroid_shares[words] > 0, x, masked(x, self.mask, generator))

    def target(self, x: Tensor, words: Tensor) -> Tensor:
        target = x
        if self._centroid_shares is not None:
            target = x.lerp(self.word_means.read(words), self._centroid_shares[words])
        if self.neighbours is not None:
            length = x.norm(dim=1, keepdim=True)
            direction = normalize(target).lerp(self.neighbours.read(words), self.neighbour_weight)
            target = (normalize(direction) * length).clamp_(-1, 1)
        return target

    @cached_property
    def _centroid_shares(self) -> Tensor | None:
        """``t`` such that ``(x + centroid of the others) / 2 = (1 - t) x + t mean``."""
        sizes = self.word_sizes
        if not self.centroids or sizes.max() == 1:
            return None
        shares = np.where(sizes > 1, sizes / (2 * np.maximum(sizes - 1, 1)), 0)
        return self.rows.on_device(shares.astype(np.float32))[:, None]


def centroid_groups(views: Views, labels: np.ndarray) -> np.ndarray:
    """A number for each row's word. Without words, rows with one label and one text share one."""
    if views.words is not None:
        return pd.factorize(views.words)[0]
    texts = np.full(len(views), ABSENT)
    if len(views.names) > 1:  # Without a text, a label may well be a class of many words.
        texts = views["text"].index if "text" in views else np.arange(len(views))
    keys = (labels + 1) * (len(views) + 1) + texts + 1
    is_anonymous = (labels == UNLABELLED) & (texts < 0)
    return pd.factorize(np.where(is_anonymous, -1 - np.arange(len(views)), keys))[0]


def masked(x: Tensor, share: float, generator: torch.Generator | None) -> Tensor:
    """``x`` with each value set to 0 with probability ``share``."""
    if not share:
        return x
    # In bfloat16, the draws would be too coarse, and would differ between versions of PyTorch.
    draws = torch.rand(x.shape, generator=generator, dtype=torch.float32, device=x.device)
    return x * draws.ge_(share).to(x.dtype)


def with_neighbours(
    views: dict[str, TrainingView], n_neighbours: int, weight: float, rng: np.random.Generator
) -> dict[str, TrainingView]:
    """The views, with targets that lean towards the neighbours' by the share ``weight``.

    A view leans less if all the others have a smaller factor than itself.
    """
    leaning = dict(views)
    for name, view in views.items():
        others = [other for key, other in views.items() if key != name and other.factor]
        if others and view.factor:
            table = _neighbour_means(view, others, n_neighbours, rng)
            share = weight * min(1, max(other.factor for other in others) / view.factor)
            leaning[name] = replace(view, neighbours=table, neighbour_weight=share)
    return leaning


def _neighbour_means(
    view: TrainingView, others: list[TrainingView], k: int, rng: np.random.Generator
) -> LazyRows | None:
    has_view = view.word_sizes > 0
    has_other = np.logical_or.reduce([other.word_sizes > 0 for other in others])
    k = min(k, len(has_view), int(_MAX_SHARE * _MAX_CANDIDATES))
    neighbours = np.zeros((len(has_view), k), dtype=int)
    weights = np.zeros(neighbours.shape, dtype=np.float32)
    # A word that has no other view falls back on its neighbours in this one.
    for keys, seekers, candidates in (
        (_directions(others), has_view & has_other, has_view & has_other),
        (_directions([view]), has_view & ~has_other, has_view),
    ):
        words, cosines = _search(keys, np.flatnonzero(seekers), np.flatnonzero(candidates), k, rng)
        neighbours[seekers, : words.shape[1]] = words
        weights[seekers, : words.shape[1]] = cosines.clip(min=0)
    if not weights.any():
        return None
    weights /= weights.sum(axis=1, keepdims=True).clip(min=1e-12)
    used, positions = np.unique(neighbours, return_inverse=True)
    values = _directions([view]).take(used).whole()
    rows, shares = view.rows.on_device(positions), view.rows.on_device(weights)

    def read(words: Tensor) -> Tensor:
        return embedding_bag(rows[words], values, mode="sum", per_sample_weights=shares[words])

    return LazyRows(read, len(has_view), view.rows.width, view.rows.device).cached()


def _search(
    keys: LazyRows, seekers: np.ndarray, candidates: np.ndarray, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each seeker's nearest candidates other than itself, and their cosines."""
    k = min(k, int(_MAX_SHARE * len(candidates)))
    if not k or not len(seekers):
        return np.empty((len(seekers), 0), dtype=int), np.empty((len(seekers), 0))
    if len(candidates) > _MAX_CANDIDATES:
        candidates = np.sort(rng.choice(candidates, _MAX_CANDIDATES, replace=False))
    table = keys.take(candidates).whole().cpu().numpy()
    queries = (block.cpu().numpy() for _, block in keys.take(seekers).blocks())
    found = [nearest_neighbours(block, table, k + 1) for block in queries]
    positions, cosines = map(np.vstack, zip(*found, strict=True))
    words = candidates[positions]
    others_first = np.argsort(words == seekers[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(words, others_first, 1), np.take_along_axis(cosines, others_first, 1)


def _directions(views: list[TrainingView]) -> LazyRows:
    """Each word's direction in each view, side by side; zeros where it lacks a view."""
    largest = max(view.factor for view in views)
    lengths = [
        view.rows.on_device((view.word_sizes > 0)[:, None] * np.float32(view.factor / largest))
        for view in views
    ]

    def read(words: Tensor) -> Tensor:
        means = [normalize(view.word_means.read(words)) for view in views]
        return torch.hstack([mean * each[words] for mean, each in zip(means, lengths, strict=True)])

    width = sum(view.rows.width for view in views)
    return LazyRows(read, len(lengths[0]), width, lengths[0].device)
