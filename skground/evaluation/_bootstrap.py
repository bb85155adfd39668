"""How far a score would move with other words, found by resampling the words.

A resample's score is the estimate plus each item's influence, counted as often as its words were
drawn. That is exact for a mean and right to first order for ρ, and takes no time for each item.
"""

import numpy as np
import pandas as pd

from skground.checks import check_choice, check_count, check_number
from skground.words import fold_spelling


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    """Spearman's ρ with mid-ranks for ties; NaN if either side is constant."""
    u, v = standard_ranks(x), standard_ranks(y)
    return float(np.clip(u @ v, -1, 1))


def standard_ranks(values: np.ndarray) -> np.ndarray:
    """Mid-ranks, centred and at unit length."""
    ranks = _ranks(_levels(values))
    return ranks / (np.linalg.norm(ranks) or np.nan)


def spearman_influences(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each item, the derivative of ρ by the number of times that it occurs."""
    x, y = _levels(x), _levels(y)
    u, v = _ranks(x), _ranks(y)
    uu, vv = u @ u or np.nan, v @ v or np.nan
    # An item counts itself, and also raises the ranks of all items above it.
    products = (u * v + _sum_above(x, v) + _sum_above(y, u)) / np.sqrt(uu * vv)
    squares = (u * u + 2 * _sum_above(x, u)) / uu + (v * v + 2 * _sum_above(y, v)) / vv
    influences = products - (u @ v) / np.sqrt(uu * vv) * squares / 2
    return influences - influences.mean()


def resampled_errors(
    influences: np.ndarray,
    words: pd.DataFrame,
    resample: str,
    n_resamples: int,
    random_state: int | None,
) -> np.ndarray:
    """How far each resample moves the score. ``words`` has a row of words for each item."""
    check_choice("resample", resample, ("words", "pairs"))
    check_count("n_resamples", n_resamples)
    units = _word_numbers(words) if resample == "words" else np.arange(len(words))[:, None]
    n_units, per_item = units.max() + 1, units.shape[1]
    sums = np.bincount(units.ravel(), influences.repeat(per_item))
    # Each of an item's words carries the item's own noise, which must count only once.
    own = influences @ influences
    variance = max(sums @ sums - (per_item - 1) * own, own)
    # With few words, or a few that are in most items, that variance is too small on average.
    sizes = np.bincount(units.ravel())
    n_effective = sizes.sum() ** 2 / (sizes @ sizes)
    variance *= n_effective / max(1.0, n_effective - 2 * per_item + 1)
    # Each word is drawn with either sign, since a few words show no true skew.
    sums = sums if sums.any() else np.ones(n_units)
    signed, rng = np.append(sums, -sums) / np.linalg.norm(sums), np.random.default_rng(random_state)
    draws = [signed[rng.integers(2 * n_units, size=n_units)].sum() for _ in range(n_resamples)]
    # The fewer words the variance rests on, the less sure it is itself, as in Student's t.
    freedom = np.nan_to_num(2 / np.sum(signed**4), nan=1)
    return draws * np.sqrt(variance * freedom / rng.chisquare(freedom, n_resamples))


def percentile_interval(samples: np.ndarray, confidence: float) -> tuple[float, float]:
    check_number("confidence", confidence, high=1, strict=True)
    low, high = np.quantile(samples, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def _word_numbers(words: pd.DataFrame) -> np.ndarray:
    codes, distinct = pd.concat([column for _, column in words.items()]).factorize()
    folded = pd.Index([fold_spelling(str(word)) for word in distinct]).factorize()[0]
    return folded[codes].reshape(words.shape[1], -1).T


def _levels(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _ranks(levels: np.ndarray) -> np.ndarray:
    return len(levels) / 2 - _sum_above(levels, np.ones(len(levels)))


def _sum_above(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each item, the sum over those of a higher level, and half that over its own level."""
    sums = np.bincount(levels, values)
    return (sums.sum() - sums.cumsum() + sums / 2)[levels]
