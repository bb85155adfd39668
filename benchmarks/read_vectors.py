"""Read word2vec text beside gensim, and measure the reader's peak memory.

Our reader gets the whole file of 400,000 × 300. gensim, whose time grows with the rows, is timed on
the first tenth and scaled up, unless ``--full`` is given.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from gensim_peer import in_gensim
from harness import report, timed

from skground.io import read_vectors, write_vectors

ROWS, DIMENSIONS = 400_000, 300

# Run in a new process, so the peak is that of Python, its imports and one read. Linux only.
PEAK = """
import re, sys
from skground.io import read_vectors
size = read_vectors(sys.argv[1]).to_numpy().nbytes
print(1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / size)
"""


def write_text(path: Path) -> None:
    """Random values of five significant digits, as in GloVe; a thousand rows of them, repeated."""
    values = np.random.default_rng(0).normal(0, 0.4, (1000, DIMENSIONS))
    rows = [" ".join(f"{value:.5g}" for value in row) for row in values]
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{ROWS} {DIMENSIONS}\n")
        file.writelines(f"word{i} {rows[i % len(rows)]}\n" for i in range(ROWS))


def gensim_reads(KeyedVectors, path, limit, repeats):
    from harness import timed

    load = KeyedVectors.load_word2vec_format
    seconds, table = timed(lambda: load(path, binary=".bin" in path, limit=limit), repeats)
    return seconds, table.index_to_key, table.vectors


def agreement(ours: pd.DataFrame, words: list[str], values: np.ndarray) -> str:
    shared = ours.iloc[: len(words)]
    if list(shared.index) != words or not np.array_equal(shared, values):
        raise SystemExit("skground and gensim read different vectors.")
    return "same words and values"


def main(full: bool) -> None:
    shape = f"{ROWS:,} × {DIMENSIONS}"
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "vectors.txt"), Path(folder, "vectors.bin")
        write_text(text)

        ours, vectors = timed(partial(read_vectors, text), repeats=2)
        peer, *loaded = in_gensim(gensim_reads, str(text), None if full else ROWS // 10, 1)
        quality = agreement(vectors, *loaded)
        if sys.platform == "linux":
            peak = float(subprocess.check_output([sys.executable, "-c", PEAK, text]))
            quality += f"; our peak memory is {peak:.2f}× the result"
        scaled = "" if full else " (gensim: a tenth, scaled up)"
        report(f"Read {shape} text{scaled}", ours, peer * ROWS / len(loaded[0]), quality)

        wanted = vectors.index[::800]
        ours, some = timed(partial(read_vectors, text, words=wanted), repeats=2)
        if not some.equals(vectors.loc[wanted]):
            raise SystemExit("words= gave other vectors than the whole file.")
        report(f"Read {len(wanted)} of its words", ours, quality="same values")

        write_vectors(vectors, binary)
        ours, vectors = timed(partial(read_vectors, binary), repeats=2)
        peer, *loaded = in_gensim(gensim_reads, str(binary), None, 2)
        report(f"Read {shape} binary", ours, peer, agreement(vectors, *loaded))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="let gensim read the whole text file")
    main(parser.parse_args().full)
