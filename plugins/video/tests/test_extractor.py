import os
import wave
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skground
from skground.testing import check_extractor
from skground_video import ClipError, VideoEncoder, _frames


class CornerColour(TransformerMixin, BaseEstimator):
    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.array([frame[2, 2] for frame in X])

    def get_feature_names_out(self, input_features=None):
        return np.array(["red", "green", "blue"])


def plain(red, green=0, blue=0):
    return np.full((32, 48, 3), (red, green, blue), np.uint8)


def encode(clips, **params):
    return VideoEncoder(CornerColour(), **params).fit_transform(clips)


@pytest.fixture(scope="module")
def clips(write_clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    colours = [(250, 0, 0), (0, 0, 250), (200, 20, 0), (0, 20, 200)]
    return [write_clip(folder / f"{i}.mkv", [plain(*rgb)] * 3) for i, rgb in enumerate(colours)]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The image extractor, with a tiny model of random weights."""
    hf = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("model")
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 24], depths=[1, 1])
    hf.ResNetModel(config).save_pretrained(folder)
    hf.ViTImageProcessorPil(size={"height": 28, "width": 28}).save_pretrained(folder)
    return skground.make_extractor("image", model=str(folder), cache=False)


@pytest.mark.parametrize(("n_frames", "step"), [(1, 10), (10, 10), (11, 10), (25, 10), (41, 1)])
def test_every_nth_frame_is_averaged(write_clip, tmp_path, n_frames, step):
    reds = np.random.default_rng(0).integers(0, 256, n_frames)
    clip = write_clip(tmp_path / "clip.mkv", [plain(red, 7, 9) for red in reds])
    np.testing.assert_allclose(encode([clip], frame_step=step), [[reds[::step].mean(), 7, 9]])


@pytest.mark.parametrize(
    ("name", "codec"),
    list(
        {
            "a.mp4": "libx264",
            "a.avi": "mpeg4",
            "a.webm": "libvpx",
            "a.mpg": "mpeg2video",
            "a.ts": "mpeg2video",
            "a.flv": "flv",
            "a.wmv": "wmv2",
            "a.ogv": "libvpx",
            "a.y4m": "rawvideo",
        }.items()
    ),
)
def test_common_formats(write_clip, tmp_path, name, codec):
    clip = write_clip(tmp_path / name, [plain(200, 100, 0)] * 12, codec, "yuv420p")
    np.testing.assert_allclose(encode([clip]), [[200, 100, 0]], atol=6)


def test_sound_may_outlast_the_picture(tmp_path):
    with av.open(tmp_path / "talk.mkv", "w") as container:
        video = container.add_stream("ffv1", rate=25, width=48, height=32, pix_fmt="bgr0")
        audio = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.int16), layout="mono")
        silence.sample_rate = 8000
        container.mux(video.encode(av.VideoFrame.from_ndarray(plain(5), format="rgb24")))
        container.mux([*audio.encode(silence), *audio.encode(), *video.encode()])
    assert encode([tmp_path / "talk.mkv"]).tolist() == [[5, 0, 0]]


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
@pytest.mark.parametrize("mirror", [False, True])
def test_a_turned_or_mirrored_clip_is_set_upright(write_clip, tmp_path, rotation, mirror):
    shown = plain(0)
    shown[:16, :16], shown[:16, 16:32, 0] = 255, 255
    # FFmpeg turns to the left, and then mirrors.
    stored = np.rot90(shown[:, ::-1] if mirror else shown, -rotation // 90).copy()
    clip = write_clip(tmp_path / "phone.mp4", [stored], "mpeg4", "yuv420p", rotation, mirror)
    (frame,) = _frames.read_frames(clip, 1)
    assert np.abs(frame.astype(int) - shown).mean() < 10


def test_missing_and_repeated_clips(clips):
    features = encode(pd.DataFrame({"clip": [clips[1], None, Path(clips[0]), clips[1]]}))
    np.testing.assert_equal(features[:, 0], [0, np.nan, 250, 0])
    assert encode([]).shape == (0, 3)


def test_a_relative_name_with_a_colon_is_a_file(write_clip, tmp_path, monkeypatch):
    write_clip(tmp_path / "take:1.mkv", [plain(5)])
    monkeypatch.chdir(tmp_path)
    assert encode(["take:1.mkv"]).tolist() == [[5, 0, 0]]


def write_sound(path, _):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(800))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path, clip: None, "No such file"),
        (lambda path, clip: path.mkdir(), "not a regular file"),
        (lambda path, clip: path.write_bytes(b""), "damaged"),
        (lambda path, clip: path.write_text("not a clip"), "damaged"),
        (lambda path, clip: path.write_bytes(Path(clip).read_bytes()[:100]), "damaged"),
        (write_sound, "none of MP4"),
    ],
)
def test_an_unreadable_clip_is_named_before_any_model_loads(clips, tmp_path, make, reason):
    make(tmp_path / "bad.mkv", clips[0])
    with pytest.raises(ClipError, match=rf"bad\.mkv.*{reason}"):
        VideoEncoder().fit([clips[0], tmp_path / "bad.mkv"])


@pytest.mark.parametrize("name", ["cut.avi", "cut.mkv", "cut.mp4"])
def test_a_clip_that_was_cut_short_is_refused(write_clip, tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 256, (30, 32, 48, 3), np.uint8)
    clip = write_clip(tmp_path / name, noise, "mpeg4", "yuv420p")
    os.truncate(clip, os.path.getsize(clip) * 2 // 3)
    with pytest.raises(ClipError, match=name):
        encode([clip])


def test_a_playlist_is_not_followed(write_clip, tmp_path):
    write_clip(tmp_path / "other.mkv", [plain(5)])
    (tmp_path / "list.mkv").write_text("ffconcat version 1.0\nfile other.mkv\n")
    with pytest.raises(ClipError, match=r"list\.mkv"):
        encode([tmp_path / "list.mkv"])


def test_large_frames_are_refused(clips, monkeypatch):
    monkeypatch.setattr(_frames, "MAX_PIXELS", 1000)
    with pytest.raises(ClipError, match="over 1,000 pixels"):
        encode(clips)


def test_bad_arguments_are_named(clips):
    with pytest.raises(TypeError, match="single path"):
        encode(clips[0])
    with pytest.raises(TypeError, match="Row 1"):
        encode([clips[0], 3])
    with pytest.raises(ValueError, match="frame_step"):
        encode(clips, frame_step=0)
    with pytest.raises(TypeError, match="make_extractor"):
        VideoEncoder("facebook/dinov2-small").fit(clips)


def test_grid_search_and_seed(clips):
    pipeline = make_pipeline(VideoEncoder(CornerColour(), random_state=3), LogisticRegression())
    search = GridSearchCV(pipeline, {"videoencoder__frame_step": [1, 2]}, cv=2)
    assert search.fit(clips, ["red", "blue"] * 2).best_score_ == 1
    assert search.best_estimator_[0].encoder_.random_state == 3


def test_it_keeps_the_extractor_contract(clips, image):
    check_extractor(skground.make_extractor("video", encoder=image), clips)


def test_clips_are_a_visual_view_that_survives_saving(clips, image, tmp_path):
    text = pd.DataFrame(np.eye(3), ["fire", "sea", "idea"])
    X = skground.Views(text=text, visual=pd.Series(clips, ["fire", "sea", "fire", "sea"]))
    views = skground.PerView(visual=VideoEncoder(image))
    pipeline = skground.Pipeline([("views", views), ("fusion", skground.make_fusion("concat"))])
    vectors = skground.word_vectors(pipeline.fit(X), X)
    assert vectors.shape == (3, 3 + 24)
    skground.save(pipeline, tmp_path / "model")
    loaded = skground.load(tmp_path / "model")
    pd.testing.assert_frame_equal(skground.word_vectors(loaded, X), vectors)
