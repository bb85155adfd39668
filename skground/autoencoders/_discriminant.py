"""The softmax that ``predict`` uses: a linear discriminant, made as sure as it is right.

scikit-learn's takes five times as long on 8,000 codes of 541 classes, and needs them all in memory.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import brentq
from torch import Tensor

_N_FOLDS = 10
# Accuracy on this many held-out rows is right to about 0.015.
_ENOUGH_HELD_OUT = 1000
_MAX_RIVALS = 256
# Some errors come at any margin, as with a look-alike of an unseen class. This share of the error
# rate is spread over all classes, so that a model that often errs is never certain.
_SHARE_OF_SURE_ERRORS = 0.25
_LOG_TEMPERATURES = (-2, 12)


class _Statistics(NamedTuple):
    """Each class's weight and weighted sum of codes, and the codes' second moments."""

    counts: Tensor
    sums: Tensor
    moments: Tensor

    def add(self, codes: Tensor, labels: Tensor, weights: Tensor) -> None:
        weighted = codes * weights[:, None].float()
        self.counts.index_add_(0, labels, weights)
        self.sums.index_add_(0, labels, codes.double() * weights[:, None])
        self.moments.add_(weighted.T @ codes)

    def solve(self, shrinkage: float) -> tuple[Tensor, Tensor]:
        """The weights and biases of the discriminant, with a shrunk covariance."""
        counts, total = self.counts.clamp(min=1e-9), self.counts.sum().clamp(min=1e-9)
        means = self.sums / counts[:, None] * (self.counts > 1e-9)[:, None]
        within = (self.moments - self.sums.T @ means) / total
        spread = self.moments.trace() / total - (self.sums.sum(dim=0) / total).square().sum()
        within.diagonal().add_(shrinkage * spread.abs() / len(within) + 1e-9)
        weight = torch.linalg.solve(within, means.T).T
        bias = (counts / total).log() - (weight * means).sum(dim=1) / 2
        # A class with no row here is never predicted, but its logit stays finite.
        return weight.float(), bias.masked_fill(self.counts <= 1e-9, -1e9).float()


def solve_softmax(
    blocks: Iterable[tuple[slice, Tensor]],
    labels: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    shrinkage: float,
) -> dict[str, Any]:
    """Solve the discriminant in one pass over the codes. Rows of weight 0 take no part.

    Probabilities are ``(1 - doubt)·softmax(weight·code + bias) + doubt / n_classes``. Their mean
    confidence equals the accuracy on held-out rows, among which a group's rows stay together.
    """
    folds = torch.from_numpy(_held_out_folds(groups, weights > 0))
    all_labels, all_weights = torch.from_numpy(labels), torch.from_numpy(weights)
    whole, kept = None, []
    for rows, codes in blocks:
        width, n_classes = codes.shape[1], labels.max() + 1
        shapes = (n_classes,), (n_classes, width), (width, width)
        whole = whole or _Statistics(*(torch.zeros(each, dtype=torch.float64) for each in shapes))
        used = all_weights[rows] > 0
        whole.add(codes[used], all_labels[rows][used], all_weights[rows][used])
        kept.append(codes[folds[rows] >= 0])
    assert whole is not None
    is_kept = folds >= 0
    held_out = torch.vstack(kept), all_labels[is_kept], all_weights[is_kept]
    temperature, doubt = _calibrate(whole, held_out, folds[is_kept], shrinkage)
    weight, bias = whole.solve(shrinkage)
    weight, bias = weight / temperature, bias / temperature
    return {"weight": weight.numpy(), "bias": bias.numpy(), "doubt": doubt}


def _held_out_folds(groups: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Each row's fold, or -1 once enough rows are held out."""
    sizes = np.bincount(groups, usable)
    order = np.random.default_rng(0).permutation(np.flatnonzero(sizes))
    folds = np.full(len(sizes), -1)
    folds[order] = np.arange(len(order)) * _N_FOLDS // max(1, len(order))
    n_needed = np.searchsorted(sizes[order].cumsum(), _ENOUGH_HELD_OUT) + 1
    folds[order[max(n_needed, _N_FOLDS * 10) :]] = -1
    return np.where(usable, folds[groups], -1)


def _calibrate(
    whole: _Statistics, held_out: tuple[Tensor, ...], folds: Tensor, shrinkage: float
) -> tuple[float, float]:
    gaps, is_right, is_known = [], [], []
    for fold in folds.unique():
        codes, labels, weights = (each[folds == fold] for each in held_out)
        rest = _Statistics(*map(torch.clone, whole))
        rest.add(codes, labels, -weights)
        weight, bias = rest.solve(shrinkage)
        is_known.append(rest.counts[labels] > 1e-9)
        for part, truth in zip(codes.split(256), labels.split(256), strict=True):
            logits, best = (part @ weight.T + bias).topk(min(_MAX_RIVALS, len(bias)))
            gaps.append(logits - logits[:, :1])
            is_right.append(best[:, 0] == truth)
    if not gaps:
        return 1.0, 0.0
    # No model could name a class whose only rows are held out. If each class has but one row,
    # those rows stand for unseen classes, about which the model should be in two minds.
    known, all_gaps = torch.hstack(is_known), torch.vstack(gaps)
    accuracy = float((torch.hstack(is_right).sum() + 1) / (known.sum() + 2))
    all_gaps = all_gaps[known] if known.any() else all_gaps
    doubt = _SHARE_OF_SURE_ERRORS * (1 - accuracy)
    wanted = (accuracy - doubt / len(whole.counts)) / (1 - doubt)
    return _temperature(all_gaps, wanted), doubt


def _temperature(gaps: Tensor, confidence: float) -> float:
    """That at which a softmax of these logits, each row's largest at 0, has this mean maximum."""

    def excess(log_temperature: float) -> float:
        odds = (gaps / np.exp(log_temperature)).exp_().sum(dim=1)
        return float(odds.reciprocal_().mean()) - confidence

    low, high = _LOG_TEMPERATURES
    if excess(low) * excess(high) >= 0:
        return float(np.exp(low if excess(low) <= 0 else high))
    return float(np.exp(brentq(excess, low, high, xtol=0.01)))
