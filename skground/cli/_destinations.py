"""Check where a result will go, before the work that makes it, and write a report there."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import pandas as pd

from skground.cli._console import note, working
lazy from skground.io import FormatError, write_vectors
lazy from skground.pictures import is_picture
lazy from skground.report import write_report


def check_output(path: Path, inputs: Iterable[Path | None], *, replace: bool) -> None:
    """Raise if ``path`` cannot be written, is an input, or exists and is not to be replaced."""
    folder = path.resolve().parent
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file to write.")
    if not folder.is_dir():
        raise ValueError(f"{path} cannot be written: there is no folder {path.parent}.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"{path} cannot be written: permission denied.")
    if path.exists():
        if any(each and _is_read(path, each) for each in inputs):
            raise ValueError(f"{path} is an input, and is never replaced. Choose another name.")
        if not replace:
            raise ValueError(f"{path} exists. Choose another name, or add --force to replace it.")


def check_report(path: Path | None, inputs: Iterable[Path | None], force: bool) -> None:
    """Check the target of ``--report``, if there is one. It may replace another report."""
    if path is None:
        return
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path}: the report is a web page, so its name must end in .html.")
    check_output(path, inputs, replace=force or _is_report(path))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 200))
        return b"<footer>Written by skground " in file.read()


def _is_read(path: Path, source: Path) -> bool:
    if not source.is_dir():
        return source.exists() and path.samefile(source)  # A source may be a mere name.

    return is_picture(path) and source.resolve() in path.resolve().parents


def save_report(path: Path, **contents: Any) -> None:
    """Write a page of ``contents``, which are the arguments of ``skground.report.write_report``."""
    with working(f"Drawing {path}"):
        write_report(path, **contents)
    note(f"Wrote the report to {path}.")


def check_vector_format(output: Path) -> None:
    """Write one value under the same name elsewhere, so that a wrong ending shows at once."""
    with TemporaryDirectory() as folder:
        try:
            write_vectors(pd.DataFrame([0.5], ["word"]), Path(folder, output.name))
        except FormatError as error:
            raise FormatError(f"{output}:{str(error).partition(f'{output.name}:')[2]}") from error
