"""Train the captioner's network with skorch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import Callback, GradientNormClipping, LRScheduler
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm

from skground_video._network import BOUNDARY, PADDING, CaptionNetwork

# An LSTM's bounded outputs keep a runaway loss finite, so growth by this factor counts.
_DIVERGED = 3
# Captions are sorted by length within this many batches, which spares most of the padding.
_POOL = 8


class Batches:
    """Shuffled batches of captions. A clip's features are stored once for all its captions."""

    def __init__(
        self, features: np.ndarray, clips: list[int], captions: list[list[int]], batch_size: int
    ) -> None:
        self.features, self.clips = torch.from_numpy(features), torch.tensor(clips)
        self.captions = [torch.tensor([BOUNDARY, *words, BOUNDARY]) for words in captions]
        self.lengths = torch.tensor([len(words) for words in captions])
        self.batch_size = batch_size

    def __len__(self) -> int:
        return -(-len(self.captions) // self.batch_size)

    def __iter__(self) -> Iterator[tuple[dict[str, torch.Tensor], torch.Tensor]]:
        pools = torch.randperm(len(self.captions)).split(_POOL * self.batch_size)
        order = torch.cat([pool[self.lengths[pool].argsort(stable=True)] for pool in pools])
        batches = order.split(self.batch_size)
        for number in torch.randperm(len(batches)).tolist():
            rows = batches[number]
            words = pad_sequence([self.captions[row] for row in rows.tolist()], True, PADDING)
            scored = words[:, 1:] != PADDING
            inputs = {
                "features": self.features[self.clips[rows]],
                "words": words[:, :-1].clamp(min=BOUNDARY),
                "scored": scored,
            }
            yield inputs, words[:, 1:][scored]


class _Net(NeuralNet):
    """A net that takes ready batches, and weighs every word alike whatever its batch."""

    words_per_batch: float

    def get_split_datasets(self, X: Batches, y: None = None) -> tuple[Batches, None]:
        return X, None

    def get_iterator(self, dataset: Batches | None, training: bool = False) -> Batches | None:
        return dataset

    def infer(self, x: dict[str, torch.Tensor]) -> torch.Tensor:
        return super().infer(x | {"scored": x["scored"].flatten().nonzero()[:, 0]})

    def get_loss(self, y_pred: Any, y_true: Any, X: Any = None, training: bool = False) -> Any:
        return super().get_loss(y_pred, y_true, X, training) / self.words_per_batch


class _Watch(Callback):
    """Move the progress bar, and stop at a loss that skorch would train on in silence."""

    def __init__(self, bar: tqdm) -> None:
        self.bar = bar
        self.limit = 0.0

    def on_batch_end(self, net: _Net, batch: Any = None, **kwargs: Any) -> None:
        loss = net.history[-1, "batches", -1, "train_loss"] * net.words_per_batch / len(batch[1])
        if not self.limit:  # A pretrained model starts low, and one hard batch is no divergence.
            self.limit = _DIVERGED * max(loss, np.log(net.module_.output.out_features), 5)
        if not loss < self.limit:
            raise FloatingPointError(
                f"The loss diverged in epoch {len(net.history)}. "
                f"Lower learning_rate, which is {net.lr:g}."
            )
        self.bar.update()


def train(
    network: CaptionNetwork,
    batches: Batches,
    epochs: int,
    learning_rate: float,
    device: str,
    bar: tqdm,
) -> list[float]:
    """Run Adam, with a learning rate that falls linearly to 0. Give each epoch's loss a word."""
    schedule = LRScheduler(
        torch.optim.lr_scheduler.LinearLR,
        step_every="batch",
        event_name=None,
        start_factor=1.0,
        end_factor=0.0,
        total_iters=epochs * len(batches),
    )
    net = _Net(
        network,
        torch.nn.CrossEntropyLoss(reduction="sum"),
        optimizer=torch.optim.Adam,
        optimizer__fused=True,
        lr=learning_rate,
        max_epochs=epochs,
        callbacks=[GradientNormClipping(5.0), schedule, _Watch(bar)],
        device=device,
        verbose=0,
    ).initialize()
    net.words_per_batch = (batches.lengths + 1).sum().item() / len(batches)
    net.notify("on_train_begin", X=batches, y=None)
    net.fit_loop(batches)  # Not fit, which swallows Ctrl-C and so looks finished.
    return [float(np.mean(epoch)) for epoch in net.history[:, "batches", :, "train_loss"]]
