"""Let a method that is written for ``(X, y)`` take ``(X_text, X_vis, y)`` too."""

from annotationlib import Format
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any

import numpy as np
from pandas.api.types import is_list_like
from scipy import sparse

from skground.views._container import Views
from skground.views._conversion import index_words
from skground.views._pairing import check_label_order, words_from_labels
from skground.words import as_table


def accepts_two_views(method: Callable[..., Any]) -> Callable[..., Any]:
    """Bundle ``(X_text, X_vis, y)`` into ``Views`` before calling ``method(owner, X, y)``.

    If ``method`` takes ``y``, the second argument is the visual view when it is 2-D or labels
    follow it, and otherwise ``y``. If it does not, the second argument is the visual view, and a
    third serves only to join the two. A dict of views is bundled too.
    """
    # The method's annotations may name its class, which does not exist yet.
    takes_y = "y" in signature(method, annotation_format=Format.FORWARDREF).parameters

    @wraps(method)
    def wrapper(owner: Any, X: Any, *rest: Any, **kwargs: Any) -> Any:
        X, rest = as_table(X), tuple(map(as_table, rest))
        labels = [kwargs.pop("y")] if "y" in kwargs else []
        arguments = [*rest, *labels]
        # A pipeline's first step may want the dict itself.
        is_dict = isinstance(X, Mapping) and not sparse.issparse(X)
        X = Views(**X) if is_dict and not hasattr(owner, "steps") else X
        is_bundled = is_dict or isinstance(X, Views) or getattr(owner, "takes_one_table", False)
        if len(arguments) > (1 if is_bundled else 2):
            raise TypeError(f"{method.__name__} takes (X_text, X_vis, y) or (X, y).")
        if rest and not is_bundled and (len(arguments) == 2 or not takes_y or _is_2d(rest[0])):
            if len(arguments) == 1 and method.__name__.startswith("fit"):
                _refuse_one_column(method.__name__, X, rest[0])
            X = _bundle(X, *arguments)
            del arguments[0]
        check_label_order(X, arguments[0] if arguments else None)
        return method(owner, X, *(arguments if takes_y else ()), **kwargs)

    return wrapper


def checks_label_order(method: Callable[..., Any]) -> Callable[..., Any]:
    """The check of ``y`` that ``accepts_two_views`` makes, for a method of one view."""

    @wraps(method)
    def wrapper(owner: Any, X: Any, *rest: Any, **kwargs: Any) -> Any:
        check_label_order(X, rest[0] if rest else kwargs.get("y"))
        return method(owner, X, *rest, **kwargs)

    return wrapper


def _is_2d(data: Any) -> bool:
    if hasattr(data, "ndim"):
        return data.ndim == 2
    return isinstance(data, list | tuple) and any(map(is_list_like, data[:1]))


def _refuse_one_column(method: str, X: Any, data: Any) -> None:
    if (words := index_words(data)) is not None and not words.equals(index_words(X)):
        return  # Only a view joins by word.
    if np.shape(data[:1] if isinstance(data, list | tuple) else data)[1:] == (1,):
        raise ValueError(
            f"The second argument of {method} has one column, so it may be y or the visual view. "
            f"Flatten labels with np.ravel(y), or call {method}(X_text, X_vis, None)."
        )


def _bundle(text: Any, visual: Any, y: Any = None) -> Views:
    return Views(text=text, visual=visual, words=words_from_labels(text, visual, y))
