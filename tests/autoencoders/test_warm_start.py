import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def last_stage(model):
    return list(model.history_.values())[-1]


def test_a_further_fit_starts_from_the_fitted_weights_and_scaling(each):
    model, views = each
    before = model.set_params(warm_start=True).fit_transform(*views)
    network, scalers = model.network_, model.scalers_
    model.set_params(learning_rate=1e-9, random_state=1).fit(*views)
    assert model.network_ is not network
    assert model.scalers_ is scalers
    assert_allclose(model.transform(*views), before, atol=1e-3)
    afresh = model.set_params(warm_start=False).fit_transform(*views)
    assert np.abs(afresh - before).max() > 0.05


def test_the_loss_goes_on_falling_in_one_history(shallow, data):
    model = shallow(warm_start=True, finetune_epochs=10).fit(data.T, data.V).fit(data.T, data.V)
    records = last_stage(model)
    assert [record["epoch"] for record in records] == list(range(1, 21))
    assert records[-1]["train_loss"] < records[10]["train_loss"] < records[0]["train_loss"]


def test_it_takes_new_rows_and_classes(shallow, data):
    model = shallow(warm_start=True).fit(data.T[:60], data.V[:60])
    model.fit(data.T[60:], data.V[60:], data.groups[60:])
    assert model.score(data.T[:60], data.V[:60], data.groups[:60]) > 0.9


def test_a_fit_that_cannot_go_on_leaves_the_earlier_one(shallow, data, hook):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    model = shallow(warm_start=True)
    before = model.fit_transform(data.T, data.V)
    with pytest.raises(ValueError, match="has 5 columns, but had 12"):
        model.fit(data.T, data.V[:, :5])
    with pytest.raises(ValueError, match=r"warm_start cannot change .* from \(16,\) to \(8,\)"):
        model.set_params(n_components=8).fit(data.T, data.V)
    model.set_params(n_components=16, callbacks=[hook(on_epoch_end=interrupt)])
    with pytest.raises(KeyboardInterrupt):
        model.fit(data.T, data.V)
    assert_array_equal(model.transform(data.T, data.V), before)
    assert len(last_stage(model)) == 3
