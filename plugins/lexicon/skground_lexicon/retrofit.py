"""Retrofitting: pull each word towards the words that a lexicon links it to."""

import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from skground.io import read_lexicon
from skground.utils import unpack_words
from skground.words import fold_spelling, plain_form, respell
from skground_lexicon._smoothing import GraphRefiner, link_matrix
from skground_lexicon._wordnet import Folder, wordnet_lexicon

Lexicon = Mapping[str, Collection[str]]


@dataclass(eq=False, repr=False)
class Retrofit(GraphRefiner):
    """Retrofit word vectors to a lexicon.

    Each round sets ``qᵢ = (αᵢ·rᵢ + Σⱼ βᵢⱼ·qⱼ) / (αᵢ + Σⱼ βᵢⱼ)``, where ``rᵢ`` is word ``i``'s
    input vector and ``j`` runs over the words that the lexicon lists for it. A word with no
    vector (a row of NaN) takes its neighbours' mean.

    A fitted word links to fitted words only, so it gets the same vector in any table. A new word
    links to the fitted words and to the other new words in the table given to ``transform``.

    Parameters
    ----------
    lexicon : mapping, path or "wordnet", default="wordnet"
        Each head word's neighbours, or a file of lines ``head neighbour ...``. Links run from
        head to neighbour, and words match as in :func:`skground.words.respell`. A tagged word,
        such as ``bat_(animal)``, that is not a head takes the neighbours of ``bat``.
    alpha : float, default=1.0
        The weight of a word's own vector.
    beta : float, optional
        The weight of each link. By default, 1 over the number of the word's neighbours.
    n_iter : int, default=10
        The number of rounds.
    normalize : bool, default=True
        Scale the input rows to unit length first.
    hypernyms, hyponyms : bool, default=False
        With WordNet, link to these as well as to synonyms.
    wordnet_dir : path, optional
        WordNet's folder. By default, ``WNSEARCHDIR`` or else Debian's ``wordnet-base``.

    Attributes
    ----------
    words_ : ndarray of shape (n_words,)
        The fitted words.
    links_ : csr_array of bool, of shape (n_words, n_words)
        Row ``i`` marks the neighbours of word ``i``.
    anchors_ : ndarray of shape (n_words, n_features)
        The fitted words' vectors before the last round.

    References
    ----------
    Faruqui, Dodge, Jauhar, Dyer, Hovy and Smith (2015). Retrofitting word vectors to semantic
    lexicons. NAACL.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1.0, 0.0], [0.0, 1.0]], ["couch", "sofa"])
    >>> Retrofit({"couch": ["sofa"]}).fit_transform(vectors).loc["couch"].tolist()
    [0.5, 0.5]
    """

    lexicon: Lexicon | str | os.PathLike[str] = "wordnet"
    _: KW_ONLY
    alpha: float = 1.0
    beta: float | None = None
    n_iter: int = 10
    normalize: bool = True
    hypernyms: bool = False
    hyponyms: bool = False
    wordnet_dir: Folder = None

    def _fit_links(self, own: np.ndarray) -> sparse.csr_array:
        words = unpack_words(self.packed_words_)
        links = self._look_up(words, words[:0])
        if not links.nnz:
            warnings.warn(
                f"The lexicon links none of the {len(own)} fitted words to another, so none of "
                "them moves.",
                stacklevel=2,
            )
        return links

    def _new_links(
        self, words: pd.Index, own: np.ndarray, positions: np.ndarray
    ) -> sparse.csr_array:
        return self._look_up(words, unpack_words(self.packed_words_))

    def _look_up(self, words: pd.Index, earlier: pd.Index) -> sparse.csr_array:
        """The links from ``words`` to ``earlier`` followed by ``words``."""
        names = [*earlier.tolist(), *words.tolist()]
        lexicon = self._read(names[len(earlier) :])
        names = _in_spelling_of(lexicon, names)
        heads, known = names[len(earlier) :], pa.array(names, pa.large_string())
        lists = list(map(lexicon.get, heads))
        for row in pc.indices_nonzero(pc.ends_with(known[len(earlier) :], ")")).to_pylist():
            if lists[row] is None:
                lists[row] = lexicon.get(plain_form(heads[row]))
        listed = _as_lists(lists)
        rows = listed.value_parent_indices().to_numpy()
        columns = pc.index_in(listed.flatten(), known).fill_null(-1).to_numpy()
        kept = (columns >= 0) & (columns != rows + len(earlier))
        return link_matrix(rows[kept], columns[kept], (len(words), len(earlier) + len(words)))

    def _read(self, heads: list[str]) -> Lexicon:
        if isinstance(self.lexicon, str) and self.lexicon == "wordnet":
            asked = {"hypernyms": self.hypernyms, "hyponyms": self.hyponyms}
            return wordnet_lexicon(heads, [name for name in asked if asked[name]], self.wordnet_dir)
        if self.hypernyms or self.hyponyms:
            raise ValueError('hypernyms and hyponyms apply only to lexicon="wordnet".')
        if isinstance(self.lexicon, Mapping):
            return self.lexicon
        if isinstance(self.lexicon, str | os.PathLike):
            return read_lexicon(self.lexicon)
        raise TypeError(
            f'lexicon must be a mapping, a path or "wordnet", got {type(self.lexicon).__name__}.'
        )


def _in_spelling_of(lexicon: Lexicon, words: list[str]) -> list[str]:
    spellings = "\n".join([*words, *map(str, lexicon)])
    if spellings == fold_spelling(spellings):  # Both are in lower case, as is usual.
        return words
    neighbours = _as_lists(list(lexicon.values())).flatten().unique().drop_null().to_pylist()
    return respell(pd.Index([*lexicon, *neighbours]).unique(), pd.Index(words)).tolist()


def _as_lists(lists: list[Any]) -> pa.Array:
    kinds = set(map(type, lists)) - {list, tuple, set, type(None)}
    try:
        if any(issubclass(kind, str) for kind in kinds):  # It would be read as its letters.
            raise TypeError("got a string")
        if kinds:
            lists = [None if words is None else list(words) for words in lists]
        return pa.array(lists, pa.list_(pa.large_string()))
    except TypeError as error:
        raise TypeError(f"The lexicon must map each word to a list of words: {error}.") from error
