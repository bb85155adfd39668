"""Join gold words to a table of vectors, and say how well that went."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skground.graph import unit_rows
from skground.utils import slices
from skground.utils._messages import quote_words
from skground.words import as_table, find_words

_TAGGED = re.compile(r"(.*/).+|.+([-_|.#])([a-z]|[A-Z]{1,5})")


class CoverageWarning(UserWarning):
    """Most of the gold words have no vector, so a score rests on few of them."""


def check_table(vectors: Any) -> pd.DataFrame:
    if not isinstance(vectors := as_table(vectors), pd.DataFrame):
        raise TypeError(
            f"vectors must be a DataFrame indexed by word, got {type(vectors).__name__}."
        )
    if len(repeated := vectors.index[vectors.index.duplicated()].unique()):
        raise ValueError(
            f"vectors must have one row a word, but these repeat: {quote_words(repeated)}. "
            "Pool them with skground.word_vectors or vectors.groupby(level=0).mean()."
        )
    return vectors


def present_rows(vectors: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are not all NaN, and a mask of which those are."""
    values = vectors.to_numpy()
    if values.dtype.kind not in "biuf":
        try:
            values = vectors.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"vectors must hold only numbers, with the words as its index: {error}"
            ) from error
    finite = np.isfinite(values)
    if finite.all():
        return values, np.ones(len(values), bool)
    present = finite.all(axis=1)
    broken = vectors.index[~present][~np.isnan(values[~present]).all(axis=1)]
    if len(broken):
        raise ValueError(f"The vectors of {quote_words(broken.tolist())} hold NaN or infinity.")
    return values[present], present


def known_rows(vectors: pd.DataFrame, words: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of the words that have one, and a mask of which words those are."""
    vectors = check_table(vectors)
    positions = find_words(vectors.index, words)
    known = positions >= 0
    values, known[known] = present_rows(vectors.take(positions[known]))
    return values, known


def cover(
    vectors: pd.DataFrame, items: pd.DataFrame, noun: str, least: int, *, warn: bool
) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """Unit vectors, the row among them of each word in ``items`` or -1, and the unknown words."""
    codes, words = pd.concat([column for _, column in items.items()]).factorize()
    values, known = known_rows(vectors, words)
    rows = np.where(known, known.cumsum() - 1, -1)[codes].reshape(items.shape[1], -1).T
    n_used, unknown = (rows >= 0).all(axis=1).sum(), words[~known].tolist()
    reason = f"Only {n_used} of the {len(items):,} {noun} can be scored, and a score needs {least}."
    too_few = reason if n_used < least else ""
    check_coverage(vectors, unknown, len(words), too_few=too_few, warn=warn, stacklevel=4)
    return unit_rows(values, np.float64), rows, unknown


def paired_cosines(unit: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    step = max(1, 2**16 // max(1, unit.shape[1]))  # Gathered rows stay in the cache.
    cosines = np.empty(len(first))
    for part in slices(len(first), step):
        a, b = first[part], second[part]
        cosines[part] = np.vecdot(unit[a], unit[b])
    return cosines.round(12)  # Equal cosines must tie, whatever the rounding on the way.


def check_coverage(
    vectors: pd.DataFrame,
    unknown: Sequence[Any],
    n_words: int,
    *,
    too_few: str,
    warn: bool,
    stacklevel: int = 3,
) -> None:
    """Raise if ``too_few`` gives a reason to; else warn if most words are unknown."""
    if not too_few and not (warn and 2 * len(unknown) > n_words):
        return
    details = (
        f"{len(unknown):,} of the {n_words:,} words have no vector: {quote_words(unknown)}. "
        f"The vectors' words begin {quote_words(as_table(vectors).index)}."
    )
    for word in (*unknown[:1], *as_table(vectors).index[-1:]):
        if tagged := _TAGGED.fullmatch(str(word)):
            prefix, mark, tag = tagged.groups()
            pattern = f"{prefix}{{}}" if prefix else f"{{}}{mark}{'*' if tag[1:] else '?'}"
            details += f" To take the tags off such words as {word!r}, read their file with "
            details += f"pattern={pattern!r}."
            break
    if too_few:
        raise ValueError(f"{too_few} {details}" if unknown else too_few)
    warnings.warn(details, CoverageWarning, stacklevel=stacklevel)
