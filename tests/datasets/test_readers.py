"""The readers' rules, on small files made here."""

import sys

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skground import datasets
from skground.base import UnknownWordsWarning
from skground.datasets import MissingDataError, _categories, _inputs

RATINGS = st.dictionaries(st.sampled_from(["ant", "bee", "cod"]), st.integers(1, 3), min_size=1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from("pqrs"), RATINGS, min_size=1))
def test_the_most_typical_category_wins_then_the_smallest(tmp_path, monkeypatch, norms):
    (tmp_path / "norms").write_text(yaml.safe_dump(norms, sort_keys=False))
    monkeypatch.setattr(_categories, "public_file", lambda name: tmp_path / "norms")
    expected = {
        noun: min((-rated[noun], len(rated), c) for c, rated in norms.items() if noun in rated)[2]
        for noun in set().union(*norms.values())
    }
    assert datasets.fetch_fountain2010(keep_battig=True).to_dict() == expected


def test_battig_nouns_are_left_out_under_any_spelling(mirror):
    mirror.publish("fountain2010/norms.yaml", "vehicle: {bike: 5, van: 6}\nbird: {crane: 6}\n")
    mirror.publish("battig/nouns", "vehicles bicycle\ntrees oak\n")
    assert datasets.fetch_fountain2010().to_dict() == {"crane_(bird)": "bird", "van": "vehicle"}
    assert "bike" in datasets.fetch_fountain2010(keep_battig=True)


def test_a_nested_visa_concept_keeps_its_attributes_to_itself(mirror):
    mirror.publish(
        "visa/a.xml",
        '<all><concept name="belt"><parts>buckle <not_sure>holes</not_sure></parts>'
        '<concept name="muff"><parts>fur holes</parts></concept></concept></all>',
    )
    assert datasets.fetch_visa(min_nouns=1).to_dict("index") == {
        "belt": {"buckle": 1, "fur": 0, "holes": 1},
        "muff": {"buckle": 0, "fur": 1, "holes": 1},
    }
    assert list(datasets.fetch_visa()) == ["holes"]


@pytest.mark.parametrize(
    ("fetch", "argument", "name"),
    [
        (datasets.fetch_men, "train", "subset"),
        (datasets.fetch_visa, 0, "min_nouns"),
        (datasets.fetch_lexicon_path, "wordnet", "name"),
    ],
)
def test_a_bad_argument_is_named_before_any_download(cache, fetch, argument, name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        fetch(argument)


def test_a_users_photo_table_is_checked(user_folder):
    (user_folder / "photos").mkdir()
    np.save(user_folder / "photos" / "dinov2_small.f16.npy", np.ones((2, 3)))
    (user_folder / "photos" / "index.tsv").write_text("noun\tfile\nowl\t1.jpg\n")
    with pytest.raises(ValueError, match=r"lacks .*source"):
        datasets.fetch_photos()
    (user_folder / "photos" / "index.tsv").write_text("noun\tfile\tsource\nowl\t1.jpg\tme\n")
    with pytest.raises(ValueError, match=r"has 2 rows, but .* lists 1"):
        datasets.fetch_photos()


@pytest.fixture
def tiny_spacy(monkeypatch):
    spacy = pytest.importorskip("spacy")
    model = spacy.blank("en")
    for word, vector in {"bat": [1, 0], "Paris": [0, 1]}.items():
        model.vocab.set_vector(word, np.float32(vector))
    model.vocab.vectors.add(model.vocab.strings.add("Bat"), row=model.vocab.vectors.find(key="bat"))
    monkeypatch.setattr(_inputs, "find_spec", lambda name: True)
    monkeypatch.setattr(spacy, "load", lambda *args, **kwargs: model)
    return model


def test_a_spacy_model_that_tells_cases_apart_keeps_them(tiny_spacy):
    tiny_spacy.vocab.set_vector("paris", np.float32([2, 2]))
    vectors = datasets.fetch_spacy_vectors(["Paris", "paris"], model="de_core_news_lg")
    assert vectors.to_numpy().tolist() == [[0, 1], [2, 2]]


def test_spacy_vectors_have_one_row_a_word(tiny_spacy):
    vectors = datasets.fetch_spacy_vectors()
    assert vectors.T.to_dict("list") == {"bat": [1, 0], "paris": [0, 1]}
    assert vectors.index.name == "word"


def test_spacy_vectors_keep_the_order_and_spelling_asked_for(tiny_spacy):
    with pytest.warns(UnknownWordsWarning, match="1 of the 3 words .* 'unknown'"):
        vectors = datasets.fetch_spacy_vectors(["PARIS", "unknown", "bat_(animal)", "PARIS"])
    assert list(vectors.index) == ["PARIS", "unknown", "bat_(animal)"]
    np.testing.assert_array_equal(vectors, [[0, 1], [np.nan, np.nan], [1, 0]])
    assert datasets.fetch_spacy_vectors([]).shape == (0, 2)
    with pytest.raises(TypeError, match="one string"):
        datasets.fetch_spacy_vectors("bat")


@pytest.mark.parametrize("package", ["spacy", "en_core_web_lg"])
def test_without_spacys_model_the_error_says_how_to_install_it(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(MissingDataError, match="python -m spacy download en_core_web_lg"):
        datasets.fetch_spacy_vectors()


def test_the_pictograms_text_is_spacys(cache):
    pytest.importorskip("en_core_web_lg")
    text = datasets.load_pictograms().text
    np.testing.assert_allclose(datasets.fetch_spacy_vectors(text.index), text, 1e-3, 1e-6)


def test_imagenet21k_takes_rows_from_the_hub_and_names_from_timm(cache, tmp_path, monkeypatch):
    hub, tensors = pytest.importorskip("huggingface_hub"), pytest.importorskip("safetensors.numpy")
    tensors.save_file({"head.weight": np.eye(2, dtype=np.float32)}, tmp_path / "weights")
    monkeypatch.setattr(hub, "hf_hub_download", lambda *args, **kwargs: tmp_path / "weights")
    for folder in ("timm-1.0.dist-info", "timm/data/_info"):
        (info := tmp_path / folder).mkdir(parents=True)
    (tmp_path / "timm-1.0.dist-info" / "METADATA").write_text("Name: timm\nVersion: 1.0\n")
    (info / "imagenet21k_goog_synsets.txt").write_text("n2\nn1\n")
    (info / "imagenet_synset_to_lemma.txt").write_text("n1\tOwl, hoot owl\nn2\tcat\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert datasets.fetch_imagenet21k().T.to_dict("list") == {"cat": [1, 0], "owl": [0, 1]}
    assert list(datasets.fetch_imagenet21k(phrases=True).index) == ["cat", "owl", "hoot owl"]


def test_tracks_become_a_segment_a_second(tmp_path):
    (protocol := tmp_path / "protocol.txt").write_text("Step Fill it\n  Slowly.\n\nSTEP Stir")
    (tracks := tmp_path / "tracks.txt").write_text("a 0 1.5 jug, tap,1\nb 1.5 9\nc 9 9.2 spoon,2")
    assert datasets.read_tracks(tracks, protocol) == {
        "sentences": ["Fill it", "Stir"],
        "segments": [["jug", "tap"], ["jug", "tap"], ["spoon"]],
        "steps": [0, 0, 1],
    }
    tracks.write_text("ID start end token\na 0 1 jug,3")
    with pytest.raises(ValueError, match="must end in a step, 1 to 2"):
        datasets.read_tracks(tracks, protocol)
