"""Score a track's rows as the paper does."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from skground import datasets
from skground._reproduction._published import Published
from skground._reproduction._tracks import CONCAT, DEFAULT_SAE, Row, Track
from skground.evaluation import (
    ChineseWhispers,
    SimilarityComparison,
    categorization,
    compare_similarity,
    similarity,
)

RATINGS = ("semantic", "visual")
# Chinese Whispers is random, and one run's F is off by about 0.01.
_CLUSTERINGS = 10


@dataclass
class Scores:
    """A row's figures, as means over seeds, and its first seed's vectors.

    ``rho`` has the semantic and visual ρ, and ``n_pairs`` the pairs covered, for each set of pairs:
    ``"all"``, those ``"untouched"`` by any choice of settings and, maybe, the ``"pictured"`` ones.
    """

    name: str
    rho: dict[str, list[float]]
    n_pairs: dict[str, int]
    f_score: float
    usf: float
    published: Published | None
    vectors: pd.DataFrame


@dataclass
class TrackScores:
    """``skipped`` lists the rows that could not run, under the line that says how to mend that."""

    rows: list[Scores] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    gains: dict[str, SimilarityComparison] = field(default_factory=dict)


class Evaluator:
    """Holds the ratings, the association norms and the gold categories."""

    def __init__(self) -> None:
        self.pairs = datasets.fetch_silberer2014()
        development = datasets.fetch_development_pairs()
        self.untouched = self.pairs.drop(development["rated"].index)
        self.categories = datasets.fetch_fountain2010()
        usf = datasets.fetch_usf()
        self.usf = usf[_among(usf, datasets.fetch_mcrae().text.index)]

    def score_track(
        self, track: Track, n_seeds: int, progress: Callable[[str], AbstractContextManager[Any]]
    ) -> TrackScores:
        scores = TrackScores()
        for number, row in enumerate(track.rows, start=1):
            try:
                with progress(f"{row.name} ({number} of {len(track.rows)})"):
                    scores.rows.append(self._score_row(track, row, n_seeds))
            except (OSError, ImportError) as absent:
                scores.skipped.setdefault(str(absent), []).append(row.name)
        vectors = {row.name: row.vectors for row in scores.rows}
        if {DEFAULT_SAE, CONCAT} <= vectors.keys():
            scores.gains = {
                rating: compare_similarity(
                    vectors[CONCAT], vectors[DEFAULT_SAE], self.pairs, rating
                )
                for rating in RATINGS
            }
        return scores

    def clusters(self, vectors: pd.DataFrame) -> list[list[str]]:
        return categorization(vectors, self.categories, warn=False).clusters

    def _score_row(self, track: Track, row: Row, n_seeds: int) -> Scores:
        runs = [row.embed(seed) for seed in range(n_seeds if row.is_random else 1)]
        pair_sets = {"all": self.pairs, "untouched": self.untouched}
        if track.pictured is not None:
            pair_sets["pictured"] = self.pairs[_among(self.pairs, track.pictured())]
        f_scores = [
            categorization(
                run, self.categories, ChineseWhispers(random_state=s), warn=False
            ).f_score
            for run in runs
            for s in range(_CLUSTERINGS)
        ]
        return Scores(
            row.name,
            {name: [_rho(runs, pairs, r) for r in RATINGS] for name, pairs in pair_sets.items()},
            {name: int(_among(pairs, runs[0].index).sum()) for name, pairs in pair_sets.items()},
            float(np.mean(f_scores)),
            _rho(runs, self.usf, "strength"),
            row.published,
            runs[0],
        )


def _among(pairs: pd.DataFrame, words: Any) -> pd.Series:
    return pairs["word1"].isin(words) & pairs["word2"].isin(words)


def _rho(runs: list[pd.DataFrame], pairs: pd.DataFrame, rating: str) -> float:
    # The sets share one spelling, and a loose match would give one sense's vector to another.
    covered = pairs[_among(pairs, runs[0].index)]
    return float(np.mean([similarity(run, covered, rating).rho for run in runs]))
