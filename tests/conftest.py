import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets; tests that ask for it skip without it."""
    folder = os.environ.get("SKGROUND_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets: set SKGROUND_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def in_gensim():
    """Calls a function with gensim's ``KeyedVectors``, in gensim's own Python."""
    peer = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "gensim_peer.py"))
    if not peer["PYTHON"].exists():
        pytest.skip("needs gensim, which make test sets up if micromamba is installed")
    return peer["in_gensim"]


@pytest.fixture(scope="session")
def read_by_gensim(in_gensim):
    def read(KeyedVectors, path):
        table = KeyedVectors.load_word2vec_format(path, binary=".bin" in path)
        return table.index_to_key, table.vectors

    return lambda path: in_gensim(read, str(Path(path).absolute()))


@pytest.fixture
def short_training(monkeypatch):
    """For tests of what runs, and not of how well a network learns."""
    monkeypatch.setattr("skground.autoencoders._base._AUTO_STEPS", 10)


def pytest_make_parametrize_id(val, argname):
    """Keep file contents out of test names: gzip stamps the time, and workers must agree."""
    return argname if isinstance(val, bytes) else None
