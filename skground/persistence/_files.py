"""``save`` and ``load``. skops is slow to import, so that waits until it is needed."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import skground
from skground.io import FormatError, atomic_write
from skground.persistence._archive import Archive, Refusal, copy_members, write_metadata
from skground.persistence._upgrades import FORMAT_VERSION, upgrade_states, with_present_names
from skground.utils._messages import printable
lazy from skground.persistence._copying import Copier
lazy from skground.persistence._skops import skops_io
lazy from skground.persistence._trust import Trust

_HEADER = "skground.json"


def save(
    estimator: Any, path: str | PathLike[str], metadata: Any = None, *, trusted: Iterable[Any] = ()
) -> None:
    """Write an estimator, pipeline or search to one file.

    The write is atomic, and the estimator is left as it was. Random generators keep their state.
    Training callbacks are left out: ``callbacks`` is ``None`` in the loaded model. A parameter
    that is a path is saved as that path, without the file.

    Parameters
    ----------
    estimator : estimator
        Of skground, an installed plugin or scikit-learn.
    path : str or path
    metadata : optional
        Plain containers, arrays and DataFrames, which :func:`read_metadata` gives back.
    trusted : list of classes, functions or their full names, optional
        Others that the model may hold, such as your own estimator. :func:`load` needs the same.

    Raises
    ------
    skground.io.FormatError
        If the model holds something that :func:`load` would refuse. No file is written.
    """
    if isinstance(estimator, str | PathLike):
        raise TypeError("save takes the estimator first, and then the path.")
    trust = Trust(trusted)
    copier = Copier(trust)
    try:
        metadata = Copier(None).copy(metadata, "metadata")
        estimator = copier.copy(estimator, "estimator")
        # skops keeps identity, so load finds the steps that have a device without a search.
        dump = io.BytesIO(skops_io.dumps((estimator, copier.with_device)))
        trust.audit(dump)
    except Refusal as refusal:
        raise _error(path, f"cannot save {refusal.where or 'estimator'}: {refusal}") from None
    with atomic_write(path) as file, ZipFile(file, "w") as archive, ZipFile(dump) as model:
        header = {"format": FORMAT_VERSION, "skground": skground.__version__}
        archive.writestr(_HEADER, json.dumps(header))
        write_metadata(archive, metadata)
        copy_members(model, archive)


def load(
    path: str | PathLike[str], *, device: str | None = "cpu", trusted: Iterable[Any] = ()
) -> Any:
    """Open a model that :func:`save` wrote.

    No code from the file runs. It may hold only data, and estimators of skground, installed
    plugins and scikit-learn.

    Parameters
    ----------
    path : str or path
    device : str or None, default="cpu"
        Becomes the ``device`` of every step that has one, so a model from a GPU runs without one.
        ``None`` keeps the saved devices.
    trusted : list of classes, functions or their full names, optional
        Others that the model may hold, as given to :func:`save`.

    Returns
    -------
    estimator

    Raises
    ------
    skground.io.FormatError
        If the file is no model, is damaged, is from a newer version or needs a missing plugin.
    """
    trust = Trust(trusted)
    with _opened(path) as (stored, version):
        file = with_present_names(stored, version)
        estimator, with_device = skops_io.load(file, trusted=trust.audit(file))
        upgrade_states(estimator, version)
        if device is not None:
            for step in with_device:
                vars(step)["device"] = device
    return estimator


def read_metadata(path: str | PathLike[str]) -> Any:
    """The ``metadata`` that :func:`save` was given, or ``None``.

    It is quick, because it builds no estimator and imports neither skops nor torch. It raises
    as :func:`load` does, but needs no plugin.
    """
    with _opened(path) as (file, _):
        return Archive(file).metadata()


def load_with_metadata(
    path: str | PathLike[str], *, device: str | None = "cpu", trusted: Iterable[Any] = ()
) -> tuple[Any, Any]:
    """As :func:`load`, but give ``(estimator, metadata)``; the latter is ``None`` if absent."""
    return load(path, device=device, trusted=trusted), read_metadata(path)


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[tuple[IO[bytes], int]]:
    """A model file and its format. What goes wrong in reading it becomes a FormatError."""
    with open(Path(path).expanduser(), "rb") as file:
        try:
            _check_start(file.read(30 + len(_HEADER)))
            yield file, _known_version(json.loads(Archive(file).read(_HEADER)))
        except Refusal as refusal:
            raise _error(path, str(refusal)) from refusal.__cause__
        except MemoryError, Warning:
            raise
        except Exception as error:  # Damage can surface as almost any error of a library.
            if "update skops" in str(error):
                raise _error(path, "a newer skops saved this model: upgrade skops.") from error
            cause = f"{type(error).__name__}: {error}"[:200]
            raise _error(path, f"the model is damaged or cut short ({cause}).") from error


def _check_start(start: bytes) -> None:
    # The header is the first member, and a zip file has that member's name at byte 30.
    if start.startswith(b"PK") and start.endswith(_HEADER.encode()):
        return
    if start.startswith(b"\x80"):
        raise Refusal(
            "this looks like a pickle, which can run code. If you trust it, open it with "
            "joblib.load and write it with skground.save."
        )
    raise Refusal("this is not a model that skground saved." if start else "the file is empty.")


def _known_version(header: dict[str, Any]) -> int:
    if header["format"] > FORMAT_VERSION:
        raise Refusal(
            f"a newer skground ({header.get('skground')}) saved this model, in format "
            f"{header['format']}. This one reads up to format {FORMAT_VERSION}: upgrade skground."
        )
    return header["format"]


def _error(path: str | PathLike[str], cause: str) -> FormatError:
    # Names come from the file, so a terminal escape in one must not reach the terminal.
    return FormatError(printable(f"{path}: {cause[:600]}"))
