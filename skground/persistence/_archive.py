"""Bounds on a model's zip file, since skops sets none; and the metadata, which needs no skops."""

import io
import json
import math
import shutil
from typing import IO, Any
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from numpy.lib import format as npy

from skground.persistence._stand_ins import BUILDERS, SCALARS, StandIn

_METADATA = "metadata.json"
_HEADER_READERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}


class Refusal(Exception):
    """Something cannot be saved or loaded. ``where`` is its place in the model."""

    def __init__(self, reason: str, where: str = "") -> None:
        super().__init__(reason)
        self.where = where


class Archive(ZipFile):
    """A zip file for reading, which raises if it claims more than it holds."""

    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, io.SEEK_END)
        super().__init__(file)
        if any(member.compress_type != ZIP_STORED for member in self.filelist):
            raise ValueError("it has a compressed member, which save never writes")
        if sum(max(member.file_size, member.compress_size) for member in self.filelist) > size:
            raise ValueError("its members claim more bytes than the file has")
        self._unclaimed = {member.filename: member for member in self.filelist}

    def check_skops_members(self) -> None:
        """Check each member that skops will read."""
        nodes: list[dict[str, Any]] = []
        json.loads(self.read("schema.json"), object_hook=nodes.append)
        # skops reads a member once for each id.
        readers = {n.get("__id__") or (id(n),): n for n in nodes if type(n.get("file")) is str}
        for node in readers.values():
            self._claim(node["file"], is_array=not node["__loader__"].startswith("Byte"))

    def metadata(self) -> Any:
        """What ``write_metadata`` wrote."""
        builders = BUILDERS | {"tuple": tuple, "set": set, "frozenset": frozenset}
        builders |= {"array": self._array, "scalar": lambda array: array[()]}
        return json.loads(
            self.read(_METADATA), object_hook=lambda node: builders[node["kind"]](*node["parts"])
        )

    def _array(self, name: str) -> np.ndarray:
        self._claim(name, is_array=True)
        with self.open(name) as file:
            return npy.read_array(file, allow_pickle=False)

    def _claim(self, name: str, is_array: bool) -> None:
        member = self._unclaimed.pop(name)  # Only once, or one member could fill the memory.
        if is_array:
            with self.open(member) as file:
                shape, _, dtype = _HEADER_READERS[npy.read_magic(file)](file)
                if math.prod(shape) * max(dtype.itemsize, 1) != member.file_size - file.tell():
                    raise ValueError(f"an array claims the shape {shape}, but holds another")


def copy_members(source: ZipFile, target: ZipFile, skip: str = "") -> None:
    """Copy each member but ``skip``, a block at a time."""
    for name in dict.fromkeys(source.namelist()):
        if name != skip:
            with source.open(name) as old, target.open(name, "w", force_zip64=True) as new:
                shutil.copyfileobj(old, new)


def write_metadata(archive: ZipFile, metadata: Any) -> None:
    """Write a ``Copier``'s copy as JSON, with a member for each array."""

    def encode(value: Any) -> Any:
        if type(value) in SCALARS:
            return value
        if type(value) is list:
            return [encode(item) for item in value]
        if isinstance(value, StandIn):
            kind, *parts = value.recipe
        elif isinstance(value, dict):
            kind, parts = "dict", [list(value), list(value.values())]
        elif isinstance(value, np.generic):
            kind, parts = "scalar", [np.asarray(value)]
        elif isinstance(value, np.ndarray):
            kind, parts = "array", [name := f"metadata/{len(archive.filelist)}.npy"]
            with archive.open(name, "w", force_zip64=True) as file:
                npy.write_array(file, value, allow_pickle=False)
        else:
            kind, parts = type(value).__name__, [list(value)]
        return {"kind": kind, "parts": encode(parts)}

    archive.writestr(_METADATA, json.dumps(encode(metadata)))
