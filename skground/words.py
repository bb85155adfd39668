"""Match words against a table's index, across sense tags and letter case."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from skground.utils._messages import quote_words

__all__ = [
    "as_table",
    "could_match",
    "find_words",
    "fold_spelling",
    "lookup",
    "plain_form",
    "respell",
]

_TAGGED = re.compile(r"(.+)[_ ]\([^()]+\)", re.DOTALL)
_MIN_WORDS_FOR_A_STYLE = 3
_MOST_NAMED = 100


class UnknownWordsWarning(UserWarning):
    """Some words have no vector, so their rows are NaN."""


def as_table(vectors: Any) -> Any:
    """gensim's ``KeyedVectors``, or a table of polars or Arrow, in pandas; anything else as is."""
    if hasattr(type(vectors), "to_pandas"):
        return vectors.to_pandas()
    if not hasattr(type(vectors), "get_normed_vectors"):
        return vectors
    return pd.DataFrame(vectors.vectors, pd.Index(vectors.index_to_key, name="word"), copy=False)


def plain_form(word: str) -> str:
    """Remove a word's sense tag, if it has one.

    Examples
    --------
    >>> plain_form("bat_(animal)")
    'bat'
    """
    tagged = word.endswith(")") and _TAGGED.fullmatch(word)
    return tagged[1] if tagged else word


def find_words(index: Iterable[Any], words: Iterable[Any], *, exact: bool = False) -> np.ndarray:
    """Find each word's position in an index. The first rule that applies wins.

    1. The same spelling, so ``Apple`` and ``apple`` stay apart where the index has both.
    2. The same but for letter case, spaces for underscores or Unicode composition. Among several
       such entries, the lower-case one wins, and then the first.
    3. A tagged word, ``bat_(animal)``, takes ``bat`` if the index has no senses of ``bat``.
    4. An untagged word takes the index's only sense of it, unless ``words`` names a sense of it
       too. With several senses in the index, it is ambiguous and stays unknown.

    Capitals may be a mere style, as in a list of folders or headings. So if three words or more
    all have capitals, and the index has most of them first or only in lower case, each is looked
    up in lower case. ``Owl, Cat, Bus`` are then no names, but ``Turkey, France, Peru`` still are.

    Parameters
    ----------
    index : Index or sequence
        The known words, the most frequent first. A repeated one is found at its first position.
    words : sequence
        The words to find. Labels that are not strings match by rule 1 only.
    exact : bool, default=False
        Use rule 1 only.

    Returns
    -------
    ndarray of int, of shape (n_words,)
        Positions in ``index``, with -1 for unknown words.

    Examples
    --------
    >>> find_words(["Apple", "apple", "bat"], ["Apple", "APPLE", "bat_(animal)", "owl"])
    array([ 0,  1,  2, -1])
    """
    known = _as_index(index)
    codes, distinct = _as_index(words).factorize()
    if known.is_unique:
        positions = known.get_indexer(distinct)
    else:
        firsts = np.flatnonzero(~known.duplicated())
        positions = np.append(firsts, -1)[known[firsts].get_indexer(distinct)]
    if not exact and (positions >= 0).any() and (lowered := _without_style(known, distinct)):
        return np.append(find_words(known, lowered), -1)[codes]
    unknown = np.flatnonzero(positions < 0)
    if len(unknown) and not exact:
        positions[unknown] = _find_loosely(known, distinct[unknown].tolist(), distinct.tolist())
    return np.append(positions, -1)[codes]  # A missing word has the code -1.


def respell(index: pd.Index, words: pd.Index) -> pd.Index:
    """Spell words as the index does, so that ``Owl`` and its entry ``owl`` are one word.

    Words that share an entry but are told apart, as ``Turkey`` and ``turkey`` or two senses of
    ``bat`` are, keep their own spellings. So do unknown words.

    Examples
    --------
    >>> list(respell(pd.Index(["owl", "turkey"]), pd.Index(["Owl", "Turkey", "turkey", "Moa"])))
    ['owl', 'Turkey', 'turkey', 'Moa']
    """
    codes, distinct = words.factorize()
    positions = find_words(index, distinct)
    found = np.flatnonzero(positions >= 0)
    given, entries = distinct[found].tolist(), index[positions[found]].tolist()
    if given == entries:
        return words
    spellings, claims = distinct.tolist(), defaultdict(set)
    for word, entry in zip(given, entries, strict=True):
        if isinstance(word, str) and not _is_sense_of(word, entry):
            claims[entry].add(_fold_form(word))
    for at, word, entry in zip(found, given, entries, strict=True):
        if len(claims[entry]) == 1 and not _is_sense_of(word, entry):
            spellings[at] = entry
    return pd.Index(spellings, name=words.name, tupleize_cols=False)[codes]


def other_words(index: pd.Index, words: pd.Index) -> np.ndarray:
    """For each entry of the index, whether it is none of ``words``, in any spelling."""
    distinct = words.unique()
    positions = find_words(index, distinct)
    found = positions >= 0
    pairs = zip(distinct[found].tolist(), index[positions[found]].tolist(), strict=True)
    is_other = np.ones(len(index), dtype=bool)
    is_other[positions[found][[not _is_sense_of(*pair) for pair in pairs]]] = False
    return is_other


def lookup(
    vectors: pd.DataFrame, words: Iterable[Any], *, exact: bool = False, warn: bool = False
) -> pd.DataFrame:
    """Take each word's vector, matching words as :func:`find_words` does.

    Parameters
    ----------
    vectors : DataFrame
        One row a word.
    words : sequence
    exact : bool, default=False
        Match only the same spelling.
    warn : bool, default=False
        Name the words that have no vector in a :class:`skground.base.UnknownWordsWarning`.

    Returns
    -------
    DataFrame
        Indexed by ``words`` as given. An unknown word's row is all NaN.
    """
    vectors, asked = as_table(vectors), _as_index(words)
    positions = find_words(vectors.index, asked, exact=exact)
    rows = vectors.reset_index(drop=True).reindex(positions)
    if warn and len(unknown := asked[rows.isna().all(axis=1).to_numpy()].unique()):
        message = (
            f"{len(unknown):,} of the {asked.nunique():,} words have no vector, so their rows are "
            f"empty: {quote_words(unknown, most=_MOST_NAMED)}."
        )
        warnings.warn(message, UnknownWordsWarning, stacklevel=3)
    return rows.set_axis(asked.rename(vectors.index.name))


def could_match(words: Iterable[str]) -> Callable[[str], bool]:
    """A test that passes any spelling or sense of ``words``, to skip the rest of a large file."""
    stems = {plain_form(fold_spelling(word)) for word in words}
    return lambda word: plain_form(fold_spelling(word)) in stems


def distinct_words(words: Iterable[Any]) -> pd.Index:
    """Each word once, in order."""
    return _as_index(words).unique()


def _as_index(words: Iterable[Any]) -> pd.Index:
    if isinstance(words, str):
        raise TypeError(f"Expected a sequence of words, got the one string {words!r}.")
    if isinstance(words, pd.Index):
        return words
    return pd.Index(words if isinstance(words, pd.Series | np.ndarray) else list(words))


def fold_spelling(word: str) -> str:
    """The form under which spellings of a word match loosely."""
    return _fold_form(word.lower())


def _fold_form(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace(" ", "_")


def _is_sense_of(word: Any, entry: Any) -> bool:
    """Whether the word only borrows the entry, as ``bat_(animal)`` does ``bat``."""
    return word != entry and plain_form(word) != word and plain_form(entry) == entry


def _without_style(index: pd.Index, words: pd.Index) -> list[str] | None:
    """The words in lower case, if their capitals are a style and say nothing."""
    if len(words) < _MIN_WORDS_FOR_A_STYLE or not all(
        isinstance(word, str) and not word.islower() for word in words
    ):
        return None
    lowered = [word.lower() for word in words.tolist()]
    if len(set(lowered)) < len(lowered):
        return None
    given, lower = (find_words(index, each, exact=True) for each in (words, lowered))
    if not (has_both := (given >= 0) & (lower >= 0) & (given != lower)).any():
        return None
    votes = np.sign(np.where(given < 0, len(index), given) - np.where(lower < 0, len(index), lower))
    if index.is_monotonic_increasing:  # Alphabetical order says nothing of frequency.
        votes[has_both] = 0
        if not votes.any():
            word = words[has_both.argmax()]
            raise ValueError(
                f"All these words have capitals, and the table has both {word!r} and "
                f"{word.lower()!r}. Write the words that are no names in lower case, or leave one "
                "of the two spellings out of the table."
            )
    return lowered if votes.sum() > 0 else None


def _find_loosely(index: pd.Index, unknown: list[Any], asked: list[Any]) -> list[int]:
    stems = {plain_form(fold_spelling(word)) for word in unknown if isinstance(word, str)}
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    senses: dict[str, set[str]] = defaultdict(set)
    for position, entry in enumerate(index.tolist()):
        if isinstance(entry, str) and (stem := plain_form(key := fold_spelling(entry))) in stems:
            spellings[key].setdefault(entry, position)
            if key != stem:
                senses[stem].add(key)
    # Who asks for both "mink" and "mink_(coat)" does not mean the coat by "mink".
    tagged = (word for word in asked if isinstance(word, str) and plain_form(word) != word)
    told_apart = {plain_form(fold_spelling(word)) for word in tagged}

    def respelled(word: str) -> int:
        options = spellings.get(fold_spelling(word), {})
        return options.get(word, options.get(word.lower(), min(options.values(), default=-1)))

    def find(word: str) -> int:
        key = fold_spelling(word)
        stem = plain_form(key)
        if key in spellings:
            return respelled(word)
        if key != stem:
            return -1 if senses[stem] else respelled(plain_form(word))
        if len(senses[stem]) == 1 and stem not in told_apart:
            return respelled(*senses[stem])
        return -1

    return [find(word) if isinstance(word, str) else -1 for word in unknown]
