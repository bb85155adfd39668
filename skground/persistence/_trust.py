"""Which names skops may load, beyond its own defaults. Saving and loading ask the same rules."""

import io
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from types import FunctionType, MethodType
from typing import IO, Any

from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator

from skground.persistence._archive import Archive, Refusal
from skground.persistence._skops import skops_io
from skground.registry import plugin_modules

_FIXED = {
    "builtins.frozenset",
    "builtins.object",
    "builtins.range",
    "numpy.dtype",
    "skground.evaluation._retrieval.retrieval_scorer",
    "skground.evaluation._scorers.categorization_scorer",
    "skground.evaluation._scorers.odd_one_out_scorer",
    "skground.evaluation._scorers.rsa_scorer",
    "skground.evaluation._scorers.similarity_scorer",
    "skground.persistence._stand_ins.StandIn",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.metrics._scorer._MultimetricScorer",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.model_selection._split.GroupShuffleSplit",
    "sklearn.model_selection._split.RepeatedKFold",
    "sklearn.model_selection._split.RepeatedStratifiedKFold",
    "sklearn.model_selection._split.ShuffleSplit",
    "sklearn.model_selection._split.StratifiedShuffleSplit",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
}
_MODELS = (BaseEstimator, BaseCrossValidator)
_NEVER_IMPORTED = {"__main__", "conftest", "setup", "tests"}


def full_name(named: Any) -> str:
    """The ``module.Name`` of a class or function."""
    return f"{named.__module__}.{named.__qualname__}"


class Trust:
    """A fixed list, the estimators of trusted packages, and what the caller vouches for."""

    def __init__(self, trusted: Iterable[Any]) -> None:
        if isinstance(trusted, str | bool | type):
            raise TypeError("trusted must be a list of classes, functions or their full names.")
        self._listed = _FIXED | {each if type(each) is str else full_name(each) for each in trusted}
        self._packages = {"skground", "sklearn", *(m.partition(".")[0] for m in plugin_modules())}

    def audit(self, file: IO[bytes]) -> list[str]:
        """The ``trusted`` argument that skops needs for a file, if the rules allow it."""
        Archive(file).check_skops_members()
        names = skops_io.get_untrusted_types(file=file)
        if refused := [name for name in names if self._find(name) is None]:
            raise _untrusted(*refused)
        return names

    def is_model(self, value: Any) -> bool:
        """Whether it is an estimator or a listed object. Raises if it could not be loaded."""
        named = value if isinstance(value, type | FunctionType | MethodType) else type(value)
        name = full_name(named)
        if not named.__qualname__.isidentifier():
            raise Refusal(f"{name} has no name to load it by. Define it at the top of a module.")
        if not isinstance(value, _MODELS) and name not in self._listed:
            return False
        if (found := self._find(name)) is not named:
            raise Refusal(f"{name} has been redefined since.") if found else _untrusted(name)
        return named is not value and hasattr(value, "__dict__")

    def check_part(self, value: Any) -> None:
        """Raise unless skops can store and load it as it is."""
        file = io.BytesIO(skops_io.dumps(value))
        skops_io.load(file, trusted=self.audit(file))

    def _find(self, name: str) -> Any:
        """What the name stands for, or ``None`` if it is not trusted."""
        if name in self._listed:
            return _import(name)
        module, _, own_name = name.rpartition(".")
        package = module.partition(".")[0]
        if package.isidentifier() and package not in sys.modules and not find_spec(package):
            raise Refusal(
                f"the model needs {name}, but the plugin {package} is not installed. Install it, "
                "and load the model again."
            )
        if package not in self._packages or _NEVER_IMPORTED.intersection(module.split(".")):
            return None
        if module not in sys.modules and not _defines_class(module, own_name):
            raise _absent(name)
        found = _import(name)
        is_model = isinstance(found, type) and issubclass(found, _MODELS)
        return found if is_model and full_name(found) == name else None


def _untrusted(*names: str) -> Refusal:
    return Refusal(
        f"skground does not trust {' or '.join(names)}. If you do, pass trusted={list(names)} to "
        "both save and load."
    )


def _defines_class(module: str, name: str) -> bool:
    """Read the source first, so that a file cannot have a package's scripts imported."""
    try:
        loader: Any = getattr(find_spec(module), "loader", None)
    except ModuleNotFoundError:
        return False
    source = loader.get_source(module) if loader else None
    return bool(re.search(rf"^class {re.escape(name)}\b", source or "", re.MULTILINE))


def _import(name: str) -> Any:
    module, _, own_name = name.rpartition(".")
    try:
        imported = import_module(module)
    except Exception as error:
        raise Refusal(f"the model needs {name}, which cannot be imported: {error}") from error
    if own_name not in vars(imported):
        raise _absent(name)
    return vars(imported)[own_name]


def _absent(name: str) -> Refusal:
    return Refusal(
        f"the model needs {name}, which the installed {name.partition('.')[0]} lacks. Install the "
        "version that saved it."
    )
