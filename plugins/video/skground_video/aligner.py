"""Align ordered sentences to video segments, and nouns to objects, with no labels."""

from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skground.base import all_or_nothing
from skground.checks import check_choice, check_count, check_number
from skground.utils import progress_bar
from skground_video import _diagonal, _discriminative, _generative
from skground_video._lattice import forward_backward, viterbi
from skground_video._problems import Numbering, Problem, prior_jumps
from skground_video._recordings import Recording, read_recordings

GENERATIVE = ("hmm", "latent_hmm")
MODELS = (*GENERATIVE, "crf", "perceptron", "svm")
_MAX_JUMP = 100


@dataclass(eq=False, repr=False)
class InstructionAligner(BaseEstimator):
    """Align ordered sentences to video segments, and nouns to objects, with no labels.

    A recording is a dict. Its ``"sentences"`` are the steps in order, each as text or as a list
    of nouns. Its ``"segments"`` are equal stretches of video, each a list of the ids (strings or
    integers) of the objects in use. An id means the same object in every recording, and its
    spelling is never read. An alignment h gives each segment a sentence and never moves back:

        score(h) = Σₙ emission(objectsₙ, sentence hₙ) + jump(hₙ − hₙ₋₁) − diagonal · distanceₙ

    A jump's score depends on its size, and on whether the objects change there.

    Parameters
    ----------
    model : {"hmm", "latent_hmm", "crf", "perceptron", "svm"}, default="crf"
        The first two have IBM Model 1 emissions and are trained by EM [1]_; ``"latent_hmm"``
        lets nouns go unseen. The others are log-linear, with the alignment hidden [2]_.
    max_jump : int, default=2
        The most sentences that one move may advance, up to 100. With 1, none is skipped.
    diagonal : float, optional
        How strongly alignments are drawn to the diagonal: by default 30 for the HMMs, which in
        the paper have none, and 10 for the others.
    repeats : float, optional
        A run of k segments with the same objects counts as ``k ** repeats`` observations: by
        default 0 for the HMMs, and 0.5 for the others.
        At 1, segments are independent.
    durations : {"learned", "equal"}, default="learned"
        The time that the diagonal gives each sentence. ``"learned"`` predicts it from the words,
        by a regression on the recordings' lengths. ``"equal"`` is the paper's.
    word_vectors : DataFrame, optional
        Vectors indexed by lower-case word, with which learned durations carry over to similar
        words. Without them, each word has a weight of its own.
    tagger : str, optional
        A spaCy model, such as ``"en_core_web_sm"``, that finds the nouns in text. By default
        every word counts as a noun, except English stop words and numbers.
    alpha : float, default=1.0
        Higher values trust the data less: more smoothing in the HMMs, a larger penalty in the
        CRF and SVM, and smaller steps in the perceptron.
    max_iter : int, default=15
        Rounds of EM, steps of L-BFGS, or passes over the recordings.
    decoding : {"posterior", "viterbi"}, default="posterior"
        The alignment with the most segments expected to be right, or the likeliest one.
    random_state : int, RandomState or None, default=None
        Orders the recordings for the perceptron and SVM. The other models use no chance.
    verbose : bool or "auto", default="auto"
        Show progress. ``"auto"`` does so on a terminal.

    Attributes
    ----------
    nouns_, objects_ : list
        Those seen in training.
    parameters_ : dict of ndarray
    objective_ : list of float
        What training maximises, at each iteration.

    References
    ----------
    .. [1] Naim, Song, Liu, Kautz, Luo and Gildea. Unsupervised Alignment of Natural Language
       Instructions with Video Segments. AAAI 2014.
    .. [2] Naim, Song, Liu, Huang, Kautz, Luo and Gildea. Discriminative Unsupervised Alignment
       of Natural Language Instructions with Corresponding Video Segments. NAACL 2015.
    """

    model: str = "crf"
    _: KW_ONLY
    max_jump: int = 2
    diagonal: float | None = None
    repeats: float | None = None
    durations: str = "learned"
    word_vectors: pd.DataFrame | None = None
    tagger: str | None = None
    alpha: float = 1.0
    max_iter: int = 15
    decoding: str = "posterior"
    random_state: int | np.random.RandomState | None = None
    verbose: bool | str = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a list of recordings. ``y`` is never read."""
        self._check_parameters()
        with all_or_nothing(self):
            recordings = read_recordings(X, self.tagger, self.max_jump)
            numbering = Numbering.learn(recordings)
            self.nouns_, self.objects_ = numbering.nouns, numbering.objects
            self.pairs_ = numbering.pairs
            self.is_generative_ = self.model in GENERATIVE
            diagonal, repeats = (30.0, 0.0) if self.is_generative_ else (10.0, 0.5)
            self.diagonal_ = diagonal if self.diagonal is None else float(self.diagonal)
            self.repeats_ = repeats if self.repeats is None else float(self.repeats)
            self.durations_ = None
            if self.durations == "learned":
                self.durations_ = _diagonal.fit_durations(recordings, self.word_vectors)
            self.objective_: list[float] = []
            self.parameters_ = self._train(self._problems(recordings), numbering)
        return self

    def predict(self, X: Any) -> list[np.ndarray]:
        """For each recording, the index of each segment's sentence."""
        return [self._decode(problem) for problem in self._read(X)]

    def fit_predict(self, X: Any, y: Any = None) -> list[np.ndarray]:
        """Learn from the recordings, and align them."""
        return self.fit(X).predict(X)

    def predict_proba(self, X: Any) -> list[np.ndarray]:
        """For each recording, the posterior of each (segment, sentence); rows add up to 1."""
        return [forward_backward(*self._lattice(problem)).emissions for problem in self._read(X)]

    def match_nouns(self, X: Any) -> pd.DataFrame:
        """Give each noun of each sentence its best object, of those in the sentence's segments.

        Returns
        -------
        DataFrame
            The columns ``recording``, ``sentence``, ``noun``, ``object`` and ``score``. A noun
            has no row if no such object is tied to it more than by chance (a score above 0).
        """
        rows = []
        for number, problem in enumerate(self._read(X)):
            recording, path = problem.recording, self._decode(problem)
            scores = self._family().associations(self.parameters_, problem)
            for sentence in np.unique(path).tolist():
                present = recording.has_object[recording.sets[path == sentence]].any(axis=0)
                for noun in np.flatnonzero(recording.has_noun[sentence]):
                    candidates = np.where(present, scores[noun], 0)
                    if (score := candidates.max(initial=0)) > 0:
                        name = recording.objects[candidates.argmax()]
                        rows.append((number, sentence, recording.nouns[noun], name, score))
        return pd.DataFrame(rows, columns=["recording", "sentence", "noun", "object", "score"])

    def score(self, X: Any, y: Any) -> float:
        """The share of segments given the sentence that ``y`` names, averaged over recordings."""
        paths, gold = self.predict(X), [np.asarray(steps) for steps in y]
        if len(gold) != len(paths):
            raise ValueError(f"X has {len(paths)} recordings, but y has {len(gold)}.")
        for number, (path, steps) in enumerate(zip(paths, gold, strict=True)):
            if steps.shape != path.shape or steps.dtype.kind not in "iuf":
                raise ValueError(
                    f"y[{number}] must hold a sentence's index for each of {len(path)} segments."
                )
        return float(np.mean([np.mean(a == b) for a, b in zip(paths, gold, strict=True)]))

    def _check_parameters(self) -> None:
        check_choice("model", self.model, MODELS)
        check_choice("durations", self.durations, ("learned", "equal"))
        check_choice("decoding", self.decoding, ("posterior", "viterbi"))
        check_count("max_iter", self.max_iter)
        check_count("max_jump", self.max_jump)
        check_number("max_jump", self.max_jump, 1, _MAX_JUMP)
        check_number("diagonal", self.diagonal or 0, 0, 1e6)
        check_number("repeats", self.repeats or 0, 0, 1)
        check_number("alpha", self.alpha, strict=True)
        vectors = self.word_vectors
        if not (vectors is None or (isinstance(vectors, pd.DataFrame) and vectors.index.is_unique)):
            raise ValueError("word_vectors must be a DataFrame with one row for each word.")

    def _train(self, problems: list[Problem], numbering: Numbering) -> dict[str, np.ndarray]:
        start = {"jumps": prior_jumps(self.max_jump), "diagonal": np.array([self.diagonal_])}
        with progress_bar(self.verbose, "Aligning", "iteration", total=self.max_iter) as bar:

            def report(objective: float) -> None:
                self.objective_.append(float(objective))
                bar.update()

            if self.is_generative_:
                latent = self.model == "latent_hmm"
                rounds = _generative.train(problems, numbering, start, latent, self.alpha)
            else:
                weights = _discriminative.Weights(numbering, start)
                if self.model == "crf":
                    return _discriminative.train_crf(
                        problems, weights, self.alpha, self.max_iter, report
                    )
                random = check_random_state(self.random_state)
                rounds = _discriminative.train_online(
                    problems, weights, self.model, self.alpha, random
                )
            for parameters, objective in islice(rounds, self.max_iter):  # noqa: B007
                report(objective)
            return parameters

    def _read(self, X: Any) -> list[Problem]:
        check_is_fitted(self)
        max_jump = self.parameters_["jumps"].shape[1] - 1
        return self._problems(read_recordings(X, self.tagger, max_jump))

    def _problems(self, recordings: list[Recording]) -> list[Problem]:
        if self.durations_ is None:
            durations = [np.ones(len(recording.tokens)) for recording in recordings]
        else:
            durations = _diagonal.predict_durations(recordings, *self.durations_, self.word_vectors)
        numbers = Numbering(self.nouns_, self.objects_, self.pairs_).number(recordings)
        problems = []
        for each, (nouns, objects, pairs), times in zip(
            recordings, numbers, durations, strict=True
        ):
            weights, distances = (
                each.run_lengths ** (self.repeats_ - 1),
                _diagonal.distances(each, times),
            )
            problems.append(Problem(each, nouns, objects, pairs, weights, distances))
        return problems

    def _family(self) -> Any:
        return _generative if self.is_generative_ else _discriminative

    def _lattice(self, problem: Problem) -> tuple[np.ndarray, np.ndarray]:
        emissions = self._family().emissions(self.parameters_, problem)
        prior = self.parameters_["diagonal"] * problem.distances
        return emissions - prior, self.parameters_["jumps"][problem.jump_kinds]

    def _decode(self, problem: Problem) -> np.ndarray:
        emissions, jumps = self._lattice(problem)
        if self.decoding == "posterior":
            # Each segment's likeliest sentence need not form a path, so search the paths again.
            emissions, jumps = forward_backward(emissions, jumps).emissions, np.zeros_like(jumps)
        return viterbi(emissions, jumps).emissions.argmax(axis=1)
