"""The stacked bimodal autoencoder."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from skground.autoencoders._base import layer_widths
from skground.autoencoders._encoding import has_any
from skground.autoencoders._heads import LabelledAutoencoder, even_sample, solve_calibration
from skground.base import BaseFusion
from skground.checks import check_choice, check_count, check_number
from skground.views import Views, accepts_two_views

_MAX_CALIBRATION_ROWS = 1024


@dataclass(eq=False, repr=False)
class BimodalSAE(BaseFusion, LabelledAutoencoder):
    """Fuse text and pictures in the joint layer of a stacked denoising autoencoder.

    This is the model of Silberer and Lapata (2014), "Learning grounded meaning representations
    with autoencoders". :meth:`from_paper` gives their settings. The defaults are shallower, and
    denoise each view towards the word's neighbours in the other view. The view called
    ``text`` takes the ``text_`` parameters, and every other view the ``visual_`` ones.

    Parameters
    ----------
    n_components : int, default=400
        The width of the joint layer, whose code is the embedding.
    text_layers, visual_layers : tuple of int, default=()
        The widths of each view's own layers, below the joint layer.
    gain : float, default=18
        A factor on the joint layer's unit-length inputs, without which its tanh is nearly linear.
        The decoder divides by it.
    text_mask, visual_mask : float, default=0.3 and 0.1
        The share of each view's input to the joint layer that training sets to 0. A share near 1
        teaches the model to infer that view, and with 1 it never reads that view.
    mask : float, default=0.1
        The share of inputs that is set to 0 while a view's own layers are pretrained.
    centroids : bool, default=True
        Make a picture's target the mean of itself and the centroid of its word's other pictures.
    neighbour_weight : float, default=0.75
        In fine-tuning, the share of a view's target that is the mean of that view over the
        word's nearest neighbours in the other view.
    n_neighbours : int, default=30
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
    text_layers: tuple[int, ...] = ()
    visual_layers: tuple[int, ...] = ()
    gain: float = 18.0
    text_mask: float = 0.3
    visual_mask: float = 0.1
    centroids: bool = True
    neighbour_weight: float = 0.75
    n_neighbours: int = 30
    pretrain_epochs: int | str = 0
    learning_rate: float = 3e-3
    view_sizes: tuple[int, ...] | None = None

    def _check_params(self) -> None:
        super()._check_params()
        check_count("n_components", self.n_components)
        check_number("gain", self.gain, strict=True)
        check_number("text_mask", self.text_mask, high=1)
        check_number("visual_mask", self.visual_mask, high=1)
        check_number("neighbour_weight", self.neighbour_weight, high=1)
        check_count("n_neighbours", self.n_neighbours)

    @classmethod
    def from_paper(cls, **changes: Any) -> "BimodalSAE":
        """The model with the paper's sizes, masks and loss; ``changes`` override them."""
        paper: dict[str, Any] = {
            "n_components": 500,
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

    def fit(self, X: Views, y: Any = None) -> "BimodalSAE":
        """Train on ``(X_text, X_vis, y)`` or ``(Views, y)``; ``y`` may be absent or partial."""
        self._fit_labelled(X, y)
        self.calibration_ = {n: self._calibrate(X, n) for n in X.names if self._others(n)}
        return self

    def transform(self, X: Views) -> np.ndarray:
        """The joint layer's code for each row, from the views that the row has."""
        return self._encode(X)

    def inverse_transform(self, X: Any) -> tuple[Any, ...]:
        """Decode codes into a matrix for each view, text first, in the input's units."""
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
        if view not in self.calibration_ or not has_any(views, self._others(view)).any():
            raise ValueError(f"There is no view to infer {view!r} from.")
        inferred = self._decode(view, self._encode(views, self._others(view)))
        inferred *= self.calibration_[view]["slope"]
        inferred += self.calibration_[view]["offsets"]
        return self._named(view, inferred, views.words)

    predict = accepts_two_views(LabelledAutoencoder.predict)
    predict_proba = accepts_two_views(LabelledAutoencoder.predict_proba)
    score = accepts_two_views(LabelledAutoencoder.score)

    def _others(self, view: str) -> list[str]:
        return [name for name in self.sources_ if name != view]

    def _calibrate(self, views: Views, name: str) -> dict[str, Any]:
        weights = views.row_weights(views[name].present & has_any(views, self._others(name)))
        if not weights.any():
            return {"slope": 1.0, "offsets": np.zeros(views[name].width, np.float32)}
        sample = views[even_sample(weights, _MAX_CALIBRATION_ROWS)]
        decoded = self._decode(name, self._encode(sample, self._others(name)))
        return solve_calibration(decoded, sample[name].to_array())

    def _layer_widths(self, names: list[str]) -> dict[str, tuple[int, ...]]:
        text = layer_widths("text_layers", self.text_layers)
        visual = layer_widths("visual_layers", self.visual_layers)
        return {name: text if name == "text" else visual for name in names}

    def _joint_masks(self, names: list[str]) -> dict[str, float]:
        masks = {name: self.text_mask if name == "text" else self.visual_mask for name in names}
        if set(masks.values()) == {1}:
            raise ValueError(
                f"The masks of the views {names} are all 1: the model would see nothing."
            )
        return masks
