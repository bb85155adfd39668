"""Find how a speaker addresses a listener."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skground.checks import check_choice
from skground_social._candidates import Scanner
from skground_social._context import is_set_off, reads_as_address
from skground_social._counts import count_terms, vocabulary_of
from skground_social._names import name_parts
from skground_social._tokens import tokenize


@dataclass(eq=False, repr=False)
class AddressTerms(TransformerMixin, BaseEstimator):
    """Count the address terms in lines of English dialogue: sir, dude, mr+LASTNAME, FIRSTNAME.

    A title, a placeholder or the listener's name counts if punctuation sets it off, or if the
    words around it leave it outside the clause: "thanks man" counts, and "a good man" does not.

    ``X`` is a list of lines, or a DataFrame with the column ``text``. The listener's name comes
    from the column ``addressee_name``, or else ``addressee``. It is replaced by ``FIRSTNAME``,
    ``LASTNAME``, ``FULLNAME`` or ``NICKNAME``, and by ``NAME`` where the part cannot be told.

    Parameters
    ----------
    cues : {"all", "punctuation"}, default="all"
        "punctuation" counts only terms that are set off, so it needs text with commas.
    extra_terms : collection of str, default=()
        More words that can stand alone or before a name, such as "sensei".
    random_state : optional
        Has no effect, as the rules draw nothing at random.

    Attributes
    ----------
    terms_ : ndarray of str
        The terms found by ``fit``, sorted. ``transform`` ignores others.
    """

    cues: str = "all"
    extra_terms: Collection[str] = ()
    random_state: Any = None

    def find(self, X: Any) -> list[list[str]]:
        """The terms of each line, in order. This needs no ``fit``."""
        check_choice("cues", self.cues, ("all", "punctuation"))
        extra = self._checked_extra_terms()
        return [self._find_in(text, name, extra) for text, name in zip(*_read(X), strict=True)]

    def fit(self, X: Any, y: Any = None) -> AddressTerms:
        """Learn which terms occur. ``y`` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        """Learn which terms occur, and count them in each line."""
        found = self.find(X)
        self.terms_ = vocabulary_of(found)
        return count_terms(found, self.terms_)

    def transform(self, X: Any) -> sparse.csr_array:
        """Count each term in each line."""
        check_is_fitted(self)
        return count_terms(self.find(X), self.terms_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The term of each column."""
        check_is_fitted(self)
        return self.terms_.astype(object)

    def _find_in(self, text: str, name: str, extra: frozenset[str]) -> list[str]:
        tokens = tokenize(text)
        return [
            candidate.term
            for candidate in Scanner(tokens, name_parts(name), extra)
            if is_set_off(tokens, candidate)
            or (self.cues == "all" and reads_as_address(tokens, candidate))
        ]

    def _checked_extra_terms(self) -> frozenset[str]:
        terms = self.extra_terms
        if isinstance(terms, Collection) and not isinstance(terms, str):
            words = [tokenize(term)[1:-1] if isinstance(term, str) else [] for term in terms]
            if all(len(word) == 1 and word[0].text[0].isalpha() for word in words):
                return frozenset(word[0].text for word in words)
        raise ValueError(f"extra_terms must be a list of single words, got {terms!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _read(X: Any) -> tuple[list[str], list[str]]:
    """Each row's text and the name of its listener, with "" for a missing one."""
    if not isinstance(X, pd.DataFrame):
        lines = np.asarray(X, dtype=object)
        if lines.ndim != 1:
            raise ValueError(
                "X must be a list of lines, or a DataFrame with the column 'text'; got "
                f"{type(X).__name__} with {lines.ndim} dimensions."
            )
        X = pd.DataFrame({"text": lines})
    if "text" not in X:
        raise ValueError(f"X needs the column 'text', but has {list(X.columns)}.")
    texts = X["text"].astype(object).where(X["text"].notna(), "").tolist()
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"Each line must be text, but row {row} is {type(text).__name__}.")
    names = X.get("addressee_name", X.get("addressee", [""] * len(X)))
    return texts, [name if isinstance(name, str) else "" for name in names]
