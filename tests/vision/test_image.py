import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.preprocessing import normalize

from skground.datasets import fetch_photos
from skground.utils import PictureError
from skground_vision._backbone import Backbone
from skground_vision.bovw import BagOfVisualWords
from skground_vision.image import ImageEncoder

hf = pytest.importorskip("transformers")


@pytest.fixture
def encoder(tiny_model, tmp_path):
    return ImageEncoder(tiny_model, batch_size=2, cache=tmp_path / "cache").fit([])


@pytest.fixture
def batches(encoder, monkeypatch):
    """The size of each batch that reaches the model in this process."""
    sizes, encode = [], Backbone.encode

    def counted(self, pictures):
        vectors = encode(self, pictures)
        sizes.append(len(vectors))
        return vectors

    monkeypatch.setattr(Backbone, "encode", counted)
    return sizes


@pytest.mark.parametrize(
    ("kind", "bare"),
    [
        ("dinov2", lambda model, pixels: model(pixels).pooler_output),
        ("resnet", lambda model, pixels: model(pixels).pooler_output[:, :, 0, 0]),
        ("vit", lambda model, pixels: model(pixels).last_hidden_state[:, 0]),
        ("siglip", lambda model, pixels: model.vision_model(pixels).pooler_output),
        ("clip", lambda model, pixels: model.visual_projection(model.vision_model(pixels)[1])),
    ],
)
def test_features_are_the_bare_models(save_model, tmp_path, pictures, kind, bare):
    folder = save_model(tmp_path / kind, kind)
    processor = hf.ViTImageProcessorPil.from_pretrained(folder)
    pixels = processor(pictures, return_tensors="pt").pixel_values
    expected = bare(hf.AutoModel.from_pretrained(folder), pixels).detach()
    encoder = ImageEncoder(folder, batch_size=4, cache=False)
    assert_allclose(encoder.fit_transform(pictures), expected, atol=1e-4, rtol=1e-4)
    assert len(encoder.get_feature_names_out()) == expected.shape[1]


def test_a_model_without_a_pooled_output_is_refused(save_model, tmp_path):
    with pytest.raises(ValueError, match="no pooled vector"):
        ImageEncoder(save_model(tmp_path, "mae")).fit([])


def test_a_checkpoint_with_missing_weights_is_refused(save_model, tmp_path):
    config = hf.AutoConfig.from_pretrained(save_model(tmp_path))
    hf.Dinov2Config(**config.to_dict() | {"use_swiglu_ffn": True}).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="lacks weights"):
        ImageEncoder(tmp_path).fit([])


def test_paths_images_and_arrays_agree(encoder, pictures):
    arrays = np.stack([np.asarray(Image.open(path)) for path in pictures])
    expected = encoder.set_params(cache=False).transform(pictures)
    images = [Image.fromarray(array) for array in arrays]
    for X in (arrays, images, iter(images), map(Path, pictures), pd.DataFrame({"path": pictures})):
        assert_array_equal(encoder.transform(X), expected)


def test_no_picture_gives_a_row_of_nan_and_words_are_kept(encoder, pictures):
    X = pd.Series([pictures[0], None, pictures[1]], ["owl", "idea", "owl"])
    features = encoder.set_output(transform="pandas").transform(X)
    assert features.isna().sum(axis=1).tolist() == [0, 16, 0]
    assert list(features.index) == ["owl", "idea", "owl"]


def test_each_content_is_encoded_once(encoder, batches, pictures, tmp_path):
    copy = shutil.copy(pictures[0], tmp_path / "copy.png")
    first = encoder.transform([*pictures[:3], pictures[1], copy])
    assert batches == [2, 1]
    assert_array_equal(first[3:], first[[1, 0]])
    again = pickle.loads(pickle.dumps(encoder)).transform(pictures[:4])
    assert batches == [2, 1, 1]
    assert_array_equal(again[:3], first[:3])


def test_an_edited_picture_is_encoded_again(encoder, pictures):
    before = encoder.transform(pictures[:2])
    shutil.copy(pictures[1], pictures[0])
    assert_array_equal(encoder.transform(pictures[:1])[0], before[1])


def test_a_changed_model_gets_its_own_cache_and_needs_a_refit(save_model, tmp_path, pictures):
    encoder = ImageEncoder(save_model(tmp_path / "model"), cache=tmp_path / "cache")
    before = encoder.fit_transform(pictures[:2])
    (tmp_path / "model" / "training_args.bin").write_bytes(b"unused")
    assert encoder.transform(pictures[:3]).shape == (3, 16)
    save_model(tmp_path / "model", seed=1)
    with pytest.raises(ValueError, match="or refit"):
        encoder.transform(pictures)
    assert np.abs(encoder.fit_transform(pictures[:2]) - before).max() > 0.1


def test_bfloat16_is_close_and_cached_apart(encoder, pictures):
    full = encoder.transform(pictures)
    half = encoder.set_params(precision="bfloat16").transform(pictures)
    assert 0 < np.abs(full - half).max() < 0.1


@pytest.mark.parametrize("supported", [False, True])
def test_auto_precision_follows_the_processor(encoder, pictures, monkeypatch, supported):
    flags = {"avx512_bf16": supported}
    monkeypatch.setattr("skground.utils._model_files._MIN_WIDTH_FOR_BFLOAT16", 16)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags, raising=False)
    encoder.set_params(cache=False, precision="bfloat16" if supported else "float32")
    expected = encoder.transform(pictures)
    assert_array_equal(encoder.set_params(precision="auto").transform(pictures), expected)


def test_work_before_a_broken_picture_stays_cached(encoder, batches, pictures):
    whole = Path(pictures[4]).read_bytes()
    Path(pictures[4]).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(PictureError, match=r"4\.png"):
        encoder.transform(pictures)
    Path(pictures[4]).write_bytes(whole)
    encoder.transform(pictures)
    assert batches == [2, 2, 2]


def test_a_damaged_cache_is_named(encoder, pictures):
    encoder.transform(pictures)
    (file,) = encoder.cache.iterdir()
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(OSError, match=f"{file.name}.*Delete it"):
        encoder.transform(pictures)


@pytest.mark.parametrize(
    ("params", "X", "cause"),
    [
        ({"batch_size": 0}, [], "batch_size"),
        ({"model": "./absent"}, [], "not a folder"),
        ({"precision": "int8"}, [], "precision"),
        ({}, "pictures", "read_picture_folder"),
        ({}, np.zeros((30, 30, 3), np.uint8), "in a list"),
        ({}, [None, np.zeros((3, 30, 30))], "row 1"),
    ],
)
def test_mistakes_are_explained(tiny_model, params, X, cause):
    with pytest.raises((TypeError, ValueError, OSError), match=cause):
        ImageEncoder(tiny_model).set_params(**params).fit(X)


def test_dask_workers_give_the_local_features(encoder, batches, pictures):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster), parallel_config(backend="dask"):
        remote = encoder.set_params(n_jobs=-1).transform(pictures)
        bags = BagOfVisualWords(8, random_state=0, n_jobs=-1).fit_transform(pictures)
    assert_allclose(BagOfVisualWords(8, random_state=0).fit_transform(pictures), bags)
    assert_array_equal(encoder.set_params(n_jobs=None).transform(pictures), remote)
    assert batches == []  # The workers encoded, and their results reached the cache.
    assert_allclose(encoder.set_params(cache=False).transform(pictures), remote, atol=1e-5)


def test_an_absent_gpu_is_explained(tiny_model, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="finds no GPU"):
        ImageEncoder(tiny_model, device="cuda:7").fit([])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_features(encoder, pictures):
    expected = encoder.set_params(cache=False).transform(pictures)
    assert_allclose(encoder.set_params(device="cuda").transform(pictures), expected, atol=1e-2)


def test_dinov2_agrees_with_the_stored_features(data_dir):
    photos = fetch_photos()
    features = ImageEncoder(cache=False).fit_transform(photos.paths.iloc[::700])
    cosines = np.vecdot(normalize(features), normalize(photos.features.iloc[::700]))
    assert cosines.min() > 0.9999
