import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skground.autoencoders._batches import Batch, Batches, TrainingSet, ViewBatch
from skground.autoencoders._lazy_rows import LazyRows
from skground.autoencoders._modules import Autoencoder, JointLayer, Loss, random_joint_parts
from skground.autoencoders._targets import TrainingView


def make_batches(tables, indexes, batch_size, seed=0, shuffle=True):
    """Batches in which a row's label is its number."""
    rows, rng = np.arange(len(indexes["text"])), np.random.default_rng(seed)
    views = {n: TrainingView(LazyRows.of(tables[n]), index, rows) for n, index in indexes.items()}
    data = TrainingSet(views, rows, rows, rows, rows < 0, rng, torch.Generator(), embed=None)
    return Batches(data, batch_size, shuffle)


@given(
    n_rows=st.integers(1, 300),
    n_stored=st.tuples(st.integers(1, 6), st.integers(1, 400)),
    absent=st.sampled_from([0, 0.3, 1]),
    batch_size=st.sampled_from([1, 2, 7, 32, 64, 500]),
    seed=st.integers(0, 99),
    shuffle=st.booleans(),
)
def test_an_epoch_gives_each_row_its_own_views_once(
    n_rows, n_stored, absent, batch_size, seed, shuffle
):
    rng = np.random.default_rng(seed)
    tables, indexes = {}, {}
    for name, size in zip(("text", "visual"), n_stored, strict=True):
        tables[name] = torch.arange(float(size))[:, None]
        index = rng.permutation(max(size, n_rows))[:n_rows] % size
        indexes[name] = np.where(rng.random(n_rows) < absent * rng.integers(2), -1, index)
    batches = make_batches(tables, indexes, batch_size, seed, shuffle)
    epoch = list(batches)

    assert sorted(torch.cat([batch.labels for batch in epoch]).tolist()) == list(range(n_rows))
    sizes = [len(batch.labels) for batch in epoch]
    assert len(sizes) == len(batches) == np.ceil(n_rows / batch_size)
    assert max(sizes) <= min(batch_size, min(sizes) + 1)
    for batch in epoch:
        for name, view in batch.views.items():
            wanted, stored = indexes[name][batch.labels.numpy()], view.inputs.numpy()[:, 0]
            assert len(set(stored)) == len(stored)
            if view.spread is None:
                assert_array_equal(stored, wanted)
            else:
                assert_array_equal(np.append(stored, [-1.0])[view.spread.numpy()], wanted)
                assert_array_equal(wanted[view.owners.numpy()], stored)
                assert view.counts.tolist() == [(wanted == row).sum() for row in stored]


@pytest.mark.parametrize(
    ("sizes", "batch_size"), [((2, 3, 7), 12), ((10, 16, 38), 32)], ids=["rows", "runs"]
)
def test_decoding_one_row_for_each_text_is_unbiased(sizes, batch_size):
    rng, n_rows = np.random.default_rng(0), sum(sizes)
    indexes = {"text": np.arange(3).repeat(sizes), "visual": np.arange(n_rows)}
    tables = {
        name: torch.tensor(rng.uniform(-1, 1, (n, 4)), dtype=torch.float32)
        for name, n in (("text", 3), ("visual", n_rows))
    }
    layer = JointLayer(
        random_joint_parts({"text": 4, "visual": 4}, 3, rng), 1, {"text": 1, "visual": 1}
    )
    network = Autoencoder({}, layer).requires_grad_()

    def loss_and_gradient(batches):
        loss = sum(Loss()(network, network(b.views), b) * len(b) for b in batches) / n_rows
        gradients = torch.autograd.grad(loss, list(network.parameters()))
        return torch.cat([loss.detach()[None], *map(torch.ravel, gradients)]).numpy()

    every_row = {name: ViewBatch(*[tables[name][index]] * 2) for name, index in indexes.items()}
    exact = loss_and_gradient([Batch(every_row, torch.zeros(n_rows))])
    batches = make_batches(tables, indexes, batch_size)
    draws = np.array([loss_and_gradient(batches) for _ in range(400)])
    assert draws[:, 0].std() > 0.01
    tolerance = 5 * draws.std(axis=0) / np.sqrt(len(draws)) + 1e-5
    assert (np.abs(draws.mean(axis=0) - exact) < tolerance).all()
    # Always decoding the same row is a bias that this test can see.
    fixed = loss_and_gradient(make_batches(tables, indexes, batch_size, shuffle=False))
    assert (np.abs(fixed - exact) > 3 * tolerance).any()


@given(words=st.lists(st.integers(0, 4), min_size=1, max_size=12), repeats=st.integers(1, 3))
def test_the_centroid_target_counts_a_repeated_picture_once(words, repeats):
    words = np.array(words)
    x = torch.rand(len(words), 3, generator=torch.Generator().manual_seed(0))
    index = np.append(np.arange(len(words)), [0] * repeats)
    view = TrainingView(LazyRows.of(x), index, words[index], centroids=True)
    for row, target in enumerate(view.target(x, torch.tensor(words))):
        others = x[(words == words[row]) & (np.arange(len(words)) != row)]
        assert_allclose(target, (x[row] + others.mean(0)) / 2 if len(others) else x[row], atol=1e-6)
