import pickle
from copy import deepcopy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from skground.autoencoders._batches import Batch, ViewBatch

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def full(deep, data):
    """A model and data that use every part of a step."""
    data.V[::7] = np.nan
    return deep(neighbour_weight=0.5, batch_size=32, early_stopping=True), (
        data.T,
        data.V,
        data.words,
    )


def test_the_passes_of_a_step_read_no_value(full, hook):
    """Reading a value makes a GPU wait. Tensors on the meta device have none to read."""
    model, arguments = full
    gradients = []

    def on_meta(value):
        return None if value is None else value.to("meta")

    def step(net, batch, **_):
        network, loss = deepcopy((net.module_, net.criterion_))
        views = {name: ViewBatch(*map(on_meta, view)) for name, view in batch.views.items()}
        network.to("meta").requires_grad_().zero_grad()
        loss.to("meta")(network, network(views), Batch(views, on_meta(batch.labels))).backward()
        gradients.extend(parameter.grad for parameter in network.parameters())

    model.set_params(callbacks=[hook(on_batch_begin=step)]).fit(*arguments)
    assert {gradient.device.type for gradient in gradients} == {"meta"}


@needs_gpu
@pytest.mark.parametrize("room", [2**34, 0], ids=["cached", "not cached"])
def test_a_step_does_not_wait_for_the_gpu_until_its_loss_is_read(full, hook, monkeypatch, room):
    model, arguments = full
    devices = set()
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (room, room))

    def begin(net, batch, training, **_):
        tensors = [batch.labels, *(t for view in batch.views.values() for t in view)]
        devices.update(t.device.type for t in tensors if t is not None)
        torch.cuda.set_sync_debug_mode("error" if len(net.history) > 1 else "default")

    def end(net, **_):
        torch.cuda.set_sync_debug_mode("default")

    hooks = hook(on_batch_begin=begin, on_grad_computed=end, on_batch_end=begin, on_epoch_end=end)
    try:
        model.set_params(device="cuda", early_stopping=False, callbacks=[hooks])
        model.fit(*arguments)
    finally:
        end(None)
    assert devices == {"cuda"}


@needs_gpu
def test_a_gpu_fit_repeats_and_opens_on_the_cpu(full):
    model, arguments = full
    state = torch.cuda.get_rng_state()
    codes = model.set_params(device="cuda").fit_transform(*arguments)
    assert_array_equal(model.fit_transform(*arguments), codes)
    assert torch.equal(torch.cuda.get_rng_state(), state)
    stored = pickle.dumps(model)
    assert b"torch" not in stored
    assert_array_equal(pickle.loads(stored).transform(*arguments[:2]), codes)


@needs_gpu
def test_without_noise_the_gpu_agrees_with_the_cpu(full):
    model, arguments = full
    expected = model.set_params(mask=0, text_mask=0).fit_transform(*arguments)
    assert_allclose(model.set_params(device="cuda").fit_transform(*arguments), expected, atol=5e-3)


@needs_gpu
def test_thousands_of_classes_train_on_the_gpu(shallow):
    text, y = np.random.default_rng(0).normal(size=(2100, 12)), np.arange(2100)
    model = shallow(label_weight=1, device="cuda").fit(text, text[:, ::-1], y)
    assert model.score(text, text[:, ::-1], y) > 0.9
