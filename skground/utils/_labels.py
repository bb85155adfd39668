"""Labels that may be absent, partial, strings or numbers."""

from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.utils.validation import column_or_1d

UNLABELLED = -1
_MAX_ARBITRARY_CLASSES = 30
# A fold of the rows may lack the first few classes.
_MAX_FIRST_CODE = 4
_ONE_LABEL_A_ROW = (
    " When tables join by word, y needs one label for each row of the visual view; a Series with "
    "one label a word gives them as y.loc[words]."
)


def as_labels(y: Any) -> np.ndarray:
    """``y`` as an array in which ``None`` and NaN are still themselves, not the word "nan"."""
    labels = np.asarray(y, dtype=None if isinstance(y, np.ndarray) else object)
    if labels.dtype == object and labels.ndim:
        kind = pd.api.types.infer_dtype(labels.ravel(), skipna=False)
        if kind in ("integer", "floating", "boolean"):  # scikit-learn refuses these as objects.
            return np.array(labels.tolist())
    return labels


def string_labels(y: Any) -> pd.Index | None:
    """``y`` as words, if every label is a string."""
    if y is None:
        return None
    labels = as_labels(y)
    if labels.ndim != 1 or pd.api.types.infer_dtype(labels, skipna=False) != "string":
        return None
    return pd.Index(labels, name="word")


def check_label_count(y: Any, n_rows: int, joined_by_word: bool = False) -> None:
    """Raise unless ``y`` is ``None`` or has one entry for each row."""
    if y is None:
        return
    labels = as_labels(y)
    if labels.ndim == 0 or len(labels) != n_rows:
        raise ValueError(
            f"y has {len(labels) if labels.ndim else 'no'} labels, but there are {n_rows} rows."
            + _ONE_LABEL_A_ROW * joined_by_word
        )


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them, or -1 where it is unlabelled."""
    codes = np.full(n_rows, UNLABELLED)
    if y is None:
        return np.empty(0), codes
    check_label_count(y, n_rows)
    labels = as_labels(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    labelled = pd.notna(labels)
    known = labels[labelled]
    if known.dtype == object:
        kind = pd.api.types.infer_dtype(known)
        if kind.startswith("mixed") and kind != "mixed-integer-float":
            raise ValueError("y mixes kinds of label; use only strings or only numbers.")
        if kind != "string":
            known = np.array(known.tolist())
    codes[labelled], classes = pd.factorize(known, sort=True)
    return classes, codes


def read_classes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """As ``encode_labels``, but a ``y`` of quantities, or of several labels a row, has no class."""
    check_label_count(y, n_rows)
    if y is not None and _is_one_column(as_labels(y)):
        classes, codes = encode_labels(y, n_rows)
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            return classes, codes
        if not _are_quantities(classes, int((codes != UNLABELLED).sum())):
            return classes, codes
    return encode_labels(None, n_rows)


def labels_name(ids: np.ndarray, labels: np.ndarray) -> bool:
    """Whether no label is shared by two ids, so that a held-out one could never be named."""
    known = (ids >= 0) & (labels != UNLABELLED)
    n_pairs = len(pd.unique(labels[known] * len(ids) + ids[known]))
    return 0 < n_pairs == len(pd.unique(labels[known]))


def _is_one_column(labels: np.ndarray) -> bool:
    nested = labels.dtype == object and any(map(pd.api.types.is_list_like, labels.ravel()))
    return labels.shape[1:] in ((), (1,)) and not nested


def _are_quantities(values: np.ndarray, n_labels: int) -> bool:
    """Whole numbers are classes if they are few, or if they count up from about 0 as codes do."""
    if values.dtype.kind not in "iuf" or not len(values):
        return False
    if not (np.isfinite(values) & (values == values.round())).all():
        return True
    are_codes = -1 <= values[0] <= _MAX_FIRST_CODE and values[-1] < 1.5 * len(values)
    are_few = len(values) <= min(_MAX_ARBITRARY_CLASSES, max(2, n_labels // 2))
    return not (are_codes or are_few)
