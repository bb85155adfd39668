"""Files and models that must be refused, each with its reason."""

import io
import json
import pickle
import sys
import tracemalloc
import zipfile

import joblib
import numpy as np
import pytest
import skops.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import FunctionTransformer

import skground
from skground.io import FormatError
from skground.persistence import load_with_metadata, read_metadata

PLUGIN = """
from sklearn.base import BaseEstimator

class Aligner(BaseEstimator):
    def __init__(self, width=1):
        self.width = width

class Helper:
    pass
"""


@pytest.fixture
def saved(data, path):
    model = skground.make_fusion("concat").fit(*data)
    skground.save(model, path, metadata=[np.arange(3)])
    return model


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """An installed distribution, whose entry point is in another module than its estimator."""
    package, info = tmp_path / "site/toy_plugin", tmp_path / "site/toy_plugin-1.dist-info"
    package.mkdir(parents=True)
    info.mkdir()
    (package / "__init__.py").touch()
    (package / "aligner.py").write_text(PLUGIN)
    (package / "script.py").write_text("raise SystemExit('imported')")
    (info / "METADATA").write_text("Name: toy-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[skground.extractors]\ntoy = toy_plugin.other:Toy\n")
    monkeypatch.syspath_prepend(package.parent)
    yield info
    forget_plugin()


def forget_plugin():
    for name in ("toy_plugin", "toy_plugin.aligner"):
        sys.modules.pop(name, None)


def schema(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("schema.json"))


def naming(path, name, loader="ObjectNode"):
    """The saved file's schema, with another name in place of the estimator's."""
    module, _, own_name = name.rpartition(".")
    changed = schema(path)
    changed["content"][0] |= {"__module__": module, "__class__": own_name, "__loader__": loader}
    return {"schema.json": changed}


def assert_refused_in_little_memory(path, reason, read=skground.load):
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=reason):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"cat 1 2\n", "not a model"), (pickle.dumps([1]), "looks like a pickle")],
)
@pytest.mark.parametrize("read", [skground.load, read_metadata])
def test_other_files(read, content, reason, path):
    path.write_bytes(content)
    with pytest.raises(FormatError, match=f"model.skg: .*{reason}"):
        read(path)


def test_a_newer_format(saved, path, rewrite):
    rewrite({"skground.json": {"format": 99, "skground": "9.1\x1b[2J"}})
    with pytest.raises(FormatError, match=r"newer skground \(9.1.*format 99.*upgrade") as raised:
        skground.load(path)
    assert str(raised.value).isprintable()


def test_a_newer_skops(saved, path, rewrite):
    rewrite({"schema.json": schema(path) | {"protocol": 99}})
    with pytest.raises(FormatError, match="a newer skops saved this model"):
        skground.load(path)


def test_a_file_cut_short(saved, path):
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(FormatError, match="damaged or cut short"):
        skground.load(path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(place=st.integers(0, 100_000), flip=st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(saved, path, place, flip):
    whole, copy = path.read_bytes(), path.with_name("copy.skg")
    changed = bytearray(whole)
    changed[place % len(whole)] ^= flip
    copy.write_bytes(changed)
    try:
        contents = load_with_metadata(copy)
    except FormatError:
        return
    assert joblib.hash(contents) == joblib.hash(load_with_metadata(path))


@pytest.mark.parametrize("descr", ["<f4", "<U0"])
def test_an_array_that_claims_a_huge_shape(descr, path, rewrite):
    skground.save(np.ones(1), path, metadata=np.ones(1))
    header = io.BytesIO()
    claim = {"descr": descr, "fortran_order": False, "shape": (10**9,)}
    np.lib.format.write_array_header_1_0(header, claim)
    rewrite(
        dict.fromkeys([schema(path)["content"][0]["file"], "metadata/1.npy"], header.getvalue())
    )
    assert_refused_in_little_memory(path, "claims the shape")
    assert_refused_in_little_memory(path, "claims the shape", read_metadata)


def test_a_member_that_inflates(saved, path, rewrite):
    rewrite({"schema.json": b" " * 10_000_000}, zipfile.ZIP_DEFLATED)
    assert_refused_in_little_memory(path, "compressed member")


def test_a_sparse_matrix_that_skops_compressed(saved, path, rewrite):
    dump = skops.io.dumps((sparse.csr_array((2_000_000, 1)), []))
    with zipfile.ZipFile(io.BytesIO(dump)) as archive:
        rewrite({name: archive.read(name) for name in archive.namelist()})
    assert_refused_in_little_memory(path, "damaged")


@pytest.mark.parametrize("ids", [range(1, 501), [None] * 500])
def test_an_array_cannot_be_read_many_times_over(ids, path, rewrite):
    skground.save([np.ones(10_000)], path)
    changed = schema(path)
    items = changed["content"][0]["content"]
    items[:] = [items[0] | {"__id__": each} for each in ids]
    rewrite({"schema.json": changed})
    assert_refused_in_little_memory(path, "damaged")


def test_sparse_indices_out_of_range(path):
    matrix = sparse.csr_array(np.eye(2))
    matrix.indices[0] = 99
    skground.save(matrix, path)
    with pytest.raises(FormatError, match="damaged"):
        skground.load(path)


@pytest.mark.parametrize("loader", ["ObjectNode", "FunctionNode", "ConstructorFromReduceNode"])
@pytest.mark.parametrize(
    "name",
    [
        "this.Zen",
        "builtins.print",
        "skground.__main__.X",
        "skground.registry.PluginInfo",
        "sklearn.metrics._scorer.get_scorer",
    ],
)
def test_a_file_cannot_name_what_it_likes(name, loader, saved, path, rewrite):
    rewrite(naming(path, name, loader))
    with pytest.raises(FormatError, match=f"does not trust {name}"):
        skground.load(path)
    assert "this" not in sys.modules


def test_any_estimator_of_a_plugins_package_loads(plugin, path, rewrite):
    from toy_plugin.aligner import Aligner, Helper

    with pytest.raises(FormatError, match=r"estimator\.width: .*trust toy_plugin\.aligner\.Helper"):
        skground.save(Aligner(Helper()), path)
    skground.save(Aligner(3), path)
    forget_plugin()
    assert skground.load(path).width == 3
    rewrite(naming(path, "toy_plugin.script.Aligner"))
    with pytest.raises(FormatError, match="which the installed toy_plugin lacks"):
        skground.load(path)


def test_a_missing_plugin(plugin, path, monkeypatch):
    from toy_plugin.aligner import Aligner

    skground.save(Aligner(), path, metadata="a note")
    forget_plugin()
    monkeypatch.undo()
    assert read_metadata(path) == "a note"
    with pytest.raises(FormatError, match="the plugin toy_plugin is not installed"):
        skground.load(path)


def test_the_callers_own_class(plugin, path):
    from toy_plugin.aligner import Aligner

    (plugin / "entry_points.txt").unlink()
    with pytest.raises(FormatError, match=r"trusted=\['toy_plugin.aligner.Aligner'\]"):
        skground.save(Aligner(3), path)
    skground.save(Aligner(3), path, trusted=[Aligner])
    with pytest.raises(FormatError, match="does not trust"):
        skground.load(path)
    assert skground.load(path, trusted=["toy_plugin.aligner.Aligner"]).width == 3


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (lambda x: x, "has no name"),
        (FunctionTransformer().transform, "has no name"),
        ((x for x in ()), "generator cannot be stored"),
    ],
)
def test_a_refused_save_says_where_and_keeps_the_old_file(value, reason, saved, path):
    old = path.read_bytes()
    with pytest.raises(FormatError, match=rf"estimator\.steps\[0\]\[1\]\.func: .*{reason}"):
        skground.save(skground.Pipeline([("step", FunctionTransformer(value))]), path)
    assert path.read_bytes() == old
    assert list(path.parent.iterdir()) == [path]


def test_a_list_that_holds_itself(path):
    items = []
    items.append(items)
    with pytest.raises(FormatError, match="holds itself"):
        skground.save(items, path)


def test_metadata_holds_no_estimator(path):
    with pytest.raises(FormatError, match=r"metadata\['step'\]: metadata holds only data"):
        skground.save(None, path, metadata={"step": FunctionTransformer()})
