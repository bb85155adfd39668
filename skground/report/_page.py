"""Gather the results, and fill the template."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup

import skground
from skground.comparison import Comparison
from skground.evaluation import CategorizationResult, OddOneOutResult, SimilarityResult
from skground.io import atomic_write
from skground.plots import printable
from skground.report import _scores, _words
from skground.report._svg import page_style


def write_report(
    path: str | PathLike[str],
    *,
    title: str = "skground report",
    notes: Iterable[str] = (),
    tables: Mapping[str, pd.DataFrame] | None = None,
    comparison: Comparison | None = None,
    vectors: Mapping[str, pd.DataFrame] | None = None,
    similarities: Mapping[str, Mapping[str, SimilarityResult]] | None = None,
    triplets: Mapping[str, Mapping[str, OddOneOutResult]] | None = None,
    clusterings: Mapping[str, CategorizationResult] | None = None,
    estimators: Mapping[str, Any] | None = None,
    words: Iterable[str] | None = None,
    emoji: Mapping[str, str] | pd.Series | None = None,
    random_state: int | None = 0,
) -> None:
    """Write one web page, with a section for each kind of result that is given.

    The page has no scripts and loads nothing, and the write is atomic. The map and the clusters
    are those of one model: the comparison's chosen one, or else the first. Without a clustering
    of that model, its words (at most 1,000) are clustered here.

    Parameters
    ----------
    path : str or path
    title : str
    notes : list of str
        Plain-text paragraphs for the top of the page.
    tables : dict of DataFrame, optional
        Tables of your own, by caption, with a row for each model. They follow the notes.
    comparison : Comparison, optional
        From :func:`skground.comparison.compare_fusions`. It brings its models' vectors and
        estimators, so it is enough by itself.
    vectors : dict of DataFrame, optional
        By model name. They give the map, the clusters and the neighbours.
    similarities : dict of dict of SimilarityResult, optional
        By model name, and then by rating or matrix. Gains are over the first model.
    triplets : dict of dict of OddOneOutResult, optional
        By model name, and then by the name of the triplets.
    clusterings : dict of CategorizationResult, optional
        By model name.
    estimators : dict, optional
        Fitted models, pipelines or searches, by name. Each with an autoencoder gives training
        curves; others, and ``None``, are skipped.
    words : list of str, optional
        The words whose neighbours are listed. By default, one from each of the largest clusters.
    emoji : dict or Series, optional
        A symbol to show beside a word.
    random_state : int or None, default=0
        Seeds the map.

    Examples
    --------
    ::

        write_report("compare.html", comparison=found)
        write_report("mine.html", vectors={"mine": vectors},
                     similarities={"mine": {"semantic": similarity(vectors, pairs)}})
    """
    entries = comparison.entries if comparison else {}
    vectors = {name: entry.vectors for name, entry in entries.items()} | _by_name(
        "vectors", vectors
    )
    estimators = {name: entry.estimator for name, entry in entries.items()} | _by_name(
        "estimators", estimators
    )
    similarities = {name: r for name, r in _by_name("similarities", similarities).items() if r}
    clusterings = _by_name("clusterings", clusterings)
    triplets = {name: r for name, r in _by_name("triplets", triplets).items() if r}
    names = [*vectors, *similarities, *triplets, *clusterings, *estimators]
    if not names:
        raise ValueError("There is nothing to report: give a comparison, vectors or results.")
    chosen = comparison.chosen if comparison else None
    featured = names[0] if chosen is None else chosen
    clustering = clusterings.get(featured)
    with page_style():
        sections: dict[str, Any] = {
            "comparison": comparison and _scores.comparison_section(comparison),
            "ratings": _scores.rating_sections(similarities, chosen),
            "triplets": _scores.triplet_sections(triplets, chosen),
            "categories": clusterings and _scores.category_section(clusterings, chosen),
            "training": _scores.training_sections(estimators, featured),
        } | _words.word_sections(
            vectors, featured, clustering, _categories(comparison), words, random_state
        )
    page = _template().render(
        sections,
        title=title,
        notes=[notes] if isinstance(notes, str) else list(notes),
        tables=_by_name("tables", tables),
        featured=featured,
        chosen=chosen,
        emoji={} if emoji is None else dict(emoji.items()),
        version=skground.__version__,
    )
    with atomic_write(path, "w") as file:
        file.write(page)


def _by_name(argument: str, value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise TypeError(f"{argument} must be a dict by model name, as in {{'my model': ...}}.")
    return dict(value or {})


def _categories(comparison: Comparison | None) -> pd.Series | None:
    """The gold categories of both halves, if the comparison was on categories."""
    if comparison is None:
        return None
    entry = comparison.entries[comparison.chosen]
    halves = [r.categories for r in (entry.development, entry.test) if hasattr(r, "categories")]
    return pd.concat(halves) if halves else None


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("skground.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["score"] = lambda value: f"{value:.3f}" if np.isfinite(value) else "n/a"
    environment.filters["signed"] = lambda value: f"{value:+.3f}" if np.isfinite(value) else "n/a"
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template("page.html")
