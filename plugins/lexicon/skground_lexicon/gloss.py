"""WordNet gloss vectors: a word's meaning from the words that define it."""

from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.extmath import randomized_svd, safe_sparse_dot

from skground.base import BaseWordExtractor
from skground.checks import check_choice, check_count
from skground.graph import unit_rows
from skground_lexicon._wordnet import Folder, all_glosses, find_wordnet, open_wordnet, senses

_RELATIONS = [
    *("hypernyms", "instance_hypernyms", "hyponyms", "attributes", "also_sees", "similar_tos"),
    *("part_meronyms", "substance_meronyms", "member_meronyms"),
    *("part_holonyms", "substance_holonyms", "member_holonyms"),
]
_CONCRETE = ("noun.animal", "noun.artifact", "noun.food", "noun.plant")
_TOKENS = {"token_pattern": "[a-z]{2,}", "binary": True, "dtype": np.float32}


@dataclass(eq=False, repr=False)
class GlossVectors(BaseWordExtractor):
    """Describe English words by their WordNet glosses.

    Each term of the glosses has a vector: the logarithms of its co-occurrence counts in them. A
    sense's vector sums those of the terms in its definition and names, and in those of its direct
    relatives. A word's vector sums its senses', the ``k``-th commonest weighted by ``1 / k²``,
    and has unit length. A tag, as in ``bat_(animal)``, picks the senses that mention it.

    ``fit`` learns from WordNet alone, and ``transform`` needs WordNet too. A word that WordNet
    lacks gets NaN, with a warning. The columns are ``gloss0``, ``gloss1``, ..., or else the terms.

    Parameters
    ----------
    n_components : int or None, default=300
        Keep this many left singular vectors of the terms' table. ``None`` keeps a column for each
        term, about 18,000, as the paper does.
    senses : {"concrete", "all", "first"}, default="concrete"
        ``"concrete"`` uses a word's animal, artifact, food and plant senses if it has any, and
        otherwise all. Nouns rank before verbs, adjectives and adverbs.
    min_count, max_count : int, default=5 and 1000
        The terms are the words in this many glosses, less the stop words.
    wordnet_dir : path, optional
        WordNet's folder. By default, ``WNSEARCHDIR`` or else Debian's ``wordnet-base``.

    Attributes
    ----------
    terms_ : ndarray of str
    term_vectors_ : ndarray or csr_array of shape (n_terms, n_features_out)

    References
    ----------
    Patwardhan and Pedersen (2006). Using WordNet-based context vectors to estimate the semantic
    relatedness of concepts. EACL workshop Making Sense of Sense.
    """

    n_components: int | None = 300
    _: KW_ONLY
    senses: str = "concrete"
    min_count: int = 5
    max_count: int = 1000
    wordnet_dir: Folder = None

    def _fit(self, words: list[str]) -> None:
        check_choice("senses", self.senses, ("concrete", "all", "first"))
        check_count("min_count", self.min_count)
        check_count("max_count", self.max_count, self.min_count)
        if self.n_components is not None:
            check_count("n_components", self.n_components)
        root = find_wordnet(self.wordnet_dir)
        terms, vectors = _term_space(root, self.min_count, self.max_count, self.n_components)
        self.terms_, self.term_vectors_ = terms.copy(), vectors.copy()
        numbered = [f"gloss{i}" for i in range(vectors.shape[1])]
        self.feature_names_ = self.terms_ if self.n_components is None else np.array(numbered)

    def _rows(self, words: list[str]) -> tuple[np.ndarray, list[str]]:
        vectors = unit_rows(
            safe_sparse_dot(self._term_weights(words), self.term_vectors_, dense_output=True)
        )
        unknown = np.flatnonzero(~vectors.any(axis=1))
        vectors[unknown] = np.nan
        return vectors, [words[at] for at in unknown]

    def _term_weights(self, words: list[str]) -> sparse.csr_array:
        reader = open_wordnet(find_wordnet(self.wordnet_dir))
        column_of: dict[Any, int] = {}
        rows, columns, weights = [], [], []
        for row, word in enumerate(words):
            for rank, sense in enumerate(self._senses_of(reader, word), start=1):
                relatives = {other for name in _RELATIONS for other in getattr(sense, name)()}
                for synset in [sense, *sorted(relatives)]:
                    rows.append(row)
                    columns.append(column_of.setdefault(synset, len(column_of)))
                    weights.append(rank**-2)
        texts = [" ".join([synset.definition(), *synset.lemma_names()]) for synset in column_of]
        terms = CountVectorizer(vocabulary=self.terms_.tolist(), **_TOKENS).transform(texts)
        shape = len(words), len(texts)
        return sparse.csr_array((weights, (rows, columns)), shape, dtype=np.float32) @ terms

    def _senses_of(self, reader: Any, word: str) -> list[Any]:
        prefer = _CONCRETE if self.senses == "concrete" else ()
        # WordNet writes many compounds as two words: "bluejay" is "blue_jay".
        compounds = (f"{word[:cut]}_{word[cut:]}" for cut in range(3, min(len(word) - 2, 20)))
        found = senses(reader, word, prefer) or next(
            filter(None, (senses(reader, compound, prefer) for compound in compounds)), []
        )
        return found[:1] if self.senses == "first" else found


@lru_cache(maxsize=1)  # A grid search fits the same space again and again.
def _term_space(
    root: Path, min_count: int, max_count: int, n_components: int | None
) -> tuple[np.ndarray, Any]:
    counter = CountVectorizer(
        stop_words="english", min_df=int(min_count), max_df=int(max_count), **_TOKENS
    )
    glosses = counter.fit_transform(all_glosses(open_wordnet(root)))
    vectors = unit_rows((glosses.T @ glosses).log1p())
    if n_components is not None:
        vectors = unit_rows(randomized_svd(vectors, n_components, n_iter=3, random_state=0)[0])
    return counter.get_feature_names_out().astype(str), vectors
