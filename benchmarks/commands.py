"""Time each command from start to exit, on a small and on a large input.

Small: the pictograms (527 words, 2,568 pictures' features) and 1,000 rated pairs. Large: the same
among 50,000 words of 300 dimensions, in word2vec text, and 10,000 pairs. The other words' vectors
are random, and the ratings are the text cosines with noise. Pass a number for another vocabulary.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import gensim_peer
import numpy as np
import pandas as pd
from harness import report, timed

from skground.datasets import load_pictograms
from skground.graph import unit_rows
from skground.io import write_vectors

COMMANDS = {
    "similarity": "similarity english --words stimuli.xlsx -o matrix.csv --force",
    "fit": "fit --text {0}.vec --visual visual.npz -o {0}.skg",
    "embed": "embed {0}.skg --text {0}.vec -o out.bin --force",
    "evaluate": "evaluate {0}.skg --ratings {0}.csv",
    "compare": "compare --text {0}.vec --visual visual.npz --ratings {0}.csv",
    "neighbours, in a model": "neighbours {0}.skg owl",
    "neighbours, in a vector file": "neighbours {0}.vec owl",
    "infer": "infer {0}.skg owl --text {0}.vec",
}
GENSIM = (
    "from gensim.models import KeyedVectors as K;"
    "print(K.load_word2vec_format('{0}.vec').most_similar('owl')[0][0])"
)
# A child of this large process would count its parent's memory, so a small one starts each.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def write_inputs(folder: Path, name: str, n_words: int, n_pairs: int) -> None:
    data, rng = load_pictograms(), np.random.default_rng(0)
    text = data.text.rename(lambda word: word.replace(" ", "_"))
    others = rng.normal(0, 0.4, (n_words - len(text), 300)).round(5)
    words = [f"word{number}" for number in range(len(others))]
    write_vectors(pd.concat([text, pd.DataFrame(others, words)]), folder / f"{name}.vec")
    pd.DataFrame({"word": text.index[:300]}).to_excel(folder / "stimuli.xlsx", index=False)
    write_vectors(data.visual, folder / "visual.npz")
    first, second = rng.permutation(np.triu_indices(len(text), 1), axis=1)[:, :n_pairs]
    unit = unit_rows(text)
    rating = (unit[first] * unit[second]).sum(axis=1) + rng.normal(0, 0.1, n_pairs)
    pairs = {"word1": text.index[first], "word2": text.index[second], "rating": rating}
    pd.DataFrame(pairs).to_csv(folder / f"{name}.csv", index=False)


def run(
    folder: Path, *arguments: str, repeats: int = 1, python: str | Path = sys.executable
) -> tuple[float, list[str], str]:
    """The seconds that Python takes with these arguments, its lines, and its peak memory."""
    line = [sys.executable, "-c", MEASURE, python, *arguments]
    seconds, done = timed(
        lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True),
        repeats,
    )
    *lines, megabytes = done.stdout.splitlines()
    return seconds, lines, f"{int(megabytes):,} MB"


def main(n_large: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for line, repeats in {"--help": 3, "plugins": 1, "demo": 1}.items():
            seconds, _, memory = run(folder, "-m", "skground", line, repeats=repeats)
            report(f"`{line}`", seconds, quality=memory)
        for name, n_words, n_pairs in (("small", 527, 1_000), ("large", n_large, 10_000)):
            write_inputs(folder, name, n_words, n_pairs)
            for job, line in COMMANDS.items():
                seconds, lines, memory = run(folder, "-m", "skground", *line.format(name).split())
                peer = None
                if "vector file" in job:
                    peer, (nearest,), _ = run(
                        folder, "-c", GENSIM.format(name), python=gensim_peer.PYTHON
                    )
                    assert lines[3].split()[0] == nearest
                    memory += "; the same nearest word as gensim"
                report(f"{job}: {n_words:,} words", seconds, peer, memory)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
