"""What is solved in closed form on the final codes: the classifier, and the map for ``infer``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from torch import Tensor

from skground.autoencoders._base import BaseAutoencoder, check_epochs
from skground.autoencoders._encoding import has_any
from skground.checks import check_choice, check_number
from skground.utils._labels import UNLABELLED, are_continuous, encode_labels
from skground.views import Views, blocks

_SHRINKAGE = 0.2


@dataclass(eq=False, repr=False, kw_only=True)
class LabelledAutoencoder(ClassifierMixin, BaseAutoencoder):
    """An autoencoder that is also a classifier, if it was fitted with labels."""

    centroids: bool = False
    reconstruction_weight: float = 1.0
    label_weight: float = 0.0
    pretrain_epochs: int | str = "auto"
    finetune_epochs: int | str = "auto"

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("centroids", self.centroids, (True, False))
        check_number("reconstruction_weight", self.reconstruction_weight)
        check_number("label_weight", self.label_weight)
        check_epochs("pretrain_epochs", self.pretrain_epochs)
        check_epochs("finetune_epochs", self.finetune_epochs)
        if self.pretrain_epochs == self.finetune_epochs == 0:
            raise ValueError("pretrain_epochs and finetune_epochs are both 0: nothing would train.")

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most likely label."""
        return self._predict(self.check_views(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of ``classes_``."""
        views = self.check_views(X)
        probabilities = np.empty((len(views), len(self.classes_)), np.float32)
        for rows, logits in self._logits(views):
            probabilities[rows] = softmax(logits.astype(np.float64), axis=1)
        return probabilities

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy on the labelled rows or, without labels, minus the reconstruction error.

        The error is the squared distance between a scaled row and its reconstruction.
        """
        views = self.check_views(X)
        classes, labels = encode_labels(y, len(views))
        labelled = labels != UNLABELLED
        if not labelled.any() or not len(self.classes_):
            return -self._reconstruction_error(views)
        answerable = labelled & has_any(views, self.sources_)
        right = self._predict(views[answerable]) == classes[labels[answerable]]
        return np.count_nonzero(right) / np.count_nonzero(labelled)

    def _fit_labelled(self, views: Views, y: Any) -> None:
        self.classes_, labels = encode_labels(y, len(views))
        if are_continuous(self.classes_):
            raise ValueError("Unknown label type: y is continuous, but must hold classes or words.")
        # scikit-learn requires a classifier to refuse this one form of an unlabelled y.
        if not len(self.classes_) and isinstance(y, np.ndarray) and y.dtype.kind == "f":
            raise ValueError("y is all NaN. To fit without labels, leave y out.")
        self._train(views, y, labels)
        self.softmax_ = []
        for sources in self._source_sets() if len(self.classes_) else ():
            known = np.where(has_any(views, sources), labels, UNLABELLED)
            codes, width = self._encode_blocks(views, sources), self._network().code_width
            self.softmax_.append(solve_softmax(codes, known, len(self.classes_), width))

    def _source_sets(self) -> list[list[str]]:
        """All views, and then each alone: a row with one view gets a softmax made for it."""
        alone = [[name] for name in self.sources_] if len(self.sources_) > 1 else []
        return [self.sources_, *alone]

    def _predict(self, views: Views) -> np.ndarray:
        best = np.empty(len(views), dtype=int)
        for rows, logits in self._logits(views):
            best[rows] = logits.argmax(axis=1)
        return self.classes_[best]

    def _logits(self, views: Views) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if not len(self.classes_):
            raise ValueError(f"{type(self).__name__} cannot predict: it was fitted without labels.")
        present = np.array([views[name].present for name in self.sources_])
        n_views = present.sum(axis=0)
        if not n_views.all():
            raise ValueError(f"Row {n_views.argmin()} has none of the views {self.sources_}.")
        choices = np.where(n_views == 1, 1 + present.argmax(axis=0), 0) % len(self.softmax_)
        for rows, codes in self._encode_blocks(views):
            for choice, layer in enumerate(self.softmax_):
                chosen = np.flatnonzero(choices[rows] == choice)
                for part in blocks(len(chosen), len(self.classes_) // 4):
                    logits = codes.numpy()[chosen[part]] @ layer["weight"].T + layer["bias"]
                    yield rows.start + chosen[part], logits

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False  # ClassifierMixin says otherwise.
        return tags


def solve_calibration(decoded: np.ndarray, true: np.ndarray) -> dict[str, Any]:
    """The least-squares ``slope`` and column ``offsets`` from decoded to true values of a view.

    The decoder was trained to give whole, typical rows, which overstates a mere guess.
    """
    decoded, true = decoded.astype(np.float64), true.astype(np.float64)
    deviations = decoded - decoded.mean(axis=0)
    spread = np.vdot(deviations, deviations)
    slope = max(0.0, float(np.vdot(deviations, true) / spread)) if spread else 0.0
    return {"slope": slope, "offsets": (true - slope * decoded).mean(axis=0).astype(np.float32)}


def solve_softmax(
    blocks: Iterable[tuple[slice, Tensor]], labels: np.ndarray, n_classes: int, width: int
) -> dict[str, np.ndarray]:
    """Linear discriminant analysis with a shrunk covariance, in one pass over the codes.

    scikit-learn's takes five times as long on 8,000 codes of 541 classes, and needs them all in
    memory.
    """
    sums = torch.zeros(n_classes, width, dtype=torch.float64)
    moments = torch.zeros(width, width, dtype=torch.float64)
    for rows, codes in blocks:
        labelled = labels[rows] != UNLABELLED
        codes = codes if labelled.all() else codes[torch.from_numpy(labelled)]
        sums.index_add_(0, torch.from_numpy(labels[rows][labelled]), codes.double())
        moments += codes.T @ codes
    counts = torch.from_numpy(np.bincount(labels[labels != UNLABELLED], minlength=n_classes))
    n_rows = max(1, int(counts.sum()))
    means = sums / counts.clamp(min=1)[:, None]
    within = (moments - sums.T @ means) / n_rows
    variance = (moments.trace() / n_rows - (sums.sum(dim=0) / n_rows).square().sum()) / width
    within.diagonal().add_(_SHRINKAGE * variance + 1e-9)
    weight = torch.linalg.solve(within, means.T).T
    # A class with no row here keeps a tiny prior, so that all logits stay finite.
    bias = (counts.double().clamp(min=1e-30) / n_rows).log() - (weight * means).sum(dim=1) / 2
    return {"weight": weight.float().numpy(), "bias": bias.float().numpy()}
