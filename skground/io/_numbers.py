"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skground.io._errors import FormatError
from skground.utils._messages import quoted

MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "none", "."})
_TRUTH = {"true": "1", "false": "0"}
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|nan|inf|infinity)", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}([., ']\d{3})+([.,]\d+)?")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def is_fraction(cell: str) -> bool:
    return ("." in cell or "," in cell) and is_number(cell)


def is_missing(cell: str) -> bool:
    return _plain(cell) in MISSING


def are_numbers(cells: list[str], test: Callable[[str], bool] = is_number) -> bool:
    """Whether at least half of the cells that are not missing are numbers."""
    numbers = sum(map(test, cells))
    return numbers >= max(1, len(cells) - numbers - sum(map(is_missing, cells)))


def listed_numbers(cell: str) -> list[str]:
    """The numbers of a cell that holds a whole vector, such as ``[0.1, 0.2]``, or else nothing."""
    is_bracketed = cell[:1] in ("[", "(", "{")
    items = re.findall(r"[^\s,;]+", cell.strip("[](){}"))
    is_list = len(items) > (0 if is_bracketed else 2) and all(map(is_number, items[:3]))
    return items if is_list and not _GROUPED.fullmatch(cell) else []


def decimal_mark(given: str | None, cells: Iterable[str]) -> str:
    """Unless given, a comma if most fractions have one and not all of those may mean thousands."""
    fractions = list(filter(is_fraction, cells))
    commas = [_plain(cell) for cell in fractions if "," in cell]
    certain = not all(map(_MAYBE_THOUSANDS.fullmatch, commas))
    return given or ("," if certain and 2 * len(commas) >= len(fractions) else ".")


def parse_numbers(
    cells: pa.Array, decimal: str, dtype: pa.DataType, fault_at: Callable[[int, str], FormatError]
) -> np.ndarray:
    """Convert cells to floats, NaN where missing. ``fault_at`` words the error for a position."""
    try:
        if decimal == ".":
            return cells.cast(dtype).to_numpy()
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".").cast(dtype).to_numpy()
    except pa.ArrowInvalid:
        pass
    # Some cell is not plain. Each distinct spelling is looked at once, in order of appearance.
    encoded = cells.dictionary_encode()
    values = []
    for cell in encoded.dictionary.to_pylist():
        try:
            values.append(_parse_number(cell, decimal))
        except ValueError as error:
            raise fault_at(cells.index(cell).as_py(), f"{quoted(cell)} {error}") from None
    return pa.array(values, dtype).take(encoded.indices).to_numpy()


def _parse_number(cell: str, decimal: str) -> float:
    text = _plain(cell)
    if text in MISSING:
        return math.nan
    if not _NUMBER.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        raise ValueError(
            "has thousands separators: remove them." if grouped else "is not a number."
        )
    if decimal not in text and _MAYBE_THOUSANDS.fullmatch(text):
        raise ValueError(
            "may be a fraction or thousands: remove any thousands separators, "
            "or give the decimal mark."
        )
    return float(text.replace(",", "."))


def _plain(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    cell = cell.strip().lower()
    return _TRUTH.get(cell, cell)
