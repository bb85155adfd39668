"""Training in bfloat16."""

import numpy as np

STAGES = ["text layer 1", "text layer 2", "visual layer 1", "joint layer", "fine-tuning"]


def test_bfloat16_changes_the_arithmetic_but_hardly_the_vectors(data, deep):
    exact, fast, auto = (
        deep(precision=precision).fit_transform(data.T, data.V, data.words)
        for precision in ("float32", "bfloat16", "auto")
    )
    assert fast.dtype == np.float32
    assert 0 < np.abs(fast - exact).max() < 0.05 * np.abs(exact).max()
    np.testing.assert_array_equal(auto, exact)  # Too small a model to gain from it.


def test_a_sampled_softmax_trains_in_bfloat16(shallow):
    rng = np.random.default_rng(0)
    text, visual = rng.normal(size=(2, 2100, 12))
    model = shallow(label_weight=1, precision="bfloat16").fit(text, visual, np.arange(2100))
    losses = [epoch["train_loss"] for epoch in model.history_["fine-tuning"]]
    assert losses[-1] < losses[0]
