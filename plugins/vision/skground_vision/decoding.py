"""Turn a file, its bytes, a Pillow image or an array into an upright 8-bit RGB picture."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from skground.utils import check_size, import_extra, naming_failures, opened_file, opened_stream


def open_picture(source: Any, *, short_side: int | None = None, name: str | None = None) -> Any:
    """Decode one picture to 8-bit RGB, turned as its EXIF tag says, with transparency on white.

    Parameters
    ----------
    source : path, bytes, PIL.Image.Image or ndarray
        Bytes are the content of a file.
        An array is (height, width) or (height, width, 1 to 4 channels), of ``uint8``, ``uint16``,
        ``bool`` or floats in [0, 1]. Of an animation, the first frame is read. Values in 16 or
        32 bits are taken to have 8, 12 or 16 bits, whichever is the least that holds them.
    short_side : int, optional
        Shrink a large picture by a whole factor that leaves its short side at least this long.
        JPEG files then decode several times faster.
    name : str, optional
        What errors call a picture that is not a file.

    Returns
    -------
    PIL.Image.Image

    Raises
    ------
    skground.utils.PictureError
    """
    with _opened(source, name) as picture:
        if picture is source:  # The caller's image must not change.
            picture = ImageOps.exif_transpose(picture)
        else:
            if short_side:
                picture.draft(None, (short_side, short_side))
            picture = _loaded(picture, source)
            ImageOps.exif_transpose(picture, in_place=True)
        picture = _to_rgb(picture)
        factor = min(picture.size) // short_side if short_side else 1
        return picture.reduce(factor) if factor > 1 else picture


def check_picture(source: Any, name: str | None = None) -> None:
    """Raise ``PictureError`` if the header shows a fault. No file's pixels are decoded."""
    with _opened(source, name):
        pass


def content_key(source: Any, name: str | None = None) -> bytes:
    """Check a picture's header, and hash the file's bytes or, in memory, the pixels."""
    if isinstance(source, bytes):
        check_picture(source, name)
        return hashlib.sha256(source).digest()
    if not isinstance(source, str | os.PathLike):
        picture = open_picture(source, name=name)
        return hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).digest()
    with _opened(source, name), open(source, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def _opened(source: Any, name: str | None) -> Iterator[Any]:
    """Yield a Pillow image within the limits, and name the picture in any failure."""
    if isinstance(source, str | os.PathLike):
        with opened_file(source) as picture:
            yield picture
        return
    with naming_failures(name or "the picture"):
        if isinstance(source, Image.Image):
            check_size(*source.size)
            yield source
        elif isinstance(source, bytes):
            with opened_stream(io.BytesIO(source)) as picture:
                yield picture
        elif isinstance(source, np.ndarray):
            yield _from_array(source)
        else:
            raise ValueError(f"expected a path, bytes, an image or an array, got {type(source)}")


def _loaded(picture: Any, source: Any) -> Any:
    """Of 16-bit colour, Pillow keeps the high bytes, and those may be all but empty."""
    is_deep = picture.mode in ("RGB", "RGBA") and ";16" in str(getattr(picture, "tile", ""))
    picture.load()
    if not is_deep or np.asarray(picture)[:, :, :3].max() >= 2 ** (12 - 8):
        return picture
    cv2 = import_extra("cv2", extra="vision")
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)[:, :, ::-1]
    deep = Image.fromarray(_to_bytes(pixels))
    if picture.mode == "RGBA":
        deep.putalpha(picture.getchannel("A"))
    deep.info = picture.info
    return deep


def _from_array(pixels: np.ndarray) -> Any:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]
    if pixels.ndim != 2 and not (pixels.ndim == 3 and 2 <= pixels.shape[2] <= 4):
        raise ValueError(f"expected (height, width) with up to 4 channels last, got {pixels.shape}")
    check_size(pixels.shape[1], pixels.shape[0])
    return Image.fromarray(_to_bytes(pixels))


def _to_bytes(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "u" and pixels.itemsize == 2:
        # Cameras and scanners put 12 bits in 16, and programs 8, with nothing to say so.
        depth = next(bits for bits in (8, 12, 16) if pixels.max() < 2**bits)
        return (pixels >> (depth - 8)).astype(np.uint8)
    if pixels.dtype.kind not in "fb":
        raise ValueError(f"expected uint8, uint16, bool or float pixels, got {pixels.dtype}")
    if not (pixels.min() >= 0 and pixels.max() <= 1):
        raise ValueError("float pixels must lie in [0, 1]")
    return np.rint(pixels * np.float32(255)).astype(np.uint8)


def _to_rgb(picture: Any) -> Any:
    # Pillow's own conversion clips deep grey at 255, which leaves a white picture.
    if picture.mode == "F" or picture.mode.startswith("I"):
        pixels = np.asarray(picture)
        if picture.mode == "I" or (picture.mode == "F" and pixels.max() > 1):
            if not (pixels.min() >= 0 and pixels.max() <= 65535):
                raise ValueError("its pixels are negative, or deeper than 16 bits")
            pixels = pixels.astype(np.uint16)
        picture = _from_array(pixels)
    if picture.has_transparency_data:
        picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        white = Image.new("RGB", picture.size, "white")
        white.paste(picture, mask=picture)
        return white
    return picture if picture.mode == "RGB" else picture.convert("RGB")
