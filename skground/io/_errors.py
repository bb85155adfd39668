"""What the readers say when a file is wrong or doubtful."""

import inspect
import warnings
from collections.abc import Iterable
from os import PathLike

from skground.utils._messages import counted, printable, quote_words

PathName = str | PathLike[str]


class FormatError(ValueError):
    """A file cannot be read or written. The message is one line: the file, then the cause."""


class FormatWarning(UserWarning):
    """A file was read, but something in it was left out or is in doubt."""


def fault(path: PathName, cause: str, line: int | None = None) -> FormatError:
    return FormatError(_message(path, cause, line))


def warn(path: PathName, cause: str, line: int | None = None) -> None:
    # Readers nest to various depths, and the warning should point at their caller.
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("skground.io", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(_message(path, cause, line), FormatWarning, stacklevel=level)


def leave_out(path: PathName, lines: list[int], n_rows: int, which: str) -> None:
    """Warn that a few rows are left out. If it is many, the file is not what it seemed."""
    if len(lines) > max(2, n_rows // 4):
        raise fault(path, f"{len(lines):,} of the {n_rows:,} rows are {which}.", lines[0] or None)
    if lines:
        warn(path, f"left out {counted(len(lines), 'row')} {which}.", lines[0] or None)


def examples(texts: Iterable[str]) -> str:
    return quote_words(texts, most=3)


def _message(path: PathName, cause: str, line: int | None) -> str:
    return printable(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
