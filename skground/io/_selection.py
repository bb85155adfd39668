"""Gather the wanted rows of a vector file, a batch at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from skground.io._errors import warn
from skground.io._source import Source
from skground.utils._messages import counted

Words = Iterable[str] | Callable[[str], bool]

_BATCH_VALUES = 250_000
_UNDECODED = re.compile(r"[\udc80-\udcff]")


def batch_rows(dimensions: int) -> int:
    return max(1, _BATCH_VALUES // max(dimensions, 25))


class Selection:
    """The rows that ``words``, ``limit`` and ``repeats`` ask for, as far as they have been read.

    A reader sets ``origin`` to the columns or arrays that it took them from.
    """

    def __init__(
        self, source: Source, words: Words | None, limit: int | None, keep_repeats: bool
    ) -> None:
        self.source, self.origin = source, ""
        self._wants = words if words is None or callable(words) else frozenset(words).__contains__
        self.undecoded: list[str] = []
        self.limit = limit
        self.rows_seen = 0
        self.words: list[str] = []
        self.repeats: list[str] = []
        self._taken: set[str] | None = None if keep_repeats else set()
        # A bytearray grows in place, where joining batches at the end would double the memory.
        self._values = bytearray()

    @property
    def is_full(self) -> bool:
        return self.rows_seen == self.limit

    def batches[T](self, rows: Iterable[tuple[str, T]], dimensions: int) -> Iterator[list[T]]:
        """Note each wanted word, and pass on its unparsed values for ``add`` to receive."""
        batch, size = [], batch_rows(dimensions)
        for word, values in rows:
            if self._takes(word):
                batch.append(values)
            if self.is_full:
                break
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch

    def add(self, values: np.ndarray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):  # Reported once the table is whole.
            self._values += np.ascontiguousarray(values, np.float32).tobytes()

    def offer(self, words: list[str], values: np.ndarray) -> None:
        """Take the wanted ones among rows that are parsed already."""
        words = words if self.limit is None else words[: self.limit - self.rows_seen]
        self.add(values[: len(words)][np.array(list(map(self._takes, words)), bool)])

    def _takes(self, word: str) -> bool:
        self.rows_seen += 1
        if not word.isascii() and _UNDECODED.search(word):
            self.undecoded.append(word.encode(errors="surrogateescape").decode(errors="replace"))
            return False
        word = self.source.untagged(word)
        if self._wants is not None and not self._wants(word):
            return False
        if self._taken is not None:
            if word in self._taken:
                self.repeats.append(word)
                return False
            self._taken.add(word)
        self.words.append(word)
        return True

    def check_count(self, claimed: int, skipped: int = 0) -> None:
        if (found := self.rows_seen + skipped) != claimed and not self.is_full:
            doubt = " It may be cut short." if found < claimed else ""
            cause = f"the header says {counted(claimed, 'row')}, but the file has"
            warn(self.source, f"{cause} {found:,}.{doubt}")

    def frame(self, columns: int | Sequence[str]) -> pd.DataFrame:
        """The table, given the columns' names or their count. "0", "1", ... are not names."""
        width = columns if isinstance(columns, int) else len(columns)
        numbered = isinstance(columns, int) or list(columns) == list(map(str, range(width)))
        values = np.frombuffer(self._values, np.float32).reshape(-1, width)
        index = pd.Index(self.words, dtype=str, name="word")
        return pd.DataFrame(values, index, None if numbered else columns, copy=False)
