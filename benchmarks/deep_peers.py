"""Time to reach the held-out accuracy of cca-zoo's DCCAE and SplitAE on wikipedia_crossmodal.

All models learn without labels; a logistic regression on the standardised codes gives the
accuracy. A peer is timed, in a bare loop without Lightning, up to the first epoch that comes
within one point of its best accuracy, and we are timed with the fewest epochs that reach that too.
Needs SKGROUND_DATA.
"""

import time

import numpy as np
import torch
from cca_zoo.deep import DCCAE, SplitAE
from harness import report, timed
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from skground import BimodalSAE
from skground.datasets import fetch_wikipedia_crossmodal

DATA = fetch_wikipedia_crossmodal()
TRAIN = DATA.is_train.to_numpy(copy=True)
VIEWS = [DATA.text.to_numpy(np.float32), DATA.visual.to_numpy(np.float32)]
N_COMPONENTS, MAX_EPOCHS = 10, 40


def accuracy(codes):
    classifier = make_pipeline(StandardScaler(), LogisticRegression(alpha=100, max_iter=500))
    return classifier.fit(codes[TRAIN], DATA.labels[TRAIN]).score(
        codes[~TRAIN], DATA.labels[~TRAIN]
    )


def network(n_in, n_out):
    return nn.Sequential(nn.Linear(n_in, 256), nn.ReLU(), nn.Linear(256, n_out))


def train_peer(peer):
    """The time so far and the accuracy, after each epoch."""
    torch.manual_seed(0)
    code_width = N_COMPONENTS * (2 if peer is SplitAE else 1)
    model = peer(
        N_COMPONENTS,
        [network(view.shape[1], N_COMPONENTS) for view in VIEWS],
        [network(code_width, view.shape[1]) for view in VIEWS],
    )
    views = [torch.from_numpy(StandardScaler().fit(v[TRAIN]).transform(v)) for v in VIEWS]
    train, optimizer, seconds = [view[TRAIN] for view in views], model.configure_optimizers(), 0
    for _ in range(MAX_EPOCHS):
        start = time.perf_counter()
        for rows in torch.randperm(TRAIN.sum()).split(128):
            optimizer.zero_grad()
            model.loss({"views": [view[rows] for view in train]})["objective"].backward()
            optimizer.step()
        seconds += time.perf_counter() - start
        with torch.no_grad():
            yield seconds, accuracy(torch.hstack(model(views)).numpy())


def train_ours(epochs):
    model = BimodalSAE(finetune_epochs=epochs, random_state=0)
    seconds, _ = timed(lambda: model.fit(*(view[TRAIN] for view in VIEWS)))
    return seconds, accuracy(model.transform(*VIEWS))


if __name__ == "__main__":
    runs = {epochs: train_ours(epochs) for epochs in (1, 2, 3, 4, 6, 8, "auto")}
    for peer in (DCCAE, SplitAE):
        curve = list(train_peer(peer))
        goal = max(score for _, score in curve) - 0.01
        peer_seconds, peer_score = next(point for point in curve if point[1] >= goal)
        epochs = next((key for key, (_, score) in runs.items() if score >= goal), "auto")
        seconds, score = runs[epochs]
        quality = f"accuracy {score:.3f} ({epochs} epochs) and {peer_score:.3f}"
        report(f"`wikipedia_crossmodal`, against {peer.__name__}", seconds, peer_seconds, quality)
    report("The same, `BimodalSAE()`", runs["auto"][0], quality=f"accuracy {runs['auto'][1]:.3f}")
