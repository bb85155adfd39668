"""Where costly results are kept between runs."""

from os import PathLike
from pathlib import Path

import pooch


def cache_folder(cache: bool | str | PathLike[str] | None, name: str) -> Path | None:
    """Resolve a ``cache`` parameter: a folder, ``False``, or ``True`` for the user's ``name``."""
    if not cache:
        return None
    return Path(pooch.os_cache("skground") / name if cache is True else cache).expanduser()
