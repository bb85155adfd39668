"""Score word vectors on analogies: *a* is to *b* as *c* is to what?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skground.checks import check_count
from skground.evaluation._tables import check_coverage, check_table, present_rows
from skground.graph import unit_rows
from skground.utils import slices
from skground.utils._messages import quote_words
from skground.words import fold_spelling

_WORDS = ["a", "b", "c", "d"]
# The cosines of all the questions' words with this many candidates stay in the cache.
_CANDIDATES_AT_ONCE, _QUESTIONS_AT_ONCE = 2048, 4096


@dataclass(frozen=True, eq=False, repr=False)
class AnalogyResult:
    """What :func:`analogies` found.

    Attributes
    ----------
    accuracy : float
        The share of the questions used that were answered with ``d``.
    questions : DataFrame
        The questions used, with the model's ``answer`` and whether it ``is_right``.
    n_total : int
        The number of questions, used or not.
    unknown : list of str
        The words that have no vector.
    """

    accuracy: float
    questions: pd.DataFrame
    n_total: int
    unknown: list[str]

    @property
    def n_used(self) -> int:
        """The number of questions in which all four words have a vector."""
        return len(self.questions)

    def __repr__(self) -> str:
        return (
            f"AnalogyResult(accuracy={self.accuracy:.3f}, n_used={self.n_used}, "
            f"n_total={self.n_total})"
        )


def analogies(
    vectors: pd.DataFrame,
    questions: pd.DataFrame,
    *,
    limit: int | None = 300_000,
    warn: bool = True,
) -> AnalogyResult:
    """Answer each question with the word nearest to ``b - a + c``, other than those three.

    The vectors are first scaled to unit length. Letter case is ignored, and a word's first spelling
    in the table stands for it. Questions with an unknown word are left out. These are the rules of
    word2vec's own evaluation, and of gensim's.

    Parameters
    ----------
    vectors : DataFrame
        One row a word, the most frequent first.
    questions : DataFrame
        The words ``a``, ``b``, ``c`` and ``d``, as from :func:`skground.datasets.fetch_analogies`.
    limit : int or None, default=300_000
        Use only so many first rows of ``vectors``.
    warn : bool, default=True
        Give a :class:`CoverageWarning` if most of the words are unknown.

    Returns
    -------
    AnalogyResult

    References
    ----------
    Mikolov, Chen, Corrado and Dean (2013). Efficient estimation of word representations in vector
    space. ICLR workshop.

    Examples
    --------
    >>> rows = [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]]
    >>> vectors = pd.DataFrame(rows, index=["owl", "owls", "bus", "buses", "kite"])
    >>> analogies(vectors, pd.DataFrame([["owl", "owls", "bus", "buses"]], columns=list("abcd")))
    AnalogyResult(accuracy=1.000, n_used=1, n_total=1)
    """
    if limit is not None:
        check_count("limit", limit)
    if not isinstance(questions, pd.DataFrame) or not set(_WORDS) <= set(questions.columns):
        found = quote_words(list(getattr(questions, "columns", [type(questions).__name__])))
        raise ValueError(f"questions must be a DataFrame with the columns a, b, c, d; got {found}.")
    vectors = check_table(vectors).iloc[:limit]
    values, present = present_rows(vectors)
    words = vectors.index[present]
    ids, spellings = pd.Index([fold_spelling(str(word)) for word in words.tolist()]).factorize()
    codes, asked = pd.factorize(questions[_WORDS].to_numpy().ravel(), use_na_sentinel=False)
    found_ids = spellings.get_indexer([fold_spelling(str(word)) for word in asked])
    four = found_ids[codes].reshape(-1, 4)
    used, unknown = (four >= 0).all(axis=1), asked[found_ids < 0].tolist()
    too_few = "" if used.any() else f"None of the {len(questions):,} questions can be scored."
    check_coverage(vectors, unknown, len(asked), too_few=too_few, warn=warn)

    unit, four = unit_rows(values), four[used]
    parts = slices(len(four), _QUESTIONS_AT_ONCE)
    answers = np.concatenate([_answer(unit, ids, four[part, :3]) for part in parts])
    is_right = (answers >= 0) & (ids[answers] == four[:, 3])
    scored = questions[used].assign(answer=words[answers].to_numpy(), is_right=is_right)
    return AnalogyResult(float(is_right.mean()), scored, len(questions), unknown)


def _answer(unit: np.ndarray, ids: np.ndarray, three: np.ndarray) -> np.ndarray:
    """Each question's best row, among those whose id is none of its three.

    Questions share their words, so each word's cosines are found once, and then only added.
    """
    given, places = np.unique(three, return_inverse=True)
    firsts = unit[np.unique(ids, return_index=True)[1][given]]
    pairs, pair_of = np.unique(places[:, :2], axis=0, return_inverse=True)
    groups = np.split(np.argsort(pair_of, kind="stable"), np.bincount(pair_of).cumsum()[:-1])
    best, answers = np.full(len(three), -np.inf, np.float32), np.full(len(three), -1)
    for block in slices(len(unit), _CANDIDATES_AT_ONCE):
        cosines = firsts @ unit[block].T
        is_own = given[:, None] == ids[block]
        added, taken = np.where(is_own, -np.inf, cosines), np.where(is_own, np.inf, cosines)
        offsets = added[pairs[:, 1]] - taken[pairs[:, 0]]
        # Few blocks can hold a better answer than the best so far.
        is_open = offsets.max(axis=1)[pair_of] + added.max(axis=1)[places[:, 2]] > best
        for offset, group in zip(offsets, groups, strict=True):
            if len(rows := group[is_open[group]]):
                scores = added[places[rows, 2]] + offset
                top = scores.argmax(axis=1)
                is_better = (tops := scores[np.arange(len(rows)), top]) > best[rows]
                rows = rows[is_better]
                best[rows], answers[rows] = tops[is_better], block.start + top[is_better]
    return answers
