"""What the commands print: results on stdout, and errors, warnings and progress on stderr."""

import json
import logging
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
lazy from rich.table import Table
lazy from rich.text import Text

from skground.utils._messages import printable, quote_words

_UNWRAPPED = 100_000


def say(text: str = "") -> None:
    """Print one line of a result."""
    print(printable(text), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print a table. Floats get three decimals, pairs are intervals, and None and NaN are "-"."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(columns):
        is_numeric = any(isinstance(row[at], Real) for row in rows)
        table.add_column(
            Text(printable(name)), justify="right" if is_numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(_cell(value))) for value in row))
    if title:
        say(title)
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip(" ") for line in drawn.get().split("\n")), end="", flush=True)


def print_json(result: Any) -> None:
    """Print containers, NumPy numbers and paths as strict JSON, in which NaN is ``null``."""
    print(json.dumps(_plain(result), indent=2, allow_nan=False), flush=True)


def print_rankings(
    rankings: Mapping[str, Any], item: str, measure: str, title: str, *, as_json: bool
) -> None:
    """Print a Series for each query, under ``title`` and the query."""
    if as_json:
        print_json(
            {
                query: [{item: name, measure: value} for name, value in ranking.items()]
                for query, ranking in rankings.items()
            }
        )
        return
    for number, (query, ranking) in enumerate(rankings.items()):
        if number:
            say()
        rows = zip(map(str, ranking.index), ranking, strict=True)
        print_table([item.capitalize(), measure.capitalize()], rows, f"{title} {query}")


def _cell(value: Any) -> str:
    if isinstance(value, tuple):
        return " to ".join(map(_cell, value))
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return "-" if math.isnan(value) else f"{float(value):.3f}"
    return "-" if value is None else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None
    return str(value)


def note(message: str) -> None:
    """Tell the user what was found or done, in one line."""
    print(printable(re.sub(r"\s*\n\s*", " ", message.strip())), file=sys.stderr, flush=True)


@contextmanager
def showing_what_is_read() -> Iterator[None]:
    """Print the readers' one line on each file."""

    def show(record: logging.LogRecord) -> bool:
        note(f"Read {record.getMessage()}")
        return False  # No handler is to print it again.

    logger = logging.getLogger("skground.io")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addFilter(show)
    try:
        yield
    finally:
        logger.removeFilter(show)
        logger.setLevel(level)


def show_error(message: str) -> None:
    note(f"error: {message}")


def show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    """Stands in for ``warnings.showwarning``."""
    note(f"warning: {message}")


def explain(error: BaseException) -> str:
    """An exception's cause, without Python's trimmings."""
    if isinstance(error, MemoryError):
        return "There is not enough memory. If the vector file is large, try --limit."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, ValueError | OSError | ImportError):
        return str(error).replace(" with pattern=", " with --read pattern=")
    return f"Unexpected {type(error).__name__}: {error} (SKGROUND_DEBUG=1 shows where.)"


@contextmanager
def working(activity: str) -> Iterator[None]:
    """On a terminal, show a spinner and the time so far while the block runs."""
    if not sys.stderr.isatty():
        yield
        return

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task(printable(activity))
        yield


def some(words: Sequence[str]) -> str:
    """The first few words, quoted."""
    return quote_words(words, most=6)
