"""The autoencoders for one view."""

from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from skground.autoencoders._base import BaseAutoencoder, Widths, check_epochs, layer_widths
from skground.autoencoders._heads import LabelledAutoencoder
from skground.checks import check_count
from skground.utils._labels import UNLABELLED
from skground.views import View, Views, as_view, checks_label_order, index_words


class _OneView(BaseAutoencoder):
    def inverse_transform(self, X: Any) -> Any:
        """Decode codes, in the input's units."""
        return self._inverse_transform(X)[0]

    def _split_matrix(self, X: Any, *, reset: bool) -> Views:
        view: View = as_view("X", self._validate_matrix(X, reset=reset), merge_repeats=reset)
        view.columns = getattr(self, "feature_names_in_", None)
        name = "X" if reset else next(iter(self.view_widths_))
        return Views.aligned({name: view}, index_words(X))

    def _learn_views(self, X: Any) -> Views:
        if isinstance(X, Views) and len(X.names) > 1:
            raise ValueError(
                f"{type(self).__name__} takes one view, but got {X.names}. Use BimodalSAE, or "
                f"drop one first with PerView({X.names[-1]}='drop')."
            )
        views = super()._learn_views(X)
        if (columns := views[views.names[0]].columns) is not None:
            self.feature_names_in_ = columns  # Also from Views, so that a later table is checked.
        return views


@dataclass(eq=False, repr=False)
class DenoisingAE(_OneView):
    """One tanh layer with tied weights, trained to restore masked inputs.

    Parameters
    ----------
    n_components : int, default=100
    mask : float, default=0.1
        The share of inputs that training sets to 0.
    epochs : int or "auto", default="auto"
        Passes over the distinct rows; "auto" takes as many as give 200 steps.
    weight_penalty, batch_size, learning_rate, scale, warm_start, early_stopping, \
validation_fraction, patience, callbacks, device, precision, verbose, random_state
        See :class:`BimodalSAE`.

    Attributes
    ----------
    history_, network_ : dict
        See :class:`BimodalSAE`.

    References
    ----------
    Vincent, Larochelle, Lajoie, Bengio and Manzagol (2010). Stacked denoising autoencoders. JMLR.

    Examples
    --------
    >>> from skground.datasets import load_pictograms
    >>> data = load_pictograms()
    >>> model = DenoisingAE(20, epochs=1, random_state=0).fit(data.text)
    >>> model.inverse_transform(model.transform(data.text)).shape == data.text.shape
    True
    """

    # One layer needs no more than its pretraining.
    centroids, reconstruction_weight, label_weight, finetune_epochs = False, 1.0, 0.0, 0
    pretrain_epochs = property(attrgetter("epochs"))

    n_components: int = 100
    _: KW_ONLY
    epochs: int | str = "auto"
    learning_rate: float = 1e-2

    def fit(self, X: Any, y: Any = None) -> DenoisingAE:
        """Train on a matrix; ``y`` is not used."""
        self._train(X, y, np.full(len(X), UNLABELLED))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each row's code."""
        return self._encode(X)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean squared distance between a scaled row and its reconstruction."""
        return -self._reconstruction_error(self.check_views(X))

    def _check_params(self) -> None:
        super()._check_params()
        check_count("n_components", self.n_components)
        check_epochs("epochs", self.epochs, minimum=1)

    def _layer_widths(self, names: list[str]) -> Widths:
        return {names[0]: (int(self.n_components),)}


@dataclass(eq=False, repr=False)
class StackedAE(_OneView, LabelledAutoencoder):
    """Denoising layers for one view, pretrained one after the other and then fine-tuned together.

    Parameters
    ----------
    layers : tuple of int, default=(256, 128)
        The widths. The paper has ``(700, 500)`` for text and ``(170, 100)`` for pictures.
    mask : float, default=0.1
        The share of inputs that training sets to 0.
    centroids : bool, default=False
        Make a row's target the mean of itself and the centroid of its word's other rows, as the
        paper does for pictures. The words are the index of ``X``, or else ``y``.
    reconstruction_weight, label_weight, weight_penalty, pretrain_epochs, finetune_epochs, \
batch_size, learning_rate, scale, warm_start, early_stopping, validation_fraction, patience, \
callbacks, device, precision, verbose, random_state
        See :class:`BimodalSAE`.

    Attributes
    ----------
    classes_, history_, network_
        See :class:`BimodalSAE`.

    References
    ----------
    Vincent, Larochelle, Lajoie, Bengio and Manzagol (2010). Stacked denoising autoencoders. JMLR.

    Silberer and Lapata (2014). Learning grounded meaning representations with autoencoders. ACL.

    Examples
    --------
    >>> from skground.datasets import load_pictograms
    >>> data = load_pictograms()
    >>> model = StackedAE((40, 20), pretrain_epochs=1, finetune_epochs=1, random_state=0)
    >>> list(model.fit(data.visual, data.words).history_)
    ['layer 1', 'layer 2', 'fine-tuning']
    """

    layers: tuple[int, ...] = (256, 128)
    _: KW_ONLY
    reconstruction_weight: float = 0.8
    label_weight: float = 0.1
    weight_penalty: float = 1e-3

    def fit(self, X: Any, y: Any = None) -> StackedAE:
        """Train on a matrix; ``y`` may be absent or partial."""
        self._fit_labelled(X, y)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each row's top code."""
        return self._encode(X)

    score = checks_label_order(LabelledAutoencoder.score)

    def _layer_widths(self, names: list[str]) -> Widths:
        if not (widths := layer_widths("layers", self.layers)):
            raise ValueError("layers must hold at least one width.")
        return {names[0]: widths}
