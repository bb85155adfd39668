"""List a folder of pictures by word. Decoding them is the vision plugin's job."""

import os
import unicodedata
import warnings
from pathlib import Path

import pandas as pd

lazy from skground.utils._picture_headers import has_picture_header

_PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"}
    | {".pbm", ".pgm", ".ppm", ".pnm"}
)
# Pictures to their owner, so skipping one deserves a warning, unlike a stray notes.txt.
_UNREAD_SUFFIXES = frozenset(
    {".heic", ".heif", ".jxl", ".jp2", ".svg", ".eps", ".psd", ".dng", ".cr2", ".nef", ".arw"}
)
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir"})


def read_picture_folder(folder: str | os.PathLike[str]) -> pd.Series:
    """List the pictures of a ``folder/<word>/*`` tree, without decoding them.

    Suffixes match in any case, and a file with no known suffix counts if it starts as a picture
    does. Hidden files and files that are not pictures are passed over.
    One warning lists whatever else is left out: pictures outside a word's folder or in a format
    that is not read, nested folders, and words without a picture.

    Parameters
    ----------
    folder : path

    Returns
    -------
    Series of str
        Absolute paths, indexed by word, and sorted by word and then by file name.
    """
    root = Path(folder).expanduser().absolute()
    if not root.is_dir():
        error = NotADirectoryError if root.exists() else FileNotFoundError
        raise error(f"{root} is not a folder. Pictures go in {root / '<word>'}.")

    rows: list[tuple[str, str]] = []
    left_out: list[str] = []
    for entry in _visible_entries(root):
        if entry.is_dir():
            # macOS stores accents decomposed, and such a word would match no text.
            word = unicodedata.normalize("NFC", entry.name)
            paths, others = _list_word(entry.path)
            rows += [(word, path) for path in paths]
            left_out += others if paths or others else [entry.path]
        elif _suffix(entry) in _UNREAD_SUFFIXES or is_picture(entry):
            left_out.append(entry.path)

    if not rows:
        raise ValueError(f"{root} holds no pictures. {_explain(left_out, root)}")
    if left_out:
        warnings.warn(f"In {root}: {_explain(left_out, root)}", stacklevel=2)
    words, files = zip(*sorted(rows), strict=True)
    # Object dtype, because Arrow strings refuse a file name that is not valid UTF-8.
    return pd.Series(files, pd.Index(words, dtype=object, name="word"), dtype=object, name="path")


def is_picture(path: os.PathLike[str]) -> bool:
    """Whether a file is meant as a picture: by its suffix, or else by its first bytes."""
    if _suffix(path) in _PICTURE_SUFFIXES:
        return True

    return has_picture_header(path)


def _list_word(folder: str) -> tuple[list[str], list[str]]:
    """The pictures in one word's folder, and the other entries that deserve a warning."""
    pictures, others = [], []
    for entry in _visible_entries(folder):
        if entry.is_dir() or _suffix(entry) in _UNREAD_SUFFIXES:
            others.append(entry.path)
        elif is_picture(entry):
            pictures.append(entry.path)
    return pictures, others


def _visible_entries(folder: str | Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [e for e in entries if not e.name.startswith(".") and e.name not in _SYSTEM_FOLDERS]


def _suffix(path: os.PathLike[str]) -> str:
    return os.path.splitext(path)[1].lower()


def _explain(left_out: list[str], root: Path) -> str:
    rule = "Pictures are read from <word>/<file>, as JPEG, PNG, GIF, BMP, TIFF, WebP, AVIF or PNM."
    if not left_out:
        return rule
    examples = ", ".join(repr(os.path.relpath(path, root)) for path in sorted(left_out)[:5])
    return f"{len(left_out)} left out ({examples}{', ...' if len(left_out) > 5 else ''}). {rule}"
