"""Pictures as a server has them, and files that cannot be read."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from skground import PerView, Pipeline, SelectViews, make_extractor
from skground.utils import PictureError, PictureWarning


@pytest.fixture(params=["image", "bovw"])
def extractor(request, tiny_model):
    options = {"model": tiny_model, "cache": False}
    options = options if request.param == "image" else {"n_words": 4, "random_state": 0}
    return make_extractor(request.param, **options)


def test_every_form_of_a_picture_gives_the_same_row(extractor, pictures):
    data, image = Path(pictures[0]).read_bytes(), Image.open(pictures[0])
    forms = [image, pictures[0], data, bytearray(data), io.BytesIO(data), np.asarray(image)]
    table = pd.DataFrame({"photo": np.fromiter([*forms, None, np.nan, "", b""], object)})
    pipe = Pipeline([("views", SelectViews(visual="photo")), ("rows", PerView(visual=extractor))])
    rows = pipe.fit(pd.DataFrame({"photo": pictures})).transform(table)["visual"].to_array()
    assert_allclose(rows[:6], np.tile(rows[1], (6, 1)), atol=1e-6)
    assert np.isnan(rows[:, 0]).tolist() == [False] * 6 + [True] * 4
    assert_allclose(pipe["rows"].transformers_["visual"].transform(table), rows, atol=1e-6)


def test_broken_pictures_stop_a_fit_unless_they_may_be_missing(extractor, pictures, tmp_path):
    (cut := tmp_path / "cut.png").write_bytes(Path(pictures[0]).read_bytes()[:200])
    given = [cut, *pictures, tmp_path / "gone.png", b"not a picture"]
    with pytest.raises(PictureError, match=r"gone\.png"):
        extractor.fit_transform(given)
    with pytest.warns(PictureWarning, match="3 of the pictures") as caught:
        rows = extractor.set_params(on_error="missing").fit_transform(given)
    assert set(caught.pop(PictureWarning).message.errors) == {str(cut), str(given[7]), 8}
    assert np.isnan(rows[[0, 7, 8]]).all()
    assert_allclose(rows[1:7], extractor.transform(pictures), atol=1e-6)
