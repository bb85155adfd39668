"""Decode clips with PyAV."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np

MAX_PIXELS = 8192 * 4320
_SHARE_NEEDED = 0.9
# Named, so that a playlist with a clip's suffix cannot make FFmpeg open other files or addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,ogg,flv,asf,gif,yuv4mpegpipe"


class ClipError(ValueError):
    """A clip is missing, broken or past a limit. The message names it."""


def check_clip(path: str | os.PathLike[str]) -> None:
    """Raise ``ClipError`` if the header shows a fault."""
    with _opened(path):
        pass


def read_frames(path: str | os.PathLike[str], step: int) -> Iterator[np.ndarray]:
    """Yield frames 0, step, 2·step, … as upright RGB arrays, holding one at a time."""
    with _opened(path) as stream:
        for frame in islice(_decode(stream), 0, None, step):
            yield _upright(frame)


def _upright(frame: Any) -> np.ndarray:
    """Phones store the sensor's picture, and a matrix that turns or mirrors it for display."""
    pixels = frame.to_ndarray(format="rgb24")
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return pixels
    # The pixel at (x, y) is shown at (a·x + c·y, b·x + d·y).
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def _decode(stream: Any) -> Iterator[Any]:
    """Yield every frame. FFmpeg ends a truncated file in silence, so compare with its header."""
    container, end, n_frames = stream.container, 0.0, 0
    for packet in container.demux():  # Every stream, since the sound may outlast the picture.
        if (time := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, float((time + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index == stream.index:
            for frame in packet.decode():
                n_frames += 1
                yield frame
    if not n_frames:
        raise ValueError("it has no frames")
    # An AVI's duration is estimated from the file's size, but its count of frames is stored.
    length = max((container.duration or 0) / av.time_base, float(stream.frames * stream.time_base))
    if end * (1 + 2 / n_frames) < _SHARE_NEEDED * length:
        raise ValueError(f"it is cut short, at {end:.1f} s of {length:.1f} s")


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Any]:
    """Yield the clip's video stream, and name the clip in any failure."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a named pipe would wait for ever.
            raise ValueError("it is not a regular file")
        # A Path, or FFmpeg would read the start of "take:1.mp4" as a protocol.
        with av.open(
            Path(path),
            container_options={"format_whitelist": _CONTAINERS},
        ) as container:
            cover = av.stream.Disposition.attached_pic
            streams = [each for each in container.streams.video if not each.disposition & cover]
            if not streams or streams[0].codec_context is None:
                raise ValueError("it has no video stream that can be decoded")
            codec = streams[0].codec_context
            if codec.width * codec.height > MAX_PIXELS:
                raise ValueError(f"its frames have over {MAX_PIXELS:,} pixels")
            codec.options = {"max_pixels": str(2 * MAX_PIXELS)}  # The size may change midway.
            yield streams[0]
    except (av.FFmpegError, OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, av.FFmpegError):
            formats = "MP4, MOV, MKV, WebM, AVI, MPEG, Ogg, FLV, WMV, GIF, Y4M"
            reason = f"it is damaged, or none of {formats} ({reason})"
        raise ClipError(f"Cannot read the clip {os.fspath(path)!r}: {reason}.") from error
