"""A table's columns: find its header, pick the columns that the user names, or refuse."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

from skground.io._errors import FormatError, fault
from skground.io._names import name_key
from skground.io._rows import Row
from skground.io._source import Source
from skground.utils._messages import quoted

_MAX_ROWS_ABOVE = 50
_MOST_SHOWN = 12


def find_header(
    source: Source,
    rows: list[Row],
    fit: Callable[[Row], Any],
    is_data: Callable[[Row], bool] = lambda row: False,
) -> Row | None:
    """The row with the names in ``columns``, or the first that fits best above the data.

    ``fit`` says how well a row serves a reader as its header, and is false if it does not at all.
    """
    if source.header is False:
        return None
    rows, keys = rows[:_MAX_ROWS_ABOVE], map(str, source.column_keys)
    names = [key for key in keys if not re.fullmatch(r"[\d:]+", key)]

    def has_names(row: Row) -> bool:
        found = set(map(name_key, row[1])) - {""}
        return all(found & set(map(name_key, [name, *name.split(":")])) for name in names)

    named = filter(has_names, rows if names else ())
    above = takewhile(lambda row: fit(row) or not is_data(row), rows)
    found = next(named, None) or max(filter(fit, above), key=fit, default=None)
    if found is None and source.header:
        usual = sorted(len(cells) for _, cells in rows)[len(rows) // 2]
        return next(row for row in rows if len(row[1]) >= usual - (usual > 2))
    return found


def cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


class Columns:
    """The columns' names, which are empty where there are none, and the first rows below them."""

    def __init__(self, source: Source, names: Sequence[str], sample: list[Row]) -> None:
        self.source, self.sample = source, sample[:1000]
        width = max((len(cells) for _, cells in self.sample), default=0)
        self.names = [*names, *[""] * (width - len(names))]

    def column(self, index: int) -> list[str]:
        """The first cells of a column that are not empty."""
        return [text for row in self.sample if (text := cell(row, index))]

    def named(self, role: str) -> list[int]:
        """The columns whose ``name_key`` matches."""
        return [i for i, name in enumerate(self.names) if re.fullmatch(role, name_key(name))]

    def chosen(self) -> list[int]:
        """The columns that the user has named, in that order."""
        return [index for key in self.source.column_keys for index in self._find(key)]

    def labels(self, indices: Iterable[int]) -> str:
        """The columns' names or numbers, for a message."""
        shown = [quoted(self.names[i]) if self.names[i] else f"column {i + 1}" for i in indices]
        return ", ".join(shown) if len(shown) < 5 else f"{shown[0]} to {shown[-1]}"

    def refusal(self, cause: str, wanted: str) -> FormatError:
        """An error that shows the columns, and says how to name the ``wanted`` ones."""
        shown = [
            f"{i + 1} {quoted(name) + ' ' if name else ''}({quoted([*self.column(i), ''][0])})"
            for i, name in enumerate(self.names[:_MOST_SHOWN])
        ]
        listed = ", ".join(shown + ["..."] * (len(self.names) > _MOST_SHOWN))
        advice = f"Give columns, with the names or numbers of {wanted}."
        return fault(self.source, f"{cause} The columns are {listed}. {advice}")

    def _find(self, key: str | int) -> Sequence[int]:
        if isinstance(key, str):
            exact = [i for i, name in enumerate(self.names) if name == key]
            is_range = ":" in key
            if len(found := exact or ([] if is_range else self.named(name_key(key) or "_"))) == 1:
                return found
            if is_range and not found:
                start, _, end = key.partition(":")
                return range(self._find(start or 1)[0], self._find(end or len(self.names))[-1] + 1)
        if not (str(key).isdecimal() and 0 < int(key) <= len(self.names)):
            raise self.refusal(f"no one column is called {key!r}.", "those that you want")
        return [int(key) - 1]
