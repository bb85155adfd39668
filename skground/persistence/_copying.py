"""A copy of a model that skops can store. It shares the model's arrays."""

import sys
from copy import copy
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from skground.persistence._archive import Refusal
from skground.persistence._stand_ins import SCALARS, StandIn, recipe
from skground.persistence._trust import Trust, full_name


class Copier:
    """Swaps in stand-ins, leaves out callbacks, and refuses what ``trust`` would not load."""

    def __init__(self, trust: Trust | None) -> None:
        self._trust = trust  # With none, only data is allowed.
        self._copies: dict[int, tuple[Any, Any]] = {}  # Holds the originals, so no id is reused.
        self.with_device: list[Any] = []

    def copy(self, value: Any, where: str) -> Any:
        """``where`` tells the user which part was refused."""
        if type(value) in SCALARS:
            return value
        if id(value) not in self._copies:
            try:
                self._copies[id(value)] = self._copy(value, where), value
            except RecursionError:
                raise Refusal("it holds itself.", where[:100]) from None
            except Refusal as refusal:
                refusal.where = refusal.where or where
                raise
            except MemoryError, Warning:
                raise
            except Exception as error:
                raise Refusal(f"a {full_name(type(value))} cannot be stored.", where) from error
        return self._copies[id(value)][0]

    def _copy(self, value: Any, where: str) -> Any:
        if not isinstance(value, Bunch) and (parts := recipe(value)):
            stand_in = object.__new__(StandIn)
            stand_in.recipe = tuple(self.copy(part, where) for part in parts)
            return stand_in
        if isinstance(value, dict):
            items = {key: self.copy(item, f"{where}[{key!r}]") for key, item in value.items()}
            return Bunch(**items) if isinstance(value, Bunch) else items
        if type(value) is list and value and all(map(_is_callback, value)):
            return None
        if type(value) in (list, tuple, set, frozenset):
            return type(value)(self.copy(item, f"{where}[{n}]") for n, item in enumerate(value))
        if isinstance(value, np.str_) or full_name(type(value)) == "torch.device":
            return str(value)
        if isinstance(value, np.ndarray | np.number | np.bool_) and not value.dtype.hasobject:
            return np.asarray(value) if isinstance(value, np.ndarray) else value
        if self._trust is None:
            raise Refusal(f"metadata holds only data, and not a {full_name(type(value))}.")
        if not self._trust.is_model(value):
            self._trust.check_part(value)
            return value
        twin = copy(value)
        state = vars(twin)
        state.pop("_skl_callbacks", None)
        if type(value).__name__.endswith("MetadataRequest") and type(value.owner) is not str:
            state["owner"] = type(value.owner).__name__  # Only for messages, and it makes a cycle.
        state.update({key: self.copy(item, f"{where}.{key}") for key, item in state.items()})
        if isinstance(state.get("device"), str):
            self.with_device.append(twin)
        return twin


def _is_callback(item: Any) -> bool:
    """Whether it is one of the things that skorch takes as a callback."""
    if (callbacks := sys.modules.get("skorch.callbacks")) is None:
        return False
    if type(item) is tuple and len(item) == 2:
        item = item[1]
    return issubclass(item if isinstance(item, type) else type(item), callbacks.Callback)
