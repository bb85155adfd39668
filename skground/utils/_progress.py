"""Progress bars that stay quiet off a terminal and for short jobs."""

from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm


def progress_bar(
    verbose: bool | str, label: str, unit: str, items: Iterable[Any] | None = None, **options: Any
) -> tqdm:
    """A tqdm bar that appears after a second; with ``verbose="auto"``, on a terminal only."""
    disable = None if verbose == "auto" else not verbose
    return tqdm(items, label, unit=unit, disable=disable, delay=1, leave=False, **options)
