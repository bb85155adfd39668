"""``skground fit``."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skground.cli import _options as options
from skground.cli._console import print_json, say, working
from skground.cli._options import only_values
from skground.cli._sources import ENGLISH
from skground.utils._messages import counted
lazy from skground import make_fusion
lazy from skground.cli._model import check_model_output, save_model
lazy from skground.cli._reading import Reader
lazy from skground.cli._training import configure, encode_pictures, read_views
lazy from skground.comparison import seeded


def fit(
    visual: options.Visual,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The file to write, as in model.skg.")
    ],
    text: options.Text = ENGLISH,
    fusion: Annotated[
        str, Option(metavar="NAME", help="How to combine the two. 'skground plugins' lists them.")
    ] = "sae",
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="A parameter of the fusion or the extractor, as in n_components=100. Repeatable.",
        ),
    ] = None,
    extractor: options.Extractor = "image",
    seed: options.Seed = 0,
    read: options.Read = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Fit a model on word vectors and pictures, and save it."""
    check_model_output(output, [text, visual], force)
    views, text_vectors = read_views(Reader(["text", "visual"], read), text, visual)

    estimator = seeded(make_fusion(fusion), seed)
    grids, encoder = configure({fusion: estimator}, extractor, visual, settings, seed)
    estimator.set_params(**only_values("--set", grids[fusion]))
    views, step = encode_pictures(views, encoder)
    _fit_with_progress(fusion, estimator, views)
    with working(f"Saving {output}"):
        n_words, width = save_model(output, estimator, step, views, text_vectors, text).shape
    if as_json:
        summary = {"model": output, "fusion": fusion, "parameters": estimator.get_params()}
        print_json(summary | {"words": n_words, "pictures": len(views), "dimensions": width})
    else:
        rows = "pictures" if step else "rows of features"
        say(
            f"Fitted {fusion} on {n_words:,} words with {len(views):,} {rows}, and saved "
            f"it as {output}. A word's vector has {counted(width, 'dimension')}."
        )


def _fit_with_progress(name: str, estimator: Any, views: Any) -> None:
    verbose = estimator.get_params().get("verbose")
    if verbose is None or not sys.stderr.isatty():
        with working(f"Fitting {name}"):
            estimator.fit(views, views.words)
    else:
        estimator.set_params(verbose=1).fit(views, views.words).set_params(verbose=verbose)
