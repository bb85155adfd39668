"""Find a pretrained model's files, and tell one model from another."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skground.utils._devices import choose_precision
from skground.utils._extras import import_extra

# In the order in which transformers looks for them.
_WEIGHTS = "model.safetensors|model-*-of-*.safetensors|pytorch_model.bin|pytorch_model-*-of-*.bin"
_MIN_WIDTH_FOR_BFLOAT16 = 128


class ModelFiles(NamedTuple):
    """One state of a Hugging Face model. It is hashable, so it can key a cache of loaded models.

    Attributes
    ----------
    name : str
        A name on the hub, or an absolute folder.
    revision : str or None
        The commit, for a model on the hub.
    folder : Path
        Where its files are, once they are loaded.
    changed_at : tuple
        The times of a local model's files.
    """

    name: str
    revision: str | None
    folder: Path
    changed_at: tuple[int, ...] = ()

    @classmethod
    def find(cls, model: Any, revision: str | None = None, *, extra: str) -> ModelFiles:
        """Resolve a ``model`` and a ``revision`` parameter. ``extra`` has ``transformers``."""
        folder = Path(model).expanduser()
        if folder.is_dir():
            if revision is not None:
                raise ValueError(f"revision={revision!r} is for the hub, but {model} is a folder.")
            files = (*folder.glob("*"), *folder.glob("*/*"))
            times = tuple(sorted(file.stat().st_mtime_ns for file in files if file.is_file()))
            return cls(str(folder.absolute()), None, folder.absolute(), times)
        if not isinstance(model, str) or folder.is_absolute() or model.startswith("."):
            raise FileNotFoundError(f"model={os.fspath(model)!r} is not a folder.")
        snapshot = _snapshot(model, revision, extra)
        return cls(model, snapshot.name, snapshot)

    @property
    def options(self) -> dict[str, Any]:
        """For ``from_pretrained``. Code that comes with a model never runs."""
        return {"revision": self.revision, "trust_remote_code": False}

    def precision(self, asked: str, device: Any) -> str:
        """Resolve one of ``PRECISIONS``. Under "auto", a model too narrow to gain keeps float32."""
        if asked == "auto" and _width(self.folder / "config.json") < _MIN_WIDTH_FOR_BFLOAT16:
            return "float32"
        return choose_precision(asked, device)

    def fingerprint(
        self, settings: Iterable[str], parts: Iterable[str] = ("",), weights: str = _WEIGHTS
    ) -> str:
        """A hash of the files that decide the output; any others in the folder do not count.

        Those are ``config.json``, ``settings`` and the weights, in each of the subfolders
        ``parts``. Of patterns that are joined by ``|``, the first that matches counts.
        """
        files: list[Path] = []
        for folder in map(self.folder.joinpath, parts):
            for patterns in ("config.json", *settings, weights):
                matches = (sorted(folder.glob(pattern)) for pattern in patterns.split("|"))
                files += next(filter(None, matches), [])
        total = hashlib.sha256()
        for path in files:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        return total.hexdigest()[:32]

    def require_same(self, fitted: str, found: str) -> None:
        """Raise unless the fingerprint that was ``found`` is the one from the fit."""
        if fitted != found:
            raise ValueError(
                f"{self.name!r} is not the model that this encoder was fitted with, so its vectors "
                "would be of another space. Put that model back, name its revision, or refit."
            )

    def require_weights(self, missing: Iterable[str]) -> None:
        """Raise if weights are missing, which ``transformers`` would fill at random."""
        for name in sorted(missing)[:1]:
            raise ValueError(f"The checkpoint {self.name!r} lacks weights, such as {name}.")


@lru_cache
def _snapshot(name: str, revision: str | None, extra: str) -> Path:
    hub = import_extra("transformers.utils", extra=extra)
    return Path(hub.cached_file(name, "config.json", revision=revision)).parent


def _width(config: Path) -> int:
    """The widest layer that a model's settings name."""
    sizes = re.findall(r'(?:hidden_sizes?|dim|d_model)": ([\d\s,\[]+)', config.read_text("utf-8"))
    return max(map(int, re.findall(r"\d+", " ".join(sizes))), default=_MIN_WIDTH_FOR_BFLOAT16)
