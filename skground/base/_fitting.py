"""What the base classes put round a subclass's ``fit`` and ``transform``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

Method = Callable[..., Any]
Wrapper = Callable[[Method], Method]


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """Start a fit afresh. An error brings back the earlier fit, and Ctrl-C leaves none.

    With ``warm_start``, the fit starts from the earlier one, which Ctrl-C brings back too.
    """
    earlier, is_warm = _pop_fitted(estimator), getattr(estimator, "warm_start", False)
    vars(estimator).update(earlier if is_warm else {})
    try:
        yield
    except BaseException as error:
        _pop_fitted(estimator)
        if is_warm or not isinstance(error, KeyboardInterrupt):
            vars(estimator).update(earlier)
        raise


def _pop_fitted(estimator: Any) -> dict[str, Any]:
    names = [name for name in vars(estimator) if name.endswith("_") and name[0] != "_"]
    return {name: vars(estimator).pop(name) for name in names}


def wrap_method(cls: type, base: type, name: str, checked: Wrapper) -> None:
    """Put ``checked`` round the method ``name`` of a new subclass of ``base``.

    The method may be the class's own or a mixin's. ``checked(method)`` runs only for the
    outermost call: when a subclass calls ``super()``, the input has been checked already.
    """
    owner = next((each for each in cls.__mro__ if name in vars(each)), base)
    if owner is not cls and issubclass(owner, base):
        return
    written = vars(owner)[name]

    @wraps(written)
    def inherited(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(super(cls, self), name)(*args, **kwargs)

    method = written if owner is cls else inherited
    outermost = checked(method)

    @wraps(written)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        is_outermost = getattr(type(self), name) is getattr(cls, name)
        return (outermost if is_outermost else method)(self, *args, **kwargs)

    setattr(cls, name, wrapper)
