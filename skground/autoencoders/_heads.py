"""What is solved in closed form on the final codes: the classifier, and the map for ``infer``."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from skground.autoencoders._base import BaseAutoencoder, check_epochs
from skground.autoencoders._discriminant import solve_softmax
from skground.autoencoders._encoding import has_any
from skground.checks import check_choice, check_number
from skground.utils._labels import UNLABELLED, encode_labels, labels_name, read_classes
from skground.views import Views, blocks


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
        for rows, logits, doubt in self._logits(views):
            shares = softmax(logits.astype(np.float64), axis=1)
            probabilities[rows] = (1 - doubt) * shares + doubt / len(self.classes_)
        return probabilities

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
        answerable = labelled & has_any(views, self.sources_)
        right = self._predict(views[answerable]) == classes[labels[answerable]]
        return np.count_nonzero(right) / np.count_nonzero(labelled)

    def _fit_labelled(self, views: Views, y: Any) -> None:
        self.classes_, labels = read_classes(y, len(views))
        # scikit-learn requires a classifier to refuse these two forms of y.
        if isinstance(y, np.ndarray) and y.dtype.kind == "f" and not np.isfinite(y).any():
            raise ValueError("y is all NaN or infinity. To fit without labels, leave y out.")
        self._train(views, y, labels)
        words = views.word_numbers()
        groups = np.arange(len(views)) if labels_name(words, labels) else words
        self.softmax_ = []
        for sources in self._source_sets() if len(self.classes_) else ():
            weights = views.row_weights(has_any(views, sources) & (labels != UNLABELLED))
            codes = self._encode_blocks(views, sources)
            self.softmax_.append(solve_softmax(codes, labels, weights, groups))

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

    def _logits(self, views: Views) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        self._require_classes()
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
                    yield rows.start + chosen[part], logits, layer["doubt"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False  # ClassifierMixin says otherwise.
        return tags


def even_sample(weights: np.ndarray, most: int) -> np.ndarray:
    """Rows at even steps through the weights' sum, so that a row comes as often as it counts."""
    size = min(most, int(np.count_nonzero(weights)))
    return np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) * weights.sum() / size)


def solve_calibration(decoded: np.ndarray, true: np.ndarray) -> dict[str, Any]:
    """The least-squares ``slope`` and column ``offsets`` from decoded to true values of a view.

    The decoder was trained to give whole, typical rows, which overstates a mere guess.
    """
    decoded, true = decoded.astype(np.float64), true.astype(np.float64)
    deviations = decoded - decoded.mean(axis=0)
    spread = np.vdot(deviations, deviations)
    slope = max(0.0, float(np.vdot(deviations, true) / spread)) if spread else 0.0
    return {"slope": slope, "offsets": (true - slope * decoded).mean(axis=0).astype(np.float32)}
