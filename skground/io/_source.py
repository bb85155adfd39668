"""A file, and what its user has said about how to read it."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from skground.checks import check_choice
from skground.io._errors import PathName
from skground.utils._messages import printable

_WILDCARDS = {"{}": "(.+)", "*": ".*", "?": "."}


@dataclass(frozen=True)
class Source:
    """The options that every reader takes; ``read_pairs`` describes them."""

    path: PathName
    _: KW_ONLY
    columns: str | int | Sequence[str | int] | None = None
    header: bool | None = None
    pattern: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    member: str | None = None

    def __post_init__(self) -> None:
        check_choice("header", self.header, (None, True, False))
        check_choice("decimal", self.decimal, (None, ".", ","))
        if self.pattern is not None and self.pattern.count("{}") != 1:
            raise ValueError(f"pattern must have one {{}} for the word, got {self.pattern!r}.")

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__

    @property
    def column_keys(self) -> list[str | int]:
        """Each name, number or range in ``columns``."""
        if isinstance(self.columns, str):
            return [key.strip() for key in self.columns.split(",")]
        return [self.columns] if isinstance(self.columns, int) else list(self.columns or ())

    def untagged(self, word: str) -> str:
        """The part of the word that ``pattern`` picks, or all of it if it does not match."""
        return found[1] if self.pattern and (found := self._pattern.fullmatch(word)) else word

    def report(self, understood: str) -> None:
        """Log what the file turned out to hold. The commands print this line."""
        logging.getLogger("skground.io").info("%s", printable(f"{self}: {understood}."))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parts = re.split(r"(\{\}|[*?])", self.pattern or "")
        return re.compile("".join(_WILDCARDS.get(part, re.escape(part)) for part in parts))
