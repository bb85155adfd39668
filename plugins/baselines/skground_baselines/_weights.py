"""The ``weights`` parameter, which several fusions share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from skground.checks import check_choice, check_number
from skground.views import Views

Weights: TypeAlias = Mapping[str, float] | Sequence[float] | None


def view_weights(weights: Weights, X: Views) -> dict[str, float]:
    """A checked factor for each view; all 1 by default."""
    factors: Any = {} if weights is None else weights
    if isinstance(factors, Mapping):
        for name in factors:
            check_choice("Each key of weights", name, X.names)
        factors = [factors.get(name, 1.0) for name in X.names]
    if np.shape(factors) != (len(X.names),) or not any(factors):
        raise ValueError(
            f"weights needs a number for each of the views {X.names}, not all 0; got {weights!r}."
        )
    for factor in factors:
        check_number("weights", factor)
    return dict(zip(X.names, map(float, factors), strict=True))
