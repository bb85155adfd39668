"""What is solved in closed form on the final codes: the classifier, and the map for ``infer``."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from torch.nn.functional import linear

from skground.autoencoders._base import BaseAutoencoder, check_epochs
from skground.autoencoders._discriminant import solve_softmax
from skground.autoencoders._landmarks import MAX_LANDMARKS, Landmarks
from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._linear import weighted_sample
from skground.checks import check_choice, check_number
from skground.utils._labels import UNLABELLED, encode_labels, labels_name, read_classes
from skground.views import Views, blocks

_SHRINKAGE, _KERNEL_SHRINKAGE = 0.2, 0.001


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
        """Each row's probability of each of ``classes_``; with no view, their shares at fit."""
        return self._probabilities(self.check_views(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy on the labelled rows or, without labels, minus the reconstruction error.

        The error is the squared distance between a scaled row and its reconstruction.
        """
        views = self.check_views(X)
        classes, labels = encode_labels(y, len(views))
        labelled = labels != UNLABELLED
        if not labelled.any():
            return -self._reconstruction_error(views)
        self._require_classes()
        return float(np.mean(self._predict(views[labelled]) == classes[labels[labelled]]))

    def _fit_labelled(self, views: Views, y: Any) -> None:
        self.classes_, labels = read_classes(y, len(views))
        # scikit-learn requires a classifier to refuse these two forms of y.
        if isinstance(y, np.ndarray) and y.dtype.kind == "f" and not np.isfinite(y).any():
            raise ValueError("y is all NaN or infinity. To fit without labels, leave y out.")
        self.labels_are_words_ = labels_name(views.word_numbers(), labels)
        self._train(views, y, labels)
        weights = views.row_weights(known := labels != UNLABELLED)
        self.class_prior_ = np.bincount(labels[known], weights[known] / (weights.sum() or 1))
        sets = self._source_sets() if len(self.classes_) else ()
        self.softmax_ = [self._fit_softmax(views, sources, labels) for sources in sets]

    def _fit_softmax(self, views: Views, sources: list[str], labels: np.ndarray) -> dict[str, Any]:
        """A discriminant on the embeddings or, if it errs less on held-out rows, on a kernel."""
        weights = views.row_weights(views.has_any(sources) & (labels != UNLABELLED))
        groups = np.arange(len(views)) if self.labels_are_words_ else views.word_numbers()
        solve = partial(solve_softmax, labels=labels, weights=weights, groups=groups)
        straight = solve(self._encode_blocks(views, sources), shrinkage=_SHRINKAGE)
        if self.mixer_ is None or self.labels_are_words_ or not weights.any():
            return straight | {"landmarks": None}
        sample = views[weighted_sample(weights, min(MAX_LANDMARKS, round(weights.sum())))[0]]
        landmarks = Landmarks().fit(torch.from_numpy(self._encode(sample, sources)))
        features = ((at, landmarks.transform(x)) for at, x in self._encode_blocks(views, sources))
        curved = solve(features, shrinkage=_KERNEL_SHRINKAGE)
        if curved["doubt"] < straight["doubt"]:
            return curved | {"landmarks": landmarks}
        return straight | {"landmarks": None}

    def _require_classes(self) -> None:
        if not len(self.classes_):
            raise ValueError(
                f"{type(self).__name__} cannot predict or score labels: it was fitted without "
                "labels, or on quantities or several labels a row. For those, put a regressor or "
                "classifier after it. If y's numbers name classes, pass it as a Categorical."
            )

    def _source_sets(self) -> list[list[str]]:
        """All views, and then each alone: a row with one view gets a softmax made for it."""
        alone = [[name] for name in self.sources_] if len(self.sources_) > 1 else []
        return [self.sources_, *alone]

    def _predict(self, views: Views) -> np.ndarray:
        best = np.empty(len(views), dtype=int)
        for rows, logits, _ in self._logits(views):
            best[rows] = logits.argmax(axis=1)
        return self.classes_[best]

    def _probabilities(self, views: Views) -> np.ndarray:
        probabilities = np.empty((len(views), len(self.classes_)), np.float32)
        for rows, logits, doubt in self._logits(views):
            shares = softmax(logits.astype(np.float64), axis=1)
            probabilities[rows] = (1 - doubt) * shares + doubt / len(self.classes_)
        return probabilities

    def _logits(self, views: Views) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        self._require_classes()
        present = np.array([views[name].present for name in self.sources_])
        n_views = present.sum(axis=0)
        choices = np.where(n_views == 1, 1 + present.argmax(axis=0), 0) % len(self.softmax_)
        if len(blank := np.flatnonzero(n_views == 0)):
            choices[blank] = -1
            yield blank, np.log(self.class_prior_ + 1e-30)[None], 0.0
        for rows, codes in self._encode_blocks(views):
            for choice, layer in enumerate(self.softmax_):
                chosen = np.flatnonzero(choices[rows] == choice)
                for part in blocks(len(chosen), len(self.classes_) // 4):
                    x = codes[chosen[part]]
                    x = x if layer["landmarks"] is None else layer["landmarks"].transform(x)
                    logits = linear(x, as_tensor(layer["weight"]), as_tensor(layer["bias"])).numpy()
                    yield rows.start + chosen[part], logits, layer["doubt"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False  # ClassifierMixin says otherwise.
        return tags


def solve_calibration(decoded: np.ndarray, true: np.ndarray, shares: np.ndarray) -> dict[str, Any]:
    """The least-squares ``slope`` and column ``offsets`` from decoded to true values of a view.

    The decoder was trained to give whole, typical rows, which overstates a mere guess.
    """
    decoded, true = decoded.astype(np.float64), true.astype(np.float64)
    shares = shares / shares.sum()
    deviations = decoded - shares @ decoded
    weighted = deviations * shares[:, None]
    spread = np.vdot(weighted, deviations)
    slope = max(0.0, float(np.vdot(weighted, true) / spread)) if spread > 0 else 0.0
    return {"slope": slope, "offsets": (shares @ (true - slope * decoded)).astype(np.float32)}
