"""Minibatches in which each view's distinct rows are encoded and decoded once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import Dataset

from skground.autoencoders._targets import TrainingView
from skground.utils._labels import UNLABELLED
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

    def to_rows(self, distinct: Tensor) -> Tensor:
        """From a result for each distinct row, one for each row of the batch; zeros if absent."""
        if self.spread is None:
            return distinct
        return F.embedding(self.spread, F.pad(distinct, (0, 0, 0, 1)))

    def to_distinct(self, rows: Tensor) -> Tensor:
        """From a result for each row of the batch, its owner's for each distinct row."""
        return rows if self.owners is None else rows.index_select(0, self.owners)


@dataclass
class Batch:
    """skorch takes a batch's length, and unpacks it as ``X, y``."""

    views: dict[str, ViewBatch]
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.views, self.labels))


@dataclass
class TrainingSet(Dataset):
    """The ``rows`` that a stage trains on, among all rows of a fit, with its sources of chance.

    ``embed`` gives the word vectors of the fit's input under a network.
    """

    views: dict[str, TrainingView]
    rows: np.ndarray
    words: np.ndarray
    labels: np.ndarray
    held_out: np.ndarray
    rng: np.random.Generator
    noise: torch.Generator
    embed: Callable[[Any], Any]

    def __len__(self) -> int:
        return len(self.rows)

    def epoch(self, shuffle: bool) -> np.ndarray:
        """As many rows as there are, in which each word has the same share.

        A word with more rows than that gives a random part of them, and one with fewer repeats.
        """
        order = self.rng.permutation(self.rows) if shuffle else self.rows
        words = pd.factorize(self.words[order])[0]
        sizes = np.bincount(words)
        if sizes.min() == sizes.max():
            return order
        turn, word = np.divmod(np.arange(len(order)), len(sizes))
        word = self.rng.permutation(len(sizes))[word] if shuffle else word
        by_word = order[np.argsort(words, kind="stable")]
        drawn = by_word[(sizes.cumsum() - sizes)[word] + turn % sizes[word]]
        return self.rng.permutation(drawn) if shuffle else drawn

    @property
    def device(self) -> torch.device:
        return self.noise.device

    @property
    def factors(self) -> dict[str, float]:
        return {name: view.factor for name, view in self.views.items()}

    def split(self, needs_labels: bool) -> tuple[Self, Self | None]:
        """The rows to train on, and any to validate on. A lone view's repeats are left out."""
        first, *others = views = self.views.values()
        rows = first.first_uses
        if others or needs_labels:
            rows = np.flatnonzero(np.logical_or.reduce([view.index != ABSENT for view in views]))
        is_held_out = self.held_out[rows] & ~self.held_out[rows].all()
        train, valid = rows[~is_held_out], rows[is_held_out]
        # A class that training never sees could only make the validation loss rise.
        labels = np.where(np.isin(self.labels, self.labels[train]), self.labels, UNLABELLED)
        training = replace(self, rows=train, labels=labels)
        return training, replace(training, rows=valid) if len(valid) else None


@dataclass
class Batches:
    """Takes a ``DataLoader``'s place. In ``training``, each epoch shuffles and masks anew."""

    data: TrainingSet
    batch_size: int
    training: bool = False

    def __len__(self) -> int:
        return -(-len(self.data) // self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        order = self._shuffled() if self.training else self.data.epoch(shuffle=False)
        # Batches of nearly equal size, so that no short one gets a full step.
        edges = np.linspace(0, len(order), len(self) + 1).astype(int)
        views = {n: self._view_batches(view, order, edges) for n, view in self.data.views.items()}
        labels = torch.as_tensor(self.data.labels[order], device=self.data.device)
        for batch_labels in labels.split(np.diff(edges).tolist()):
            yield Batch({name: next(batches) for name, batches in views.items()}, batch_labels)

    def _shuffled(self) -> np.ndarray:
        """A random order. If texts repeat often, it keeps short runs of rows with one text."""
        rng, text = self.data.rng, next(iter(self.data.views.values()))
        order = self.data.epoch(shuffle=True)
        rows_per_text = len(order) // text.rows.n_rows
        run = min(self.batch_size // _MIN_RUNS_PER_BATCH, rows_per_text // _MIN_RUNS_PER_TEXT)
        if run < 2:
            return order
        texts = text.index[order]
        order = order[texts.argsort(kind="stable")]
        run_keys = rng.permutation(-(-len(order) // run)).repeat(run)[: len(order)]
        return order[np.argsort(run_keys, kind="stable")]

    def _view_batches(
        self, view: TrainingView, order: np.ndarray, edges: np.ndarray
    ) -> Iterator[ViewBatch]:
        # The whole epoch's indexes go to the device at once, so that no step waits for a copy.
        for table_rows, words, *layout in _plan(view, order, edges):
            x = view.rows.read(table_rows)
            inputs = view.corrupt(x, words, self.data.noise) if self.training else x
            yield ViewBatch(inputs, view.target(x, words), *layout)


def _plan(view: TrainingView, order: np.ndarray, edges: np.ndarray) -> Iterator[tuple[Tensor, ...]]:
    """For each batch: its distinct table rows, their words and, if needed, a ViewBatch's layout."""

    def split(values: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, ...]:
        return view.rows.on_device(values).split(sizes.tolist())

    def split_rows(rows: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, ...]:
        return view.rows.numbers(rows).split(sizes.tolist())

    index, words, sizes = view.index[order], view.words[order], np.diff(edges)
    present = np.flatnonzero(index != ABSENT)
    if len(present) == len(order) and np.bincount(index).max() == 1:
        return zip(split_rows(index, sizes), split(words, sizes), strict=True)
    batch_of = np.arange(len(sizes)).repeat(sizes)
    _, first, inverse, counts = np.unique(
        (batch_of * view.rows.n_rows + index)[present],
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    owners = present[first]
    n_distinct = np.bincount(batch_of[owners], minlength=len(sizes))
    spread = n_distinct[batch_of]
    spread[present] = inverse - (n_distinct.cumsum() - n_distinct)[batch_of[present]]
    return zip(
        split_rows(index[owners], n_distinct),
        split(words[owners], n_distinct),
        split(spread, sizes),
        split(owners - edges[batch_of[owners]], n_distinct),
        split(counts.astype(np.float32), n_distinct),
        strict=True,
    )
