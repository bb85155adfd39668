"""Open a picture no further than its header, and hold it to the limits.

This is not in the vision plugin, so that a command can refuse a picture before heavy imports.
"""

import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from PIL import Image, UnidentifiedImageError

MAX_PIXELS = 80_000_000
# Models scale the short side up to a fixed length, which turns a thin strip into gigabytes.
MAX_ASPECT_RATIO = 100
# Named, so that no file reaches Pillow's rarer decoders, one of which runs Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")


class PictureError(ValueError):
    """A picture is missing, broken or past a limit. The message names it."""


class PictureWarning(UserWarning):
    """Some pictures could not be read, and count as missing.

    Attributes
    ----------
    errors : dict of str
        What was wrong with each, by its path, or by its row if it is no file.
    """

    errors: dict[str | int, str]


@contextmanager
def opened_file(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """Yield a file's picture, within the limits and not yet decoded, and name it in any failure."""
    with naming_failures(repr(os.fspath(path))):
        if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a named pipe would wait for ever.
            raise ValueError("it is not a regular file")
        with opened_stream(path) as picture:
            yield picture


@contextmanager
def opened_stream(file: str | os.PathLike[str] | IO[bytes]) -> Iterator[Image.Image]:
    """Likewise for a file's bytes. Wrap it in ``naming_failures``."""
    # Our lower limit raises instead of this warning.
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        picture = Image.open(file, formats=_FORMATS)
    with picture:
        check_size(*picture.size)
        yield picture


def has_picture_header(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a picture does, even one that is past a limit."""
    try:
        with opened_file(path):
            return True
    except PictureError as error:
        return os.path.isfile(path) and not isinstance(error.__cause__, OSError)


@contextmanager
def naming_failures(name: str) -> Iterator[None]:
    """Turn any failure in the block into a ``PictureError`` about the picture ``name``."""
    try:
        yield
    except UnidentifiedImageError as error:
        formats = ", ".join(_FORMATS)
        raise PictureError(f"Cannot read {name}: it is damaged, or none of {formats}.") from error
    except Image.DecompressionBombError as error:
        raise PictureError(f"Cannot read {name}: it has over {MAX_PIXELS:,} pixels.") from error
    except MemoryError as error:
        raise PictureError(f"Cannot read {name}: there is too little memory for it.") from error
    except Exception as error:  # Pillow's decoders raise a dozen types on damaged files.
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise PictureError(f"Cannot read {name}: {reason.rstrip('.')}.") from error


def check_size(width: int, height: int) -> None:
    """Raise ``ValueError`` if a picture of this size is past a limit."""
    size = f"{width:,} × {height:,}"
    if width * height > MAX_PIXELS:
        raise ValueError(f"at {size}, it has over {MAX_PIXELS:,} pixels")
    if width * height == 0:
        raise ValueError("it has no pixels")
    if max(width, height) > MAX_ASPECT_RATIO * min(width, height):
        raise ValueError(f"at {size}, one side is over {MAX_ASPECT_RATIO} times the other")
