"""The kit for plugin authors: it passes our plugins and the example, and catches broken ones."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from skground.base import BaseFusion, BaseRefiner
from skground.evaluation import similarity_matrix
from skground.registry import KINDS, load_plugin, plugin_modules
from skground.testing import PluginCheckError, check_extractor, check_fusion, check_refiner
from skground.views import dense

ROOT = Path(__file__).parents[1]
CHECKS = dict(zip(KINDS, [check_fusion, check_extractor, check_refiner], strict=True))
NOUNS = ["cat", "dog", "owl", "car"]


class Fusion(BaseFusion):
    """Correct, unless ``bug`` names a mistake."""

    def __init__(self, bug=None, *, view_sizes=None):
        self.bug = bug
        self.view_sizes = view_sizes

    def fit(self, X, y=None):
        if self.bug == "needs labels":
            self.classes_ = np.unique(y)
        self.scale_ = np.float32(np.random.default_rng().random() if self.bug == "random" else 1)
        if self.bug == "closure":
            self.function_ = lambda rows: rows
        return self

    def transform(self, X):
        fill = np.nan if self.bug == "no missing views" else 0
        read = np.asarray if self.bug == "no sparse views" else dense
        fused = np.hstack([view.spread(read(view.table), fill) for _, view in X.items()])
        if self.bug == "a row a word":
            return fused[: X["text"].n_distinct]
        if self.bug == "float64":
            return fused.astype(np.float64)
        return self.scale_ * (fused - fused.mean(axis=0) if self.bug == "leak" else fused)


class Extractor(TransformerMixin, BaseEstimator):
    def __init__(self, bug=None):
        self.bug = bug
        if bug == "loads in init":
            self.model = "loaded"

    def fit(self, X, y=None):
        self.calls_ = getattr(self, "calls_", 0) + 1 if self.bug == "accumulates" else 1
        if self.bug == "pandas":
            self.tables_ = {"words": pd.Index(X)}
        if self.bug == "edits parameters":
            self.bug = None
        return None if self.bug == "returns nothing" else self

    def transform(self, X):
        if self.bug != "never unfitted":
            check_is_fitted(self)
        words = sorted(X) if self.bug == "sorts" else X
        rows = np.array([[len(word), ord(word[0])] for word in words], dtype=float)
        if self.bug == "half NaN":
            rows[:, 0] = np.nan
        if self.bug == "overwrites":
            X[:] = [word.upper() for word in X]
        return rows * (self.bug != "zeros") * getattr(self, "calls_", 1)

    def get_feature_names_out(self, input_features=None):
        return np.array(["length", "length" if self.bug == "names" else "initial"], dtype=object)


class Refiner(BaseRefiner):
    def __init__(self, bug=None):
        self.bug = bug

    def fit(self, X, y=None):
        self.mean_ = X.mean(skipna=self.bug != "spreads NaN").to_numpy()
        self.words_ = list(X.index)
        return self

    def transform(self, X):
        if self.bug == "forgets new words":
            X = X[X.index.isin(self.words_)].reindex(X.index)
        return (X.sort_index() if self.bug == "sorts" else X) - self.mean_


class Rounding(Fusion):
    """Correct, on a processor that rounds every other row of a product differently."""

    def transform(self, X):
        fused = super().transform(X)
        fused[::2] *= np.float32(1 + 3e-7)
        return fused


def test_a_last_digit_that_depends_on_the_row_order_is_no_mistake():
    check_fusion(Rounding())


def test_correct_plugins_pass_and_stay_unfitted():
    for check, plugin in zip(CHECKS.values(), [Fusion(), Extractor(), Refiner()], strict=True):
        check(plugin)
        assert not [name for name in vars(plugin) if name.endswith("_")]


@pytest.mark.parametrize(
    ("plugin", "check", "reason"),
    [
        (Fusion("needs labels"), "labels_are_optional", "TypeError"),
        (Fusion("random"), "fit_repeats", "random_state"),
        (Fusion("closure"), "state_is_plain", "self.function_ is a function"),
        (Fusion("closure"), "pickles", "raised"),
        (Fusion("no missing views"), "missing_views", "without the visual view"),
        (Fusion("no sparse views"), "sparse_views", "raised"),
        (Fusion("a row a word"), "fit_and_transform", "72"),
        (Fusion("leak"), "rows_are_independent", "depends on the other rows"),
        (Fusion("float64"), "scikit_learn", "check_transformer_preserve_dtypes"),
        (Extractor("loads in init"), "init_only_stores", "['model']"),
        (Extractor("accumulates"), "fit_repeats", "start afresh"),
        (Extractor("pandas"), "state_is_plain", "self.tables_[...] is a Index"),
        (Extractor("edits parameters"), "fit_keeps_parameters", "['bug']"),
        (Extractor("returns nothing"), "fit_keeps_parameters", "return self"),
        (Extractor("never unfitted"), "unfitted_use_is_refused", "NotFittedError"),
        (Extractor("sorts"), "rows_are_independent", "order"),
        (Extractor("half NaN"), "output_follows_input", "only some of its columns"),
        (Extractor("zeros"), "output_follows_input", "same vector"),
        (Extractor("overwrites"), "input_is_untouched", "wrote into"),
        (Extractor("names"), "columns_are_named", "2 distinct strings"),
        (Refiner("sorts"), "rows_keep_their_words", "input's order"),
        (Refiner("spreads NaN"), "words_without_vectors", "23 word(s)"),
        (Refiner("forgets new words"), "new_words", "zyzzyva"),
    ],
    ids=lambda value: getattr(value, "bug", None),
)
def test_a_broken_plugin_is_caught(plugin, check, reason):
    is_slow_and_needless = isinstance(plugin, Fusion) and check != "scikit_learn"
    with pytest.raises(PluginCheckError, match=f"{check}: ") as caught:
        CHECKS[type(plugin).__name__.lower()](plugin, skip=["scikit_learn"] * is_slow_and_needless)
    assert reason in caught.value.failures[check]


def test_misuse_of_the_kit_is_explained():
    with pytest.raises(PluginCheckError, match=r"must subclass skground\.base\.BaseFusion"):
        check_fusion(Extractor())
    with pytest.raises(PluginCheckError, match=r"must subclass skground\.base\.BaseRefiner"):
        check_refiner(Extractor())
    with pytest.raises(TypeError, match="instance"):
        check_fusion(Fusion)
    with pytest.raises(ValueError, match=r"skip names \['pickle'\]"):
        check_refiner(Refiner(), skip=["pickle"])
    with pytest.raises(ValueError, match="two or more inputs"):
        check_extractor(Extractor(), "owl")
    with pytest.raises(ValueError, match="two or more words"):
        check_refiner(Refiner(), pd.DataFrame(np.eye(3)))


def corpus(folder):
    lines = []
    for noun, look in zip(NOUNS, ["soft", "loud", "wise", "fast"], strict=True):
        tokens = [("the", "DET"), (look, "ADJ"), (noun, "NOUN"), ("sleep", "VERB")]
        lines += [f"{i}\t{w}\t{w}\t{pos}" + "\t_" * 6 for i, (w, pos) in enumerate(tokens, 1)]
        lines.append("")
    (folder / "corpus.conllu").write_text("\n".join(lines) + "\n")
    return {"corpus": folder / "corpus.conllu", "cache": False}, {"X": NOUNS}


def pictures(folder):
    paths = [str(folder / f"{seed}.png") for seed in range(4)]
    for seed, path in enumerate(paths):
        pixels = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), np.uint8)
        Image.fromarray(pixels).resize((64, 64)).save(path)
    return {"X": paths}


def tiny_model(folder, family, **sizes):
    hf = pytest.importorskip("transformers")
    sizes |= {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    hf.AutoModel.from_config(hf.AutoConfig.for_model(family, **sizes)).save_pretrained(folder)
    return hf


def image(folder):
    hf = tiny_model(folder / "model", "dinov2", image_size=28)
    hf.ViTImageProcessorPil(size={"height": 28, "width": 28}).save_pretrained(folder / "model")
    return {"model": folder / "model", "cache": False}, pictures(folder)


def encoder(folder):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *NOUNS]
    hf = tiny_model(folder, "bert", vocab_size=len(tokens), intermediate_size=8)
    hf.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    return {"model": folder}, {"X": NOUNS}


def bovw(folder):
    pytest.importorskip("cv2")
    return {"n_words": 5, "step": 32}, pictures(folder)


def attributes(folder):
    table = pd.DataFrame({"furry": [1, 1, 0, 0], "hard": [0, 0, 1, 1]}, NOUNS)
    return {"table": table}, {"X": np.random.default_rng(0).random((12, 5)), "words": NOUNS * 3}


def gloss(folder):
    pytest.importorskip("nltk")
    for part in ["noun", "verb", "adj", "adv"]:
        for name in [f"data.{part}", f"index.{part}", f"{part}.exc"]:
            (folder / name).touch()
    data = index = ""
    glosses = ["soft pet", "loud pet", "soft bird", "loud cart"]
    for noun, text in zip(NOUNS, glosses, strict=True):
        index += f"{noun} n 1 0 1 0 {len(data):08d}\n"
        data += f"{len(data):08d} 05 n 01 {noun} 0 000 | {text}\n"
    (folder / "data.noun").write_bytes(data.encode())
    (folder / "index.noun").write_bytes(index.encode())
    return {"wordnet_dir": folder, "n_components": None, "min_count": 1}, {"X": NOUNS}


def morphology(folder):
    rng = np.random.default_rng(0)
    stems = ["".join(rng.choice(list("bcdfghjklm"), 6)) for _ in range(60)]
    meanings = rng.normal(size=(60, 20))
    vectors = np.vstack([meanings, meanings + rng.normal(size=20) / 2])
    table = pd.DataFrame(vectors, [*stems, *(stem + "s" for stem in stems)])
    return {"n_frequent": 100, "max_rank": 3}, {"vectors": table}


def align(folder):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 6))).rename("w{}".format)
    pairs = similarity_matrix(table[[0, 1]]).rename_axis(index="word1", columns="word2").stack()
    return {"ratings": pairs.reset_index(name="rating")}, {"vectors": table}


# For each plugin that needs any: its parameters, and the check's arguments.
SETUPS = {
    # check_estimator runs on it in the autoencoders' own tests.
    "sae": lambda _: ({"pretrain_epochs": 1, "finetune_epochs": 1}, {"skip": ["scikit_learn"]}),
    "vectors": lambda _: ({"source": pd.DataFrame(np.eye(4), NOUNS)}, {"X": NOUNS}),
    "retrofit": lambda _: ({"lexicon": {"cat": ["dog", "cats"], "sofa": ["couch"]}}, {}),
    "strudel": corpus,
    "cooccurrence": corpus,
    **{
        setup.__name__: setup
        for setup in [image, encoder, bovw, attributes, gloss, morphology, align]
    },
}
OUR_PACKAGES = ("skground.", *(f"{path.name}." for path in ROOT.glob("plugins/*/skground_*")))
SEPARATE = tuple(f"skground_{path.parent.name}." for path in ROOT.glob("plugins/*/pyproject.toml"))
OURS = [
    plugin
    for target, plugin in plugin_modules().items()
    if target.startswith(OUR_PACKAGES) and not target.startswith(SEPARATE)
]


@pytest.mark.parametrize(("kind", "name"), OURS)
def test_our_own_plugins_pass(kind, name, tmp_path):
    parameters, arguments = SETUPS[name](tmp_path) if name in SETUPS else ({}, {})
    CHECKS[kind](load_plugin(kind, name)(**parameters), **arguments)


SEARCH = """
from skground import GridSearchCV, Pipeline, list_plugins, make_fusion
from skground.datasets import load_pictograms
from skground.evaluation import AllRows, categorization_scorer
from skground.testing import check_fusion

assert "blend" in list_plugins("fusion")
check_fusion(make_fusion("blend"))
data = load_pictograms()
search = GridSearchCV(
    Pipeline([("fusion", make_fusion("blend"))]),
    {"fusion__text_share": [0, 0.6]},
    scoring=categorization_scorer(data.categories),
    cv=AllRows(),
    n_jobs=2,
    error_score="raise",
).fit(data.text, data.visual)
print(search.best_params_)
"""


def test_the_example_distribution_installs_and_is_searched_in_parallel(tmp_path):
    source = shutil.copytree(ROOT / "examples" / "plugin", tmp_path / "source")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, *offline, "--target", site, source], check=True)
    shutil.rmtree(source)
    environment = {**os.environ, "PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, "-c", SEARCH],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "{'fusion__text_share': 0.6}\n", done.stderr
