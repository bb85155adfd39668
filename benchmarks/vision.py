"""The vision extractors beside their peers, and the precision of the attribute classifiers.

Needs the photos and VisA in SKGROUND_DATA.
"""

import tempfile

import numpy as np
import torch
from harness import report, timed
from PIL import Image
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from transformers import AutoImageProcessor, AutoModel

from skground.datasets import fetch_photos, fetch_visa
from skground_vision.attributes import VisualAttributes
from skground_vision.bovw import BagOfVisualWords
from skground_vision.image import ImageEncoder
from skground_vision.metrics import interpolated_average_precision


def encoding(paths: list[str]) -> None:
    encoder = ImageEncoder(cache=False, verbose=False)
    model = AutoModel.from_pretrained(encoder.model)
    processor = AutoImageProcessor.from_pretrained(encoder.model, backend="pil")
    pixels = processor([Image.open(path) for path in paths], return_tensors="pt").pixel_values

    @torch.inference_mode()
    def forward_pass_alone() -> np.ndarray:
        batches = pixels.split(encoder.batch_size)
        return torch.cat([model(batch).pooler_output for batch in batches]).numpy()

    def compare(job: str, peer: float) -> float:
        encoder.fit_transform(paths[:1])
        seconds, features = timed(lambda: encoder.fit_transform(paths), repeats=2)
        cosine = np.vecdot(normalize(features), normalize(expected)).min()
        assert cosine > 0.999
        report(f"`image`, {len(paths)} photos, {job}", seconds, peer, f"least cosine {cosine:.4f}")
        return seconds

    bare, expected = timed(forward_pass_alone, repeats=2)
    uncached = compare("against the float32 forward pass alone", bare)
    with tempfile.TemporaryDirectory() as folder:
        encoder.set_params(cache=folder).fit_transform(paths)
        compare("cached, against the first run", uncached)


def attribute_training(features, table) -> None:
    features = features[features.index.isin(table.index)]
    ours, model = timed(lambda: VisualAttributes(table).fit(features))
    rows = normalize(normalize(features) - model.mean_)
    labels = table.loc[features.index, model.attributes_].to_numpy() > 0
    C = model.C * features.index.nunique() / len(features)
    peer, svms = timed(lambda: [LinearSVC(C=C).fit(rows, column) for column in labels.T], repeats=1)
    expected = np.tanh([svm.decision_function(rows) for svm in svms]).T
    gap = np.abs(model.transform(features) - expected).max()
    assert gap < 0.05
    job = f"`attributes`, {len(svms)} SVMs on {len(rows):,} photos, against `LinearSVC`"
    report(job, ours, peer, f"scores within {gap:.3f}")


def attribute_precision(features, table) -> None:
    model = VisualAttributes(table).set_output(transform="pandas")
    seen = model.fit_transform(features)
    scores = {
        "training pictures": seen,
        "held-out pictures": model.cross_transform(features, hold_out="pictures"),
        "held-out nouns": model.cross_transform(features, hold_out="words"),
        "shuffled scores": seen.sample(frac=1, random_state=0).set_axis(seen.index),
    }
    for name, table_of_scores in scores.items():
        precision = interpolated_average_precision(table_of_scores, table).mean()
        print(f"Mean interpolated average precision, {name}: {precision:.3f}")


def visual_words(paths: list[str]) -> None:
    model = BagOfVisualWords(random_state=0, verbose=False)
    seconds, _ = timed(lambda: model.fit_transform(paths), repeats=1)
    report(f"`bovw`, {len(paths):,} photos", seconds)


if __name__ == "__main__":
    photos, visa = fetch_photos(), fetch_visa()
    encoding([path for path in photos.paths if path.endswith(".jpg")][::57])
    attribute_training(photos.features, visa)
    visual_words(list(photos.paths))
    print()
    attribute_precision(photos.features, visa)
