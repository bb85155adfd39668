"""Give a scikit-learn meta-estimator's methods the two-view forms."""

from typing import Any

from sklearn.utils.metaestimators import available_if

from skground.views import accepts_two_views


def forwarded(parent: type, name: str) -> Any:
    """``parent``'s method, taking two views, and available just where ``parent``'s is."""
    inherited = vars(next(base for base in parent.__mro__ if name in vars(base)))[name]
    is_available = available_if(lambda self: inherited.__get__(self, type(self)))
    return is_available(accepts_two_views(getattr(parent, name)))
