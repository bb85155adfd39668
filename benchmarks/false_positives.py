"""How often the test of two equally good models gives p < .05, and how often a true gain is found.

Each model is the true vectors of some made-up words, with noise of its own. The last part needs
SKGROUND_DATA.
"""

import numpy as np
import pandas as pd

from skground import datasets
from skground.evaluation import compare_similarity, similarity
from skground.graph import unit_rows

N_RUNS, N_RESAMPLES = 1000, 500
DESIGNS = {
    "All pairs of 10 words": np.triu_indices(10, 1),
    "All pairs of 30 words": np.triu_indices(30, 1),
    "All pairs of 100 words": np.triu_indices(100, 1),
    "5 words, each with 60 others": (np.arange(300) // 60, 5 + np.arange(300) % 60),
    "300 pairs that share no word": (np.arange(300), 300 + np.arange(300)),
}


def p_values(first, second, seed, width=10):
    rng, n_words = np.random.default_rng(seed), second.max() + 1
    truth = unit_rows(rng.normal(size=(n_words, width)))
    ratings = np.vecdot(truth[first], truth[second]) + rng.normal(0, 0.1, len(first))
    pairs = pd.DataFrame({"word1": first, "word2": second, "rating": ratings})
    a, b = (pd.DataFrame(truth + rng.normal(0, 0.7 / width**0.5, truth.shape)) for _ in "ab")
    a, b = similarity(a, pairs), similarity(b, pairs)
    return [
        b.gain_over(a, resample=each, n_resamples=N_RESAMPLES, random_state=seed).p_value
        for each in ("words", "pairs")
    ]


def power():
    """Noise takes about .05 from the ρ of spaCy's vectors on the paper's pairs."""
    pairs = datasets.fetch_silberer2014()
    text = datasets.fetch_word_vectors(pd.concat([pairs["word1"], pairs["word2"]]))
    unit = pd.DataFrame(unit_rows(text), text.index)
    noises = (np.random.default_rng(seed).normal(0, 0.042, unit.shape) for seed in range(100))
    tests = [compare_similarity(unit + noise, unit, pairs) for noise in noises]
    gain, found = np.mean([(test.gain, test.p_value < 0.05) for test in tests], axis=0)
    print(f"A mean gain of {gain:.3f} on the paper's pairs is found in {found:.0%} of runs.")


if __name__ == "__main__":
    print("| Design | Resampling words | Resampling pairs |")
    for name, design in DESIGNS.items():
        rates = np.mean(np.array([p_values(*design, seed) for seed in range(N_RUNS)]) < 0.05, 0)
        print(f"| {name} | {rates[0]:.1%} | {rates[1]:.1%} |", flush=True)
    power()
