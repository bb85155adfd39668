"""``cca`` and ``kcca`` beside cca-zoo, and every baseline at the paper's size.

cca-zoo gets rows that are already scaled, and its KCCA skips the importances; our times include
the checks and the scaling. ``--full`` adds cca-zoo's KCCA on 5,000 rows, which takes 8 GB and
over six minutes, and ``kcca`` at the paper's size.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import peak_allocated, report, timed
from sklearn.utils import _array_api
lazy from cca_zoo.linear import RidgeCCA
lazy from cca_zoo.nonparametric import KCCA

from skground import Views, make_fusion
from skground.views import blocks

# cca-zoo 4 imports two private functions of scikit-learn, which 1.10 has renamed.
_array_api.device = _array_api.array_device
_array_api._convert_to_numpy = lambda array, xp: np.asarray(array)

N_COMPONENTS = 20
N_HELD_OUT = 500
ALPHA = 0.01
GAMMA = 0.25
SHRINKAGE = ALPHA / (1 + ALPHA)  # The same ridge, in cca-zoo's terms.


class SolverOnlyKCCA(KCCA):
    def _fit_maps_and_importances(self, views):
        self.n_components_ = self.n_components


def two_views(n_rows, widths):
    """Training and held-out rows of two noisy views of the same factors."""
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((n_rows + N_HELD_OUT, N_COMPONENTS), np.float32)
    views = [
        factors @ rng.standard_normal((N_COMPONENTS, width), np.float32)
        + 10 * rng.standard_normal((len(factors), width), np.float32)
        for width in widths
    ]
    return [view[:n_rows] for view in views], [view[n_rows:] for view in views]


def mean_correlation(first, second):
    return np.mean([np.corrcoef(a, b)[0, 1] for a, b in zip(first.T, second.T, strict=True)])


def compare(name, n_rows, widths, peer=None, repeats=3, **params):
    train, test = two_views(n_rows, widths)
    fusion = make_fusion(name, n_components=N_COMPONENTS, alpha=ALPHA, **params)
    ours, _ = timed(lambda: fusion.fit(*train), repeats)
    our_quality = mean_correlation(*fusion.transform_views(*test).values())
    job = f"`{name}`, {n_rows:,} × ({widths[0]} + {widths[1]})"
    if peer is None:
        return report(job, ours, quality=f"held-out r {our_quality:.3f}")

    def scaled(views):
        return [s.transform(view) for s, view in zip(fusion.scalers_.values(), views, strict=True)]

    inputs = scaled(train)
    theirs, _ = timed(lambda: peer.fit(inputs), repeats)
    their_quality = mean_correlation(*peer.transform(scaled(test)))
    report(job, ours, theirs, f"held-out r {our_quality:.3f} and {their_quality:.3f}")
    assert our_quality > their_quality - 0.02


def paper_size(names, n_rows=700_000, n_words=541):
    rng = np.random.default_rng(0)
    text = rng.random((n_words, 2362), np.float32) * (rng.random((n_words, 2362)) < 0.02)
    looks = rng.standard_normal((n_words, 414), np.float32)
    words = np.sort(rng.integers(n_words, size=n_rows))
    noise = rng.standard_normal((10_007, 414), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        visual = np.memmap(Path(folder) / "pictures", np.float32, "w+", shape=(n_rows, 414))
        for rows in blocks(*visual.shape):
            visual[rows] = looks[words[rows]] + noise[np.arange(rows.start, rows.stop) % len(noise)]
        X = Views(text=Views(text=text)["text"].take(words), visual=visual)
        for name in names:
            fit = partial(make_fusion(name).fit, X)
            peak, (seconds, _) = peak_allocated(partial(timed, fit, repeats=1))
            job = f"`{name}`, {n_rows:,} memory-mapped pictures"
            report(job, seconds, quality=f"{peak:.0f} MB allocated at most")


def main():
    full = "--full" in sys.argv
    report("`make_fusion`, once imported", timed(lambda: make_fusion("cca"), repeats=20)[0])
    ridge = RidgeCCA(N_COMPONENTS, shrinkage=SHRINKAGE)
    compare("cca", 500, (2362, 414), ridge)
    compare("cca", 50_000, (300, 384), ridge, repeats=2)
    kernel = SolverOnlyKCCA(N_COMPONENTS, shrinkage=SHRINKAGE, kernel="rbf", gamma=GAMMA)
    compare("kcca", 500, (2362, 414), kernel, gamma=GAMMA)
    compare("kcca", 1_500, (300, 384), kernel, repeats=1, gamma=GAMMA)
    compare("kcca", 5_000, (300, 384), kernel if full else None, repeats=1, gamma=GAMMA)
    compare("kcca", 100_000, (300, 384), repeats=1, gamma=GAMMA)
    paper_size(["svd", "cca", "imagined", *(["kcca"] if full else [])])


if __name__ == "__main__":
    main()
