"""Propose prefix and suffix rules from spelling alone."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

KINDS = ("prefix", "suffix")
_MAX_PAIRS_A_WORD = 500  # English has about 20.
# Chance likenesses grow much faster than the vocabulary, but its rules show in its first words.
PROPOSING_WORDS = 150_000


class Candidate(NamedTuple):
    """Replacing the affix ``old`` by ``new`` turns each of ``bases`` into one of ``derived``."""

    kind: str
    old: str
    new: str
    bases: np.ndarray
    derived: np.ndarray


def splits(word: str, kind: str, max_affix: int, min_stem: int) -> Iterator[tuple[str, str]]:
    """Every way to cut a word into a stem and an affix, which may be empty."""
    for length in range(min(max_affix, len(word) - min_stem) + 1):
        if kind == "prefix":
            yield word[length:], word[:length]
        else:
            yield word[: len(word) - length], word[len(word) - length :]


def join(stem: str, affix: str, kind: str) -> str:
    """Undo :func:`splits`."""
    return affix + stem if kind == "prefix" else stem + affix


def rule_name(kind: str, old: str, new: str) -> str:
    """A rule as people write it: ``-s``, ``un-``, ``-y → -ies`` or ``-ed → ∅``."""
    old, new = (join("-", affix, kind) if affix else "∅" for affix in (old, new))
    return new if old == "∅" else f"{old} → {new}"


def propose_rules(
    words: Collection[str], kind: str, max_affix: int, min_stem: int, min_pairs: int
) -> Iterator[Candidate]:
    """Yield each rule that turns ``min_pairs`` words or more into words later in the list.

    Those must be among the first 150,000 words, but a rule comes with its pairs among all.
    A pair counts under its shortest rule only: ``walk, walked`` supports ``∅ → ed`` and not
    ``k → ked``. Rules come one at a time, so the pairs are never all in memory.
    """
    affixes, table = _stem_table(words, kind, max_affix, min_stem)
    uses = np.bincount(table.indices[table.data <= PROPOSING_WORDS], minlength=len(affixes))
    common = np.flatnonzero(uses >= min_pairs)
    affixes, table = [affixes[i] for i in common], table[:, common]
    sizes = np.diff(table.indptr).astype(np.int64)
    if (n_pairs := (sizes * (sizes - 1) // 2).sum()) > _MAX_PAIRS_A_WORD * len(words):
        raise ValueError(
            f"{n_pairs:,} pairs of words differ only by a {kind}, over the limit of "
            f"{_MAX_PAIRS_A_WORD} for each word. Raise min_stem or min_pairs, or lower max_affix."
        )
    inner_letters = np.array([affix[-1:] if kind == "prefix" else affix[:1] for affix in affixes])
    by_affix = table.tocsc()
    for old, affix in enumerate(affixes):
        span = slice(by_affix.indptr[old], by_affix.indptr[old + 1])
        family = table[by_affix.indices[span]].tocoo()
        bases, derived = by_affix.data[span][family.row] - 1, family.data - 1
        kept = (derived > bases) & (inner_letters[family.col] != inner_letters[old])
        support = np.bincount(family.col[kept & (derived < PROPOSING_WORDS)], minlength=1)
        if support.max() < min_pairs:
            continue
        kept &= np.isin(family.col, np.flatnonzero(support >= min_pairs))
        bases, derived, new = bases[kept], derived[kept], family.col[kept]
        order = np.lexsort((derived, new))
        others, starts = np.unique(new[order], return_index=True)
        for other, pairs in zip(others, np.split(order, starts[1:]), strict=True):
            yield Candidate(kind, affix, affixes[other], bases[pairs], derived[pairs])


def _stem_table(
    words: Collection[str], kind: str, max_affix: int, min_stem: int
) -> tuple[list[str], sparse.csr_array]:
    """The affixes, and a table of stems by affixes that holds each word's position plus 1."""
    stems: dict[str, int] = {}
    affixes: dict[str, int] = {}
    rows, columns, entries = [], [], []
    for position, word in enumerate(words, start=1):
        if any(map(str.isdigit, word)):  # 1985 → 1986 is regular, but it is not morphology.
            continue
        for stem, affix in splits(word, kind, max_affix, min_stem):
            rows.append(stems.setdefault(stem, len(stems)))
            columns.append(affixes.setdefault(affix, len(affixes)))
            entries.append(position)
    shape = (len(stems), len(affixes))
    return list(affixes), sparse.csr_array((entries, (rows, columns)), shape, dtype=np.int64)
