"""The ``words_`` of a refiner."""

import numpy as np

from skground.utils import unpack_words


class HasVocabulary:
    """Gives ``words_`` to an estimator that keeps ``packed_words_``."""

    packed_words_: str

    @property
    def words_(self) -> np.ndarray:
        """The fitted words."""
        return unpack_words(self.packed_words_).to_numpy(copy=True)
