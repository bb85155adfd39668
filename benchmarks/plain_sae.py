"""The paper's model as a plain PyTorch script on repeated rows: the peer of ``autoencoder.py``.

It slices whole tensors, with no DataLoader, and leaves the weight penalty to Adam.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Tied(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_out, n_in)))
        self.bias = nn.Parameter(torch.zeros(n_out))
        self.back = nn.Parameter(torch.zeros(n_in))

    def forward(self, x: Tensor) -> Tensor:
        return torch.tanh(F.linear(x, self.weight, self.bias))

    def logits(self, h: Tensor) -> Tensor:
        return F.linear(h, self.weight.T, self.back)


def cross_entropy(z: Tensor, x: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(2 * z, (x + 1) / 2, reduction="sum") / len(x)


def mask(x: Tensor, share: float) -> Tensor:
    return x * (torch.rand_like(x) >= share)


def centroid_targets(x: Tensor, y: Tensor) -> Tensor:
    sums = torch.zeros(int(y.max()) + 1, x.shape[1]).index_add_(0, y, x)
    return (x + (sums[y] - x) / (y.bincount()[y, None] - 1)) / 2


class PlainSAE(nn.Module):
    def __init__(self, widths: tuple[int, int], n_words: int, batch_size: int, fused: bool) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.text = nn.Sequential(Tied(widths[0], 700), Tied(700, 500))
        self.visual = nn.Sequential(Tied(widths[1], 170), Tied(170, 100))
        self.joint = Tied(600, 500)
        self.softmax = nn.Linear(500, n_words)
        self.batch_size, self.fused = batch_size, fused

    def forward(self, text: Tensor, visual: Tensor, share: float = 0.0) -> Tensor:
        text_code = F.normalize(self.text(text))
        text_code = mask(text_code, share) if share else text_code
        return self.joint(torch.hstack([text_code, F.normalize(self.visual(visual))]))

    def decode(self, h: Tensor) -> list[Tensor]:
        codes = torch.tanh(self.joint.logits(h)).split([500, 100], dim=1)
        return [
            stack[0].logits(torch.tanh(stack[1].logits(code * length)))
            for stack, code, length in zip(
                (self.text, self.visual), codes, self.lengths, strict=True
            )
        ]

    def fit(
        self, text: Tensor, visual: Tensor, y: Tensor, pretrain: int, finetune: int
    ) -> PlainSAE:
        codes = [text, visual]
        for view, stack in enumerate((self.text, self.visual)):
            for layer in stack:
                x = codes[view]
                self._pretrain(layer, x, centroid_targets(x, y) if view else x, pretrain, not view)
                with torch.no_grad():
                    codes[view] = layer(x)
        self.lengths = [code.norm(dim=1).mean() for code in codes]
        both = torch.hstack([F.normalize(code) for code in codes])

        def joint_loss(rows: Tensor) -> Tensor:
            x = both[rows]
            noisy = torch.hstack([mask(x[:, :500], 0.2), x[:, 500:]])
            return cross_entropy(self.joint.logits(self.joint(noisy)), x)

        self._train(self.joint, joint_loss, len(y), pretrain)
        self.finetune(text, visual, y, finetune)
        return self

    def finetune(self, text: Tensor, visual: Tensor, y: Tensor, epochs: int) -> None:
        targets = centroid_targets(visual, y)

        def loss(rows: Tensor) -> Tensor:
            h = self(x := text[rows], visual[rows], 0.2)
            text_z, visual_z = self.decode(h)
            reconstruction = cross_entropy(text_z, x) + cross_entropy(visual_z, targets[rows])
            return 0.8 * reconstruction + F.cross_entropy(self.softmax(h), y[rows])

        self._train(self, loss, len(y), epochs)

    def _pretrain(self, layer: Tied, x: Tensor, target: Tensor, epochs: int, noisy: bool) -> None:
        def loss(rows: Tensor) -> Tensor:
            batch = x[rows]
            h = layer(mask(batch, 0.1) if noisy else batch)
            return cross_entropy(layer.logits(h), batch if target is x else target[rows])

        self._train(layer, loss, len(x), epochs)

    def _train(
        self, module: nn.Module, loss: Callable[[Tensor], Tensor], n_rows: int, epochs: int
    ) -> None:
        groups = [
            {"params": [p], "weight_decay": (2e-3 if "softmax" in name else 4e-3) * (p.ndim == 2)}
            for name, p in module.named_parameters()
        ]
        optimizer = torch.optim.Adam(groups, 3e-4, fused=self.fused)
        steps = epochs * -(-n_rows // self.batch_size)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
        for _ in range(epochs):
            for rows in torch.randperm(n_rows).split(self.batch_size):
                optimizer.zero_grad()
                loss(rows).backward()
                optimizer.step()
                schedule.step()
