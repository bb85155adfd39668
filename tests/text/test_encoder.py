import json
import re

import numpy as np
import pytest
import torch

from skground.base import UnknownWordsWarning
from skground_text._text_model import TextModel, load_model
from skground_text.encoder import TextEncoder

transformers = pytest.importorskip("transformers")

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "owl", "cat", "bat", "(", ")"]
SIZES = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
TEXT = {
    **SIZES,
    "vocab_size": 11,
    "max_position_embeddings": 12,
    "bos_token_id": 2,
    "eos_token_id": 3,
}
TOWERS = {"text_config": TEXT, "vision_config": {**SIZES, "image_size": 8, "patch_size": 4}}
CONFIGS = {
    "bert": TEXT,
    "gpt2": TEXT,
    "t5": {"vocab_size": 11, "d_model": 8, "d_ff": 8, "d_kv": 4, "num_layers": 1, "num_heads": 1},
    "clip": {**TOWERS, "projection_dim": 5},
    "siglip": TOWERS,
    "vit": {**SIZES, "image_size": 8, "patch_size": 4},
}
tokenizer = transformers.BertTokenizer({word: at for at, word in enumerate(VOCABULARY)})


def save(folder, kind="bert", seed=0):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **CONFIGS[kind])
    network = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network


def ids(text, **options):
    return tokenizer([text], return_tensors="pt", **options)["input_ids"]


@pytest.mark.parametrize("kind", ["bert", "gpt2", "t5", "clip", "siglip"])
def test_a_word_does_not_depend_on_its_batch(tmp_path, kind):
    save(tmp_path, kind)
    together = TextEncoder(tmp_path).fit(["cat"]).transform(["a cat bat owl", "owl"])
    alone = TextEncoder(tmp_path, cache=False).fit_transform(["owl"])
    np.testing.assert_allclose(together[1], alone[0], atol=1e-5)
    assert not np.allclose(*together)


def test_a_text_is_encoded_once_for_each_model(tmp_path, monkeypatch, user_cache):
    for name in ("one", "other"):
        save(tmp_path / name, "bert" if name == "one" else "gpt2")
    TextEncoder(tmp_path / "one", cache=False).fit_transform(["owl"])
    assert not user_cache.exists()
    first = TextEncoder(tmp_path / "one").fit_transform(["owl", "cat"])
    assert not np.allclose(TextEncoder(tmp_path / "other").fit_transform(["owl", "cat"]), first)
    load_model.cache_clear()
    monkeypatch.setattr("skground_text._text_model.TextModel.encode", None)
    np.testing.assert_array_equal(
        TextEncoder(tmp_path / "one").fit_transform(["cat", "owl"]), first[::-1]
    )


def test_pooling_templates_and_sense_tags(tmp_path):
    network = save(tmp_path)
    bare, framed = (network(ids(text))[0][0].numpy() for text in ("bat (cat)", "a bat (cat)"))
    for params, expected in [
        ({}, bare.mean(0)),
        ({"pooling": "first"}, bare[0]),
        ({"template": ["{}", "a {}"]}, (bare.mean(0) + framed.mean(0)) / 2),
    ]:
        rows = TextEncoder(tmp_path, **params).fit_transform(["bat_(cat)"])
        np.testing.assert_allclose(rows[0], expected, atol=1e-5)


def test_siglip_gets_the_padding_it_was_trained_with(tmp_path):
    network = save(tmp_path, "siglip")
    inputs = tokenizer(["owl"], padding="max_length", max_length=12, return_tensors="pt")
    expected = network.get_text_features(**inputs).pooler_output
    np.testing.assert_allclose(TextEncoder(tmp_path).fit_transform(["owl"]), expected, atol=1e-5)


def test_each_word_is_encoded_once_until_the_model_changes(tmp_path, monkeypatch):
    save(tmp_path)
    first = TextEncoder(tmp_path, batch_size=1).fit_transform(["owl", "cat", "owl"])
    with monkeypatch.context() as patch:
        patch.setattr(TextModel, "encode", lambda *args: pytest.fail("It ran the model."))
        np.testing.assert_array_equal(TextEncoder(tmp_path).fit_transform(["cat"])[0], first[1])
    save(tmp_path, seed=1)
    assert not np.allclose(TextEncoder(tmp_path).fit_transform(["owl"])[0], first[0])


def test_loading_is_quiet_and_refuses_missing_weights(tmp_path, capfd):
    network = save(tmp_path)
    capfd.readouterr()
    level = transformers.logging.get_verbosity()
    TextEncoder(tmp_path).fit(["owl"])
    assert capfd.readouterr().err == ""
    assert transformers.logging.get_verbosity() == level
    network.config.num_hidden_layers = 2
    network.config.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match=r"lacks weights, such as encoder\.layer\.1"):
        TextEncoder(tmp_path).fit(["owl"])


def test_blank_and_overlong_words(tmp_path):
    save(tmp_path)
    fitted = TextEncoder(tmp_path).fit([" ", "owl"])
    assert np.isnan(fitted.transform(["owl", " "])).any(axis=1).tolist() == [False, True]
    with pytest.warns(UserWarning, match="reads only 12 tokens"):
        assert np.isfinite(fitted.transform(["owl " * 99])).all()


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        ("bert", {"template": "a photo"}, "needs {}"),
        ("bert", {"template": []}, "needs {}"),
        ("bert", {"pooling": "max"}, "pooling must be"),
        ("bert", {"batch_size": 0}, "batch_size must be"),
        ("bert", {"device": "abacus"}, "cannot be used"),
        ("vit", {}, "not a text model"),
    ],
)
def test_errors(tmp_path, kind, params, message):
    save(tmp_path, kind)
    with pytest.raises(ValueError, match=message):
        TextEncoder(tmp_path, **params).fit(["owl"])


def test_a_real_model():
    model = TextEncoder("sentence-transformers/all-MiniLM-L6-v2", precision="float32")
    rows = model.fit_transform(["bat_(animal)", "bat_(baseball)", "owl", "softball"])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert (rows[2:] @ rows[:2].T).argmax(axis=1).tolist() == [0, 1]


def test_a_word_of_unknown_tokens_has_no_vector(tmp_path):
    save(tmp_path)
    fitted = TextEncoder(tmp_path, template="a {}").fit(["owl"])
    with pytest.warns(UnknownWordsWarning, match="3 of 5"):
        rows = fitted.transform(["狼", "鲸", "🦉", "owl", "owl 狼"])
    assert np.isnan(rows[:, 0]).tolist() == [True, True, True, False, False]


def test_a_models_own_pooling_length_and_prompt_apply(tmp_path):
    network = save(tmp_path)
    files = {
        "modules.json": [
            {
                "idx": at,
                "name": str(at),
                "path": path,
                "type": f"sentence_transformers.models.{kind}",
            }
            for at, (path, kind) in enumerate([("", "Transformer"), ("1_Pooling", "Pooling")])
        ],
        "1_Pooling/config.json": {
            "word_embedding_dimension": 8,
            "pooling_mode_cls_token": True,
            "pooling_mode_mean_tokens": False,
        },
        "sentence_bert_config.json": {"max_seq_length": 5},
        "config_sentence_transformers.json": {"prompts": {"q": "a "}, "default_prompt_name": "q"},
    }
    (tmp_path / "1_Pooling").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    states = network(ids("a owl cat"))[0][0].numpy()
    for pooling, expected in (("auto", states[0]), ("mean", states.mean(axis=0))):
        with pytest.warns(UserWarning, match="reads only 5 tokens"):
            rows = TextEncoder(tmp_path, pooling=pooling).fit_transform(["owl cat bat bat"])
        np.testing.assert_allclose(rows[0], expected, atol=1e-5)


def test_another_model_is_refused_but_an_unused_file_is_no_matter(tmp_path):
    save(tmp_path)
    fitted = TextEncoder(tmp_path).fit(["owl"])
    expected = fitted.transform(["cat"])
    for name in ("training_args.bin", "pytorch_model.bin", "adapter.safetensors", "README.md"):
        (tmp_path / name).write_bytes(b"unused")
    np.testing.assert_array_equal(fitted.transform(["cat"]), expected)
    save(tmp_path, seed=1)
    with pytest.raises(ValueError, match="not the model that this encoder was fitted with"):
        fitted.transform(["cat"])
    with pytest.raises(ValueError, match="is for the hub"):
        TextEncoder(tmp_path, revision="main").fit(["owl"])


def test_a_model_on_the_hub_is_pinned_to_its_commit():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    fitted = TextEncoder(name).fit(["owl"])
    assert re.fullmatch("[0-9a-f]{40}", fitted.revision_)
    assert (
        TextEncoder(name, revision=fitted.revision_).fit(["owl"]).fingerprint_
        == fitted.fingerprint_
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["bert", "siglip"])
def test_a_gpu_gives_the_same_vectors(tmp_path, kind):
    save(tmp_path, kind)
    encoders = (TextEncoder(tmp_path, device=each, cache=False) for each in ("cpu", "cuda"))
    np.testing.assert_allclose(
        *(each.fit_transform(["owl", "a cat"]) for each in encoders), atol=1e-3
    )


@pytest.mark.parametrize("pooling", ["auto", "mean"])
def test_bfloat16_is_close_and_cached_apart(tmp_path, pooling):
    save(tmp_path / "model")
    encoder = TextEncoder(tmp_path / "model", pooling=pooling, cache=tmp_path)
    full = encoder.fit_transform(["owl", "cat owl"])
    half = encoder.set_params(precision="bfloat16").transform(["owl", "cat owl"])
    assert 0 < np.abs(full - half).max() < 0.1
