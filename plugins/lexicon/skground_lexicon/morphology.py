"""Learn prefix and suffix rules from word vectors, and use them for rare and unseen words."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from skground.base import BaseRefiner
from skground.checks import check_count, check_number
from skground.utils import pack_words, progress_bar
from skground_lexicon._affixes import KINDS, Candidate, propose_rules, rule_name
from skground_lexicon._derivation import COMPOUND, Deriver, unit
from skground_lexicon._directions import Direction, DirectionFinder
from skground_lexicon._vocabulary import HasVocabulary

_Found = list[tuple[Candidate, list[Direction]]]
_EDGE_RANK = 30  # The paper's stricter limit for a pair to enter the graph.
_N_TELLING_RULES, _N_WORDS_TO_SPLIT = 5, 1000


@dataclass(eq=False, repr=False, kw_only=True)
class Morphology(HasVocabulary, BaseRefiner):
    """Learn affix rules from the vectors, and give vectors to rare and unseen words.

    A rule such as ``-y → -ies`` is kept if adding one word pair's offset to other pairs' bases
    ranks their derived words near the top. The pairs so explained form a graph, in which each
    word points to at most one more frequent form. Nothing here is particular to a language.

    ``transform`` fills a row of NaN by undoing rules until it reaches fitted words, and adding the
    rules' offsets to their vectors. If no single rule does so, it also tries the word as a compound
    of fitted ones. It moves a rare fitted word towards what the graph predicts for it. Other rows
    are unchanged, and no row depends on the others.

    Parameters
    ----------
    counts : mapping or Series, optional
        Each word's frequency; a word left out is rarest. By default the rows are taken to be in
        order of falling frequency, as in GloVe, word2vec and fastText files.
    n_frequent : int, default=30_000
        Words after this many, in order of frequency, are rare.
    rare_weight : float, default=0.5
        The prediction's share in a rare word's direction: 0 keeps it, 1 replaces it.
    max_steps : int, default=2
        The most rules, up to 3, that may lead from a fitted word to an unseen one.
    max_parts : int, default=3
        The most words, up to 5, that an unseen compound may be made of. With 1, none is split.
    max_affix : int, default=6
        The longest affix, in characters.
    min_stem : int, default=3
        The shortest stem. Lower it for scripts with a character for each syllable.
    min_pairs : int, default=10
        The fewest pairs that a direction must explain.
    min_hit_rate : float, default=0.1
        The least share of its pairs that a rule's directions must explain.
    max_rank : int, default=100
        A pair is explained if its derived word ranks this high, and in the top 1% of the words.
    min_cosine : float, default=0.5
        Its cosine with the prediction must also be this large.
    verbose : bool or "auto", default="auto"
        Whether to show progress; ``"auto"`` shows it on a terminal.

    Attributes
    ----------
    words_, vectors_ : ndarray
        The fitted words that have a vector, the most frequent first, and their vectors.
    parents_, parent_rules_ : ndarray of shape (n_words,)
        The graph: each word's base and the rule that derives it from there, or -1.
    rare_are_noisy_ : bool
        Whether rare words lie further from their bases than frequent ones do. If not, as in vectors
        that were built from parts of words, they are left as they are.
    has_compounds_ : bool
        Whether the fitted words that can be cut into others mostly reach ``min_cosine`` with what
        those predict. If not, such cuts are chance, and no unseen word is split.
    affixes_ : list of (kind, old, new)
        The rules. :meth:`rules` gives them as a table.
    offsets_, centres_ : ndarray of shape (n_directions, n_features)
        The mean offset and mean base of each direction's pairs, on unit-length vectors.

    References
    ----------
    Soricut and Och (2015). Unsupervised morphology induction using word embeddings. NAACL.
    """

    counts: Mapping[str, float] | pd.Series | None = None
    n_frequent: int = 30_000
    rare_weight: float = 0.5
    max_steps: int = 2
    max_parts: int = 3
    max_affix: int = 6
    min_stem: int = 3
    min_pairs: int = 10
    min_hit_rate: float = 0.1
    max_rank: int = 100
    min_cosine: float = 0.5
    verbose: bool | str = "auto"

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn the rules and the graph from a table with one row a word. ``y`` is ignored."""
        self._check_parameters()
        X = self._by_frequency(X[(X.abs() > 0).any(axis=1)])
        self.packed_words_ = pack_words(X.index)
        self.vectors_ = np.array(X, order="C")
        finder = DirectionFinder(self.vectors_, self.max_rank, self.min_cosine, self.min_pairs)
        limits = self.max_affix, self.min_stem, self.min_pairs
        proposed = (rule for kind in KINDS for rule in propose_rules(self.words_, kind, *limits))
        found = [
            (rule, directions)
            for rule in progress_bar(self.verbose, "Testing rules", " rules", proposed)
            if (directions := finder.find(rule, self.min_hit_rate * len(rule.bases)))
        ]
        if not found:
            warnings.warn(
                f"Found no affix rule among {len(X)} words, so no vector will change. Morphology "
                "needs a vocabulary of thousands: apply it to the text vectors, before a fusion.",
                stacklevel=2,
            )
        found.sort(key=lambda rule: -sum(len(direction.pairs) for direction in rule[1]))
        self._keep_rules(found, finder.vectors)
        self._keep_graph(found)
        self.rare_are_noisy_ = _are_noisier(found, finder.vectors, self.n_frequent)
        self.has_compounds_ = self._are_compounds_predictable(finder.vectors)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Refine rare words and fill rows of NaN. A word that no rule reaches stays NaN."""
        deriver, vectors = self._deriver(), np.array(X, order="C")
        absent = np.isnan(vectors[:, 0]).tolist()
        for row, word in enumerate(map(str, X.index.tolist())):
            position = deriver.position.get(word)
            if position is None:
                if absent[row] and (analyses := deriver.explain(word)):
                    vectors[row] = deriver.vector(analyses)
                continue
            if absent[row]:
                vectors[row] = self.vectors_[position]
            is_rare = self.rare_are_noisy_ and position >= self.n_frequent
            if self.rare_weight and is_rare and self.parents_[position] >= 0:
                own = vectors[row]
                predicted = deriver.vector([deriver.follow_graph(position, self.n_frequent)])
                mixed = self.rare_weight * unit(predicted) + (1 - self.rare_weight) * unit(own)
                vectors[row] = np.linalg.norm(own) * unit(mixed)
        return pd.DataFrame(vectors, X.index, X.columns, copy=False)

    def rules(self) -> pd.DataFrame:
        """The rules, indexed by name, with those that explain the most pairs first.

        Returns
        -------
        DataFrame
            ``kind``, the affixes ``old`` and ``new``, the ``pairs`` that fit by spelling, the
            ``hits`` among them that the vectors bear out, the number of ``directions``, and as
            an ``example`` the pair that gave the first direction.
        """
        check_is_fitted(self)
        names = pd.Index([rule_name(*rule) for rule in self.affixes_], name="rule")
        firsts = self.direction_starts_[:-1]
        prototypes = self.prototypes_[firsts]
        examples = self.words_[prototypes]
        return pd.DataFrame(self.affixes_, names, ["kind", "old", "new"]).assign(
            pairs=self.n_pairs_,
            hits=self.n_hits_,
            directions=np.diff(self.direction_starts_),
            example=[" → ".join(pair) for pair in examples],
        )

    def analyse(self, word: str) -> pd.DataFrame:
        """Explain how a word derives from more frequent ones.

        Returns
        -------
        DataFrame
            One row an analysis, the best first: its ``base``, the ``forms`` from there to the
            word, the ``rules`` between them, and its ``weight`` in the word's vector. A fitted
            word has one row, its path in the graph. A word that no rule reaches has none.
        """
        check_is_fitted(self)
        if not isinstance(word, str):
            raise TypeError(f"analyse takes one word, got {type(word).__name__}.")
        deriver = self._deriver()
        if word in deriver.position:
            analyses = [deriver.follow_graph(deriver.position[word], 0)]
        else:
            analyses = deriver.explain(word)
        total = sum(analysis.weight for analysis in analyses)
        names = dict(enumerate(rule_name(*rule) for rule in self.affixes_)) | {COMPOUND: "compound"}
        rows = [
            (forms[0], list(forms), [names[rule] for rule in rules], weight / total)
            for forms, rules, weight in analyses
        ]
        return pd.DataFrame(rows, columns=["base", "forms", "rules", "weight"])

    def _are_compounds_predictable(self, vectors: np.ndarray) -> bool:
        """Whether the fitted words that can be split are usually near what their parts predict."""
        deriver = self._deriver(self.max_parts)
        rows = np.random.default_rng(0).permutation(len(vectors))[:_N_WORDS_TO_SPLIT]
        splits = ((row, deriver.split(deriver.words[row])) for row in rows)
        cosines = [unit(deriver.vector(parts)) @ vectors[row] for row, parts in splits if parts]
        return len(cosines) >= self.min_pairs and bool(np.median(cosines) >= self.min_cosine)

    def _deriver(self, max_parts: int | None = None) -> Deriver:
        max_parts = max_parts or (self.max_parts if self.has_compounds_ else 1)
        graph = self.words_.tolist(), self.vectors_, self.parents_, self.parent_rules_
        rules = self.affixes_, self.n_hits_ / self.n_pairs_
        directions = self.direction_starts_, self.centres_, self.offsets_
        limits = self.max_steps, self.max_affix, self.min_stem, max_parts
        return Deriver(*graph, *rules, *directions, *limits)

    def _check_parameters(self) -> None:
        check_count("n_frequent", self.n_frequent, 0)
        check_count("max_steps", self.max_steps, 1, 3)
        check_count("max_parts", self.max_parts, 1, 5)
        check_count("min_pairs", self.min_pairs, 2)
        for name in ("max_affix", "min_stem", "max_rank"):
            check_count(name, getattr(self, name))
        for name in ("rare_weight", "min_hit_rate", "min_cosine"):
            check_number(name, getattr(self, name), 0, 1)

    def _by_frequency(self, X: pd.DataFrame) -> pd.DataFrame:
        if self.counts is None:
            return X
        if not isinstance(self.counts, Mapping | pd.Series):
            raise TypeError(f"counts must map words to numbers, got {type(self.counts).__name__}.")
        counts = pd.Series(self.counts, dtype=float).groupby(level=0).sum().reindex(X.index)
        if counts.isna().all():
            raise ValueError("counts has none of the table's words.")
        return X.iloc[np.argsort(-counts.to_numpy(), kind="stable")]

    def _keep_rules(self, found: _Found, vectors: np.ndarray) -> None:
        self.affixes_ = [(rule.kind, rule.old, rule.new) for rule, _ in found]
        self.n_pairs_ = np.array([len(rule.bases) for rule, _ in found], dtype=int)
        self.n_hits_ = np.array([sum(len(d.pairs) for d in ds) for _, ds in found], dtype=int)
        self.direction_starts_ = np.cumsum([0] + [len(directions) for _, directions in found])
        flat = [(rule, direction) for rule, directions in found for direction in directions]
        self.prototypes_ = np.empty((len(flat), 2), dtype=int)
        self.offsets_ = np.empty((len(flat), vectors.shape[1]), vectors.dtype)
        self.centres_ = np.empty_like(self.offsets_)
        for i, (rule, (prototype, pairs, _, _)) in enumerate(flat):
            centre = vectors[rule.bases[pairs]].mean(axis=0)
            self.prototypes_[i] = rule.bases[prototype], rule.derived[prototype]
            self.offsets_[i] = vectors[rule.derived[pairs]].mean(axis=0) - centre
            self.centres_[i] = unit(centre)

    def _keep_graph(self, found: _Found) -> None:
        """Give each word its best edge. A base precedes its derived word, so no cycle arises."""
        edges = [
            (rank, -cosine, rule.derived[pair], rule.bases[pair], number)
            for number, (rule, directions) in enumerate(found)
            for _, pairs, ranks, cosines in directions
            for pair, rank, cosine in zip(pairs, ranks, cosines, strict=True)
            if rank <= _EDGE_RANK
        ]
        self.parents_ = np.full(len(self.vectors_), -1)
        self.parent_rules_ = np.full(len(self.vectors_), -1)
        for _, _, word, base, number in sorted(edges, reverse=True):
            self.parents_[word], self.parent_rules_[word] = base, number


def _are_noisier(found: _Found, vectors: np.ndarray, n_frequent: int) -> bool:
    """Whether, under the commonest rules, the rare derived words are the less like their bases."""
    gaps = []
    for rule, _ in found[:_N_TELLING_RULES]:
        bases, derived = vectors[rule.bases], vectors[rule.derived]
        cosines = np.vecdot(bases, derived)
        if 0 < (is_rare := rule.derived >= n_frequent).sum() < len(is_rare):
            gaps.append(cosines[~is_rare].mean() - cosines[is_rare].mean())
    return not gaps or bool(np.mean(gaps) > 0)
