"""Counts and examples, as errors and warnings show them."""

from collections.abc import Iterable
from itertools import islice
from typing import Any


def quoted(item: Any) -> str:
    """A word or label, cut short and quoted, so that control characters stay inert."""
    if not isinstance(item, str):
        return f"{item!r:.60}"
    return repr(str(item) if len(item) <= 40 else item[:37] + "...")


def quote_words(words: Iterable[Any], most: int = 5) -> str:
    """The first few words, for a message."""
    first = list(islice(words, most + 1))
    return ", ".join([*map(quoted, first[:most])] + ["..."] * (len(first) > most)) or "(none)"


def counted(count: int, noun: str) -> str:
    """As in "1 word" and "1,200 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
