"""Average the rows that belong to one word."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skground.views._view import dense


def pool_by_word(rows: Any, words: pd.Index) -> pd.DataFrame:
    """One row for each word, in order of first appearance: the mean of its rows.

    Rows of NaN are left out of the mean, and a word that has no others gets one.
    """
    columns = getattr(rows, "columns", None)
    matrix = dense(rows)
    if words.is_unique:
        return pd.DataFrame(matrix, words, columns, copy=False)
    codes, distinct = words.factorize()
    known = np.flatnonzero(~np.isnan(matrix[:, 0]))
    owners = codes[known]
    counts = np.bincount(owners, minlength=len(distinct))
    shares = (1 / counts[owners]).astype(np.float32)
    means = sparse.csr_array((shares, (owners, known)), (len(distinct), len(matrix))) @ matrix
    means[counts == 0] = np.nan
    return pd.DataFrame(means, distinct.rename("word"), columns, copy=False)
