"""Build the built-in English table: python scripts/build_english.py [--device cuda]

It needs the text, lexicon and imagenet extras, WordNet, and spaCy's en_core_web_lg. The encoders
take about 80 minutes on one core, and cache their vectors, so a second run takes a few minutes.
docs/english.md describes the recipe. Its settings were chosen on development data alone.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from english_words import choose_words, list_definitions
from scipy import sparse
from sklearn.preprocessing import FunctionTransformer

from skground import PerView, Pipeline, Views, datasets, make_extractor, make_fusion, make_refiner
from skground.base import UnknownWordsWarning
from skground.graph import unit_rows

TARGET = Path(__file__).resolve().parents[1] / "skground" / "datasets" / "data" / "english.npz"
# How much of a cosine each view gives, before the reduction.
SHARES = {"text": 0.2, "visual": 0.5, "captions": 0.4, "definitions": 1.0}
RIDGE, WHITENING, N_COLUMNS = 0.00015, 0.1, 256
# A unit vector's values are stored as multiples of this. Small whole numbers compress well.
STEP = 0.014


def make_views(words: pd.DataFrame, device: str) -> Views:
    senses = list_definitions(words["lemma"])
    columns, texts = senses["text"].factorize()
    encoder = make_extractor(
        "encoder", model="sentence-transformers/all-MiniLM-L6-v2", device=device
    )
    encoded = make_fusion("concat").fit_transform(Views(text=encoder.fit_transform(texts)))
    weights = senses["weight"].to_numpy(np.float32), (senses["row"], columns)
    definitions = sparse.csr_array(weights, (len(words), len(texts))) @ encoded
    definitions[~definitions.any(axis=1)] = np.nan
    classes = datasets.fetch_imagenet21k(phrases=True)
    visual = pd.DataFrame(unit_rows(classes), classes.index).groupby(level=0).mean()
    return Views(
        text=words.index,
        sentences=words.index,
        captions=words.index.where(words["is_visible"]),
        visual=visual.reindex(words["lemma"]).to_numpy(),
        definitions=definitions,
        words=words.index,
    )


def add_guesses(views: Views) -> Views:
    """Add to each view what a word's use predicts of it, or put that in its place."""
    uses = make_fusion("concat").fit_transform(Views(text=views["text"], other=views["sentences"]))
    blended = {}
    for name in ("visual", "captions", "definitions"):
        pair = Views(text=uses, visual=views[name])
        fusions = make_fusion("imagined", alpha=RIDGE), make_fusion("concat")
        blended[name] = sum(each.fit_transform(pair)[:, uses.shape[1] :] for each in fusions)
    return Views(text=views["text"], **blended, words=views.words)


def damp_leading_axes(scores: pd.DataFrame) -> pd.DataFrame:
    return scores / scores.std() ** WHITENING


def make_pipeline(spacy: pd.DataFrame, device: str) -> Pipeline:
    siglip = {"model": "google/siglip-base-patch16-224", "template": "a photo of a {}."}
    extractors = PerView(
        text=make_extractor("vectors", source=spacy),
        sentences=make_extractor("encoder", device=device),
        captions=make_extractor("encoder", device=device, **siglip),
    )
    weights = {name: share**0.5 for name, share in SHARES.items()}
    fusion = make_fusion("svd", n_components=N_COLUMNS, weights=weights)
    return Pipeline(
        [
            ("extract", extractors),
            ("imagine", FunctionTransformer(add_guesses)),
            ("fusion", fusion.set_output(transform="pandas")),
            ("whiten", FunctionTransformer(damp_leading_axes)),
            ("smooth", make_refiner("neighbours", n_neighbours=15, alpha=1.25, n_iter=1)),
            ("synonyms", make_refiner("retrofit", alpha=8)),
        ]
    )


def store(vectors: pd.DataFrame) -> None:
    steps = np.rint(unit_rows(vectors) / STEP)
    assert abs(steps).max() <= 127
    words = np.frombuffer("\n".join(vectors.index).encode(), np.uint8)
    # Each column has its own range, so the columns compress better than the rows.
    np.savez_compressed(TARGET, words=words, columns=np.ascontiguousarray(steps.T, np.int8))
    print(f"Wrote {len(vectors):,} words to {TARGET} ({TARGET.stat().st_size / 1e6:.1f} MB).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    warnings.simplefilter("ignore", UnknownWordsWarning)
    spacy = datasets.fetch_spacy_vectors()
    views = make_views(choose_words(spacy.index), device)
    store(make_pipeline(spacy, device).fit_transform(views))
