import contextlib
import io
import json
import shutil
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skground.cli import main
from skground.io import write_vectors

KINDS = {
    "animal": ["cat", "dog", "owl", "fox", "cow", "pig", "bat", "hen"],
    "vehicle": ["car", "bus", "van", "jet", "tram", "bike", "ship", "cart"],
    "fruit": ["apple", "pear", "plum", "fig", "lime", "kiwi", "date", "peach"],
}
UNPICTURED = {"wolf": "animal", "taxi": "vehicle", "mango": "fruit"}
ATTRIBUTES = {"animal": "has_eyes", "vehicle": "is_metal", "fruit": "has_peel"}
_NO_ERROR = ("warning: ", "Read ")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.code in (1, 2)
        assert self.out == ""
        (line,) = [line for line in self.err.splitlines() if not line.startswith(_NO_ERROR)]
        assert line.startswith("error: ")
        assert "Unexpected" not in line
        return line


@pytest.fixture(scope="session")
def run():
    """Run a command line in this process. Later arguments are passed without splitting."""

    def run(line, *more):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main([*line.split(), *map(str, more)])
        return Result(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def _files(tmp_path_factory, run):
    folder, rng = tmp_path_factory.mktemp("files"), np.random.default_rng(0)
    gold = pd.Series({word: kind for kind, words in KINDS.items() for word in words})
    kinds = pd.concat([gold, pd.Series(UNPICTURED)])
    centres = pd.DataFrame(rng.normal(size=(3, 16)), list(KINDS))
    text = centres.loc[kinds].set_axis(kinds.index) + 0.5 * rng.normal(size=(len(kinds), 16))
    write_vectors(text, folder / "vectors.vec")

    looks = pd.get_dummies(gold.map(ATTRIBUTES), dtype=float)
    looks[[f"detail{i}" for i in range(9)]] = 0.4 * rng.random((len(gold), 9))
    looks = looks.loc[gold.index.repeat(2)]
    write_vectors(looks + 0.02 * rng.random(looks.shape), folder / "attributes.csv")

    pairs = pd.DataFrame(combinations(kinds.index, 2), columns=["word1", "word2"])
    alike = kinds[pairs["word1"]].to_numpy() == kinds[pairs["word2"]].to_numpy()
    pairs["semantic"] = (1 + 2 * alike + 2 * rng.random(len(pairs))).round(2)
    pairs["visual"] = (1 + alike + 3 * rng.random(len(pairs))).round(2)
    pairs.to_csv(folder / "ratings.csv", index=False)
    pairs.to_excel(folder / "ratings.xlsx", sheet_name="Means", index=False)
    gold.rename_axis("word").rename("category").to_csv(folder / "categories.csv")

    with contextlib.chdir(folder):
        fit = "fit --text vectors.vec --visual attributes.csv"
        assert run(f"{fit} -o sae.skg --set n_components=16").code == 0
        assert run(f"{fit} -o concat.skg --fusion concat").code == 0
    return folder


@pytest.fixture(autouse=True)
def _user(_files, tmp_path, monkeypatch):
    """Work in a folder of a user's files, with two fitted models, and with no public data."""
    monkeypatch.chdir(shutil.copytree(_files, tmp_path / "work"))
    monkeypatch.setenv("SKGROUND_DATA", str(tmp_path / "no data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("SKGROUND_DEBUG", raising=False)


@pytest.fixture
def tiny_encoder(_user, tmp_path):
    """Adds ``pictures/<word>/``, and returns the setting for a small model that encodes them."""
    hf = pytest.importorskip("transformers")
    hf.set_seed(0)
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 24], depths=[1, 1])
    hf.ResNetModel(config).save_pretrained(tmp_path / "tiny")
    hf.ViTImageProcessorPil(size={"height": 28, "width": 28}).save_pretrained(tmp_path / "tiny")
    rng = np.random.default_rng(0)
    for word in (word for words in KINDS.values() for word in words):
        (folder := tmp_path / "work" / "pictures" / word.capitalize()).mkdir(parents=True)
        pattern = rng.integers(0, 240, (3, 3, 3))
        for number in (1, 2):
            pixels = (pattern + rng.integers(0, 8, pattern.shape)).astype(np.uint8)
            Image.fromarray(pixels).resize((40, 40)).save(folder / f"{number}.png")
    return f"--set=image.model={tmp_path / 'tiny'}"
