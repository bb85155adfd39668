"""Models in each file format still open, and answer as they did. See scripts/store_models.py."""

from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone

import skground
from skground.cli import main
from skground.io import read_vectors
from skground.persistence import FORMAT_VERSION, load_with_metadata
from skground.views import Views, dense

FOLDER = Path(__file__).parent / "formats"
VERSIONS = sorted(int(path.stem) for path in FOLDER.glob("*.zip"))
STORED = [
    (version, name)
    for version in VERSIONS
    for name in ZipFile(FOLDER / f"{version}.zip").namelist()
    if name.endswith(".skg")
]

# The models were saved with one version of scikit-learn, and the tests run with several.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for version in VERSIONS:
        with ZipFile(FOLDER / f"{version}.zip") as archive:
            archive.extractall(folder / str(version))
    return folder


def assert_same(found, expected):
    if isinstance(expected, pd.DataFrame):
        assert_frame_equal(found, expected, atol=1e-5, check_index_type=False, check_dtype=False)
    elif isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_same(list(found.values()), list(expected.values()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif dense(expected).dtype.kind == "f":
        assert_allclose(dense(found), dense(expected), rtol=1e-5, atol=1e-5)
    else:
        assert_array_equal(dense(found), dense(expected))


def assert_answers(model, calls, answers):
    for (method, *given), answer in zip(calls, answers, strict=True):
        arguments = (Views(**each) if type(each) is dict else each for each in given)
        assert_same(getattr(model, method)(*arguments), answer)


def test_every_format_has_stored_models():
    assert list(range(1, FORMAT_VERSION + 1)) == VERSIONS


@pytest.mark.parametrize(("version", "name"), STORED)
def test_a_stored_model_answers_as_it_did_and_can_be_saved_again(
    version, name, unpacked, monkeypatch, tmp_path
):
    monkeypatch.chdir(unpacked / str(version))
    model, kept = load_with_metadata(name)
    assert_answers(model, **kept)
    assert clone(model).get_params().keys() == model.get_params().keys()
    skground.save(model, tmp_path / name)
    assert_answers(skground.load(tmp_path / name), **kept)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_model_of_the_command_line_embeds_as_it_did(version, unpacked, monkeypatch):
    monkeypatch.chdir(unpacked / str(version))
    assert main(["embed", "command.model", "--text", "text.vec", "-o", "again.csv"]) == 0
    assert_same(read_vectors("again.csv"), read_vectors("embedded.csv"))


def test_the_first_model_in_format_1_gives_the_same_vectors():
    model, kept = load_with_metadata(FOLDER / "1.skg")
    vectors = skground.word_vectors(model, kept["text"], kept["visual"])
    assert vectors.shape == (12, 4)
    assert_same(vectors, kept["vectors"])
    assert list(model["fusion"].predict(kept["text"], kept["visual"])) == kept["predictions"]
