"""Users' text, counts and examples, as messages, tables and plots show them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

# Control characters, line separators, marks that reorder a line, and what XML cannot hold.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: Any) -> str:
    """Text in which whatever a terminal, a font or a page would act on is spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))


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
