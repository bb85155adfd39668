"""Spearman's correlation, on the data and on bootstrap resamples of it."""

from collections.abc import Sequence

import numpy as np

from skground.checks import check_count, check_number


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    """Spearman's ρ with mid-ranks for ties; NaN if either side is constant."""
    return _weighted_spearman([_levels(x)], _levels(y), np.ones(len(x)))[0]


def resampled_spearman(
    models: Sequence[np.ndarray], ratings: np.ndarray, n_resamples: int, random_state: int | None
) -> np.ndarray:
    """Each model's ρ on the same resamples, in the shape (n_models, n_resamples).

    Resamples in which a ρ is undefined are left out.
    """
    check_count("n_resamples", n_resamples)
    rng, n = np.random.default_rng(random_state), len(ratings)
    model_levels, rating_levels = [_levels(model) for model in models], _levels(ratings)
    draws = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(n_resamples))
    rhos = np.array(
        [_weighted_spearman(model_levels, rating_levels, draw.astype(float)) for draw in draws]
    )
    return rhos[~np.isnan(rhos).any(axis=1)].T


def percentile_interval(samples: np.ndarray, confidence: float) -> tuple[float, float]:
    check_number("confidence", confidence, high=1, strict=True)
    if not len(samples):
        return np.nan, np.nan
    low, high = np.quantile(samples, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def _levels(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _weighted_spearman(xs: list[np.ndarray], y: np.ndarray, counts: np.ndarray) -> list[float]:
    """ρ when item i occurs ``counts[i]`` times. Counting ranks spares a sort for each resample."""
    weighted_y = counts * _standard_ranks(y, counts)
    return [float(np.clip(_standard_ranks(x, counts) @ weighted_y, -1, 1)) for x in xs]


def _standard_ranks(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    tied = np.bincount(levels, counts)
    ranks = tied.cumsum() - (tied + len(levels)) / 2
    return (ranks / (np.sqrt(tied @ ranks**2) or np.nan))[levels]
