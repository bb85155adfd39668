import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold

import skground
from skground_social import AddressTerms, SignedNetwork, make_signed_networks, read_cornell

X, y = make_signed_networks(random_state=0)
STAR = pd.DataFrame(
    [
        ("Ann Lee", "Bob Ray", "Hi Bob. Thanks dude."),
        ("Bob Ray", "Ann Lee", "Sure Ann."),
        ("Ann Lee", "Tom Fox", "Hey dude. Listen Tom."),
        ("Ann Lee", "Joe Kim", "Yes sir. Good morning Mr. Kim."),
        ("Ann Lee", "Max Orr", "No sir. Sorry Mr. Orr."),
        ("Ann Lee", "Sue Poe", "Nice weather."),
    ],
    columns=["speaker", "addressee", "text"],
)


def quick(**params):
    return SignedNetwork(**{"n_init": 3, "random_state": 0} | params)


@pytest.fixture(scope="module")
def model():
    return quick().fit(X)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_prior_recovers_more_planted_labels(model):
    without = (quick(prior=False).fit_predict(X) == y).mean()
    assert (model.predict(X) == y).mean() > without + 0.02 > 0.77
    assert np.sign(model.triad_weights_).tolist() == [1, -1, 1, -1]
    assert model.triad_weights_.sum() == pytest.approx(0, abs=1e-5)
    assert model.mutual_friends_weight_ < 0


def test_the_prior_labels_ties_with_no_terms(model):
    silent = (X["terms"].str.len() == 0).to_numpy()
    assert (model.predict(X) == y)[silent].mean() > 0.65


def test_the_weights_do_not_grow_on_noise():
    noise, _ = make_signed_networks(labels="independent", random_state=0)
    assert np.abs(quick(penalty=0.1).fit(noise).triad_weights_).max() < 0.6


def test_a_network_with_no_triads():
    model = quick().fit(STAR)
    ties = model.ties(STAR)
    assert ties["label"][:4].tolist() == ["informal", "informal", "formal", "formal"]
    assert ties["n_lines"].tolist() == [2, 1, 1, 1, 1]
    assert ties["n_terms"].tolist() == [3, 2, 2, 2, 0]
    assert model.n_triads_ == 0
    assert not model.triad_weights_.any()
    np.testing.assert_allclose(
        model.predict_proba(STAR)[:, 0], ties["p_formal"][[0, 0, 1, 2, 3, 4]]
    )


def test_formal_terms_only_names_the_labels(model):
    renamed = quick(formal_terms="dude").fit(X)
    np.testing.assert_allclose(renamed.predict_proba(X), model.predict_proba(X)[:, ::-1], atol=1e-9)
    with pytest.raises(ValueError, match="which of the two groups is the formal"):
        quick(formal_terms="vous").fit(STAR)


def test_direction_and_order_of_lines_do_not_matter(model):
    turned = X.rename(columns={"speaker": "addressee", "addressee": "speaker"})[::-1]
    gaps = np.abs(model.predict_proba(turned)[::-1] - model.predict_proba(X))
    assert np.quantile(gaps, 0.95) < 0.01


def test_networks_are_kept_apart(model):
    third = (X["network"] == 3).to_numpy()
    alone = model.predict_proba(X[third].drop(columns="network"))
    np.testing.assert_allclose(alone, model.predict_proba(X)[third], atol=0.01)


def test_max_count_and_unknown_terms(model):
    chatty = pd.DataFrame({"speaker": [1], "addressee": 2, "terms": [["sir"] * 9 + ["vous"]]})
    assert model.ties(chatty)["n_terms"].tolist() == [3]
    assert quick(max_count=None).fit(X).ties(chatty)["n_terms"].tolist() == [9]
    with pytest.raises(ValueError, match="nothing to score"):
        model.score(chatty.assign(terms=[["vous"]]))


def test_typical_terms(model):
    terms = model.typical_terms(2).groupby("label")["term"].agg(set)
    assert terms["formal"] == {"sir", "mr+LASTNAME"}
    assert terms["informal"] < {"man", "honey", "dude", "FIRSTNAME"}
    assert model.typical_terms(min_count=10_000).empty


def test_a_search_prefers_the_prior_and_survives_saving(tmp_path):
    search = GridSearchCV(quick(), {"prior": [False, True]}, cv=GroupKFold(2))
    search.fit(X, groups=X["network"])
    assert search.best_params_ == {"prior": True}
    skground.save(search, tmp_path / "model")
    loaded = skground.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), search.predict_proba(X))


def test_a_seed_repeats_and_the_extractor_is_used(model):
    np.testing.assert_array_equal(clone(model).fit(X).predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match="no address term"):
        quick(extractor=AddressTerms()).set_params(extractor__cues="punctuation").fit(STAR)


def test_unfitted_and_unsettled():
    with pytest.raises(NotFittedError):
        quick().predict(X)
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        quick(max_iter=1).fit(X)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (STAR.to_numpy(), "must be a DataFrame"),
        (STAR[:0], "no lines"),
        (STAR[:2], "two ties with terms"),
        (STAR.drop(columns="addressee"), "column 'addressee'"),
        (STAR.drop(columns="text"), "'text' or 'terms'"),
        (STAR.assign(speaker=None), "Row 0 has no speaker"),
        (STAR.assign(network=np.nan), "Row 0 has no network"),
        (STAR.assign(speaker="Tom Fox"), "row 2, 'Tom Fox' is both"),
        (STAR.assign(terms="sir"), "lists of strings"),
        (STAR.assign(text="No."), "no address term"),
    ],
)
def test_bad_input(lines, cause):
    with pytest.raises(ValueError, match=cause):
        quick().fit(lines)


@pytest.mark.parametrize(
    "name", ["extractor", "alpha", "penalty", "tol", "max_count", "n_init", "formal_terms"]
)
def test_bad_parameters(name):
    with pytest.raises(ValueError, match=name):
        quick(**{name: 0}).fit(STAR)


def test_draws_each_tie_and_keeps_names_as_text(tmp_path):
    lines = pd.concat([STAR, pd.DataFrame([("$\\bad{$", "Zed", "Hi.")], columns=STAR.columns)])
    ax = quick().fit(lines).draw(lines)
    ax.figure.savefig(tmp_path / "network.png")
    assert [line.get_linestyle() for line in ax.lines] == ["--", "--", "-", "-", ":", ":"]
    assert {text.get_text() for text in ax.texts} == {*lines["speaker"], *lines["addressee"]}
    assert len({text.get_position() for text in ax.texts}) == len(ax.texts)


def test_draws_one_network_of_a_readable_size(model):
    assert len(model.draw(X, 3).lines) == (X["network"] == 3).sum()
    for network in (None, 99):
        with pytest.raises(ValueError, match="one of the 20"):
            model.draw(X, network)
    crowd = pd.DataFrame({"speaker": -1, "addressee": range(200), "text": "Yes sir."})
    with pytest.raises(ValueError, match="at most 200 people"):
        model.draw(crowd)


def test_separates_the_terms_of_the_films(data_dir):
    model = SignedNetwork(random_state=0).fit(read_cornell(data_dir / "cornell"))
    labels = model.typical_terms(None).set_index("term")["label"]
    assert set(labels[["sir", "mr+LASTNAME", "miss+LASTNAME", "mrs+LASTNAME"]]) == {"formal"}
    assert set(labels[["FIRSTNAME", "man", "baby", "honey", "buddy"]]) == {"informal"}


def test_the_readme_runs(tmp_path, monkeypatch):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", readme, re.DOTALL)), {})
    assert (tmp_path / "network.png").stat().st_size > 0
