"""Find a data set's files: in ``SKGROUND_DATA`` when it is set, else in the download cache."""

import csv
import os
import sys
import warnings
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pooch

from skground.datasets._credits import CREDITS


class MissingDataError(FileNotFoundError):
    """A data set's file is absent. The message is one line on how to get it."""


class Download(NamedTuple):
    file: str
    sha256: str
    url: str


def list_downloads(name: str) -> list[Download]:
    """The pinned files of one set."""
    table = (files("skground.datasets") / "data" / "downloads.tsv").read_text(encoding="utf-8")
    rows = csv.DictReader(table.splitlines(), delimiter="\t")
    return [Download(**row) for row in rows if row["file"].startswith(f"{name}/")]


def local_file(file: str, contents: str) -> Path:
    """The path of a file that has no download; ``contents`` tells the user what belongs there."""
    root = user_root()
    if root is None:
        raise MissingDataError(
            f"{file} has no download: set SKGROUND_DATA to a folder and put {contents} at {file} "
            "inside it."
        )
    if not (root / file).is_file():
        raise MissingDataError(f"{file} has no download: put {contents} at {root / file}.")
    return root / file


def public_files(name: str) -> dict[str, Path]:
    """The paths of a downloadable set's files, by file name."""
    downloads = list_downloads(name)
    root = user_root()
    if root is None:
        root = Path(pooch.os_cache("skground"))
        _download(name, downloads, root)
    else:
        _check_user_copy(downloads, root)
    return {Path(download.file).name: root / download.file for download in downloads}


def public_file(name: str) -> Path:
    """The path of a downloadable set that is a single file."""
    (path,) = public_files(name).values()
    return path


def user_root() -> Path | None:
    """The folder that ``SKGROUND_DATA`` names, if any."""
    folder = os.environ.get("SKGROUND_DATA")
    return Path(folder).expanduser().absolute() if folder else None


def _is_intact(download: Download, root: Path) -> bool:
    path = root / download.file
    return path.is_file() and pooch.file_hash(str(path)) == download.sha256


def _how_to_get(missing: list[Download], root: Path) -> str:
    first, *others = missing
    advice = f"save {first.url} as {root / first.file}"
    if others:
        names = ", ".join(Path(other.file).name for other in others)
        advice += f" (and likewise {names})"
    return advice


def _check_user_copy(downloads: list[Download], root: Path) -> None:
    """The user's folder is never written to, and may hold another edition of a set."""
    if missing := [download for download in downloads if not (root / download.file).is_file()]:
        raise MissingDataError(
            f"{missing[0].file} is not in SKGROUND_DATA: {_how_to_get(missing, root)}, "
            "or unset SKGROUND_DATA to download it."
        )
    for download in downloads:
        if not _is_intact(download, root):
            warnings.warn(
                f"{root / download.file} differs from {download.url} (by SHA-256), so results "
                "may differ from published ones.",
                stacklevel=2,
            )


def _download(name: str, downloads: list[Download], root: Path) -> None:
    missing = [download for download in downloads if not _is_intact(download, root)]
    for done, download in enumerate(missing):
        path = root / download.file
        try:
            pooch.retrieve(download.url, f"sha256:{download.sha256}", path.name, path.parent)
        except (OSError, ValueError) as error:
            # pooch reports a wrong hash as a ValueError; network errors are OSErrors.
            cause = type(error).__name__ if isinstance(error, OSError) else "wrong SHA-256"
            raise MissingDataError(
                f"Could not download {download.file} ({cause}): "
                f"{_how_to_get(missing[done:], root)}."
            ) from error
    if missing:
        credit, terms = CREDITS[name]
        print(f"Saved in {root / name}. Please cite {credit}. Terms: {terms}.", file=sys.stderr)
