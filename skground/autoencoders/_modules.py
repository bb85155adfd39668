"""Tied tanh layers, stacked for each view under one shared top layer."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import log
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.functional import linear, normalize

from skground.autoencoders._batches import ViewBatch
from skground.autoencoders._targets import masked
from skground.utils._labels import UNLABELLED


class Layer(NamedTuple):
    """``h = tanh(Wx + b)``, decoded with tied weights as ``tanh(Wᵀh + b')``."""

    weight: Tensor
    bias: Tensor
    decoder_bias: Tensor

    @classmethod
    def random(cls, n_in: int, n_out: int, rng: np.random.Generator, device: Any) -> "Layer":
        """A layer with Glorot's uniform weights."""
        weight = (2 * rng.random((n_out, n_in), np.float32) - 1) * (6 / (n_in + n_out)) ** 0.5
        tensor = torch.from_numpy(weight).to(device)
        return cls(tensor, tensor.new_zeros(n_out), tensor.new_zeros(n_in))

    def encode(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias).tanh_()

    def decode_logits(self, h: Tensor) -> Tensor:
        return torch.addmm(self.decoder_bias, h, self.weight)


@dataclass
class Branch:
    """One view's layers. ``top`` holds the view's columns of the shared top layer.

    With a ``code_length``, the last code is scaled to unit length on its way up to ``top``, and
    back to this typical length on its way down. ``gain`` multiplies what goes up into ``top``, and
    divides what comes down into it.
    """

    layers: list[Layer]
    top: Layer
    code_length: float | None = None
    gain: float = 1.0

    def encode(self, x: Tensor) -> Tensor:
        """The view's input to the top layer."""
        for layer in self.layers:
            x = layer.encode(x)
        return x if self.code_length is None else normalize(x)

    def drive(self, code: Tensor) -> Tensor:
        """The view's share of the top layer's activation."""
        return linear(code if self.gain == 1 else code * self.gain, self.top.weight)

    def decode_logits(self, h: Tensor) -> Tensor:
        """``z`` such that ``tanh(z)`` reconstructs the view from the top code."""
        z = self.top.decode_logits(h if self.gain == 1 else h / self.gain)
        for depth, layer in enumerate(reversed(self.layers)):
            code = z.tanh()
            z = layer.decode_logits(
                code * self.code_length if self.code_length and not depth else code
            )
        return z


@dataclass
class Network:
    """A branch for each view; their tops share one bias, and together make the top layer."""

    branches: dict[str, Branch]

    def activate(self, drives: list[Tensor]) -> Tensor:
        """The top code, from each view's share."""
        return sum(drives, self.top_bias).tanh()

    @property
    def top_bias(self) -> Tensor:
        return next(iter(self.branches.values())).top.bias

    def convert(self, function: Callable[[Any], Any]) -> "Network":
        """The same network with ``function`` applied to each tensor, once even if it is shared."""
        converted: dict[int, Any] = {}

        def convert_layer(layer: Layer) -> Layer:
            for tensor in layer:
                if id(tensor) not in converted:
                    converted[id(tensor)] = function(tensor)
            return Layer(*(converted[id(tensor)] for tensor in layer))

        return Network(
            {
                name: replace(
                    b, layers=list(map(convert_layer, b.layers)), top=convert_layer(b.top)
                )
                for name, b in self.branches.items()
            }
        )

    def to_state(self) -> dict[str, Any]:
        """Plain containers of NumPy arrays, which pickle and skops can store."""
        arrays = self.convert(lambda tensor: tensor.detach().cpu().numpy())
        return {
            name: {
                "layers": [layer._asdict() for layer in (*branch.layers, branch.top)],
                "code_length": branch.code_length,
                "gain": branch.gain,
            }
            for name, branch in arrays.branches.items()
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Network":
        """The network on the CPU, sharing the arrays' memory."""
        branches = {}
        for name, branch in state.items():
            *layers, top = (Layer(**layer) for layer in branch["layers"])
            branches[name] = Branch(layers, top, branch["code_length"], branch["gain"])
        return cls(branches).convert(as_tensor)


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the array's memory, or on a copy if that is read-only."""
    return torch.from_numpy(np.require(array, requirements="W"))


# Above this, a row competes only with the labels in its batch, and only their weights are updated.
MAX_FULL_SOFTMAX = 2048


class Objective(nn.Module):
    """The mean over a batch of ``δr·reconstruction + δc·classification``.

    The optimiser adds the gradient of ``λ(2·Σ‖W‖² + ‖W_softmax‖²)``; see ``parameter_groups``.
    Training updates the tensors of the given network in place.
    """

    def __init__(
        self,
        network: Network,
        noise: torch.Generator,
        code_masks: Mapping[str, float],
        *,
        reconstruction_weight: float = 1.0,
        label_weight: float = 0.0,
        n_classes: int = 0,
    ) -> None:
        super().__init__()
        self.tensors = nn.ParameterList()
        self.network = network.convert(self._register)
        self.noise = noise
        self.code_masks = code_masks
        self.reconstruction_weight = reconstruction_weight
        self.label_weight = label_weight if n_classes > 1 else 0.0
        self.is_sampled = bool(self.label_weight) and n_classes > MAX_FULL_SOFTMAX
        if self.label_weight:
            bias = network.top_bias
            self.softmax_weight = nn.Parameter(bias.new_zeros(n_classes, len(bias)))
            self.softmax_bias = nn.Parameter(bias.new_zeros(n_classes))

    def forward(self, views: dict[str, ViewBatch], labels: Tensor) -> Tensor:
        h = self.network.activate([self._drive(name, view) for name, view in views.items()])
        loss = h.new_zeros((), dtype=torch.float32)
        if self.reconstruction_weight:
            for name, view in views.items():
                loss = loss.add(
                    self._reconstruction(name, view, h), alpha=self.reconstruction_weight
                )
        if self.label_weight:
            loss = loss.add(self._classification(h, labels), alpha=self.label_weight)
        return loss / len(labels)

    @property
    def chance_loss(self) -> float:
        """The loss of a labelled row with all views, if all weights were 0."""
        bottoms = [(*branch.layers, branch.top)[0] for branch in self.network.branches.values()]
        loss = self.reconstruction_weight * log(2) * sum(len(b.decoder_bias) for b in bottoms)
        return loss + self.label_weight * log(len(self.softmax_bias)) if self.label_weight else loss

    def dense_parameters(self) -> Iterator[tuple[str, nn.Parameter]]:
        """The named parameters, less a sampled softmax, whose sparse gradient cannot be clipped."""
        for name, parameter in self.named_parameters():
            if not (self.is_sampled and parameter is self.softmax_weight):
                yield name, parameter

    def parameter_groups(self, penalty: float) -> list[dict[str, Any]]:
        """Adam's ``weight_decay`` is the penalty's derivative: 4λ for a tied matrix, else 2λ."""
        weights = [tensor for tensor in self.tensors if tensor.ndim == 2]
        biases = [tensor for tensor in self.tensors if tensor.ndim == 1]
        groups: list[dict[str, Any]] = [
            {"params": weights, "weight_decay": 4 * penalty},
            {"params": biases},
        ]
        if self.label_weight and not self.is_sampled:
            biases.append(self.softmax_bias)
            groups.append({"params": [self.softmax_weight], "weight_decay": 2 * penalty})
        return groups

    def _register(self, tensor: Tensor) -> nn.Parameter:
        self.tensors.append(parameter := nn.Parameter(tensor))
        return parameter

    def _drive(self, name: str, view: ViewBatch) -> Tensor:
        branch = self.network.branches[name]
        share = self.code_masks.get(name, 0)
        code = branch.encode(view.inputs)
        drive = branch.drive(masked(code, share if self.training or share == 1 else 0, self.noise))
        return (
            drive if view.spread is None else F.embedding(view.spread, F.pad(drive, (0, 0, 0, 1)))
        )

    def _reconstruction(self, name: str, view: ViewBatch, h: Tensor) -> Tensor:
        # One random row stands for all that share its input: the same loss, in expectation.
        codes = h if view.owners is None else h.index_select(0, view.owners)
        z = self.network.branches[name].decode_logits(codes)
        losses = _CrossEntropy.apply(z.float(), view.targets)
        return (losses if view.counts is None else losses * view.counts).sum()

    def _classification(self, h: Tensor, labels: Tensor) -> Tensor:
        if not self.is_sampled:
            logits = F.linear(h, self.softmax_weight, self.softmax_bias)
            return F.cross_entropy(logits, labels, ignore_index=UNLABELLED, reduction="sum")
        weights = F.embedding(labels.clamp(min=0), self.softmax_weight, sparse=True)
        logits = F.linear(h, weights).float()
        is_no_rival = (labels[:, None] == labels) | (labels == UNLABELLED)
        logits = logits.masked_fill(is_no_rival.fill_diagonal_(False), -torch.inf)
        return -(logits.log_softmax(dim=1).diagonal() * (labels != UNLABELLED)).sum()


class _CrossEntropy(torch.autograd.Function):
    """Each row's binary cross-entropy of ``(x + 1) / 2`` under the logits ``2z``.

    That is ``Σ log(2 cosh z) - x·z``, whose gradient is ``tanh(z) - x``.
    """

    @staticmethod
    def forward(ctx: Any, z: Tensor, x: Tensor) -> Tensor:
        # With p = sigmoid(2|z|), log(2 cosh z) is |z| - log p and |tanh z| is 2p - 1. Nothing
        # overflows, and PyTorch's sigmoid is several times faster than its tanh.
        size = z.abs()
        p = size.mul(2).sigmoid_()
        losses = size.sub_(p.log()).addcmul_(x, z, value=-1)
        ctx.save_for_backward(p.mul_(2).sub_(1).copysign_(z).sub_(x))
        return losses.sum(dim=1)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        return ctx.saved_tensors[0] * grads[0][:, None], None
