"""Textual attributes of nouns, after the Strudel model."""

import os
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse

from skground.base import quote_words
from skground.checks import check_count, check_number
from skground_text._association import log_likelihood_ratio
from skground_text._counting import Kind, Lexicon
from skground_text._from_corpus import CorpusExtractor
from skground_text._patterns import attribute_name, count_patterns


@dataclass(eq=False, repr=False)
class Strudel(CorpusExtractor):
    """Describe nouns by the words that patterns link them to.

    These are the textual attributes of Silberer and Lapata (2014), after Baroni, Murphy, Barbu and
    Poesio (2010). An attribute is a noun, verb or adjective, such as ``cage:n`` or ``chirp:v``. A
    pair counts once for each *distinct* pattern that links it, so a set phrase counts once however
    often it occurs. Its score is the log-likelihood ratio of its 2 × 2 table of such counts,

    .. math:: G^2 = 2 \\sum_{ij} O_{ij} \\ln (O_{ij} / E_{ij}),

    or 0 if the pair is rarer than chance. The best attributes of the words given to ``fit`` become
    the columns, and their largest score becomes 1. Any other noun of the corpus has a row too.

    Parameters
    ----------
    corpus : path, sequence of paths or sequence of str
        Files of CoNLL-U or plain UTF-8 text, gzipped or not, or else the sentences themselves.
    n_attributes : int, default=10
        How many of each word's best attributes become columns.
    max_length : int, default=6
        The most tokens between a noun and its attribute, up to 20.
    power : float, default=1.0
        Raise the scores to this power. 0.5 keeps a few large scores from ruling a row, which
        helps if the rows are centred later.
    tagger : str or path, default="en_core_web_sm"
        The spaCy model for plain text, by name or folder. CoNLL-U needs none.
    cache : bool or path, default=True
        Where tagged text is kept: the user's cache, a folder, or nowhere.
    n_jobs : int, optional
        Processes that tag; -1 is one for each core.
    verbose : bool or "auto", default="auto"
        Whether to show progress; ``"auto"`` shows it on a terminal.

    Attributes
    ----------
    best_attributes_ : dict of list of str
        For each known word given to ``fit``, its best attributes, in order.
    unknown_words_ : list of str
        The words given to ``fit`` that have no attributes.
    n_tokens_ : int
        The length of the corpus.
    """

    corpus: str | os.PathLike[str] | Collection[str | os.PathLike[str]] | None = None
    _: KW_ONLY
    n_attributes: int = 10
    max_length: int = 6
    power: float = 1.0
    tagger: str | os.PathLike[str] = "en_core_web_sm"
    cache: bool | str | os.PathLike[str] = True
    n_jobs: int | None = None
    verbose: bool | str = "auto"

    def _fit(self, words: list[str]) -> None:
        check_count("n_attributes", self.n_attributes)
        check_count("max_length", self.max_length, minimum=0, maximum=20)
        check_number("power", self.power, high=2)
        check_number("power", self.power, strict=True)
        lexicon = Lexicon()
        counts = count_patterns(self._read(lexicon), lexicon, self.max_length)
        if not lexicon.frequencies([Kind.NOUN]).any():
            raise ValueError(
                "The corpus has no token tagged NOUN. Strudel needs universal parts of speech: "
                "from the fourth column of CoNLL-U, or from a tagger."
            )
        scores = log_likelihood_ratio(counts)
        rows = self._locate(lexicon, scores, words)
        lemmas = list(lexicon.words)
        best = {row: self._best(scores, row, lemmas) for row in set(rows) if row >= 0}
        if not best:
            raise ValueError(
                f"No word has attributes as a noun of the corpus: {quote_words(words)}."
            )
        columns = {name: column for found in best.values() for name, column in found.items()}
        names = sorted(columns)
        scores = scores[:, [columns[name] for name in names]].power(self.power)
        self._keep(_scaled(scores, list(best)), names, words)
        self.best_attributes_ = {
            word: list(best[row]) for word, row in zip(words, rows, strict=True) if row >= 0
        }

    def _best(self, scores: sparse.csr_array, row: int, lemmas: list[str]) -> dict[str, int]:
        """The names and columns of a row's best attributes. Ties go by the alphabet."""
        cells = slice(*scores.indptr[row : row + 2])
        values, columns = scores.data[cells], scores.indices[cells]
        good = values >= np.sort(values)[-self.n_attributes :][0]
        names = [attribute_name(column, lemmas) for column in columns[good].tolist()]
        ranked = sorted(zip(-values[good], names, columns[good], strict=True))
        return {name: column for _, name, column in ranked[: self.n_attributes]}


def _scaled(scores: sparse.csr_array, fitted_rows: list[int]) -> sparse.csr_array:
    """Divide by the fitted words' largest score. Another word above that shrinks to reach 1."""
    peaks = scores.max(axis=1).toarray()
    scores.data /= np.repeat(peaks.clip(min=peaks[fitted_rows].max()), np.diff(scores.indptr))
    return scores
