"""The equations of Silberer and Lapata (2014): the layers, the network and the loss.

``Autoencoder.forward`` is the one forward pass, for training and for ``transform``. A parameter
has the same name in every stage, such as ``text_stack.layer1.weight`` or ``joint_layer.bias``.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from math import log, sqrt
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skground.autoencoders._batches import Batch, ViewBatch
from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._targets import masked
from skground.autoencoders._tied_product import affine
from skground.utils._labels import UNLABELLED

Arrays = dict[str, np.ndarray]

# Above this, a row competes only with the labels in its batch, and only their weights are updated.
_MAX_FULL_SOFTMAX = 2048


class TiedLayer(nn.Module):
    """``h = tanh(Wx + b)``, decoded with the same weights as ``tanh(z)``, ``z = Wᵀh + b'``."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, decoder_bias: np.ndarray) -> None:
        super().__init__()
        self.weight, self.bias, self.decoder_bias = map(_parameter, (weight, bias, decoder_bias))

    def forward(self, x: Tensor) -> Tensor:
        return affine(self, x, self.bias, decodes=False).tanh_()

    def decode(self, h: Tensor) -> Tensor:
        return affine(self, h, self.decoder_bias, decodes=True)


class ViewStack(nn.Module):
    """One view's layers, numbered from ``first``.

    With a ``code_length``, the top code is scaled to unit length on its way up, and back to that
    typical length on its way down.
    """

    def __init__(
        self, layers: list[TiedLayer], code_length: float | None = None, first: int = 1
    ) -> None:
        super().__init__()
        self.layers, self.code_length = layers, code_length
        for depth, layer in enumerate(layers, first):
            self.add_module(f"layer{depth}", layer)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x)
        return F.normalize(x) if self.code_length else x

    def decode(self, code: Tensor) -> Tensor:
        z = self.layers[-1].decode(code * self.code_length if self.code_length else code)
        for layer in reversed(self.layers[:-1]):
            z = layer.decode(z.tanh())
        return z


class JointLayer(nn.Module):
    """``e = tanh(gain·Σ W_view·u_view + b)``, decoded as ``z_view = W_viewᵀ·e / gain + b'_view``.

    Training masks each view's code ``u`` by its share in ``masks``, with the generator ``noise``.
    A view's entry in ``factors`` multiplies its term of the sum and, squared, its loss.
    """

    def __init__(
        self,
        parts: Mapping[str, Arrays],
        gain: float,
        factors: Mapping[str, float],
        masks: Mapping[str, float] | None = None,
        noise: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        self.gain, self.factors, self.masks, self.noise = gain, factors, masks or {}, noise
        self.bias = _parameter(next(iter(parts.values()))["bias"])
        self.views = list(parts)
        for name, key in product(parts, ("weight", "decoder_bias")):
            self.register_parameter(_attribute(name, key), _parameter(parts[name][key]))

    def part(self, name: str) -> tuple[Tensor, Tensor, Tensor]:
        """``W_view``, ``b`` and ``b'_view``."""
        weight, decoder_bias = _attribute(name, "weight"), _attribute(name, "decoder_bias")
        return getattr(self, weight), self.bias, getattr(self, decoder_bias)

    def project(self, name: str, u: Tensor) -> Tensor:
        """One view's term of the sum."""
        share = self.masks.get(name, 0)
        u = masked(u, share if self.training or share == 1 else 0, self.noise)
        gain = self.gain * self.factors[name]
        return F.linear(u if gain == 1 else u * gain, self.part(name)[0])

    def forward(self, terms: list[Tensor]) -> Tensor:
        return sum(terms, self.bias).tanh_()

    def decode(self, name: str, e: Tensor) -> Tensor:
        weight, _, decoder_bias = self.part(name)
        return torch.addmm(decoder_bias, e if self.gain == 1 else e / self.gain, weight)


class Autoencoder(nn.Module):
    """A joint layer over views that may each have a stack; or one view's stack alone."""

    def __init__(self, stacks: dict[str, ViewStack], joint_layer: JointLayer | None = None) -> None:
        super().__init__()
        self.stacks, self.joint_layer = stacks, joint_layer
        for name, stack in stacks.items():
            self.add_module(_attribute(name, "stack"), stack)

    @property
    def code_width(self) -> int:
        if self.joint_layer is not None:
            return len(self.joint_layer.bias)
        return len(next(iter(self.stacks.values())).layers[-1].bias)

    def factor(self, name: str) -> float:
        return 1.0 if self.joint_layer is None else self.joint_layer.factors[name]

    def forward(self, views: Mapping[str, ViewBatch], projected: Sequence[Tensor] = ()) -> Tensor:
        """Each row's code, from some views' inputs and any others' ``projected`` rows."""
        terms = [view.to_rows(self.project(name, view.inputs)) for name, view in views.items()]
        terms = [*projected, *terms]
        return terms[0] if self.joint_layer is None else self.joint_layer(terms)

    def project(self, name: str, x: Tensor) -> Tensor:
        """All that depends on one view alone, and so is computed once for each distinct row."""
        u = self.stacks[name](x) if name in self.stacks else x
        return u if self.joint_layer is None else self.joint_layer.project(name, u)

    def decode(self, name: str, codes: Tensor) -> Tensor:
        """``z`` such that ``tanh(z)`` reconstructs the view."""
        if self.joint_layer is None:
            return self.stacks[name].decode(codes)
        z = self.joint_layer.decode(name, codes)
        return self.stacks[name].decode(z.tanh()) if name in self.stacks else z

    def to_state(self) -> dict[str, Any]:
        """For each view, its layers as NumPy arrays; last comes its part of any joint layer."""
        joint, state = self.joint_layer, {}
        for name in self.stacks if joint is None else joint.views:
            stack = self.stacks.get(name, ViewStack([]))
            layers = [_arrays(*layer.parameters()) for layer in stack.layers]
            if joint is not None:
                layers.append(_arrays(*joint.part(name)))
            state[name] = {"layers": layers, "code_length": stack.code_length}
            state[name] |= {
                "gain": 1.0 if joint is None else joint.gain,
                "factor": self.factor(name),
            }
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The network on the CPU, sharing the arrays' memory."""
        is_joint, stacks, joint = len(state) > 1, {}, None
        for name, view in state.items():
            if own := view["layers"][: -1 if is_joint else None]:
                stacks[name] = ViewStack([TiedLayer(**each) for each in own], view["code_length"])
        if is_joint:
            parts = {name: view["layers"][-1] for name, view in state.items()}
            factors = {name: view["factor"] for name, view in state.items()}
            joint = JointLayer(parts, next(iter(state.values()))["gain"], factors)
        return cls(stacks, joint).eval()


class Loss(nn.Module):
    """The mean over a batch of ``δr·reconstruction + δc·classification``.

    The optimiser adds the gradient of ``λ(2·Σ‖W‖² + ‖W_softmax‖²)``; see ``weight_decays``.
    """

    def __init__(
        self,
        reconstruction_weight: float = 1.0,
        label_weight: float = 0.0,
        softmax_shape: tuple[int, int] = (0, 0),
        device: Any = "cpu",
    ) -> None:
        super().__init__()
        self.n_classes = softmax_shape[0]
        self.reconstruction_weight = float(reconstruction_weight)
        self.label_weight = float(label_weight) if self.n_classes > 1 else 0.0
        self.class_vectors: Tensor | None = None
        if self.label_weight:
            zeros = torch.zeros(softmax_shape, dtype=torch.float32, device=device)
            if self.n_classes > _MAX_FULL_SOFTMAX:
                # No parameter, since neither Adam nor clipping takes a sparse gradient.
                self.class_vectors = zeros.requires_grad_()
            else:
                self.softmax_weight = nn.Parameter(zeros)
                self.softmax_bias = nn.Parameter(zeros[:, 0].clone())

    def forward(self, network: Autoencoder, codes: Tensor, batch: Batch) -> Tensor:
        loss = codes.new_zeros((), dtype=torch.float32)
        for name, view in batch.views.items() if self.reconstruction_weight else ():
            # One random row stands for all that share its input: the same loss, in expectation.
            z = network.decode(name, view.to_distinct(codes))
            errors = cross_entropy(z.float(), view.targets) - entropy(view.targets)
            total = (errors if view.counts is None else errors * view.counts).sum()
            loss = loss.add(total, alpha=self.reconstruction_weight * network.factor(name) ** 2)
        if self.label_weight:
            loss = loss.add(self._classification(codes, batch.labels), alpha=self.label_weight)
        return loss / len(batch)

    def at_chance(self, n_columns: int) -> float:
        """The most that a labelled row with all views could lose, if all weights were 0."""
        reconstruction = self.reconstruction_weight * n_columns * np.log(2)
        return reconstruction + self.label_weight * np.log(max(1, self.n_classes))

    def _classification(self, codes: Tensor, labels: Tensor) -> Tensor:
        if self.class_vectors is None:
            logits = F.linear(codes, self.softmax_weight, self.softmax_bias)
            return F.cross_entropy(logits, labels, ignore_index=UNLABELLED, reduction="sum")
        weights = F.embedding(labels.clamp(min=0), self.class_vectors, sparse=labels.is_cpu)
        logits = F.linear(codes, weights).float()
        is_no_rival = (labels[:, None] == labels) | (labels == UNLABELLED)
        logits = logits.masked_fill(is_no_rival.fill_diagonal_(False), -torch.inf)
        return -(logits.log_softmax(dim=1).diagonal() * (labels != UNLABELLED)).sum()


def cross_entropy(z: Tensor, x: Tensor) -> Tensor:
    """Each row's ``Σ log(2 cosh z) - x·z``: that of ``(x + 1) / 2`` under the logits ``2z``."""
    return -torch.addcmul(F.logsigmoid(2 * z), z, x - 1).sum(dim=1)


def entropy(x: Tensor) -> Tensor:
    """The least ``cross_entropy`` that any ``z`` gives. With it left in, a loss would seem flat."""
    up, down = (1 + x).clamp_(min=1e-7), (1 - x).clamp_(min=1e-7)
    return x.shape[1] * log(2) - up.log().mul_(up).addcmul_(down.log(), down).sum(dim=1) / 2


def weight_decays(penalty: float) -> list[tuple[str, dict[str, float]]]:
    """The derivative of the λ term for each pattern of names: 4λ for a tied matrix, else 2λ."""
    factors = {"softmax_weight": 2, "*weight": 4}
    return [(names, {"weight_decay": factor * float(penalty)}) for names, factor in factors.items()]


def random_layer(n_in: int, n_out: int, rng: np.random.Generator) -> Arrays:
    """Glorot's uniform weights. NumPy draws them, so a seed starts alike on every device."""
    weight = (2 * rng.random((n_out, n_in), np.float32) - 1) * sqrt(6 / (n_in + n_out))
    bias, decoder_bias = np.zeros(n_out, np.float32), np.zeros(n_in, np.float32)
    return {"weight": weight, "bias": bias, "decoder_bias": decoder_bias}


def random_joint_parts(
    widths: Mapping[str, int], n_out: int, rng: np.random.Generator
) -> dict[str, Arrays]:
    """One random layer over all the views, split into each view's columns."""
    whole, edges = random_layer(sum(widths.values()), n_out, rng), np.cumsum([0, *widths.values()])
    return {
        name: whole
        | {key: whole[key][..., start:stop].copy() for key in ("weight", "decoder_bias")}
        for name, start, stop in zip(widths, edges, edges[1:], strict=False)
    }


def _parameter(array: np.ndarray) -> nn.Parameter:
    # Only the stage that trains a parameter lets it have a gradient.
    return nn.Parameter(as_tensor(array), requires_grad=False)


def _arrays(*tensors: Tensor) -> Arrays:
    arrays = (tensor.detach().cpu().numpy() for tensor in tensors)
    return dict(zip(("weight", "bias", "decoder_bias"), arrays, strict=True))


def _attribute(view: str, part: str) -> str:
    """A module's name for a view's part. A view may have any name, but PyTorch allows no dot."""
    return f"{view.replace('.', '%2E')}_{part}"
