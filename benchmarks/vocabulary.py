"""How the time of the jobs on a whole vocabulary grows from 40,000 words to 400,000.

Needs spaCy and its de_core_news_lg, whose vectors have 300 dimensions. Name a job to time it alone.
"""

import sys

import numpy as np
from harness import print_row, timed

from skground import datasets, make_refiner
from skground.evaluation import ChineseWhispers
from skground.graph import nearest_neighbours

JOBS = {
    "`neighbours`": lambda: make_refiner("neighbours"),
    "`ChineseWhispers`, as in `categorization`": lambda: ChineseWhispers(random_state=0),
    "`morphology`": lambda: make_refiner("morphology", verbose=False),
}


def recall(refiner, vectors):
    rows = np.random.default_rng(1).choice(len(vectors), 1000, replace=False)
    true = nearest_neighbours(vectors.iloc[rows], vectors, 1 + refiner.n_neighbours)[0][:, 1:]
    return refiner.links_[rows.repeat(true.shape[1]), true.ravel()].mean()


if __name__ == "__main__":
    german = datasets.fetch_spacy_vectors(model="de_core_news_lg").iloc[:400_000]
    for job, make in JOBS.items():
        if sys.argv[1:] and sys.argv[1] not in job:
            continue
        (few, _), (many, fitted) = (
            timed(lambda make=make, n=n: make().fit(german.iloc[:n]), 1) for n in (40_000, None)
        )
        note = f"recall {recall(fitted, german):.3f}" if hasattr(fitted, "links_") else ""
        print_row(job, f"{few:.3g} s", f"{many:.3g} s", f"{many / few:.1f}×", note)
