"""Checks for plugin authors. Call one from a test of any framework, or from a script."""

from skground.testing._extractor import check_extractor
from skground.testing._fusion import check_fusion
from skground.testing._refiner import check_refiner
from skground.testing._runner import PluginCheckError

__all__ = ["PluginCheckError", "check_extractor", "check_fusion", "check_refiner"]
