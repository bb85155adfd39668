"""Word vectors from counts of the words nearby."""

import os
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from skground.checks import check_choice, check_count
from skground_text._association import mutual_information
from skground_text._counting import ID_BITS, Kind, Lexicon, Tally, Text, to_matrix
from skground_text._from_corpus import CorpusExtractor

_CONTENT = [Kind.NOUN, Kind.VERB, Kind.ADJECTIVE, Kind.NAME, Kind.UNTAGGED]


@dataclass(eq=False, repr=False)
class Cooccurrence(CorpusExtractor):
    """Describe words by the lemmas within a window.

    Only nouns, names, verbs and adjectives count, and only they fill the window, which stays
    inside the sentence. With :math:`n` for counts of pairs,

    .. math:: PPMI(w, c) = \\max(0, \\log_2 \\frac{n(w, c) \\, n}{n(w) \\, n(c)}),

    and local mutual information (LMI) is :math:`n(w, c)` times
    that. The columns do not depend on the words given to ``fit``.

    Parameters
    ----------
    corpus : path, sequence of paths or sequence of str
        Files of CoNLL-U or plain UTF-8 text, gzipped or not, or else the sentences themselves.
    window : int, default=10
        How many words on each side are a word's context, up to 50.
    weighting : {"lmi", "ppmi", "count"}, default="lmi"
    n_contexts : int, default=5000
        The most frequent lemmas, which become the columns in that order.
    tagger : str, path or None, default="en_core_web_sm"
        The spaCy model for plain text, by name or folder. With None, which needs no spaCy, every
        word counts, in lower case and not lemmatised, but English stop words are not columns.
    cache : bool or path, default=True
        Where tagged text is kept: the user's cache, a folder, or nowhere.
    n_jobs : int, optional
        Processes that tag; -1 is one for each core.
    verbose : bool or "auto", default="auto"
        Whether to show progress; ``"auto"`` shows it on a terminal.

    Attributes
    ----------
    unknown_words_ : list of str
        The words given to ``fit`` that have no vector.
    n_tokens_ : int
        The length of the corpus.

    Examples
    --------
    >>> counts = Cooccurrence(["owls hunt", "owls hunt mice"], weighting="count", tagger=None)
    >>> counts.fit_transform(["owls"]).toarray()
    array([[2., 0., 1.]], dtype=float32)
    >>> counts.get_feature_names_out().tolist()
    ['hunt', 'owls', 'mice']
    """

    corpus: str | os.PathLike[str] | Collection[str | os.PathLike[str]] | None = None
    _: KW_ONLY
    window: int = 10
    weighting: str = "lmi"
    n_contexts: int = 5000
    tagger: str | os.PathLike[str] | None = "en_core_web_sm"
    cache: bool | str | os.PathLike[str] = True
    n_jobs: int | None = None
    verbose: bool | str = "auto"

    def _fit(self, words: list[str]) -> None:
        check_count("window", self.window, maximum=50)
        check_count("n_contexts", self.n_contexts)
        check_choice("weighting", self.weighting, ("lmi", "ppmi", "count"))
        lexicon, tally = Lexicon(), Tally()
        for text in self._read(lexicon):
            for keys in _neighbours(text, self.window):
                tally.add(keys)
        lemmas = list(lexicon.words)
        scores = to_matrix(*tally.result(), (len(lemmas), len(lemmas)), ID_BITS)
        del tally
        scores = scores + scores.T
        if self.weighting != "count":
            scores = mutual_information(scores, local=self.weighting == "lmi")
        frequencies = lexicon.frequencies(_CONTENT).tolist()
        ranked = sorted(np.flatnonzero(frequencies), key=lambda at: (-frequencies[at], lemmas[at]))
        if self.tagger is None:
            ranked = [at for at in ranked if lemmas[at] not in ENGLISH_STOP_WORDS]
        columns = ranked[: self.n_contexts]
        if not columns:
            raise ValueError("The corpus has no nouns, names, verbs or adjectives.")
        self._locate(lexicon, scores, words)
        self._keep(scores[:, columns], [lemmas[column] for column in columns], words)


def _neighbours(text: Text, window: int) -> Iterator[np.ndarray]:
    """Yield a key for each two words within the window, the lower number first."""
    counts = text.kind <= max(_CONTENT)
    sentence, lemma = np.cumsum(text.kind == Kind.END)[counts], text.lemma[counts]
    for distance in range(1, window + 1):
        together = sentence[:-distance] == sentence[distance:]
        left, right = lemma[:-distance][together], lemma[distance:][together]
        yield np.minimum(left, right) << ID_BITS | np.maximum(left, right)
