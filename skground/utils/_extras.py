"""Optional dependencies, imported when they are first needed."""

from importlib import import_module
from typing import Any


def import_extra(module: str, *, extra: str) -> Any:
    """Import ``module``, or raise an ``ImportError`` with the command that installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f'{error.name} is not installed. In a clone of skground, run: pip install ".[{extra}]"'
        ) from error
