"""What a column's name and cells say about its role. These rules serve every format."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

WORD_NAME = r"(word|token|term|noun|concept|item|lemma|stimulus)s?"
_THING = r"item|pair|word|row|line|trial|image|picture|concept|list|participant|subject|rater"
_ID = re.compile(rf"({_THING})?idx?\d*|({_THING})(index|no|nr|num|number)|unnamed\d+")
_ENDS_IN_ID = re.compile(r".*([\W_](?i:id)|[a-z]I[dD])")
# A table of counts may have a column for any of these words.
_MAYBE_ID = re.compile(r"index|no|nr|num|number|level0|row|trial")
_PERSON = re.compile(r"participant|subject|rater|annotator|worker|trial|block|session")
_RATING = re.compile(r"mean|average|avg|median|gold|human|score|rating|sim|relat|semantic|visual")
_SPREAD = re.compile(r"(?<![a-z])(sd|std|stdev|se|var|variance|deviation|rt|time|count|n)(?![a-z])")
_MIN_ROWS_OF_A_COUNTER = 10


def name_key(name: Any) -> str:
    """A column's name without case, spaces or punctuation: ``Word 1`` is ``word1``."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(list(cells) == [str(i + start) for i in range(len(cells))] for start in (0, 1))


def is_id(name: Any, cells: Sequence[str], stands_apart: bool = False) -> bool:
    """Whether a column holds whole numbers that only tell rows apart.

    Its name says so, or it counts the rows. If it never repeats, it is enough that its name hints
    at it, or that it ``stands_apart``, before the words whose values follow them.
    """
    if len(cells) > 1 and cells[-1][:1].isalpha():  # The label of a row of totals.
        cells = cells[:-1]
    # pandas writes ids as 7.0 once one of them has been missing.
    if not cells or not all(cell.removesuffix(".0").isdecimal() for cell in cells):
        return False
    if _ID.fullmatch(key := name_key(name)) or _ENDS_IN_ID.fullmatch(str(name)):
        return True
    is_distinct = len(set(cells)) == len(cells) and all(map(str.isdecimal, cells))
    if is_distinct and (stands_apart or _MAYBE_ID.fullmatch(key)):
        return True
    return len(cells) >= _MIN_ROWS_OF_A_COUNTER and counts_up(cells)


def is_no_rating(name: Any, cells: Sequence[str], stands_apart: bool = False) -> bool:
    """Whether a column of numbers is an id, or tells who answered or when."""
    return is_id(name, cells, stands_apart) or bool(_PERSON.fullmatch(name_key(name)))


def in_series(names: Sequence[Any]) -> list[bool]:
    """For each name, whether it is one of several that differ only in a final number."""
    stems = [re.sub(r"\d+$", "#", name_key(name)) for name in names]
    counts = Counter(stems)
    return [stem.endswith("#") and counts[stem] > 1 for stem in stems]


def rating_columns(numbers: pd.DataFrame) -> tuple[Any, list[Any]]:
    """The column to score by default, or ``None`` if that is unclear; and all that are worth it.

    Ids never are. Numbered columns are single raters, whose mean is the rating.
    """
    firsts = numbers[:1000].dropna(how="all")
    cells = {name: [f"{x:.12g}" for x in each.dropna()] for name, each in firsts.items()}
    names = [n for n in numbers if not is_no_rating(n, cells[n])] or list(numbers)
    raters = [name for name, is_rater in zip(names, in_series(names), strict=True) if is_rater]
    others = [n for n in names if n not in raters and not _SPREAD.search(str(n).lower())]
    if named := [name for name in others if _RATING.search(name_key(name))]:
        return named[0], others
    for name in (others + raters[:1] + raters[-1:]) if len(names) > 2 else ():
        rest = firsts[[each for each in raters or others if each != name]].astype(float)
        if np.allclose(firsts[name].astype(float), rest.mean(axis=1), atol=0.051, equal_nan=True):
            return name, others or [name]
    return (others or names)[0] if len(others + raters) <= 1 else None, others or names
