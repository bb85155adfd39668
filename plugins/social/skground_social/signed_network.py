"""Label each tie of a social network as formal or informal, with no labelled data."""

import warnings
from dataclasses import KW_ONLY, dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
lazy from matplotlib.axes import Axes

from skground.checks import check_choice, check_count, check_number
from skground_social._counts import count_terms, vocabulary_of
from skground_social._graph import Ties
from skground_social._prior import Prior, swap_labels
from skground_social._tie_terms import terms_of_ties
from skground_social._training import Training, evidence, log_likelihood
lazy from skground_social._drawing import draw_ties, names_in, one_network

_SCORING_FOLDS = 5


@dataclass(eq=False, repr=False)
class SignedNetwork(BaseEstimator):
    r"""Label each tie as formal or informal, from its address terms and its triads.

    After Krishnan and Eisenstein (NAACL 2015). A tie :math:`e` has a hidden label :math:`y_e`,
    1 if formal, and its terms, in both directions, are multinomial given that label. The prior is

    .. math:: P(y) \propto \exp\big(\sum_e y_e (b + \eta\, m_e) + \sum_t \beta_{k(t)}\big),

    where :math:`m_e` is the Adamic-Adar index of mutual friends and :math:`k(t)` counts the formal
    ties in triad :math:`t`. Inference is by mean field, and the prior's weights come from
    noise-contrastive estimation. With no triads, it is a mixture of two multinomials.

    ``X`` is a DataFrame with one row a line: ``speaker``, ``addressee``, and either ``terms``
    (a list of strings) or ``text``. The optional column ``network`` keeps films apart.

    Parameters
    ----------
    extractor : AddressTerms, optional
        Finds the terms in ``text``. By default, ``AddressTerms()``.
    prior : bool, default=True
        False holds :math:`\eta` and :math:`\beta` at 0.
    max_count : int or None, default=3
        A term counts at most this often in one tie. People repeat themselves, and without a limit
        a few talkative pairs can decide the split of a small corpus.
    alpha : float, default=0.5
        Added to each term's count under each label.
    penalty : float, default=10.0
        Strength of the L2 penalty on :math:`\eta` and :math:`\beta`.
    formal_terms : str, default="*+LASTNAME"
        A shell pattern. After training, the label that gives the matching terms more probability
        is named "formal". It has no part in how the ties are split.
    n_init : int, default=30
        Random starts of the mixture. Training with the prior goes on from the most probable.
    max_iter : int, default=500
        Limit on the rounds of each stage of training, and of inference.
    tol : float, default=1e-4
        A stage ends when no tie's probability moves by this much.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : ndarray
        ``["formal", "informal"]``.
    terms_ : ndarray of str
        The terms seen by ``fit``. Later, others are ignored.
    term_probabilities_ : ndarray of shape (2, n_terms)
        Each label's multinomial, in the order of ``classes_``.
    term_counts_ : ndarray of shape (n_terms,)
        As every count here, after the limit of ``max_count`` a tie.
    triad_weights_ : ndarray of shape (4,)
        :math:`\beta`, for triads with 0, 1, 2 and 3 formal ties. They sum to 0.
    mutual_friends_weight_, bias_ : float
        :math:`\eta` and :math:`b`. Positive values favour "formal".
    n_triads_, n_iter_ : int
    """

    extractor: Any = None
    _: KW_ONLY
    prior: bool = True
    max_count: int | None = 3
    alpha: float = 0.5
    penalty: float = 10.0
    formal_terms: str = "*+LASTNAME"
    n_init: int = 30
    max_iter: int = 500
    tol: float = 1e-4
    random_state: Any = None

    def fit(self, X: pd.DataFrame, y: Any = None) -> SignedNetwork:
        """Learn each label's terms and the prior's weights. ``y`` is ignored."""
        self._check_parameters()
        ties = Ties.from_lines(X)
        found = terms_of_ties(X, ties, self.extractor, self.max_count)
        terms = vocabulary_of(found)
        training = Training(count_terms(found, terms), self.alpha, self.tol, self.max_iter)
        if len(terms) < 2 or training.observed.sum() < 2:
            raise ValueError(
                "Two labels need at least two distinct terms and two ties with terms; got "
                f"{len(terms)} and {training.observed.sum()}."
            )
        solution = training.best_mixture(self.n_init, check_random_state(self.random_state))
        if self.prior and len(ties.graph.triads):
            solution = training.with_prior(solution, Prior(ties.graph), self.penalty)
        self._warn_unless(solution.converged)

        probabilities, weights = np.exp(solution.log_terms), solution.weights
        if self._formal_label(terms, probabilities) == 1:
            probabilities = probabilities[::-1].copy()
        else:
            weights = swap_labels(weights)
        self.classes_ = np.array(["formal", "informal"])
        self.terms_ = terms
        self.term_probabilities_ = probabilities
        self.term_counts_ = training.counts.sum(axis=0).astype(int)
        self.bias_, self.mutual_friends_weight_ = (weights[:2] + 0.0).tolist()
        self.triad_weights_ = weights[2:]
        self.n_triads_ = len(ties.graph.triads)
        self.n_iter_ = solution.n_iter
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """For each line, the probabilities that its tie is formal and informal."""
        ties, counts = self._read(X)
        formal = self._infer(Prior(ties.graph), self._evidence(counts))[ties.of_line]
        return np.column_stack([formal, 1 - formal])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """For each line, the label of its tie."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def fit_predict(self, X: pd.DataFrame, y: Any = None) -> np.ndarray:
        """Fit, and give the label of each line's tie."""
        return self.fit(X).predict(X)

    def score(self, X: pd.DataFrame, y: Any = None) -> float:
        """The mean log-probability of a term. ``y`` is ignored.

        The terms of every fifth tie are hidden in turn, and predicted from the rest of the
        network. Scores compare only between models with the same ``terms_`` and ``max_count``.
        """
        ties, counts = self._read(X)
        if not counts.nnz:
            raise ValueError("X has none of the terms that fit saw, so there is nothing to score.")
        prior, given = Prior(ties.graph), self._evidence(counts)
        log_odds = np.empty(len(given))
        for fold in range(_SCORING_FOLDS):
            hidden = np.arange(len(given)) % _SCORING_FOLDS == fold
            q = self._infer(prior, np.where(hidden, 0, given))
            log_odds[hidden] = prior.features(q)[hidden] @ self._weights()
        return float(log_likelihood(counts, self._log_terms(), log_odds).sum() / counts.sum())

    def ties(self, X: pd.DataFrame) -> pd.DataFrame:
        """One row for each tie in ``X``.

        Returns
        -------
        DataFrame
            ``network`` if ``X`` has it; ``first`` and ``second``, the two people; ``n_lines``;
            ``n_terms``; ``p_formal`` and ``label``. With no terms, only the prior speaks.
        """
        ties, counts = self._read(X)
        formal = self._infer(Prior(ties.graph), self._evidence(counts))
        columns = [name for name in ("network", "speaker", "addressee") if name in X]
        table = X[columns].iloc[ties.first_line].reset_index(drop=True)
        return table.rename(columns={"speaker": "first", "addressee": "second"}).assign(
            n_lines=np.bincount(ties.of_line),
            n_terms=counts.sum(axis=1).astype(int),
            p_formal=formal,
            label=np.where(formal >= 0.5, *self.classes_),
        )

    def typical_terms(self, n: int | None = 10, min_count: int = 5) -> pd.DataFrame:
        """Each label's most typical terms, among those seen ``min_count`` times.

        Returns
        -------
        DataFrame
            Up to ``n`` rows a label (all if None): ``label``, ``term``, ``count``, and ``ratio``,
            which is how many times as probable the term is under this label as under the other.
        """
        check_is_fitted(self)
        check_count("n", 1 if n is None else n)
        check_count("min_count", min_count)
        formal, informal = self.term_probabilities_
        table = pd.DataFrame(
            {
                "label": np.where(formal >= informal, *self.classes_),
                "term": self.terms_,
                "count": self.term_counts_,
                "ratio": np.maximum(formal / informal, informal / formal),
            }
        )[self.term_counts_ >= min_count].sort_values(["label", "ratio"], ascending=[True, False])
        return table.groupby("label").head(n or len(table)).reset_index(drop=True)

    def draw(self, X: pd.DataFrame, network: Any = None, *, ax: Axes | None = None) -> Axes:
        """Draw one network, such as a film's. Save it with ``ax.figure.savefig(path)``.

        Parameters
        ----------
        X : DataFrame
            People are labelled by the columns ``speaker_name`` and ``addressee_name``, if any.
        network : optional
            Which value of the column ``network`` to draw. Needed if there are several.
        ax : matplotlib Axes, optional
        """
        lines = one_network(X, network)
        return draw_ties(self.ties(lines), names_in(lines), ax)

    def _read(self, X: pd.DataFrame) -> tuple[Ties, sparse.csr_array]:
        check_is_fitted(self)
        ties = Ties.from_lines(X)
        found = terms_of_ties(X, ties, self.extractor, self.max_count)
        return ties, count_terms(found, self.terms_)

    def _log_terms(self) -> np.ndarray:
        return np.log(self.term_probabilities_[::-1])

    def _weights(self) -> np.ndarray:
        return np.array([self.bias_, self.mutual_friends_weight_, *self.triad_weights_])

    def _evidence(self, counts: sparse.csr_array) -> np.ndarray:
        return evidence(counts, self._log_terms())

    def _infer(self, prior: Prior, given: np.ndarray) -> np.ndarray:
        q, converged = prior.mean_field(given, self._weights(), self.tol, self.max_iter)
        self._warn_unless(converged)
        return q

    def _warn_unless(self, converged: bool) -> None:
        if not converged:
            message = f"The labels had not settled after max_iter={self.max_iter}. Raise it."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _formal_label(self, terms: np.ndarray, probabilities: np.ndarray) -> int:
        matches = np.array([fnmatchcase(term, self.formal_terms) for term in terms])
        if matches.all() or not matches.any():
            raise ValueError(
                f"formal_terms={self.formal_terms!r} matches {matches.sum()} of the {len(terms)} "
                "terms, so nothing says which of the two groups is the formal one. Set it to one "
                "term that is formal, such as 'sir'."
            )
        return int(probabilities[:, matches].sum(axis=1).argmax())

    def _check_parameters(self) -> None:
        check_choice("prior", self.prior, (True, False))
        for name in ("alpha", "penalty", "tol"):
            check_number(name, getattr(self, name), strict=True)
        check_count("max_count", 1 if self.max_count is None else self.max_count)
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        if not isinstance(self.formal_terms, str):
            raise ValueError(f"formal_terms must be one pattern, got {self.formal_terms!r}.")
