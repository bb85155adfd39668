import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import check_estimator
from skorch.callbacks import Checkpoint, EarlyStopping, GradientNormClipping

from skground import BimodalSAE, DenoisingAE, StackedAE, Views
from skground.testing._fusion import EXEMPT_CHECKS


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        DenoisingAE(4, epochs=2),
        StackedAE((8, 6), pretrain_epochs=1, finetune_epochs=2),
        BimodalSAE(8, finetune_epochs=2, view_sizes=(1, -1)),
        BimodalSAE.from_paper(
            n_components=8,
            text_layers=(8,),
            visual_layers=(8,),
            pretrain_epochs=1,
            finetune_epochs=2,
            view_sizes=(1, -1),
        ),
    ],
    ids=["DenoisingAE", "StackedAE", "BimodalSAE", "from_paper"],
)
def test_check_estimator_passes(model):
    results = check_estimator(model, expected_failed_checks=EXEMPT_CHECKS)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("n_rows", [1, 7, 120])
def test_other_rows_and_their_order_change_only_the_rounding(each, data, n_rows):
    model, views = each
    model.fit(*views, data.groups)
    rows = np.random.default_rng(0).permutation(len(data.V))[:n_rows]
    some = [view[rows] for view in views]
    assert_allclose(model.transform(*some), model.transform(*views)[rows], atol=2e-6)
    if hasattr(model, "predict_proba"):
        assert_allclose(model.predict_proba(*some), model.predict_proba(*views)[rows], atol=1e-5)
        assert_array_equal(model.predict(*some), model.predict(*views)[rows])


def test_a_seed_repeats_a_fit_exactly(each, data):
    model, views = each
    model.set_params(early_stopping=True, batch_size=64)

    def codes(seed):
        return model.set_params(random_state=seed).fit_transform(*views, data.words)

    for seed in (int, np.random.RandomState, np.random.default_rng):
        assert_array_equal(codes(seed(1)), codes(seed(1)))
    assert not np.allclose(codes(1), codes(2))


def test_without_a_seed_numpys_global_one_repeats_a_fit(each):
    model, views = each

    def codes(seed):
        np.random.seed(seed)
        return model.set_params(random_state=None).fit_transform(*views)

    assert_array_equal(codes(1), codes(1))
    assert not np.allclose(codes(1), codes(2))


def test_a_seed_leaves_the_global_generators_alone(each, data):
    def states():
        return (
            random.getstate(),
            pickle.dumps(np.random.get_state()),
            torch.get_rng_state().tolist(),
        )

    model, views = each
    before = states()
    model.set_params(early_stopping=True).fit_transform(*views, data.words)
    assert states() == before


@pytest.mark.parametrize("no_gradients", [torch.no_grad, torch.inference_mode])
def test_global_settings_do_not_change_a_fit(each, data, no_gradients):
    model, views = each
    expected = model.fit_transform(*views, data.words)
    torch.set_default_dtype(torch.float64)
    try:
        with no_gradients(), config_context(enable_metadata_routing=True):
            assert_array_equal(model.fit_transform(*views, data.words), expected)
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_pickle_holds_no_torch_object_and_gives_the_same_answers(each, data):
    model, views = each
    stored = pickle.dumps(model.fit(*views, data.groups))
    assert b"torch" not in stored
    assert b"pandas" not in stored
    again = pickle.loads(stored)
    assert_array_equal(again.transform(*views), model.transform(*views))
    assert again.score(*views, data.groups) == model.score(*views, data.groups)
    assert again.history_ == model.history_


def test_named_output(each):
    model, views = each
    codes = model.set_output(transform="pandas").fit_transform(*views)
    assert list(codes.columns) == list(model.get_feature_names_out())
    assert codes.columns[0] == f"{type(model).__name__.lower()}0"
    assert (codes.dtypes == np.float32).all()


def test_an_unfitted_model_says_so(each):
    model, views = each
    with pytest.raises(NotFittedError):
        model.inverse_transform(views[0])
    for name in {"transform", "score", "predict", "predict_proba", "infer"} & set(dir(model)):
        with pytest.raises(NotFittedError):
            getattr(model, name)(*views)


BAD_PARAMETERS = {
    "n_components": [0, 2.5, None],
    "layers": [(), 5, (4, 0)],
    "text_layers": [5, (4, -1), "wide", (4, (3, 2))],
    "visual_layers": [None, (2.5,)],
    "input_share": [1.5, "half", None],
    "view_layers": [(4,), {"smell": (4,)}, {"text": 4}],
    "view_masks": [0.5, {"smell": 0.5}, {"text": 2}],
    "weights": [{"smell": 1}, (1, 2, 3), {"text": -1}, (0, 0)],
    "warm_start": ["yes"],
    "gain": [0, np.inf],
    "mask": [-0.1, 1, "half"],
    "text_mask": [1.1, np.nan],
    "visual_mask": [-1, None],
    "centroids": ["yes"],
    "neighbour_weight": [1.5],
    "n_neighbours": [0],
    "reconstruction_weight": [-1, 0],
    "label_weight": [-1],
    "weight_penalty": [-1, np.nan],
    "epochs": [0, "many"],
    "pretrain_epochs": [-1, 1.5],
    "finetune_epochs": ["many", None],
    "batch_size": [0, True],
    "learning_rate": [0, "fast"],
    "scale": [None],
    "early_stopping": ["auto"],
    "validation_fraction": [0, 1],
    "precision": ["float16", None],
    "patience": [0],
    "callbacks": [
        GradientNormClipping(),
        [print],
        [("name", None)],
        [EarlyStopping()],
        [("save", Checkpoint())],
    ],
    "device": ["gpu", "cuda:99", "meta", None],
    "verbose": [-1, "loud"],
    "random_state": [-1, "seed", 0.5],
    "view_sizes": [(3, 4), 14],
}


def test_each_bad_parameter_is_named_before_training(each, hook):
    model, views = each
    model.set_params(callbacks=[hook(on_train_begin=lambda *_, **__: pytest.fail("It trained."))])
    for name in model.get_params(deep=False):
        for value in BAD_PARAMETERS[name]:
            X = [np.hstack(views)] if name == "view_sizes" else views
            with pytest.raises(ValueError, match=rf"\b{name}\b"):
                clone(model).set_params(**{name: value}).fit(*X)


@pytest.mark.parametrize(
    "changes",
    [
        {"text_mask": 1, "visual_mask": 1},
        {"text_mask": 1, "weights": {"visual": 0}},
        {"finetune_epochs": 0},
    ],
)
def test_settings_that_could_learn_nothing_are_refused(shallow, data, changes):
    with pytest.raises(ValueError, match="nothing"):
        shallow(**changes).fit(data.T, data.V)


def test_parameters_may_be_numpy_values(deep, data):
    model = deep(learning_rate=0.25, weight_penalty=0.5, text_mask=0.5, label_weight=2.0)
    expected = model.fit_transform(data.T, data.V, data.groups)
    kinds = {int: np.int32, float: np.float64, bool: np.bool_, tuple: np.array}
    params = model.get_params().items()
    model.set_params(**{k: kinds[type(v)](v) for k, v in params if type(v) in kinds})
    model.set_params(learning_rate=np.float32(0.25), weight_penalty=np.float32(0.5))
    assert_allclose(model.fit_transform(data.T, data.V, data.groups), expected, atol=1e-5)


def test_with_no_text_and_no_reconstruction_it_classifies_pictures(deep, data):
    train = np.arange(120) % 3 > 0
    model = deep(text_mask=1, reconstruction_weight=0, finetune_epochs=80)
    model.fit(data.T[train], data.V[train], data.groups[train])
    losses = [record["train_loss"] for record in model.history_["fine-tuning"]]
    assert losses[0] == pytest.approx(np.log(4))
    assert losses[-1] < losses[0] / 2
    assert model.score(None, data.V[~train], data.groups[~train]) > 0.9
    assert_array_equal(model.transform(data.T, data.V), model.transform(None, data.V))

    half = np.where(train[:, None], data.V, np.nan)
    assert_array_equal(np.isnan(model.transform(data.T, half)).all(axis=1), ~train)
    np.testing.assert_allclose(model.predict_proba(data.T, half)[~train], 1 / 4, atol=0.02)
    with pytest.raises(ValueError, match="no view to infer 'visual' from"):
        model.infer(data.T)


@pytest.mark.parametrize(("view", "source"), [("visual", "text"), ("text", "visual")])
def test_a_mask_near_one_teaches_it_to_infer_that_view(shallow, view, source):
    rng, words = np.random.default_rng(0), [f"w{i}" for i in range(200)]
    meanings = rng.normal(size=(200, 3))
    tables = {
        name: unit * pd.DataFrame(meanings @ rng.normal(size=(3, 6)) + 5, words).add_prefix(name)
        + unit * rng.normal(scale=0.2, size=(200, 6))
        for name, unit in {"text": 50, "visual": 0.01}.items()
    }
    given, truth = tables[source][150:], tables[view][150:]

    def infer(mask, input_share=0):
        masks = {f"{view}_mask": mask, f"{source}_mask": 0}
        model = shallow(finetune_epochs=150, batch_size=150, neighbour_weight=0, **masks)
        model.set_params(learning_rate=0.01, gain=1, input_share=input_share).fit(
            *(table[:150] for table in tables.values())
        )
        return model.infer(given, view=view)

    inferred = infer(0.95)
    assert list(inferred.index) == list(truth.index)
    assert list(inferred.columns) == list(truth.columns)
    assert r2_score(truth, inferred) > 0.85
    assert r2_score(truth, infer(0)) < 0.5
    assert r2_score(truth, infer(0, "auto")) > 0.9


def test_infer_ignores_the_view_that_it_infers(shallow, data):
    model = shallow().fit(data.T, data.V)
    alone = model.infer(data.T)
    assert isinstance(alone, np.ndarray)
    assert_array_equal(model.infer(data.T, data.V), alone)
    data.T[0] = np.nan
    inferred = model.infer(Views(text=data.T, visual=data.V))
    assert np.isnan(inferred[0]).all()
    assert_allclose(inferred[1:], alone[1:], atol=1e-5)
    with pytest.raises(ValueError, match=r"view must be one of \['text', 'visual'\]"):
        model.infer(data.T, view="smell")


@pytest.mark.parametrize("width", [4, 12])
@pytest.mark.parametrize(
    "model",
    [DenoisingAE(16), StackedAE((24, 16), learning_rate=0.01, pretrain_epochs=30)],
    ids=["DenoisingAE", "StackedAE"],
)
def test_inverse_transform_restores_the_input_in_its_units(data, model, width):
    table = 1000 * data.visual.iloc[:, :width] + 5000
    model = clone(model).set_params(random_state=0)
    restored = model.inverse_transform(model.fit_transform(table))
    assert isinstance(restored, pd.DataFrame)
    assert list(restored.index) == list(table.index)
    assert list(restored.columns) == list(table.columns)
    assert r2_score(table, restored, multioutput="variance_weighted") > 0.7


def test_thousands_of_classes(shallow):
    rng = np.random.default_rng(0)
    text, y = rng.normal(size=(2100, 12)), np.arange(2100)
    model = shallow(reconstruction_weight=0, label_weight=1, learning_rate=0.03, batch_size=300)
    model.set_params(callbacks=[GradientNormClipping(5)], early_stopping=True)
    first, *_, last = model.fit(text, text[:, ::-1], y).history_["fine-tuning"]
    assert first["train_loss"] == pytest.approx(np.log(270), rel=0.01)
    assert last["train_loss"] < first["train_loss"] - 0.2
    assert model.predict_proba(text[:5], None).shape == (5, 2100)
    assert model.score(text, text[:, ::-1], y) > 0.95


def test_the_package_imports_skorch_only_on_demand():
    code = "import sys, skground.autoencoders; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
