"""The model against its equations, written out again here in float64."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import rel_entr, softmax
from torch.nn import functional as F

from skground import BimodalSAE, DenoisingAE, StackedAE, Views
from skground.autoencoders._batches import Batch, ViewBatch
from skground.autoencoders._modules import Autoencoder, Loss, TiedLayer, ViewStack


def uniform(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def divergence(z, x):
    p = (x + 1) / 2
    entropy = F.binary_cross_entropy(p, p, reduction="none")
    return (F.binary_cross_entropy_with_logits(2 * z, p, reduction="none") - entropy).sum(dim=1)


def batches_seen(hook, model, *fit_arguments):
    """Each stage's training batches."""
    seen = {}
    record = hook(
        on_batch_begin=lambda net, batch, **_: seen.setdefault(net.stage, []).append(batch)
    )
    model.set_params(callbacks=[record]).fit(*fit_arguments)
    return seen


def in_order_of(rows, view):
    """A batch's inputs are shuffled: where each of ``rows`` went."""
    return np.linalg.norm(rows[:, None] - view.inputs.numpy(), axis=2).argmin(axis=1)


def loss_of(layer, inputs, targets, labels=None, loss=None):
    network = Autoencoder({"X": ViewStack([layer])})
    views = {"X": ViewBatch(torch.tensor(inputs), torch.tensor(targets))}
    batch = Batch(views, torch.tensor(labels or [0] * len(inputs)))
    return (loss or Loss())(network, network(views), batch)


def test_a_layers_loss_and_tied_gradient():
    x, W, b, c = uniform(6, 5), uniform(3, 5, seed=1), uniform(3, seed=2), uniform(5, seed=3)
    noisy = x * (uniform(6, 5, seed=4) > -0.5)
    layer = TiedLayer(W, b, c).requires_grad_()
    loss = loss_of(layer, noisy, x)
    loss.backward()

    h = np.tanh(noisy @ W.T + b)
    restored = np.tanh(h @ W + c)
    p, q = (x + 1) / 2, (restored + 1) / 2
    assert loss.item() == pytest.approx(
        (rel_entr(p, q) + rel_entr(1 - p, 1 - q)).sum() / 6, rel=1e-5
    )
    down = (restored - x) / 6
    up = down @ W.T * (1 - h**2)
    expected = [h.T @ down + up.T @ noisy, up.sum(axis=0), down.sum(axis=0)]
    for parameter, gradient in zip(layer.parameters(), expected, strict=True):
        assert_allclose(parameter.grad, gradient, atol=1e-6)


def test_the_loss_is_exact_where_tanh_saturates():
    layer = TiedLayer(*map(np.float32, ([[0, 0]], [0], [300, -300])))
    x = np.ones((1, 2), np.float32)
    assert loss_of(layer, x, x).item() == pytest.approx(600)


class Reference:
    """The unfolded bimodal network and the paper's loss."""

    def __init__(self, state, n_classes):
        self.state = state
        self.layers = {
            name: [
                {key: torch.tensor(value).double().requires_grad_() for key, value in layer.items()}
                for layer in branch["layers"]
            ]
            for name, branch in state.items()
        }
        self.bias = self.layers["visual"][-1]["bias"] = self.layers["text"][-1]["bias"]
        self.softmax = torch.zeros(n_classes, len(self.bias)).double().requires_grad_()
        self.softmax_bias = torch.zeros(n_classes).double().requires_grad_()
        self.all_layers = [layer for layers in self.layers.values() for layer in layers]

    def parameters(self):
        tensors = {id(t): t for layer in self.all_layers for t in layer.values()}
        return [*tensors.values(), self.softmax, self.softmax_bias]

    def encode(self, views):
        total = self.bias
        for name, x in views.items():
            *lower, top = self.layers[name]
            code = x.nan_to_num()
            for layer in lower:
                code = torch.tanh(code @ layer["weight"].T + layer["bias"])
            if lower:
                code = code / code.norm(dim=1, keepdim=True)
            total = total + self.state[name]["gain"] * code * x[:, :1].isfinite() @ top["weight"].T
        return total.tanh()

    def decode(self, name, h):
        *lower, top = self.layers[name]
        z = h / self.state[name]["gain"] @ top["weight"] + top["decoder_bias"]
        for layer in reversed(lower):
            length = self.state[name]["code_length"] if layer is lower[-1] else 1
            z = length * z.tanh() @ layer["weight"] + layer["decoder_bias"]
        return z

    def loss(self, views, labels, delta_r, delta_c):
        h = self.encode(views)
        errors = [
            divergence(self.decode(name, h), x.nan_to_num())[x[:, 0].isfinite()].sum()
            for name, x in views.items()
        ]
        log_p = (h @ self.softmax.T + self.softmax_bias).log_softmax(dim=1)
        wrong = -sum(log_p[row, label] for row, label in enumerate(labels) if label is not None)
        return (delta_r * sum(errors) + delta_c * wrong) / len(h)

    def penalty(self):
        tied = sum(layer["weight"].square().sum() for layer in self.all_layers)
        return 2 * tied + self.softmax.square().sum()


@pytest.mark.parametrize("shape", [{}, {"text_layers": (), "visual_layers": (), "gain": 3.0}])
def test_fine_tuning_is_adam_on_the_papers_loss(deep, hook, shape):
    text, visual = uniform(12, 6), uniform(12, 5, seed=1)
    text[3] = visual[7] = np.nan
    labels = [0, 1, 2, 0, None, 1, 2, 2, None, 0, 1, 1]
    states = {}

    def remember(net, **_):
        states[net.stage] = deepcopy(net.module_.to_state())

    model = deep(**shape, scale=False, text_mask=0, centroids=False, finetune_epochs=6)
    model.set_params(
        label_weight=1.5, weight_penalty=0.02, callbacks=[hook(on_train_begin=remember)]
    )
    model.fit(text, visual, labels)

    reference = Reference(states["fine-tuning"], n_classes=3)
    views = {"text": torch.tensor(text).double(), "visual": torch.tensor(visual).double()}
    adam = torch.optim.Adam(reference.parameters())
    for step, record in enumerate(model.history_["fine-tuning"]):
        adam.param_groups[0]["lr"] = 0.01 * (1 - step / 6)
        adam.zero_grad()
        loss = reference.loss(views, labels, delta_r=0.8, delta_c=1.5)
        assert record["train_loss"] == pytest.approx(loss.item(), rel=1e-5)
        (loss + 0.02 * reference.penalty()).backward()
        adam.step()
    assert step == 5
    for name, layers in reference.layers.items():
        for ours, theirs in zip(model.network_[name]["layers"], layers, strict=True):
            for key, tensor in theirs.items():
                assert_allclose(ours[key], tensor.detach(), atol=2e-5)
    codes = reference.encode(views)
    assert_allclose(model.transform(text, visual), codes.detach(), atol=1e-4)
    for name, decoded in zip(views, model.inverse_transform(codes.detach().numpy()), strict=True):
        assert_allclose(decoded, reference.decode(name, codes).tanh().detach(), atol=1e-4)


def test_each_layer_is_pretrained_on_the_codes_below(deep, hook):
    text, visual = uniform(10, 6), uniform(10, 5, seed=1)
    model = deep(scale=False, mask=0, finetune_epochs=0)
    seen = batches_seen(hook, model, text, visual)
    assert list(seen) == ["text layer 1", "text layer 2", "visual layer 1", "joint layer"]
    first, second, _ = model.network_["text"]["layers"]
    low = np.tanh(text @ first["weight"].T + first["bias"])
    high = np.tanh(low @ second["weight"].T + second["bias"])
    for stage, codes in {
        "text layer 1": text,
        "text layer 2": low,
        "joint layer": unit(high),
    }.items():
        view = seen[stage][0].views["text"]
        assert_allclose(view.targets[in_order_of(codes, view)], codes, atol=1e-5)
    lengths = np.linalg.norm(high, axis=1)
    assert model.network_["text"]["code_length"] == pytest.approx(lengths.mean(), rel=1e-5)


def test_masking_zeroes_a_share_of_the_inputs_anew_each_epoch(hook):
    model = DenoisingAE(2, mask=0.3, epochs=2, random_state=0)
    batches = batches_seen(hook, model, uniform(1, 8000))["layer 1"]
    first, second = (batch.views["X"] for batch in batches)
    kept = first.inputs != 0
    assert kept.float().mean() == pytest.approx(0.7, abs=0.02)
    assert torch.equal(first.inputs[kept], first.targets[kept])
    assert first.targets.all()
    assert not torch.equal(kept, second.inputs != 0)


def test_the_joint_layer_masks_each_view_by_its_own_share(shallow, hook):
    shares = {}

    def count(net, **_):
        # Without a decoder, a weight has no gradient just where its input was masked.
        for name in ("text", "visual"):
            weight = net.module_.get_parameter(f"joint_layer.{name}_weight")
            shares[name] = (weight.grad == 0).all(dim=0).float().mean()

    model = shallow(text_mask=0.6, visual_mask=0.2, batch_size=1, reconstruction_weight=0)
    model.set_params(label_weight=1, callbacks=[hook(on_grad_computed=count)])
    model.fit(uniform(2, 4000), uniform(2, 4000, seed=1), [0, 1])
    assert shares == pytest.approx({"text": 0.6, "visual": 0.2}, abs=0.03)


def test_a_pictures_target_is_halfway_to_the_centroid_of_the_others(deep, hook):
    words = np.array(list("abacabd"))
    text, visual = uniform(4, 6)[[0, 1, 0, 2, 0, 1, 3]], uniform(7, 200, seed=1)
    seen = batches_seen(hook, deep(scale=False, mask=0.2), text, visual, words)
    for stage in ("visual layer 1", "fine-tuning"):
        view = seen[stage][0].views["visual"]
        places = in_order_of(visual, view)
        # Each of the four words has its share of the seven rows, so "a" shows only some of its own.
        shown = np.flatnonzero((view.inputs.numpy()[places] == visual).mean(axis=1) > 0.5)
        assert set(words[shown]) == set("abcd")
        for row, at in zip(shown, places[shown], strict=True):
            others = visual[(words == words[row]) & (np.arange(7) != row)]
            expected = (visual[row] + others.mean(axis=0)) / 2 if len(others) else visual[row]
            assert_allclose(view.targets[at], expected, atol=1e-6)
            is_masked = not view.inputs[at].all()
            assert is_masked == (stage == "visual layer 1" and not len(others))


def test_a_coarse_class_is_not_a_word(shallow, hook):
    text, visual = uniform(6, 4), uniform(6, 5, seed=1)
    seen = batches_seen(hook, shallow(scale=False), text, visual, list("aaabbb"))
    view = seen["fine-tuning"][0].views["visual"]
    assert torch.equal(view.targets, view.inputs)


def test_a_stack_takes_its_words_from_y(hook):
    X = uniform(3, 5)
    model = StackedAE(
        (3,), centroids=True, scale=False, mask=0, pretrain_epochs=1, finetune_epochs=0
    )
    view = batches_seen(hook, model, X, ["a", "a", None])["layer 1"][0].views["X"]
    assert_allclose(
        view.targets[in_order_of(X, view)], [*[X[:2].mean(axis=0)] * 2, X[2]], atol=1e-6
    )


def test_a_target_leans_towards_the_neighbours_in_the_other_view(shallow, hook):
    views = {"text": uniform(50, 6) / 3, "visual": uniform(50, 5, seed=1) / 3}
    views["visual"][45:] = np.nan
    model = shallow(scale=False, n_neighbours=3, neighbour_weight=0.6)
    batch = batches_seen(hook, model, Views(**views))["fine-tuning"][0]
    for name, other in (("text", "visual"), ("visual", "text")):
        own = views[name][: 50 if name == "text" else 45]
        for word, at in enumerate(in_order_of(own, batch.views[name])):
            keys = unit(views[other][:45] if word < 45 else own)
            cosines = keys @ keys[word]
            nearest = np.argsort(-cosines)[1:4]
            mean = np.average(unit(own[nearest]), axis=0, weights=cosines[nearest])
            expected = unit(0.4 * unit(own[word]) + 0.6 * mean) * np.linalg.norm(own[word])
            assert_allclose(batch.views[name].targets[at], expected, atol=1e-5)


def test_many_classes_compete_within_the_batch():
    x, W, U = uniform(5, 4), uniform(3, 4, seed=1), uniform(3000, 3, seed=2)
    criterion = Loss(reconstruction_weight=0, label_weight=1, softmax_shape=U.shape)
    criterion.class_vectors.data[:] = torch.tensor(U)
    labels = [7, 2999, -1, 7, 12]
    loss = loss_of(TiedLayer(W, 0 * W[:, 0], 0 * W[0]), x, x, labels, criterion)
    expected = 0
    for h, label in zip(np.tanh(x @ W.T), labels, strict=True):
        if label != -1:
            rivals = [other for other in labels if other not in (label, -1)]
            expected -= np.log(softmax(U[[label, *rivals]] @ h)[0]) / 5
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_predict_is_a_shrunk_discriminant_on_the_codes_of_the_views_at_hand(shallow, data):
    y = np.minimum(data.groups, 2)
    model = shallow().fit(data.T, data.V, y)
    given = (data.T, data.V), (data.T, None), (None, data.V)
    for views, layer in zip(given, model.softmax_, strict=True):
        codes = model.transform(*views).astype(float)
        means = np.array([codes[y == label].mean(axis=0) for label in range(3)])
        covariance = np.cov((codes - means[y]).T, bias=True)
        covariance += 0.2 * codes.var(axis=0).mean() * np.eye(16)
        gaps = codes[:, None] - means
        distances = np.einsum("rci,ij,rcj->rc", gaps, np.linalg.inv(covariance), gaps)
        logits = np.log([0.25, 0.25, 0.5]) - distances / 2
        temperature = np.linalg.norm(np.linalg.solve(covariance, means.T)) / np.linalg.norm(
            layer["weight"]
        )
        expected = (1 - layer["doubt"]) * softmax(logits / temperature, axis=1) + layer["doubt"] / 3
        assert_allclose(np.log(model.predict_proba(*views)), np.log(expected), atol=1e-3)


def test_score_without_labels_is_minus_the_squared_error():
    X = uniform(20, 6)
    model = DenoisingAE(3, scale=False, epochs=5, random_state=0).fit(X)
    (layer,) = model.network_["X"]["layers"]
    h = np.tanh(X @ layer["weight"].T + layer["bias"])
    restored = np.tanh(h @ layer["weight"] + layer["decoder_bias"])
    assert model.score(X) == pytest.approx(-np.square(restored - X).sum() / 20, rel=1e-5)


def test_from_paper_has_the_papers_settings():
    paper = {
        "text_layers": (700, 500),
        "visual_layers": (170, 100),
        "n_components": 500,
        "mask": 0.1,
        "text_mask": 0.2,
        "visual_mask": 0,
        "centroids": True,
        "reconstruction_weight": 0.8,
        "label_weight": 1,
        "neighbour_weight": 0,
        "gain": 1,
        "input_share": 0,
    }
    assert paper.items() <= BimodalSAE.from_paper().get_params().items()
    assert BimodalSAE.from_paper(mask=0.5).mask == 0.5
