"""Save a model to one file, and open it again without running code from that file."""

from skground.persistence._files import load, load_with_metadata, read_metadata, save
from skground.persistence._upgrades import FORMAT_VERSION

__all__ = ["FORMAT_VERSION", "load", "load_with_metadata", "read_metadata", "save"]
