"""Keep an estimator from looking fitted after a fit that did not finish."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """Start a fit afresh. An error brings back the earlier fit, and Ctrl-C leaves none."""
    earlier = _pop_fitted(estimator)
    try:
        yield
    except BaseException as error:
        _pop_fitted(estimator)
        if not isinstance(error, KeyboardInterrupt):
            vars(estimator).update(earlier)
        raise


def _pop_fitted(estimator: Any) -> dict[str, Any]:
    names = [name for name in vars(estimator) if name.endswith("_") and name[0] != "_"]
    return {name: vars(estimator).pop(name) for name in names}
