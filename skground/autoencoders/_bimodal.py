"""The stacked bimodal autoencoder."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from skground.autoencoders._base import Widths, layer_widths
from skground.autoencoders._coordinates import Coordinates
from skground.autoencoders._heads import LabelledAutoencoder, solve_calibration
from skground.autoencoders._linear import weighted_sample
from skground.autoencoders._mixer import Mixer
from skground.autoencoders._modules import Autoencoder
from skground.autoencoders._share import choose_share
from skground.autoencoders._shared_space import SharedSpace
from skground.base import BaseFusion
from skground.checks import check_choice, check_count, check_number
from skground.graph import unit_rows
from skground.scaling import Weights, view_weights
from skground.views import Views, accepts_two_views

_MAX_CALIBRATION_ROWS = 1024
# At its default penalty, a logistic regression underfits rows of length 1, which suit a ridge.
_LENGTH_FOR_CLASSES = 2.5


@dataclass(eq=False, repr=False)
class BimodalSAE(BaseFusion, LabelledAutoencoder):
    """Fuse two or more views, such as text and pictures, with a stacked denoising autoencoder.

    This is the model of Silberer and Lapata (2014), "Learning grounded meaning representations
    with autoencoders". :meth:`from_paper` gives their settings. The defaults are shallower, denoise
    each view towards the word's neighbours in the others, and mix the joint layer's code with the
    views themselves. The view called ``text`` takes the ``text_`` parameters, and every other view
    the ``visual_`` ones.

    Parameters
    ----------
    n_components : int, default=400
        The width of the joint layer and of the embedding.
    input_share : float or "auto", default="auto"
        The share of a cosine between embeddings that comes from the views themselves, among which
        a regression fills in any that a row lacks. The rest comes from the joint layer's code.
        "auto" is 0.2 for 500 words and rises to 0.55 for 20,000, counting those of a table that is
        looked up, and is 0.55 without a ``text`` view. For narrow views of measurements, or views
        that hardly agree, it rises to 0.9. With 0, the embedding is the paper's plain code.
    text_layers, visual_layers : tuple of int, default=()
        The widths of each view's own layers, below the joint layer.
    gain : float, default=18
        A factor on the joint layer's unit-length inputs, without which its tanh is nearly linear.
        The decoder divides by it.
    text_mask, visual_mask : float, default=0.3 and 0.1
        The share of each view's input to the joint layer that training sets to 0. A share near 1
        teaches the model to infer that view, and with 1 it never reads that view.
    view_layers, view_masks : dict, optional
        Those two settings for some views by name, as in ``view_masks={"audio": 0.5}``.
    weights : dict or sequence of float, optional
        How much some views count, by name, or each in turn, text first. The others have 1.
    mask : float, default=0.1
        The share of inputs that is set to 0 while a view's own layers are pretrained.
    centroids : bool, default=True
        Make a picture's target the mean of itself and the centroid of its word's other pictures.
    neighbour_weight : float, default=0.85
        In fine-tuning, the share of a view's target that is the mean of that view over the
        word's nearest neighbours in the other view.
    n_neighbours : int, default=25
        At most a tenth of the words.
    reconstruction_weight, label_weight, weight_penalty : float
        The paper's δr, δc and λ, in the loss ``δr·reconstruction + δc·classification +
        λ(2·Σ‖W‖² + ‖W_softmax‖²)``.
    pretrain_epochs, finetune_epochs : int or "auto"
        Passes over the rows, for each layer and for the whole. "auto" takes as many as give 200
        steps, and 0 skips the stage.
    batch_size : int, default=128
    learning_rate : float
        Adam's rate at the start of each stage; it falls linearly to 0, unless ``callbacks``
        holds an ``LRScheduler``.
    scale : bool, str or dict, default=True
        How to scale all views, or some by name; see :func:`skground.scaling.fit_scalers`. A view
        that is not scaled must lie in [-1, 1].
    warm_start : bool, default=False
        Make a further ``fit`` keep the scaling and fine-tune the fitted weights.
    early_stopping : bool, default=False
        Hold out ``validation_fraction`` of the rows, end a stage after ``patience`` epochs without
        a gain on them, and go back to its best weights.
    validation_fraction : float, default=0.1
    patience : int, default=5
    callbacks : list of skorch callbacks, optional
        They run in every stage; ``net.stage`` names it. One that is listed as
        ``(name, callback)`` has the parameters ``callbacks__name__param``.
    device : str, default="cpu"
        Where to train. A fitted model runs on the CPU.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        Of the matrix products in training. "auto" is bfloat16 for a stage with 50,000 weights or
        more, on hardware that has it. Weights, losses and the fitted model are always float32.
    verbose : int, default=0
        Show a progress bar for each stage.
    random_state : int, optional
        By default, NumPy's global generator gives the seed.
    view_sizes : tuple of int, optional
        Take one stacked matrix, whose views have these widths; one may be -1, for the rest.

    Attributes
    ----------
    classes_ : ndarray
        The labels; empty after a fit without them.
    input_share_ : float
    history_ : dict
        For each stage, a list with one record for each epoch.
    network_ : dict
        Each view's layers, as NumPy arrays; the last is its part of the joint layer.

    References
    ----------
    Silberer and Lapata (2014). Learning grounded meaning representations with autoencoders. ACL.

    Examples
    --------
    >>> from skground.datasets import load_pictograms
    >>> data = load_pictograms()
    >>> model = BimodalSAE(50, finetune_epochs=1, random_state=0).fit(data.text, data.visual)
    >>> model.transform(data.text, data.visual).loc["owl"].mean().shape
    (50,)
    """

    n_components: int = 400
    _: KW_ONLY
    input_share: float | str = "auto"
    text_layers: tuple[int, ...] = ()
    visual_layers: tuple[int, ...] = ()
    gain: float = 18.0
    text_mask: float = 0.3
    visual_mask: float = 0.1
    view_layers: Mapping[str, tuple[int, ...]] | None = None
    view_masks: Mapping[str, float] | None = None
    weights: Weights = None
    centroids: bool = True
    neighbour_weight: float = 0.85
    n_neighbours: int = 25
    pretrain_epochs: int | str = 0
    learning_rate: float = 3e-3
    view_sizes: tuple[int, ...] | None = None

    def _check_params(self) -> None:
        super()._check_params()
        check_count("n_components", self.n_components)
        if not (isinstance(self.input_share, str) and self.input_share == "auto"):
            check_number("input_share, if not 'auto',", self.input_share, high=1)
        check_number("gain", self.gain, strict=True)
        check_number("text_mask", self.text_mask, high=1)
        check_number("visual_mask", self.visual_mask, high=1)
        check_number("neighbour_weight", self.neighbour_weight, high=1)
        check_count("n_neighbours", self.n_neighbours)

    @classmethod
    def from_paper(cls, **changes: Any) -> BimodalSAE:
        """The model with the paper's sizes, masks and loss; ``changes`` override them."""
        paper: dict[str, Any] = {
            "n_components": 500,
            "input_share": 0.0,
            "text_layers": (700, 500),
            "visual_layers": (170, 100),
            "gain": 1.0,
            "mask": 0.1,
            "text_mask": 0.2,
            "visual_mask": 0.0,
            "neighbour_weight": 0.0,
            "reconstruction_weight": 0.8,
            "label_weight": 1.0,
            "weight_penalty": 1e-3,
            "pretrain_epochs": "auto",
            "learning_rate": 3e-4,
        }
        return cls(**paper | changes)

    def fit(self, X: Views, y: Any = None) -> BimodalSAE:
        """Train on ``(X_text, X_vis, y)`` or ``(Views, y)``; ``y`` may be absent or partial."""
        self._fit_labelled(X, y)
        self.shared_space_ = None
        if self.mixer_ is not None:
            self.shared_space_ = SharedSpace().fit(X, self.mixer_.coordinates_, self.n_components)
        self.calibration_ = {n: self._calibrate(X, n) for n in X.names if self._others(n)}
        return self

    def transform(self, X: Views) -> np.ndarray:
        """Each row's embedding, from the views that the row has."""
        return self._encode(X)

    def inverse_transform(self, X: Any) -> tuple[Any, ...]:
        """Decode embeddings into a matrix for each view, text first, in the input's units."""
        return self._inverse_transform(X)

    @accepts_two_views
    def infer(self, X: Any, *, view: str = "visual") -> Any:
        """Predict one view from the others, in the input's units.

        Parameters
        ----------
        X : Views, (X_text, X_vis), or the other view's matrix alone
            Whatever it holds of ``view`` is ignored.
        view : str, default="visual"

        Returns
        -------
        DataFrame or ndarray
            With the view's column names and the rows' words, where there are any. A row that has
            no other view is NaN.
        """
        names = list(getattr(self, "view_widths_", [view]))
        check_choice("view", view, names)
        if not isinstance(X, Views) and self.view_sizes is None and len(names) == 2:
            X = Views(**{name: X for name in names if name != view})
        views = self.check_views(X)
        if view not in self.calibration_ or not views.has_any(self._others(view)).any():
            raise ValueError(f"There is no view to infer {view!r} from.")
        inferred = self._decode(view, self._encode(views, self._others(view)))
        inferred *= self.calibration_[view]["slope"]
        inferred += self.calibration_[view]["offsets"]
        return self._named(view, inferred, views.words)

    predict = accepts_two_views(LabelledAutoencoder.predict)
    predict_proba = accepts_two_views(LabelledAutoencoder.predict_proba)
    score = accepts_two_views(LabelledAutoencoder.score)

    @accepts_two_views
    def transform_views(self, X: Any) -> dict[str, np.ndarray]:
        """Each view's rows in one shared space, in which cosines match a picture to its word.

        The space has at most ``n_components`` columns and, after a fit with labels that several
        words share, one more for each class.

        Returns
        -------
        dict of ndarray
            By the views' names. A row that lacks a view is NaN there.
        """
        views = self.check_views(X)
        return {n: view.spread(self._place(views, n), np.nan) for n, view in views.items()}

    def _place(self, views: Views, name: str) -> np.ndarray:
        """One view's distinct rows in the shared space."""
        alone = self.check_views(Views.aligned({name: views[name].distinct()}, None))
        if self.shared_space_ is None:
            codes = self._encode(alone, [name])
            return codes if name in self.sources_ else np.full_like(codes, np.nan)
        placed = self.shared_space_.transform(name, alone[name])
        if not self._has_shared_classes or len(self.sources_) < len(views.names):
            return placed
        classes = unit_rows(self._probabilities(alone) - 1 / len(self.classes_))
        return np.hstack([placed, classes])

    def _adopt(self, network: Autoencoder, views: Views) -> None:
        super()._adopt(network, views)
        self.input_share_: Any = self.input_share
        if not self.input_share:
            return
        coordinates = {
            name: Coordinates().fit(views, name, scaler) for name, scaler in self.scalers_.items()
        }
        if isinstance(self.input_share, str):
            self.input_share_ = choose_share(views, coordinates)
        squares = {name: network.factor(name) ** 2 for name in self.sources_}
        shares = {
            n: self.input_share_ * each / sum(squares.values()) for n, each in squares.items()
        }
        length = _LENGTH_FOR_CLASSES if self._has_shared_classes else 1.0
        self.mixer_ = Mixer().fit(views, self._network(), coordinates, shares, length)

    @property
    def _has_shared_classes(self) -> bool:
        return len(self.classes_) > 0 and not self.labels_are_words_

    def _others(self, view: str) -> list[str]:
        return [name for name in self.sources_ if name != view]

    def _calibrate(self, views: Views, name: str) -> dict[str, Any]:
        weights = views.row_weights(views[name].present & views.has_any(self._others(name)))
        if not weights.any():
            return {"slope": 1.0, "offsets": np.zeros(views[name].width, np.float32)}
        rows, shares = weighted_sample(weights, _MAX_CALIBRATION_ROWS)
        sample = views[rows]
        decoded = self._decode(name, self._encode(sample, self._others(name)))
        return solve_calibration(decoded, sample[name].to_array(), shares.double().numpy())

    def _layer_widths(self, names: list[str]) -> Widths:
        text = layer_widths("text_layers", self.text_layers)
        visual = layer_widths("visual_layers", self.visual_layers)
        widths = _by_view("view_layers", self.view_layers, names, text, visual)
        return {name: layer_widths(f"view_layers[{name!r}]", widths[name]) for name in names}

    def _joint_masks(self, names: list[str]) -> dict[str, float]:
        masks = _by_view("view_masks", self.view_masks, names, self.text_mask, self.visual_mask)
        for name, mask in masks.items():
            check_number(f"view_masks[{name!r}]", mask, high=1)
        return masks

    def _view_factors(self, names: list[str]) -> dict[str, float]:
        weights = view_weights(self.weights, names)
        return {name: weight / max(weights.values()) for name, weight in weights.items()}


def _by_view(parameter: str, given: Any, names: list[str], text: Any, other: Any) -> dict[str, Any]:
    """A setting for each view: its entry in ``given``, or else that for text or for any other."""
    if not isinstance(given, Mapping | None):
        raise ValueError(f"{parameter} must be a dict by the views' names, got {given!r}.")
    for name in given or ():
        check_choice(f"Each key of {parameter}", name, names)
    return {name: text if name == "text" else other for name in names} | dict(given or {})
