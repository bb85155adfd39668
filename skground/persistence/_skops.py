"""skops, imported without PyTorch.

To learn which estimators exist, skops has scikit-learn import all of its own modules. One of those,
a bridge to PyTorch, would cost seconds and hundreds of megabytes. scikit-learn passes over a
package that cannot be imported, so that one is hidden for the moment.
"""

import sys
from importlib import import_module
from types import ModuleType

_BRIDGE = "sklearn.externals.array_api_compat.torch"


def _import_skops() -> ModuleType:
    if "torch" in sys.modules:
        return import_module("skops.io")
    sys.modules[_BRIDGE] = None  # type: ignore[assignment]
    try:
        return import_module("skops.io")
    finally:
        del sys.modules[_BRIDGE]


skops_io = _import_skops()
