"""Keep a fitted vocabulary as one string, which is quick to copy, check, save and load."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pandas as pd


def pack_words(words: Iterable[Any]) -> str:
    """Many words as one string, for an estimator to keep."""
    return json.dumps(list(map(str, words.tolist() if isinstance(words, pd.Index) else words)))


@lru_cache(maxsize=2)
def unpack_words(packed: str) -> pd.Index:
    """The words that :func:`pack_words` was given. The latest two are kept, ready for look-ups."""
    return pd.Index(json.loads(packed), dtype=object)
