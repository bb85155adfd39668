"""Replace a file all at once."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from skground.checks import check_choice
from skground.io._errors import PathName


@contextmanager
def atomic_write(path: PathName, mode: Literal["wb", "w"] = "wb") -> Iterator[IO[Any]]:
    """Open a new file that takes the place of ``path`` only if the block ends without an error.

    A crash or a full disk leaves the old file as it was. A replaced file keeps its permissions,
    and a symbolic link keeps pointing at it.

    Parameters
    ----------
    path : str or path
    mode : {"wb", "w"}, default="wb"
        Bytes, or UTF-8 text whose line ends are written as given.

    Yields
    ------
    file
        Open for writing.
    """
    check_choice("mode", mode, ("wb", "w"))
    options: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if mode == "w" else {}
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():
        # A pipe or a device must be written to, never replaced. A folder raises here.
        with open(given, mode, **options) as file:
            yield file
        return
    target = given.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with open(draft, mode, **options) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        with open(draft, "ab") as written:  # Opened again, as the caller may have closed it.
            os.fsync(written.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
