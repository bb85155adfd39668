"""The results of ``skground evaluate``."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from skground import evaluation
from skground.cli._console import print_json, print_table, say, some, working
from skground.cli._tables import write_csv, write_latex, write_markdown
from skground.cli.commands._benchmarks import Benchmark
from skground.comparison import score_of
from skground.words import find_words

_INTERVAL, _PAIRS = {"interval": "95% interval"}, {"used": "Pairs", "total": "Of"}
# For each part of the JSON: its title as a table, and the heading of each key that is shown.
_TABLES = {
    "similarity": (
        "Spearman's ρ between cosines and ratings",
        {"benchmark": "Rating", "rho": "ρ", **_INTERVAL, **_PAIRS},
    ),
    "rsa": (
        "Spearman's ρ between cosines and the matrix, and its p with the words shuffled",
        {"rho": "ρ", **_INTERVAL, "p": "p", **_PAIRS},
    ),
    "differences": (
        "Gain in ρ over {first}, on the pairs that both cover",
        {"benchmark": "Rating", "gain": "Gain", **_INTERVAL, "p": "p", "used": "Pairs"},
    ),
    "odd_one_out": (
        "Share of people's choices of the odd one out that the vectors make too",
        {"accuracy": "Share", **_INTERVAL, "ceiling": "At most", "used": "Triplets", "total": "Of"},
    ),
    "categorization": (
        "F-score of the clusters against the categories",
        {"f_score": "F", "n_clusters": "Clusters", "used": "Words", "total": "Of"},
    ),
}
# The attributes of each kind of result that the JSON has.
_FIELDS = {
    "similarity": ["rating", "rho", "interval"],
    "rsa": ["kind", "rho", "interval", "p_value"],
    "odd_one_out": ["accuracy", "interval", "ceiling"],
    "categorization": ["f_score", "n_clusters", "clusters"],
}
_KEYS = {"p_value": "p", "n_used": "used", "n_total": "total"}


class Scores:
    """Several tables of vectors, scored on the same benchmarks."""

    def __init__(self, benchmarks: list[Benchmark], words: list[str]):
        self.benchmarks, self.words = benchmarks, words
        self.vectors: dict[str, pd.DataFrame] = {}
        self.results: dict[str, dict[str, Any]] = {}

    def add(self, name: str, vectors: pd.DataFrame, advice: str) -> None:
        """Score one table. ``advice`` follows any message about words that it lacks."""
        found = find_words(vectors.index, self.words)
        unknown = [word for word, at in zip(self.words, found, strict=True) if at < 0]
        results, failures = self.results.setdefault(name, {}), {}
        for each in self.benchmarks:
            try:
                with working(f"Scoring {name} on {each.name}"):
                    score = getattr(evaluation, each.function)
                    results[each.name] = score(vectors, *each.arguments, warn=False)
            except ValueError as error:
                failures[each.name] = error
        for label, cause in failures.items():
            if not results:
                raise ValueError(f"{name}: {cause} {advice * bool(unknown)}") from cause
            warnings.warn(f"{name}: {label!r} is left out. {cause}", stacklevel=2)
        if unknown:
            warnings.warn(
                f"{name} has no vector for {len(unknown):,} of the {len(self.words):,} words, "
                f"which are left out: {some(unknown)}. {advice}",
                stacklevel=2,
            )
        self.vectors[name] = vectors.take(pd.unique(found[found >= 0]))

    def of(self, *functions: str) -> dict[str, dict[str, Any]]:
        """Each table's results of some kinds, by benchmark."""
        labels = [each.name for each in self.benchmarks if each.function in functions]
        return {
            name: {label: results[label] for label in labels if label in results}
            for name, results in self.results.items()
        }

    def show(self, *, as_json: bool, briefly: bool) -> None:
        """Print the scores: in detail or, ``briefly``, as one table of models by benchmarks."""
        if briefly and not as_json:
            header, *rows = self.summary()
            print_table(header, rows, "Scores, each with the share of its items that it rests on")
            return
        with working("Finding the intervals"):
            parts = {part: self._records(part) for part in _FIELDS}
            parts["differences"] = self._difference_records()
        if as_json:
            print_json(parts)
            return
        for number, part in enumerate(filter(parts.get, _TABLES)):
            title, headings = _TABLES[part]
            rows = [[record[key] for key in ("vectors", *headings)] for record in parts[part]]
            if number:
                say()
            title = title.format(first=next(iter(self.vectors)))
            print_table(["Vectors", *headings.values()], rows, title)

    def summary(self) -> list[list[str]]:
        """A header, and for each table its score and coverage on each benchmark."""
        labels = [each.name for each in self.benchmarks]
        rows = [
            [name, *(_cell(results[label]) if label in results else "-" for label in labels)]
            for name, results in self.results.items()
        ]
        return [["Vectors", *labels], *rows]

    def write_summary(self, path: Path) -> None:
        """Write that table in the format of the file's ending. A spreadsheet gets plain numbers."""
        if (ending := path.suffix.lower()) != ".csv":
            (write_markdown if ending == ".md" else write_latex)(self.summary(), path)
            return
        records = []
        for name, results in self.results.items():
            record: dict[str, Any] = {"vectors": name}
            records.append(record)
            for label, result in results.items():
                record[label] = round(score_of(result), 6)
                record[f"{label} coverage"] = round(result.n_used / result.n_total, 6)
        write_csv(pd.DataFrame(records), path)

    def write_cosines(self, path: Path) -> None:
        """Write the one file of rated pairs, with a column of cosines for each table."""
        table = self.benchmarks[0].arguments[0].copy()
        for name, results in filter(lambda item: item[1], self.of("similarity").items()):
            cosines = pd.concat([result.pairs["cosine"] for result in results.values()])
            table[f"cosine {name}"] = cosines[~cosines.index.duplicated()].round(6)
        write_csv(table, path)

    def _records(self, function: str) -> list[dict[str, Any]]:
        fields = [*_FIELDS[function], "n_used", "n_total", "unknown"]
        return [
            {"vectors": name, "benchmark": label}
            | {_KEYS.get(field, field): getattr(result, field) for field in fields}
            for name, results in self.of(function).items()
            for label, result in results.items()
        ]

    def _difference_records(self) -> list[dict[str, Any]]:
        (first, baselines), *others = self.of("similarity", "rsa").items()
        records = []
        for name, results in others:
            for label in filter(baselines.get, results):
                try:
                    found = results[label].gain_over(baselines[label])
                except ValueError as error:
                    warnings.warn(f"{name} cannot be tested against {first}. {error}", stacklevel=2)
                    continue
                records.append(
                    {"vectors": name, "against": first, "benchmark": label}
                    | {"rating": results[label].rating, "gain": found.gain}
                    | {"interval": found.gain_interval, "p": found.p_value, "used": found.n_used}
                )
        return records


def _cell(result: Any) -> str:
    # Rounded down, so that 100% means all.
    return f"{score_of(result):.3f} ({100 * result.n_used // result.n_total}%)"
