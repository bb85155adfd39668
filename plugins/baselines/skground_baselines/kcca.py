"""Kernel canonical correlation analysis."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skground.checks import check_choice, check_count, check_number
from skground.scaling import Scale
from skground.views import View, Views
from skground_baselines._canonical import CanonicalFusion
from skground_baselines._spaces import Space, map_table, rbf, rbf_space


@dataclass(eq=False, repr=False)
class KernelCCA(CanonicalFusion):
    """Canonical correlation in a kernel's feature space, with Nyström's method for many rows.

    This is ``cca`` on ``φ(x)``, where ``φ(x)·φ(z) = exp(-γ‖x - z‖²)`` (Hardoon, Szedmak and
    Shawe-Taylor 2004). A view with at most ``n_landmarks`` distinct rows is solved exactly. A
    larger one is approximated from that many rows, in time linear in the number of rows.

    Parameters
    ----------
    n_components : int, default=100
        The most components to find; fewer unless two views have that rank.
    kernel : {"rbf", "linear"}, default="rbf"
        ``"linear"`` is ``cca``, which needs no landmarks.
    gamma : float, default=0.25
        The RBF kernel's ``γ``. The mean squared distance between scaled rows is about 2.
    alpha : float, default=0.005
        The ridge on each view's covariance in the feature space.
    combine : {"concat", "mean"}, default="concat"
        Put the views' scores side by side, or average them.
    n_landmarks : int, default=1000
    random_state : int, RandomState or None, default=0
        Draws the landmarks.
    scale : {"auto", "rows", "columns", "none"} or dict, default="auto"
        How to scale all views, or some by name; see :class:`skground.scaling.ViewScaler`.
    view_sizes : tuple of int, optional
        See :class:`skground.base.BaseFusion`.

    Attributes
    ----------
    correlations_ : ndarray
        The regularised canonical correlations, largest first.
    landmarks_ : dict of matrices
        With the RBF kernel, the scaled rows that each view's new rows are compared with.
    """

    n_components: int = 100
    _: KW_ONLY
    kernel: str = "rbf"
    gamma: float = 0.25
    alpha: float = 0.005
    combine: str = "concat"
    n_landmarks: int = 1000
    random_state: Any = 0
    scale: Scale = "auto"
    view_sizes: tuple[int, ...] | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("kernel", self.kernel, ("rbf", "linear"))
        check_number("gamma", self.gamma, strict=True)
        check_count("n_landmarks", self.n_landmarks, minimum=2)

    def _space(self, name: str, X: Views) -> Space:
        self.landmarks_: dict[str, Any] = getattr(self, "landmarks_", {})
        if self.kernel == "linear":
            return super()._space(name, X)
        view, scaler = X[name], self.scalers_[name]
        # A draw without replacement, in which one word's many pictures crowd out no other word.
        waits = check_random_state(self.random_state).exponential(1 / X.table_weights(name))
        order = np.argsort(waits)
        drawn = scaler.transform(view.read(np.sort(order[: self.n_landmarks])))
        self.gamma_ = float(self.gamma)
        space, self.landmarks_[name] = rbf_space(name, view, scaler, drawn, self.gamma_)
        return space

    def _scores(self, name: str, view: View) -> np.ndarray:
        if name not in self.landmarks_:
            return super()._scores(name, view)
        # Large weights of opposite signs cancel, which float32 would do badly.
        landmarks = self.landmarks_[name].astype(np.float64)
        weights, offset = self.projections_[name].astype(np.float64), self.offsets_[name]

        def score(rows: Any) -> np.ndarray:
            return rbf(rows.astype(np.float64), landmarks, self.gamma_) @ weights - offset

        return map_table(view, self.scalers_[name], score, len(offset), len(weights))
