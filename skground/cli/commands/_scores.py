"""The results of ``skground evaluate``."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from skground.cli._console import print_json, print_table, say, some, working
from skground.evaluation import (
    CategorizationResult,
    SimilarityResult,
    categorization,
    compare_similarity,
    similarity,
)
from skground.io import atomic_write, escape_formula
from skground.words import find_words

# For each part of the JSON: its title as a table, and the heading of each key that is shown.
_TABLES = {
    "similarity": (
        "Spearman's ρ between cosines and ratings",
        {
            "rating": "Rating",
            "rho": "ρ",
            "interval": "95% interval",
            "used": "Pairs",
            "total": "Of",
        },
    ),
    "differences": (
        "Gain in ρ over {first}, on the pairs that both cover",
        {"rating": "Rating", "gain": "Gain", "interval": "95% interval", "p": "p", "used": "Pairs"},
    ),
    "categorization": (
        "F-score of the clusters against the categories",
        {"f_score": "F", "n_clusters": "Clusters", "used": "Words", "total": "Of"},
    ),
}


class Scores:
    """Several tables of vectors, scored on the same ratings and categories."""

    def __init__(self, pairs: pd.DataFrame | None, categories: pd.Series | None, words: list[str]):
        self.pairs, self.categories, self.words = pairs, categories, words
        self.vectors: dict[str, pd.DataFrame] = {}
        self.similarities: dict[str, dict[str, SimilarityResult]] = {}
        self.clusterings: dict[str, CategorizationResult] = {}

    def add(self, name: str, vectors: pd.DataFrame, advice: str) -> None:
        """Score one table. ``advice`` follows any message about words that it lacks."""
        found = find_words(vectors.index, self.words)
        unknown = [word for word, at in zip(self.words, found, strict=True) if at < 0]
        try:
            with working(f"Scoring {name}"):
                self._score(name, vectors)
        except ValueError as error:
            raise ValueError(f"{name}: {error} {advice * bool(unknown)}") from error
        if unknown:
            warnings.warn(
                f"{name} has no vector for {len(unknown):,} of the {len(self.words):,} words, "
                f"which are left out: {some(unknown)}. {advice}",
                stacklevel=2,
            )
        self.vectors[name] = vectors.take(pd.unique(found[found >= 0]))

    def _score(self, name: str, vectors: pd.DataFrame) -> None:
        if self.pairs is not None:
            results = self.similarities[name] = {}
            for rating in self.pairs.columns[2:]:
                try:
                    results[rating] = similarity(vectors, self.pairs, rating, warn=False)
                except ValueError as error:
                    if not results:
                        raise
                    warnings.warn(f"{name}: {rating!r} is left out. {error}", stacklevel=2)
        if self.categories is not None:
            self.clusterings[name] = categorization(vectors, self.categories, warn=False)

    def show(self, *, as_json: bool) -> None:
        """Print the scores."""
        with working("Finding the intervals"):
            parts = {
                "similarity": self._similarity_records(),
                "differences": self._difference_records(),
                "categorization": self._categorization_records(),
            }
        if as_json:
            print_json(parts)
            return
        for number, part in enumerate(filter(parts.get, parts)):
            title, headings = _TABLES[part]
            rows = [[record[key] for key in ("vectors", *headings)] for record in parts[part]]
            if number:
                say()
            title = title.format(first=next(iter(self.vectors)))
            print_table(["Vectors", *headings.values()], rows, title)

    def write_cosines(self, path: Path) -> None:
        """Write the rated pairs for a spreadsheet, with a column of cosines for each table."""
        assert self.pairs is not None
        table = self.pairs.copy()
        for name, results in self.similarities.items():
            cosines = pd.concat([result.pairs["cosine"] for result in results.values()])
            table[f"cosine {name}"] = cosines[~cosines.index.duplicated()].round(6)
        table[["word1", "word2"]] = table[["word1", "word2"]].map(escape_formula)
        with atomic_write(path) as file:  # The byte-order mark tells Excel that it is UTF-8.
            table.rename(columns=escape_formula).to_csv(file, index=False, encoding="utf-8-sig")

    def _similarity_records(self) -> list[dict[str, Any]]:
        return [
            {"vectors": name, "rating": rating, "rho": result.rho, "interval": result.interval}
            | _coverage(result)
            for name, results in self.similarities.items()
            for rating, result in results.items()
        ]

    def _difference_records(self) -> list[dict[str, Any]]:
        first, *others = self.vectors
        records = []
        for name in others:
            for rating in self.similarities.get(name, ()):
                try:
                    found = compare_similarity(
                        self.vectors[name], self.vectors[first], self.pairs, rating
                    )
                except ValueError as error:
                    warnings.warn(f"{name} cannot be tested against {first}. {error}", stacklevel=2)
                    continue
                records.append(
                    {"vectors": name, "against": first, "rating": rating, "gain": found.difference}
                    | {"interval": found.interval, "p": found.p_value, "used": found.n_used}
                )
        return records

    def _categorization_records(self) -> list[dict[str, Any]]:
        return [
            {"vectors": name, "f_score": result.f_score, "n_clusters": result.n_clusters}
            | _coverage(result)
            | {"clusters": result.clusters}
            for name, result in self.clusterings.items()
        ]


def _coverage(result: SimilarityResult | CategorizationResult) -> dict[str, Any]:
    return {"used": result.n_used, "total": result.n_total, "unknown": result.unknown}
