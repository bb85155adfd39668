"""Minibatches in which each view's distinct rows are encoded and decoded once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from skground.autoencoders._targets import Feed
from skground.views import ABSENT

_MIN_RUNS_PER_BATCH = 16
_MIN_RUNS_PER_TEXT = 8


class ViewBatch(NamedTuple):
    """A batch's distinct rows of one view.

    The last three are ``None`` if each row of the batch has a distinct row of its own.
    """

    inputs: Tensor
    targets: Tensor
    spread: Tensor | None = None
    """For each row of the batch, its distinct row; one past the last if it lacks the view."""
    owners: Tensor | None = None
    """For each distinct row, a random row of the batch that uses it."""
    counts: Tensor | None = None
    """For each distinct row, how many rows of the batch use it."""


class Batch(NamedTuple):
    views: dict[str, ViewBatch]
    labels: Tensor


@dataclass
class Batches:
    """The batches of some training rows. With ``noise``, each epoch shuffles and corrupts anew."""

    feeds: dict[str, Feed]
    rows: np.ndarray
    labels: np.ndarray
    batch_size: int
    rng: np.random.Generator
    noise: torch.Generator | None

    def __len__(self) -> int:
        """The number of rows, as skorch's callbacks expect of a data set."""
        return len(self.rows)

    @property
    def n_batches(self) -> int:
        return -(-len(self.rows) // self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        order = self.rows if self.noise is None else self._shuffled()
        # Batches of nearly equal size, so that no short one gets a full step.
        edges = np.linspace(0, len(order), self.n_batches + 1).astype(int)
        views = {name: self._view_batches(feed, order, edges) for name, feed in self.feeds.items()}
        labels = self._lead.table.on_device(self.labels[order])
        for batch_labels in labels.split(np.diff(edges).tolist()):
            yield Batch({name: next(batches) for name, batches in views.items()}, batch_labels)

    @property
    def _lead(self) -> Feed:
        return next(iter(self.feeds.values()))

    def _shuffled(self) -> np.ndarray:
        """A random order. If texts repeat often, it keeps short runs of rows with one text."""
        order = self.rng.permutation(self.rows)
        rows_per_text = len(order) // self._lead.table.n_rows
        run = min(self.batch_size // _MIN_RUNS_PER_BATCH, rows_per_text // _MIN_RUNS_PER_TEXT)
        if run < 2:
            return order
        order = order[np.argsort(self._lead.index[order], kind="stable")]
        run_keys = self.rng.permutation(-(-len(order) // run)).repeat(run)[: len(order)]
        return order[np.argsort(run_keys, kind="stable")]

    def _view_batches(
        self, feed: Feed, order: np.ndarray, edges: np.ndarray
    ) -> Iterator[ViewBatch]:
        # The whole epoch's indexes go to the device at once, so that no step waits for a copy.
        for table_rows, words, *layout in _plan(feed, order, edges):
            x = feed.table.read(table_rows)
            inputs = x if self.noise is None else feed.corrupt(x, words, self.noise)
            yield ViewBatch(inputs, feed.target(x, words), *layout)


def _plan(feed: Feed, order: np.ndarray, edges: np.ndarray) -> Iterator[tuple[Tensor, ...]]:
    """For each batch: its distinct table rows, their words and, if needed, a ViewBatch's layout."""

    def split(values: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, ...]:
        return feed.table.on_device(values).split(sizes.tolist())

    index, words, sizes = feed.index[order], feed.words[order], np.diff(edges)
    present = np.flatnonzero(index != ABSENT)
    if len(present) == len(order) and np.bincount(index).max() == 1:
        return zip(split(index, sizes), split(words, sizes), strict=True)
    batch_of = np.arange(len(sizes)).repeat(sizes)
    _, first, inverse, counts = np.unique(
        (batch_of * feed.table.n_rows + index)[present],
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    owners = present[first]
    n_distinct = np.bincount(batch_of[owners], minlength=len(sizes))
    spread = n_distinct[batch_of]
    spread[present] = inverse - (n_distinct.cumsum() - n_distinct)[batch_of[present]]
    return zip(
        split(index[owners], n_distinct),
        split(words[owners], n_distinct),
        split(spread, sizes),
        split(owners - edges[batch_of[owners]], n_distinct),
        split(counts.astype(np.float32), n_distinct),
        strict=True,
    )
