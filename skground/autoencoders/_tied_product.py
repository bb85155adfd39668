"""A product with a large tied weight, whose two gradients are summed in place.

Autograd would allocate one matrix for the encoder's gradient and one for the decoder's, and then
add them. With the few distinct rows that a batch has, that costs as much as the products do.
"""

from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

_MIN_WEIGHTS = 200_000
_GRADIENTS: WeakKeyDictionary[nn.Module, Tensor] = WeakKeyDictionary()


def affine(layer: Any, x: Tensor, bias: Tensor, *, decodes: bool) -> Tensor:
    """``x·W + bias`` if it ``decodes``, and else ``x·Wᵀ + bias``, for the layer's weight ``W``."""
    weight = layer.weight
    is_trained = weight.requires_grad and torch.is_grad_enabled()
    is_plain = weight.is_cpu and not torch.is_autocast_enabled("cpu")
    if is_trained and is_plain and weight.numel() >= _MIN_WEIGHTS:
        return _Product.apply(x, weight, bias, layer, decodes)
    return torch.addmm(bias, x, weight if decodes else weight.T)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, *how: Any) -> Tensor:
        ctx.save_for_backward(x)
        ctx.layer, ctx.decodes = how
        return torch.addmm(bias, x, weight if ctx.decodes else weight.T)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> Any:
        (x,), weight = ctx.saved_tensors, ctx.layer.weight
        factors = (x.T, slope) if ctx.decodes else (slope.T, x)
        if weight.grad is None:
            _GRADIENTS[ctx.layer] = weight.grad = torch.mm(*factors, out=_GRADIENTS.get(ctx.layer))
        else:
            weight.grad.addmm_(*factors)
        by_x = slope @ (weight.T if ctx.decodes else weight) if ctx.needs_input_grad[0] else None
        return by_x, None, slope.sum(dim=0), None, None
