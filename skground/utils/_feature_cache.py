"""Feature vectors on disk, by a hash of their picture or text: one SQLite file for each model."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np


class FeatureCache:
    """A file of float32 vectors by key, which several processes can share."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, keys: Iterable[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
        """Yield the stored vectors among ``keys``."""
        with self._connect() as database:
            for key in keys:
                query = database.execute("SELECT vector FROM features WHERE key = ?", (key,))
                for (vector,) in query.fetchall():
                    yield key, np.frombuffer(vector, "<f4")

    def write(self, keys: Iterable[bytes], vectors: np.ndarray) -> None:
        """Store a row for each key, in one transaction."""
        rows = zip(keys, map(np.ndarray.tobytes, vectors.astype("<f4")), strict=True)
        with self._connect() as database, database:
            database.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS features (key PRIMARY KEY, vector)")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise OSError(
                f"Cannot use the feature cache {self.path}: {error}. Delete it if it is damaged, "
                "or pass another folder or False as cache."
            ) from error
