"""The rows of each table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skground import datasets
from skground._reproduction import _published as published
from skground._reproduction._inputs import Inputs
from skground._reproduction._published import Published
from skground.autoencoders import BimodalSAE, StackedAE
from skground.comparison import SHUFFLED, SMOOTHED, TEXT_TWICE, make_controls
from skground.composition import PerView, Pipeline, word_vectors
from skground.recipes import best_recipe, recipe_views
from skground.registry import make_fusion
from skground.views import Views

CONCAT = "concat"
DEFAULT_SAE = "BimodalSAE()"


@dataclass(frozen=True)
class Row:
    """``embed`` takes a seed and gives word vectors."""

    name: str
    embed: Callable[[int], pd.DataFrame]
    published: Published | None = None
    is_random: bool = False


@dataclass(frozen=True)
class Track:
    """``pictured`` gives the words that have photos, if the rows also embed others."""

    title: str
    note: str
    rows: list[Row]
    pictured: Callable[[], Any] | None = None


def make_tracks(inputs: Inputs) -> dict[str, Track]:
    """All tracks by name. Nothing is read until a row is embedded."""
    return {
        "mcrae": Track(
            "McRae's norms: non-visual and visual features",
            "Both views are people's annotations. Only here are the paper's inputs the same.",
            _mcrae_rows(inputs),
        ),
        "visa": Track(
            "Word vectors + VisA",
            "The visual view is people's annotations.",
            _fusion_rows(lambda: inputs.visa) + _control_rows(lambda: inputs.visa),
        ),
        "photos": Track(
            "Word vectors + DINOv2 features of photos",
            "No annotations are used as input.",
            _fusion_rows(lambda: inputs.photos) + _control_rows(lambda: inputs.photos),
        ),
        "held-out": Track(
            "Word vectors + photos that training did not see",
            "Words with four photos or more, embedded from half of them.",
            _fusion_rows(lambda: inputs.photo_halves[0], lambda: inputs.photo_halves[1]),
        ),
        "raw": Track(
            "From raw data: Wikipedia sentences → strudel, photos → image → attributes",
            "The attribute classifiers learn from VisA, which is people's annotations.",
            _raw_rows(inputs),
            pictured=lambda: inputs.photos.words,
        ),
        "best": Track(
            "The best recipes",
            "Word vectors + SigLIP + MPNet + photos or VisA, which is people's annotations.",
            [
                Row(name, partial(_recipe, inputs, annotations), is_random=True)
                for name, annotations in (("with photos", False), ("with VisA", True))
            ],
        ),
    }


def _fusion_rows(train: Callable[[], Views], test: Callable[[], Views] | None = None) -> list[Row]:
    paper = BimodalSAE.from_paper()
    row = partial(_row, train=train, test=test)
    shared = ("learning_rate", "weight_penalty", "label_weight")
    schedule = {name: getattr(paper, name) for name in shared}

    def one_row_a_word() -> Views:
        return train()[~pd.Index(train().words).duplicated()]

    def text_sae(seed: int) -> Any:
        return _alone("visual", StackedAE((700, 500), random_state=seed, **schedule))

    def visual_sae(seed: int) -> Any:
        return _alone("text", StackedAE((170, 100), centroids=True, random_state=seed, **schedule))

    return [
        row("text alone", lambda _: _alone("visual", make_fusion("concat")), published.TEXT),
        row("visual alone", lambda _: _alone("text", make_fusion("concat")), published.VISUAL),
        row(CONCAT, lambda _: make_fusion("concat"), published.CONCAT),
        row("svd", lambda _: make_fusion("svd"), published.SVD),
        row("kcca, linear", lambda _: make_fusion("kcca", kernel="linear"), published.KCCA),
        row("kcca, RBF", lambda _: make_fusion("kcca")),
        row("text SAE", text_sae, published.TEXT_SAE, is_random=True, train=one_row_a_word),
        row("visual SAE", visual_sae, published.VISUAL_SAE, is_random=True),
        row("from_paper()", _paper_sae, published.SAE, is_random=True),
        row(DEFAULT_SAE, _default_sae, is_random=True),
    ]


def _control_rows(train: Callable[[], Views]) -> list[Row]:
    def embed(name: str, seed: int) -> pd.DataFrame:
        model, views = make_controls(DEFAULT_SAE, _default_sae(seed), train(), seed)[name]
        return word_vectors(model.fit(views, views.words), views, all_words=False)

    names = [f"{DEFAULT_SAE}, {TEXT_TWICE}", f"{DEFAULT_SAE}, {SHUFFLED}", SMOOTHED]
    return [Row(name, partial(embed, name), is_random=name != SMOOTHED) for name in names]


def _mcrae_rows(inputs: Inputs) -> list[Row]:
    def norms(names: list[str], seed: int) -> pd.DataFrame:
        counts = np.hstack([inputs.mcrae[name].to_array() for name in names])
        return pd.DataFrame(counts, inputs.nouns)

    # The paper's other figures are not for these inputs.
    fusions = [replace(row, published=None) for row in _fusion_rows(lambda: inputs.mcrae)]
    return [
        Row("non-visual norms", partial(norms, ["text"]), published.MCRAE_TEXT),
        Row("visual norms", partial(norms, ["visual"]), published.MCRAE_VISUAL),
        Row("all norms", partial(norms, ["text", "visual"]), published.MCRAE_BOTH),
        *fusions[2:],
    ]


def _raw_rows(inputs: Inputs) -> list[Row]:
    def concat(seed: int) -> Any:
        return make_fusion("concat")

    def vectors() -> Views:
        return Views(text=inputs.word_vectors)

    def unannotated() -> Views:
        return inputs.raw_without_annotations

    def with_inferred_view(seed: int) -> pd.DataFrame:
        views = inputs.raw
        model, visual = _default_sae(seed).fit(views), views["visual"].to_array()
        unpictured = ~views["visual"].present
        visual[unpictured] = model.infer(views[unpictured], view="visual")
        return word_vectors(model, Views(text=views["text"], visual=visual, words=views.words))

    return [
        _row("word vectors", concat, published.WORD_VECTORS, train=vectors),
        _row("gloss", concat, published.GLOSS, train=lambda: inputs.gloss),
        _row("Bruni", lambda _: make_fusion("svd"), published.BRUNI, train=lambda: inputs.bruni),
        *_fusion_rows(lambda: inputs.raw),
        Row("BimodalSAE(), inferred view", with_inferred_view, is_random=True),
        _row("BimodalSAE(), no attributes", _default_sae, is_random=True, train=unannotated),
    ]


def _row(
    name: str,
    make: Callable[[int], Any],
    figures: Published | None = None,
    *,
    is_random: bool = False,
    train: Callable[[], Views],
    test: Callable[[], Views] | None = None,
) -> Row:
    def embed(seed: int) -> pd.DataFrame:
        views = train()
        model = make(seed).fit(views, views.words)
        return word_vectors(model, views if test is None else test(), all_words=False)

    return Row(name, embed, figures, is_random)


def _alone(dropped: str, model: Any) -> Pipeline:
    return Pipeline([("view", PerView(**{dropped: "drop"})), ("model", model)])


def _paper_sae(seed: int) -> BimodalSAE:
    return BimodalSAE.from_paper(random_state=seed)


def _default_sae(seed: int) -> BimodalSAE:
    return BimodalSAE(random_state=seed)


def _recipe(inputs: Inputs, annotations: bool, seed: int) -> pd.DataFrame:
    visual = datasets.fetch_visa() if annotations else datasets.fetch_photos().features
    views = recipe_views(inputs.word_vectors, visual)
    return word_vectors(best_recipe(seed).fit(views), views)
