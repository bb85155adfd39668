"""Score word vectors against people's choices of the odd one out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from skground.evaluation._bootstrap import percentile_interval, resampled_errors
from skground.evaluation._tables import cover, paired_cosines
from skground.utils._messages import quote_words

_WORDS, _VOTES = ["a", "b", "c"], ["odd_a", "odd_b", "odd_c"]


@dataclass(frozen=True, eq=False, repr=False)
class OddOneOutResult:
    """What :func:`odd_one_out` found.

    Attributes
    ----------
    accuracy : float
        The mean share of a triplet's answers that agree with the model. Chance is a third.
    ceiling : float
        The accuracy of each triplet's commonest answer, which no model can beat.
    triplets : DataFrame
        The triplets used, under their index in the input: ``a``, ``b`` and ``c``; ``agreement``,
        the share of answers that agree; and ``margin``, the closest pair's lead in cosine.
    n_total : int
        The number of answered triplets, used or not.
    unknown : list of str
        The words that have no vector.
    """

    accuracy: float
    ceiling: float
    triplets: pd.DataFrame
    n_total: int
    unknown: list[str]

    @property
    def n_used(self) -> int:
        """The number of triplets in which all three words have a vector."""
        return len(self.triplets)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy, from resampling the words."""
        influences = (self.triplets["agreement"].to_numpy() - self.accuracy) / self.n_used
        errors = resampled_errors(influences, self.triplets[_WORDS], "words", 2000, 0)
        return percentile_interval(np.clip(self.accuracy + errors, 0, 1), 0.95)

    def __repr__(self) -> str:
        return (
            f"OddOneOutResult(accuracy={self.accuracy:.3f}, ceiling={self.ceiling:.3f}, "
            f"n_used={self.n_used}, n_total={self.n_total})"
        )


def odd_one_out(
    vectors: pd.DataFrame, triplets: pd.DataFrame, *, warn: bool = True
) -> OddOneOutResult:
    """Predict each triplet's odd one out, as the word outside its pair with the largest cosine.

    Where pairs tie, the prediction is split among them. Triplets with an unknown word are left out.

    Parameters
    ----------
    vectors : DataFrame
        One row a word.
    triplets : DataFrame
        The words ``a``, ``b`` and ``c``, and in ``odd_a``, ``odd_b`` and ``odd_c`` how many people
        chose each, as from :func:`skground.io.read_triplets`.
    warn : bool, default=True
        Give a :class:`CoverageWarning` if most of the words are unknown.

    Returns
    -------
    OddOneOutResult

    References
    ----------
    Hebart, Zheng, Pereira and Baker (2020). Revealing the multidimensional mental representations
    of natural objects underlying human similarity judgements. Nature Human Behaviour.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [2, 1], [0, 1]], index=["cat", "dog", "car"])
    >>> row = {"a": "cat", "b": "car", "c": "dog", "odd_a": 1, "odd_b": 9, "odd_c": 0}
    >>> odd_one_out(vectors, pd.DataFrame([row]))
    OddOneOutResult(accuracy=0.900, ceiling=0.900, n_used=1, n_total=1)
    """
    words, shares = answered_triplets(triplets)
    unit, rows, unknown = cover(vectors, words, "triplets", 1, warn=warn)
    used = (rows >= 0).all(axis=1)
    (a, b, c), shares = rows[used].T, shares[used]
    others = np.column_stack([paired_cosines(unit, *pair) for pair in ((b, c), (a, c), (a, b))])
    _, second, first = np.sort(others).T
    chosen = others == first[:, None]
    agreement = np.vecdot(shares, chosen) / chosen.sum(axis=1)
    scored = words[used].assign(agreement=agreement, margin=first - second)
    ceiling = float(shares.max(axis=1).mean())
    return OddOneOutResult(float(agreement.mean()), ceiling, scored, len(words), unknown)


def answered_triplets(triplets: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The words of the triplets that have an answer, and each word's share of the answers."""
    if not isinstance(triplets, pd.DataFrame) or not {*_WORDS, *_VOTES} <= set(triplets.columns):
        found = quote_words(list(getattr(triplets, "columns", [type(triplets).__name__])))
        raise ValueError(
            f"triplets must be a DataFrame with the columns {', '.join(_WORDS + _VOTES)}, as from "
            f"skground.io.read_triplets; got {found}."
        )
    votes = triplets[_VOTES].to_numpy(np.float64, na_value=0)
    broken = triplets[_WORDS].isna().any(axis=1) | ~(np.isfinite(votes) & (votes >= 0)).all(axis=1)
    if broken.any():
        rows = quote_words(triplets.index[broken].tolist())
        raise ValueError(f"Rows {rows} of triplets lack a word, or have a count below 0.")
    totals = votes.sum(axis=1)
    return triplets.loc[totals > 0, _WORDS], votes[totals > 0] / totals[totals > 0, None]
