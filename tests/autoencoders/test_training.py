"""Histories, callbacks, stopping and failure."""

import json
import pickle
from copy import deepcopy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from skorch.callbacks import (
    Checkpoint,
    EarlyStopping,
    EpochScoring,
    Freezer,
    GradientNormClipping,
    LRScheduler,
    ProgressBar,
)

from skground import GridSearchCV, Pipeline, StackedAE, Views, word_vectors
from skground.autoencoders import TrackSimilarity
from skground.evaluation import similarity

STAGES = ["text layer 1", "text layer 2", "visual layer 1", "joint layer", "fine-tuning"]


def column(model, key, stage="fine-tuning"):
    return [record[key] for record in model.history_[stage]]


def interrupt(*args, **kwargs):
    raise KeyboardInterrupt


@pytest.fixture
def pairs(data):
    rows = [
        (a, b, data.meanings.loc[a] @ data.meanings.loc[b])
        for a, b in combinations(data.text.index[:12], 2)
    ]
    table = pd.DataFrame(rows, columns=["word1", "word2", "alike"])
    return table.assign(unlike=-table["alike"])


def test_history_has_a_plain_record_for_each_epoch_of_each_stage(deep, data):
    model = deep(pretrain_epochs=4, finetune_epochs=5).fit(data.T, data.V, data.words)
    assert list(model.history_) == STAGES
    assert json.loads(json.dumps(model.history_)) == model.history_
    for stage in STAGES:
        assert column(model, "epoch", stage) == list(range(1, 6 if stage == "fine-tuning" else 5))
        assert column(model, "train_loss", stage)[-1] < column(model, "train_loss", stage)[0]
    stack = StackedAE((4, 3), pretrain_epochs=1, finetune_epochs=1).fit(data.V)
    assert list(stack.history_) == ["layer 1", "layer 2", "fine-tuning"]


def test_auto_takes_whole_epochs_up_to_200_steps(shallow, data):
    model = shallow(finetune_epochs="auto", batch_size=50).fit(data.T, data.V)
    assert column(model, "train_batch_count") == [3] * 67


def test_verbose_shows_a_full_bar_for_each_stage(deep, data, capsys):
    deep(early_stopping=True).fit(data.T, data.V)
    assert capsys.readouterr() == ("", "")
    deep(verbose=True, batch_size=50).fit(data.T, data.V)
    out, err = capsys.readouterr()
    assert not out
    assert all(f"{stage}: 100%" in err for stage in STAGES)
    assert "6/6" in err


def test_early_stopping_holds_out_rows_and_goes_back_to_the_best_weights(shallow, data, hook):
    weights, sizes = [], set()

    def remember(net, dataset_train, dataset_valid, **_):
        weights.append(net.module_.joint_layer.text_weight.detach().clone())
        sizes.add((len(dataset_train), len(dataset_valid)))

    model = shallow(early_stopping=True, validation_fraction=0.25, patience=3, finetune_epochs=200)
    model.set_params(label_weight=5, learning_rate=0.03, callbacks=[hook(on_epoch_end=remember)])
    model.fit(data.T, data.V, np.random.default_rng(0).integers(5, size=120))
    best = np.argmin(column(model, "valid_loss"))
    assert len(weights) == best + 1 + 3 < 200
    assert sizes == {(90, 30)}
    assert_array_equal(model.network_["text"]["layers"][0]["weight"], weights[best])


def test_skorchs_early_stopping_ends_each_stage_but_not_the_fit(deep, data, hook):
    stopper = EarlyStopping("train_loss", patience=2, threshold=0.9)
    after = hook(on_epoch_end=lambda net, **_: net.history.record("seen", True))
    model = deep(pretrain_epochs=9, finetune_epochs=9, early_stopping=True)
    model.set_params(callbacks=[("early_stopping", stopper), ("progress", after)])
    model.fit(data.T, data.V)
    assert [column(model, "seen", stage) for stage in STAGES] == [[True] * 3] * 5


@pytest.mark.parametrize(
    ("callbacks", "rates"),
    [
        ([], [6, 5, 4, 3, 2, 1]),
        ([LRScheduler("StepLR", step_size=1, gamma=0.5)], [6, 6, 3, 3, 1.5, 1.5]),
        ([LRScheduler("ExponentialLR", gamma=1, step_every="batch")], [6] * 6),
    ],
)
def test_the_rate_falls_linearly_unless_a_scheduler_sets_it(deep, data, hook, callbacks, rates):
    seen = []
    spy = hook(on_grad_computed=lambda net, **_: seen.append(net.optimizer_.param_groups[0]["lr"]))
    deep(learning_rate=0.006, finetune_epochs=3, batch_size=60, callbacks=[*callbacks, spy]).fit(
        data.T, data.V
    )
    assert_allclose(seen[-6:], np.array(rates) / 1000)


def test_a_search_tunes_a_callbacks_parameter(shallow, data):
    scheduler = LRScheduler("StepLR", step_size=1, gamma=0.5)
    model = shallow(learning_rate=0.008, callbacks=[("lr", scheduler)])
    search = GridSearchCV(
        Pipeline([("fusion", model)]),
        {"fusion__callbacks__lr__step_size": [1, 2, 3]},
        scoring=lambda pipe, X, y=None: column(pipe["fusion"], "event_lr")[-1],
        cv=2,
    )
    assert_allclose(
        search.fit(data.T, data.V).cv_results_["mean_test_score"], [0.002, 0.004, 0.008]
    )
    assert search.best_estimator_.get_params()["fusion__callbacks__lr__step_size"] == 3


def test_callbacks_are_set_by_name_or_by_class(shallow):
    clipping = GradientNormClipping(1)
    model = shallow(callbacks=[clipping, ("stop", EarlyStopping)])
    model.set_params(callbacks__GradientNormClipping__gradient_clip_value=2)
    model.set_params(callbacks__stop__patience=9)
    params = clone(model).get_params()
    assert params["callbacks__GradientNormClipping__gradient_clip_value"] == 2
    assert params["callbacks__stop__patience"] == 9
    assert model.set_params(callbacks__stop=clipping).callbacks[1] == ("stop", clipping)
    assert clipping.gradient_clip_value == 1
    with pytest.raises(ValueError, match=r"named 'lr', but the names are \['Grad.*', 'stop'\]"):
        model.set_params(callbacks__lr__gamma=1)
    with pytest.raises(ValueError, match="colour"):
        model.set_params(callbacks__stop__colour=1)


@pytest.mark.parametrize(
    ("freezer", "stages"),
    [
        (Freezer("text_stack.layer2.*"), []),
        (Freezer("text_stack.layer2.*", at=lambda net: net.stage == "fine-tuning"), STAGES[1:2]),
        (Freezer("text_stack.layer2.*", at=lambda net: net.stage != "fine-tuning"), STAGES[-1:]),
    ],
)
def test_a_freezer_freezes_a_layer_by_its_name(deep, data, hook, freezer, stages):
    before, changed = {}, {}

    def compare(net, **_):
        for name, values in net.module_.state_dict().items():
            if not torch.equal(values, before[name]):
                changed.setdefault(name, []).append(net.stage)

    watch = hook(
        on_train_begin=lambda net, **_: before.update(deepcopy(net.module_.state_dict())),
        on_train_end=compare,
    )
    deep(callbacks=[freezer, watch]).fit(data.T, data.V, data.groups)
    assert changed.get("text_stack.layer2.weight", []) == stages
    assert changed["text_stack.layer1.weight"] == ["text layer 1", "fine-tuning"]
    assert changed["joint_layer.visual_weight"] == ["joint layer", "fine-tuning"]


def test_a_view_may_have_a_name_that_pytorch_refuses(deep, data):
    views = Views(**{"text": data.T, "items": data.V, "v1.5": data.V[::-1]})
    assert np.isfinite(deep().fit_transform(views)).all()


def test_held_out_rows_leave_the_next_stage_its_masks(deep, data, hook):
    modes = set()
    spy = hook(
        on_grad_computed=lambda net, **_: modes.update(m.training for m in net.module_.modules())
    )
    deep(early_stopping=True, callbacks=[spy]).fit(data.T, data.V)
    assert modes == {True}


def test_gradient_clipping(shallow, data, hook):
    norms = []

    def measure(net, named_parameters, **_):
        norms.append(torch.cat([p.grad.ravel() for _, p in named_parameters]).norm().item())

    shallow(callbacks=[GradientNormClipping(1e-3), hook(on_grad_computed=measure)]).fit(
        data.T, data.V
    )
    assert norms == pytest.approx([1e-3] * 3, rel=1e-3)


def test_skorchs_progress_bar_knows_the_number_of_batches(shallow, data, hook):
    bar, counts = ProgressBar(), []
    spy = hook(on_epoch_end=lambda net, **_: counts.append((bar.pbar_.n, bar.pbar_.total)))
    shallow(batch_size=20, early_stopping=True, callbacks=[bar, spy]).fit(data.T, data.V)
    assert counts == [(7, 7)] * 3


def test_checkpoints_save_each_stage_and_can_bring_back_the_best(deep, data, tmp_path):
    checkpoint = Checkpoint(
        lambda net: len(net.history) == 1, "{net.stage}.pt", dirname=str(tmp_path), load_best=True
    )
    model = deep(callbacks=[checkpoint]).fit(data.T, data.V, data.groups)
    assert all((tmp_path / f"{stage}.pt").exists() for stage in STAGES)
    saved = torch.load(tmp_path / "fine-tuning.pt")
    assert_array_equal(
        model.network_["text"]["layers"][0]["weight"], saved["text_stack.layer1.weight"]
    )


def test_epoch_scoring_takes_a_function(shallow, data):
    def spread(net, X, y):
        return net.word_vectors().to_numpy().std()

    model = shallow(callbacks=[EpochScoring(spread, on_train=True)]).fit(data.text, data.visual)
    expected = word_vectors(model, data.text, data.visual).to_numpy().std()
    assert column(model, "spread")[-1] == pytest.approx(expected)


def test_epoch_scoring_of_predictions_says_what_to_do(shallow, data):
    model = shallow(callbacks=[EpochScoring("neg_mean_squared_error", on_train=True)])
    with pytest.raises(ValueError, match="a function of"):
        model.fit(data.T, data.V, data.groups)


def test_a_model_with_used_callbacks_clones_and_pickles(shallow, data, pairs):
    callbacks = [
        ProgressBar(),
        LRScheduler("StepLR", step_size=1),
        TrackSimilarity(pairs, "alike", patience=9),
    ]
    model = shallow(callbacks=callbacks)
    expected = model.fit_transform(data.T, data.V, data.words)
    for again in (model, clone(model), pickle.loads(pickle.dumps(model))):
        assert_array_equal(again.fit_transform(data.T, data.V, data.words), expected)


@pytest.mark.parametrize("stage", ["text layer 2", "fine-tuning"])
@pytest.mark.parametrize(
    "name",
    [
        "on_train_begin",
        "on_epoch_begin",
        "on_batch_begin",
        "on_grad_computed",
        "on_batch_end",
        "on_epoch_end",
        "on_train_end",
    ],
)
def test_ctrl_c_stops_the_whole_fit_and_leaves_no_model(deep, data, hook, name, stage):
    model = deep(early_stopping=True, verbose=1).fit(data.T, data.V)
    callback = hook(**{name: lambda net, **_: net.stage == stage and interrupt()})
    with pytest.raises(KeyboardInterrupt):
        model.set_params(callbacks=[callback]).fit(data.T, data.V)
    assert not [name for name in vars(model) if name.endswith("_")]
    with pytest.raises(NotFittedError):
        model.transform(data.T, data.V)


def test_ctrl_c_is_not_taken_for_early_stopping(shallow, data, hook, pairs, monkeypatch):
    stopper = EarlyStopping("train_loss", patience=1, threshold=0.9)
    late = hook(on_epoch_end=lambda net, **_: stopper.misses_ and interrupt())
    with pytest.raises(KeyboardInterrupt):
        shallow(callbacks=[stopper, late]).fit(data.T, data.V)
    monkeypatch.setattr("skground.autoencoders.callbacks.similarity", interrupt)
    with pytest.raises(KeyboardInterrupt):
        shallow(callbacks=[TrackSimilarity(pairs, patience=1)]).fit(data.text, data.visual)


@pytest.mark.parametrize("rate", [1e3, 1e38])
def test_divergence_is_an_error(each, rate):
    model, views = each
    with pytest.raises(FloatingPointError, match=r"diverged .* stage .* Lower learning_rate"):
        model.set_params(learning_rate=rate).fit(*views)
    assert not hasattr(model, "network_")


def test_divergence_in_the_very_last_step_is_an_error(shallow, data):
    with pytest.raises(FloatingPointError):
        shallow(learning_rate=1e36, finetune_epochs=1).fit(data.T, data.V)


def test_a_first_batch_with_no_label_is_not_divergence(shallow, data):
    y = [0, None, None, 1] + [None] * 116
    model = shallow(reconstruction_weight=0, label_weight=1, batch_size=4, finetune_epochs=1)
    assert list(model.fit(data.T, data.V, y).predict(data.T, data.V)[[0, 3]]) == [0, 1]


@pytest.mark.parametrize("words", ["index", "y", "partial y"])
def test_track_similarity_records_rho_where_there_are_word_vectors(deep, data, pairs, words):
    arguments = {
        "index": (data.text, data.visual, data.groups),
        "y": (data.T, data.V, data.words),
        "partial y": (data.T, data.V, [w if i % 3 else None for i, w in enumerate(data.words)]),
    }[words]
    model = deep(callbacks=[TrackSimilarity(pairs, "alike")]).fit(*arguments)
    assert [stage for stage in STAGES if "rho" in model.history_[stage][-1]] == STAGES[-2:]
    vectors = word_vectors(model, *arguments)
    assert column(model, "rho")[-1] == pytest.approx(similarity(vectors, pairs, "alike").rho)
    assert_array_equal(word_vectors(deep().fit(*arguments), *arguments), vectors)


def test_track_similarity_stops_at_the_best_rho(shallow, data, pairs):
    model = shallow(finetune_epochs=99, callbacks=[TrackSimilarity(pairs, "unlike", patience=2)])
    rhos = column(model.fit(data.text, data.visual), "rho")
    assert len(rhos) == np.argmax(rhos) + 1 + 2 < 99
    vectors = word_vectors(model, data.text, data.visual)
    assert similarity(vectors, pairs, "unlike").rho == pytest.approx(max(rhos))


@pytest.mark.filterwarnings("error")
def test_track_similarity_is_silent_about_unknown_words(shallow, data, pairs):
    model = shallow(callbacks=[TrackSimilarity(pairs, "alike")]).fit(data.text, data.visual[:12])
    assert len(column(model, "rho")) == 3


def test_track_similarity_names_what_is_wrong(shallow, data, pairs):
    with pytest.raises(ValueError, match="need words"):
        shallow(callbacks=[TrackSimilarity(pairs, "alike")]).fit(data.T, data.V)
    with pytest.raises(ValueError, match="patience"):
        shallow(callbacks=[TrackSimilarity(pairs, patience=0)]).fit(data.text, data.visual)
    with pytest.raises(ValueError, match="smell"):
        shallow(callbacks=[TrackSimilarity(pairs, "smell")]).fit(data.text, data.visual)


def test_an_unrelated_view_is_inferred_as_about_its_mean(shallow):
    rng = np.random.default_rng(0)
    text, visual = rng.normal(size=(2, 600, 12))
    visual = 50 + 10 * visual
    model = shallow(finetune_epochs=20).fit(text[:500], visual[:500])
    error = np.square(model.infer(text[500:]) - visual[500:]).mean()
    assert error < 1.05 * np.square(visual[:500].mean(axis=0) - visual[500:]).mean()
