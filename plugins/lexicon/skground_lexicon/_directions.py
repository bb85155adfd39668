"""Test a proposed rule against the vectors, and pick its directions."""

from typing import NamedTuple

import numpy as np

from skground.graph import nearest_neighbours, unit_rows
from skground.utils import slices
from skground_lexicon._affixes import PROPOSING_WORDS, Candidate

_MAX_RIVALS = 20_000  # Ranks in a larger vocabulary are scaled up from an even sample of it.
_MAX_PROTOTYPES = 1_000
_BLOCK = 256


class Direction(NamedTuple):
    """The pair whose offset is the direction, and the pairs that it explains."""

    prototype: int
    pairs: np.ndarray
    ranks: np.ndarray
    cosines: np.ndarray


class DirectionFinder:
    """Find the offsets ``d`` for which ``base + d`` ranks a rule's derived word near the top."""

    def __init__(
        self, vectors: np.ndarray, max_rank: int, min_cosine: float, min_pairs: int
    ) -> None:
        self.vectors = unit_rows(vectors)
        self.min_cosine = min_cosine
        self.min_pairs = min_pairs
        # In a small vocabulary, any word would be near the top by chance.
        self.max_rank = min(max_rank, max(1, len(vectors) // 100))
        self.stride = max(1, -(-len(vectors) // _MAX_RIVALS))
        self.rivals = np.ascontiguousarray(self.vectors[:: self.stride])
        depth = self.max_rank // self.stride + 2
        radii = nearest_neighbours(self.vectors, self.rivals, depth)[1].min(axis=1, initial=1)
        self.radii = np.maximum(radii, min_cosine)

    def find(self, rule: Candidate, min_hits: float) -> list[Direction]:
        """Pick offsets greedily, each to explain the most pairs that are still unexplained.

        Returns nothing unless they explain ``min_hits`` pairs in all.
        """
        bases, derived = self.vectors[rule.bases], self.vectors[rule.derived]
        n_prototypes = min(_MAX_PROTOTYPES, rule.derived.searchsorted(PROPOSING_WORDS))
        offsets = derived[:n_prototypes] - bases[:n_prototypes]
        hits = self._likely_hits(bases, derived, offsets, self.radii[rule.derived])
        counts = hits.sum(axis=0)
        if counts.max() < self.min_pairs or hits.any(axis=1).sum() < min_hits:
            return []
        unexplained = np.ones(len(bases), dtype=bool)
        directions = []
        while counts.max() >= self.min_pairs:
            best = int(counts.argmax())
            pairs = np.flatnonzero(hits[:, best] & unexplained)
            shifts = np.tile(offsets[best], (len(pairs), 1))
            if unexplained[best]:  # The prototype is judged by the others' mean offset.
                shifts = np.vstack([shifts, (derived[pairs] - bases[pairs]).mean(axis=0)])
                pairs = np.append(pairs, best)
            ranks, cosines = self._rank(rule.bases[pairs], rule.derived[pairs], shifts)
            near = (ranks <= self.max_rank) & (cosines >= self.min_cosine)
            if near.sum() >= self.min_pairs:
                directions.append(Direction(best, pairs[near], ranks[near], cosines[near]))
                pairs = pairs[near]
            unexplained[pairs] = False
            counts -= hits[pairs].sum(axis=0)
            counts[best] = 0
        return directions if sum(len(found.pairs) for found in directions) >= min_hits else []

    @staticmethod
    def _likely_hits(
        bases: np.ndarray, derived: np.ndarray, offsets: np.ndarray, radii: np.ndarray
    ) -> np.ndarray:
        """For each pair and offset, whether ``base + offset`` is among the derived word's nearest.

        Ranking the vocabulary for each of these would take days. This test needs two small
        products, and only the offsets that it favours are ranked.
        """
        dots = derived @ offsets.T + np.einsum("ij,ij->i", bases, derived)[:, None]
        squares = 1 + 2 * bases @ offsets.T + np.einsum("ij,ij->i", offsets, offsets)
        hits = dots > radii[:, None] * np.sqrt(np.maximum(squares, 0))
        hits[np.diag_indices(len(offsets))] = False  # A pair is no evidence for its own offset.
        return hits

    def _rank(
        self, bases: np.ndarray, derived: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each derived word's rank and cosine from ``base + offset``, leaving the base out."""
        queries = unit_rows(self.vectors[bases] + offsets)
        cosines = np.einsum("ij,ij->i", queries, self.vectors[derived])
        ahead = np.empty(len(queries), dtype=np.int64)
        for block in slices(len(queries), _BLOCK):
            nearer = queries[block] @ self.rivals.T > cosines[block, None]
            for words in (bases[block], derived[block]):
                sampled = np.flatnonzero(words % self.stride == 0)
                nearer[sampled, words[sampled] // self.stride] = False
            ahead[block] = list(map(np.count_nonzero, nearer))
        return 1 + ahead * self.stride, cosines
