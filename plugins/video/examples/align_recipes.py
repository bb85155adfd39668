"""Align recipe steps to cooking videos from HD-EPIC (Perrett et al. 2025), with no labels.

Needs hdepic/ and glove50/ in the folder that SKGROUND_DATA names.
"""

import gzip
import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skground.datasets import fetch_glove50
from skground_video import InstructionAligner

DROPPED, CONFUSED = 0.2, 0.1


def read_recordings():
    path = Path(os.environ.get("SKGROUND_DATA", ""), "hdepic", "alignment.jsonl.gz")
    if not path.is_file():
        sys.exit(f"{path} is missing. Set SKGROUND_DATA to the folder that holds hdepic.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def track_badly(segments, random):
    """In each second, lose an object or take it for another one of the same recording."""
    objects = sorted({each for segment in segments for each in segment})
    noisy = []
    for segment in segments:
        noisy.append([])
        for each, draw in zip(segment, random.random(len(segment)), strict=True):
            if draw < CONFUSED:
                noisy[-1].append(random.choice([other for other in objects if other != each]))
            elif draw >= CONFUSED + DROPPED:
                noisy[-1].append(each)
    return noisy


def uniform_split(recording):
    n_segments = len(recording["segments"])
    return np.arange(n_segments) * len(recording["sentences"]) // n_segments


def accuracies(paths):
    return np.array([100 * np.mean(path == steps) for path, steps in zip(paths, gold, strict=True)])


rows = read_recordings()
gold = [row["gold"] for row in rows]
# Objects become numbers, because their names would give the answer away.
ids = {}
clean = [
    {
        "sentences": row["sentences"],
        "segments": [[ids.setdefault(name, len(ids)) for name in each] for each in row["segments"]],
    }
    for row in rows
]
random = np.random.default_rng(0)
noisy = [each | {"segments": track_badly(each["segments"], random)} for each in clean]
# The settings were chosen on every second recipe, with all its recordings.
recipes = [row["id"].rpartition("_")[0] for row in rows]
development = np.isin(recipes, sorted(set(recipes))[::2])

vectors = fetch_glove50()
settings = {
    # So much smoothing leaves only the diagonal, and the places where the objects change.
    "diagonal alone": {"model": "hmm", "alpha": 1e9, "max_iter": 1},
    "hmm": {"model": "hmm"},
    "latent_hmm": {"model": "latent_hmm"},
    "perceptron": {"model": "perceptron"},
    "svm": {"model": "svm"},
    "crf": {"model": "crf"},
    "crf, spaCy's nouns": {"tagger": "en_core_web_sm"} if "--spacy" in sys.argv else None,
    "crf, no word vectors": {"word_vectors": None},
    "crf, equal durations": {"durations": "equal"},
}
uniform = accuracies(map(uniform_split, clean))
results = {"uniform split": (uniform, uniform)}
for name, params in settings.items():
    if params is not None:
        aligner = InstructionAligner(word_vectors=vectors, random_state=0).set_params(**params)
        results[name] = tuple(accuracies(aligner.fit_predict(X)) for X in (clean, noisy))

table = {
    name: {
        f"all {len(rows)}": exact.mean(),
        f"development {development.sum()}": exact[development].mean(),
        f"untouched {(~development).sum()}": exact[~development].mean(),
        "noisy, all": rough.mean(),
        "noisy, untouched": rough[~development].mean(),
    }
    for name, (exact, rough) in results.items()
}
print("Segments given the right step (%), mean over recordings")
print(pd.DataFrame(table).T.round(1).to_string())
gain = (results["crf"][0] - uniform)[~development]
error = gain.std(ddof=1) / np.sqrt(len(gain))
print(f"\ncrf less uniform split, untouched: {gain.mean():.1f}, standard error {error:.1f}")

matches = InstructionAligner(word_vectors=vectors).fit(clean).match_nouns(clean)
matches["object"] = np.array(list(ids))[matches["object"]]
print("\nThe noun-object matches found in the most recordings")
print(matches.groupby(["noun", "object"])["recording"].nunique().nlargest(10).to_string())
