"""Every kind of model comes back, and gives the same answers."""

import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn import config_context, pipeline
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import skground
from skground import GridSearchCV, PerView, Pipeline, Views, make_fusion, word_vectors
from skground.evaluation import AllRows, categorization_scorer, similarity_scorer
from skground.io import FormatError, write_vectors

SMALL = {"sae": {"n_components": 4, "finetune_epochs": 2, "random_state": 0}}


def assert_same_vectors(model, again, *data):
    assert type(again) is type(model)
    assert_frame_equal(word_vectors(again, *data), word_vectors(model, *data), check_exact=True)


def rated(words):
    return pd.DataFrame({"word1": words[:20], "word2": words[20:], "score": np.arange(20.0)})


@pytest.mark.parametrize("name", ["sae", "concat", "svd", "cca", "kcca", "imagined"])
def test_each_fusion(name, data, reopened, path):
    model = make_fusion(name, **SMALL.get(name, {})).fit(*data)
    before = pickle.dumps(model)
    again = reopened(model)
    assert pickle.dumps(model) == before
    assert again.get_params() == model.get_params()
    assert_same_vectors(model, again, *data)
    assert_same_vectors(model, pickle.loads(before), *data)
    joblib.dump(model, path)
    assert_same_vectors(model, joblib.load(path), *data)


@pytest.mark.parametrize("name", ["DenoisingAE", "StackedAE"])
def test_one_view_autoencoders(name, data, reopened):
    text, _, classes = data
    model = getattr(skground, name)(random_state=0)
    model.set_params(**{key: 1 for key in model.get_params() if key.endswith("epochs")})
    again = reopened(model.fit(text, classes))
    assert_same_vectors(model, again, text)
    assert again.history_ == model.history_


@pytest.mark.filterwarnings("ignore:Found no affix rule")
@pytest.mark.parametrize("name", ["retrofit", "neighbours", "morphology"])
def test_each_refiner(name, data, reopened):
    params = {"lexicon": {"word1": ["word2", "word3"]}} if name == "retrofit" else {}
    steps = [("fusion", make_fusion("concat")), ("refine", skground.make_refiner(name, **params))]
    model = Pipeline(steps).fit(*data)
    assert_same_vectors(model, reopened(model), *data)


@pytest.mark.parametrize("as_file", [False, True])
def test_an_extractor_given_a_table_or_a_path(as_file, data, reopened, tmp_path):
    text, visual, _ = data
    write_vectors(text, tmp_path / "text.vec")
    lookup = skground.make_extractor("vectors", source=tmp_path / "text.vec" if as_file else text)
    views = Views(text=list(text.index), visual=visual.to_numpy(), words=text.index)
    model = Pipeline([("read", PerView(text=lookup)), ("fusion", make_fusion("svd"))]).fit(views)
    again = reopened(model)
    assert_same_vectors(model, again, views)
    assert isinstance(again.get_params()["read__text__source"], Path if as_file else pd.DataFrame)


def test_a_pretrained_encoder(reopened, tmp_path):
    transformers = pytest.importorskip("transformers")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "owl", "cat"]
    config = transformers.BertConfig(
        vocab_size=7, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1
    )
    folder = tmp_path / "bert"
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({t: at for at, t in enumerate(tokens)}).save_pretrained(folder)
    encoder = skground.make_extractor("encoder", model=folder).fit(["cat"])
    again = reopened(encoder)
    assert again.model == folder
    np.testing.assert_array_equal(again.transform(tokens[5:]), encoder.transform(tokens[5:]))


def test_a_search_with_our_scorers(data, reopened):
    words = data[0].index
    scoring = {
        "rho": similarity_scorer(rated(words)),
        "f": categorization_scorer(pd.Series(data[2], words)),
    }
    grid = [
        {"fusion": [make_fusion("concat")]},
        {"fusion": [make_fusion("svd")], "fusion__n_components": np.array([2, 3])},
    ]
    pipe = Pipeline([("fusion", make_fusion("concat"))])
    search = GridSearchCV(pipe, grid, scoring=scoring, refit="rho", cv=AllRows()).fit(*data)
    again = reopened(search)
    assert_same_vectors(search, again, *data)
    assert again.score(*data) == search.score(*data)
    assert str(pd.DataFrame(again.cv_results_)) == str(pd.DataFrame(search.cv_results_))
    assert again.cv_results_["param_fusion__n_components"].tolist() == [None, 2, 3]
    assert again.cv_results_["params"][0]["fusion"] is again.param_grid[0]["fusion"][0]
    assert again.fit(*data).best_score_ == search.best_score_


@pytest.mark.parametrize("scoring", [None, "f1_macro"])
@pytest.mark.parametrize("cv", [2, ShuffleSplit(2, random_state=0)])
def test_a_search_with_stock_scorers(scoring, cv, data, reopened):
    pipe = Pipeline([("fusion", make_fusion("concat")), ("classify", LogisticRegression())])
    search = GridSearchCV(pipe, {"classify__tol": [0.1, 0.01]}, scoring=scoring, cv=cv).fit(*data)
    assert reopened(search).score(*data) == search.score(*data)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler(), PCA(3), SVC()],
        [SelectKBest(k=5), FunctionTransformer(np.tanh), SGDClassifier(random_state=0)],
        [make_column_transformer((PCA(2), slice(0, 5)), remainder="passthrough"), KMeans(2)],
        [KNeighborsClassifier()],
        [MLPClassifier(max_iter=2, random_state=0)],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_ordinary_steps_in_a_stock_pipeline(steps, data, reopened):
    views = Views(text=data[0], visual=data[1])
    model = pipeline.make_pipeline(make_fusion("concat"), *steps).fit(views, data[2])
    assert list(reopened(model).predict(views)) == list(model.predict(views))


def test_trees_need_the_callers_trust(data, reopened):
    text, _, classes = data
    forest = RandomForestClassifier(2).fit(text, classes)
    with pytest.raises(FormatError, match=r"estimators_\[0\].tree_.*trusted=\['sklearn.tree"):
        reopened(forest)
    again = reopened(forest, trusted=["sklearn.tree._tree.Tree"])
    assert (again.predict_proba(text) == forest.predict_proba(text)).all()


def test_set_output_is_kept(data, reopened):
    text, visual = data[0].to_numpy(), data[1].to_numpy()
    model = make_fusion("concat").set_output(transform="pandas").fit(text, visual)
    assert_frame_equal(reopened(model).transform(text, visual), model.transform(text, visual))


def test_callbacks_are_left_out_and_generators_keep_their_state(data, reopened):
    import torch

    from skground.autoencoders.callbacks import TrackSimilarity

    callbacks = [("rho", TrackSimilarity(rated(data[0].index)))]
    model = make_fusion("sae", **SMALL["sae"], callbacks=callbacks, device=torch.device("cpu"))
    for generator in (np.random.RandomState(1), np.random.default_rng(1)):
        again = reopened(model.set_params(random_state=generator).fit(*data))
        assert (again.callbacks, again.device) == (None, "cpu")
        assert model.callbacks is callbacks
        assert again.random_state.random() == generator.random()
        assert again.history_ == model.history_


def test_a_model_trained_on_a_gpu_runs_without_one(data, reopened):
    model = make_fusion("sae", **SMALL["sae"]).fit(*data)
    expected = word_vectors(model, *data)
    again = reopened(model.set_params(device="cuda"))
    assert again.device == "cpu"
    assert_frame_equal(word_vectors(again, *data), expected)


def test_device_reaches_the_fitted_copies_of_extractors(data, path):
    views = Views(text=data[0], visual=data[1])
    step = PerView(visual=StandardScaler()).fit(views)
    step.transformers_["visual"] = skground.make_extractor("image", device="cuda:1")
    skground.save(step, path)
    assert skground.load(path).transformers_["visual"].device == "cpu"
    assert skground.load(path, device=None).transformers_["visual"].device == "cuda:1"


def test_requests_for_routing_are_kept(reopened):
    with config_context(enable_metadata_routing=True):
        again = reopened(StandardScaler().set_fit_request(sample_weight="weights"))
        assert again.get_metadata_routing().consumes("fit", ["weights", "other"]) == {"weights"}


def test_a_parameter_that_is_newer_than_the_model_gets_its_default(reopened):
    step = LogisticRegression(tol=0.5)
    del step.fit_intercept
    again = reopened(pipeline.make_pipeline(step))
    assert again.get_params()["logisticregression__fit_intercept"] is True
    assert again[0].tol == 0.5


def test_reading_metadata_imports_nothing_heavy(data, path):
    skground.save(make_fusion("sae"), path, metadata={"text": data[0]})
    code = (
        "import sys; from skground.persistence import read_metadata; "
        "print(read_metadata(sys.argv[1])['text'].shape, {'torch', 'skops'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert run.stdout == "(40, 12) set()\n", run.stderr


def test_a_model_with_no_network_loads_without_torch(tmp_path):
    text, visual = np.random.default_rng(0).normal(size=(2, 20, 5))
    skground.save(skground.make_fusion("cca").fit(text, visual), tmp_path / "cca.skg")
    code = "import sys, skground; skground.load(sys.argv[1]); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "cca.skg"]) == b"False\n"
