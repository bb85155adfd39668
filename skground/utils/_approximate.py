"""Nearest rows through Faiss's inverted index, which probes only as much as the recall needs."""

from typing import Any

import numpy as np
lazy import faiss

# A little above the .95 that is promised, because a sample measures it.
_RECALL = 0.96
_TRAINING_ROWS_A_LIST = 40
# With more than this share of the lists to probe, the exact search is the faster.
_MOST_PROBED = 1 / 6


def search(table: np.ndarray, k: int, probes: np.ndarray, floors: np.ndarray) -> np.ndarray | None:
    """For each unit-length row, about its ``k`` nearest, or ``None`` if no index would be faster.

    The exact ``k``-th cosines of the rows ``probes`` are ``floors``. They measure the recall.
    """
    n_rows, width = table.shape
    table = np.pad(table, ((0, 0), (0, width % 2))) if width % 2 else np.ascontiguousarray(table)
    n_lists = round(1.6 * n_rows**0.5)
    recipe = f"IVF{n_lists},PQ{table.shape[1] // 2}x4fsr,RFlat"
    index: Any = faiss.index_factory(table.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    size = min(n_rows, _TRAINING_ROWS_A_LIST * n_lists)
    index.train(table[np.random.default_rng(0).choice(n_rows, size, replace=False)])
    index.add(table)
    index.k_factor, lists = 5, faiss.extract_index_ivf(index)
    for lists.nprobe in np.geomspace(4, _MOST_PROBED * n_lists, 12, dtype=int).tolist():
        is_found = index.search(table[probes], k)[0] >= floors[:, None] - 1e-5
        if is_found[:, 1:].mean() >= _RECALL:  # A row's first is itself.
            return index.search(table, k)[1]
    return None
