"""Canonical correlation analysis."""

from dataclasses import KW_ONLY, dataclass

from skground.scaling import Scale
from skground_baselines._canonical import CanonicalFusion


@dataclass(eq=False, repr=False)
class CCA(CanonicalFusion):
    """Project the views on the directions in which they correlate most (ridge CCA).

    On scaled views with covariances ``C``, each component maximises ``uᵀ·C₁₂·v`` subject to
    ``uᵀ(C₁₁ + αI)u = vᵀ(C₂₂ + αI)v = 1`` (Vinod 1976). With more views it maximises the sum over
    all pairs. Components are ordered by that value, and the output is weighted by it. The
    directions come from the rows that have every view; a missing view's scores are the mean of
    the others'.

    Parameters
    ----------
    n_components : int, default=100
        The most components to find; fewer unless two views have that rank.
    alpha : float, default=0.01
        The ridge. A scaled view's total variance is about 1, and 0 is classical CCA.
    combine : {"concat", "mean"}, default="concat"
        Put the views' scores side by side, or average them.
    scale : {"auto", "rows", "columns", "none"} or dict, default="auto"
        How to scale all views, or some by name; see :class:`skground.scaling.ViewScaler`.
    view_sizes : tuple of int, optional
        See :class:`skground.base.BaseFusion`.

    Attributes
    ----------
    correlations_ : ndarray
        The regularised canonical correlations, largest first.
    projections_, offsets_ : dict of ndarray
        A scaled view's scores are ``rows @ projection - offset``; see ``transform_views``.
    """

    n_components: int = 100
    _: KW_ONLY
    alpha: float = 0.01
    combine: str = "concat"
    scale: Scale = "auto"
    view_sizes: tuple[int, ...] | None = None
