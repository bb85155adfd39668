"""What the plots share: colours, axes, and users' text."""

import textwrap
from typing import Any

lazy from matplotlib import pyplot

from skground.utils._messages import printable

BLUE, ORANGE, GREY, GRID = "#1f5fa8", "#c8500a", "#6b7280", "#e5e7eb"
# Users' words are never TeX, whatever they hold and whatever rcParams say.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def new_axes(size: tuple[float, float], *grid: int, **options: Any) -> Any:
    """Axes on a new pyplot figure. pyplot is imported here, as a caller with ``ax`` needs none."""
    return pyplot.subplots(*grid, figsize=size, layout="constrained", **options)[1]


def tidy(ax: Any, grid: str = "y") -> None:
    """Drop the box, and put a faint grid behind the data."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis=grid, color=GRID)
    ax.set_axisbelow(True)


def shortened(text: Any, width: int) -> str:
    """At most ``width`` characters. The middle goes, since names often differ only at the end."""
    text = printable(text)
    return text if len(text) <= width else f"{text[: (width - 1) // 2]}…{text[-(width // 2) :]}"


def wrapped(text: Any, width: int, lines: int = 2) -> str:
    """Text over a few lines."""
    return textwrap.fill(shortened(text, width * lines), width)
