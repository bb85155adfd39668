"""What the extractors that count a corpus share: reading it, and looking up its words."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from skground.base import BaseWordExtractor
from skground.utils import cache_folder, pack_words, progress_bar, unpack_words
from skground.words import find_words, plain_form
from skground_text._blocks import Block
from skground_text._corpus import read_corpus, split_words
from skground_text._counting import Lexicon, Text
from skground_text._tagging import tag

_PLURALS = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")]


class CorpusExtractor(BaseWordExtractor):
    """Keeps a sparse row for each lemma of the corpus, so ``transform`` never reads it again."""

    corpus: Any
    tagger: str | os.PathLike[str] | None
    cache: bool | str | os.PathLike[str]
    n_jobs: int | None
    verbose: bool | str

    def _read(self, lexicon: Lexicon) -> Iterator[Text]:
        if self.corpus is None:
            raise ValueError(f"{type(self).__name__} needs corpus=: a path, paths or sentences.")
        self.n_tokens_ = 0
        with progress_bar(self.verbose, "Counting", " tokens", unit_scale=True) as bar:
            for block in read_corpus(self.corpus, self._tag):
                n_tokens = int(np.count_nonzero(block.text != block.text[-1]))
                self.n_tokens_ += n_tokens
                yield lexicon.read(block)
                bar.update(n_tokens)
        if not self.n_tokens_:
            raise ValueError("The corpus is empty.")

    def _tag(self, lines: Iterable[str]) -> Iterator[Block]:
        if self.tagger is None:
            yield from split_words(lines)
            return
        kept = cache_folder(self.cache, "tagged")
        with nullcontext(kept) if kept else TemporaryDirectory() as folder:
            with progress_bar(self.verbose, "Tagging", " tokens", unit_scale=True) as bar:
                model = os.fspath(self.tagger)
                blocks = tag(lines, model, Path(folder), self.n_jobs, bar)
            yield from blocks

    def _locate(self, lexicon: Lexicon, scores: sparse.csr_array, words: list[str]) -> np.ndarray:
        """Learn the spellings of the lemmas that have scores, and give the words' rows."""
        spellings = lexicon.spellings(np.diff(scores.indptr) > 0)
        self.spellings_ = pack_words(spellings)
        self.spelling_rows_ = np.array(list(spellings.values()), np.intp)
        return self._find(words)

    def _keep(self, scores: sparse.csr_array, names: list[str], words: list[str]) -> None:
        self.scores_ = scores.astype(np.float32)
        self._record_unknown(words, self._rows(words)[1], "the corpus, or not often enough")
        self.feature_names_ = np.array(names)

    def _find(self, words: list[str]) -> np.ndarray:
        known = unpack_words(self.spellings_)
        positions = find_words(known, words)
        for plural, singular in _PLURALS:
            lost = [
                at for at in np.flatnonzero(positions < 0) if plain_form(words[at]).endswith(plural)
            ]
            guesses = [plain_form(words[at]).removesuffix(plural) + singular for at in lost]
            positions[lost] = find_words(known, guesses)
        return np.append(self.spelling_rows_, -1)[positions]

    def _rows(self, words: list[str]) -> tuple[sparse.csr_array, list[str]]:
        rows = self._find(words)
        # A word with nothing in any column is unknown too: a row of zeros has no direction.
        known = (rows >= 0) & (np.diff(self.scores_.indptr)[rows] > 0)
        missing = sparse.csr_array(np.full((1, self.scores_.shape[1]), np.nan, np.float32))
        table = sparse.vstack([self.scores_[rows[known]], missing], format="csr")
        order = np.where(known, np.cumsum(known) - 1, known.sum())
        return table[order], [words[at] for at in np.flatnonzero(~known)]
