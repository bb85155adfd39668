import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from skground.utils import PictureError
from skground_vision.decoding import content_key, open_picture


def palette_picture():
    picture = Image.new("P", (8, 8), 1)
    picture.putpalette([0, 0, 0, 10, 200, 30])
    return picture


def png_claiming(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"\0"))


@pytest.mark.parametrize(
    ("name", "picture", "options", "colour"),
    [
        ("grey.png", Image.new("L", (8, 8), 90), {}, (90, 90, 90)),
        ("bilevel.bmp", Image.new("1", (8, 8), 1), {}, (255, 255, 255)),
        ("palette.gif", palette_picture(), {}, (10, 200, 30)),
        ("clear_palette.png", palette_picture(), {"transparency": 1}, (255, 255, 255)),
        ("alpha.png", Image.new("RGBA", (8, 8), (0, 0, 255, 128)), {}, (127, 127, 255)),
        ("grey_alpha.png", Image.new("LA", (8, 8), (0, 0)), {}, (255, 255, 255)),
        ("cmyk.jpg", Image.new("CMYK", (8, 8), (255, 0, 0, 0)), {}, (0, 255, 255)),
        ("deep.png", Image.new("I;16", (8, 8), 0x4000), {}, (64, 64, 64)),
        ("deep.pgm", Image.new("I;16", (8, 8), 0x4000), {}, (64, 64, 64)),
        ("big_endian.tif", Image.new("I;16B", (8, 8), 0x4000), {}, (64, 64, 64)),
        ("float.tif", Image.new("F", (8, 8), 0.25), {}, (64, 64, 64)),
        ("colour.WEBP", Image.new("RGB", (8, 8), "red"), {"lossless": True}, (255, 0, 0)),
    ],
)
def test_each_kind_of_file_keeps_its_colour(tmp_path, name, picture, options, colour):
    picture.save(tmp_path / name, **options)
    decoded = open_picture(tmp_path / name)
    assert decoded.mode == "RGB"
    np.testing.assert_allclose(decoded.getpixel((3, 3)), colour, atol=1)


def test_exif_rotation_is_applied(tmp_path):
    upright = Image.new("RGB", (32, 64), "white")
    upright.paste("black", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    np.testing.assert_allclose(open_picture(tmp_path / "a.jpg"), upright, atol=3)
    with Image.open(tmp_path / "a.jpg") as own:
        assert (open_picture(own).size, own.size) == ((32, 64), (64, 32))


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_large_picture_shrinks_but_not_below_the_short_side(tmp_path, name):
    Image.new("RGB", (800, 400)).save(tmp_path / name)
    assert open_picture(tmp_path / name, short_side=90).size == (200, 100)
    with Image.open(tmp_path / name) as own:
        open_picture(own, short_side=90)
        assert own.size == (800, 400)


def test_array_types_agree():
    pixels = np.random.default_rng(0).integers(0, 256, (6, 7, 3), np.uint8)
    for same in (pixels, pixels / 255, pixels.astype(np.uint16) * 257, Image.fromarray(pixels)):
        np.testing.assert_array_equal(open_picture(same), pixels)
        assert content_key(same) == content_key(pixels)
    assert content_key(pixels.reshape(7, 6, 3)) != content_key(pixels)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.full((8, 8), 200.0), r"\[0, 1\]"),
        (np.full((8, 8), np.nan), r"\[0, 1\]"),
        (np.zeros((8, 8), np.int64), "int64"),
        (np.zeros((3, 8, 8), np.uint8), "channels last"),
        (np.zeros((0, 8), np.uint8), "no pixels"),
        (np.zeros((1, 5000), np.uint8), "100 times"),
        (3, "expected a path"),
    ],
)
def test_bad_pictures_in_memory_are_explained(source, cause):
    with pytest.raises(PictureError, match=f"frame 7: .*{cause}"):
        open_picture(source, name="frame 7")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "damaged"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n", "none of JPEG"),
        (png_claiming(50, 50), "truncated"),
        (png_claiming(9000, 9000), "over 80,000,000 pixels"),
        (png_claiming(10_000, 10_000), "over 80,000,000 pixels"),
        (png_claiming(10**6, 10**6), "over 80,000,000 pixels"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_bad_file_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(PictureError, match=rf"bad\.png.*{cause}"):
        open_picture(tmp_path / "bad.png")


@pytest.mark.skipif(sys.platform != "linux", reason="needs named pipes")
def test_a_named_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(PictureError, match="not a regular file"):
        open_picture(tmp_path / "pipe.png")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_an_oversized_picture_is_refused_under_a_memory_cap_before_the_model_loads(tmp_path):
    (tmp_path / "huge.png").write_bytes(png_claiming(13_000, 13_000))
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))\n"
        "from skground_vision.image import ImageEncoder\n"
        "ImageEncoder('no/such/model').fit(['huge.png'])"
    )
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True)
    assert b"huge.png" in run.stderr.splitlines()[-1]
    assert b"over 80,000,000 pixels" in run.stderr.splitlines()[-1]


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP"]), st.data())
def test_damage_only_raises_our_error(tmp_path_factory, kind, data):
    buffer = io.BytesIO()
    Image.linear_gradient("L").resize((12, 12)).save(buffer, kind)
    content = bytearray(buffer.getvalue())
    place = st.integers(0, len(content) - 1)
    for position, value in data.draw(st.dictionaries(place, st.integers(0, 255))).items():
        content[position] = value
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[: data.draw(st.none() | place)])
    try:
        outcome = open_picture(path).mode
    except PictureError as error:
        outcome = str(error)
    assert outcome == "RGB" or str(path) in outcome


@pytest.mark.parametrize(
    ("name", "dtype", "bits"),
    [
        ("grey.png", np.uint16, 8),
        ("grey.tif", np.uint16, 12),
        ("grey.tif", np.uint16, 16),
        ("grey.tif", np.int32, 8),
        ("grey.tif", np.float32, 8),
        ("colour.png", np.uint16, 8),
        ("colour.png", np.uint16, 12),
        ("colour.tif", np.uint16, 12),
        ("colour.png", np.uint16, 16),
    ],
)
def test_values_with_fewer_bits_than_their_file_keep_their_brightness(tmp_path, name, dtype, bits):
    cv2 = pytest.importorskip("cv2")
    expected = np.random.default_rng(0).integers(256, size=(8, 9, 3))
    if name.startswith("grey"):
        expected[:] = expected[:, :, :1]
        Image.fromarray((expected[:, :, 0] << bits - 8).astype(dtype)).save(tmp_path / name)
    else:
        cv2.imwrite(str(tmp_path / name), (expected[:, :, ::-1] << bits - 8).astype(dtype))
    np.testing.assert_array_equal(open_picture(tmp_path / name), expected)
