"""Align laboratory protocols to the recordings of Naim et al., beside their published figures."""

import numpy as np
import pandas as pd

from skground.datasets import fetch_wetlab
from skground_video import InstructionAligner

# Naim et al. (2015), on hand and automatic tracks. Their perceptron and SVM have hybrid updates.
PUBLISHED = {
    "hmm": (75.5, 63.9),
    "latent_hmm": (75.6, 64.0),
    "perceptron": (80.4, 65.3),
    "svm": (80.4, 65.3),
    "crf": (85.1, 65.6),
}
BASELINES = {"diagonal alone": InstructionAligner("hmm", alpha=1e9, max_iter=1)}


def uniform_accuracy(recording):
    n_segments = len(recording["steps"])
    split = np.arange(n_segments) * len(recording["sentences"]) // n_segments
    return np.mean(split == recording["steps"])


table = {}
for column, tracks in enumerate(("hand", "automatic")):
    recordings = fetch_wetlab(tracks)
    steps = [recording["steps"] for recording in recordings]
    aligners = BASELINES | {name: InstructionAligner(name, random_state=0) for name in PUBLISHED}
    ours = {"uniform split": np.mean(list(map(uniform_accuracy, recordings)))}
    ours |= {name: each.fit(recordings).score(recordings, steps) for name, each in aligners.items()}
    table[tracks, "ours"] = 100 * pd.Series(ours)
    table[tracks, "published"] = pd.Series({name: row[column] for name, row in PUBLISHED.items()})

print("Segments given the right step (%), mean over six recordings")
print(pd.DataFrame(table, index=list(ours)).round(1).to_string(na_rep=""))
