"""``evaluation.analogies`` beside gensim's, on GloVe 50d and on spaCy's 300 dimensions."""

import tempfile
from pathlib import Path

from gensim_peer import in_gensim
from harness import report, timed

from skground import datasets
from skground.evaluation import analogies


def by_gensim(KeyedVectors, words, values, path):
    import time

    table = KeyedVectors(values.shape[1])
    table.add_vectors(words, values)
    start = time.perf_counter()
    total = table.evaluate_word_analogies(path)[1][-1]
    return time.perf_counter() - start, len(total["correct"]), len(total["incorrect"])


def compare(name, vectors, questions):
    ours, result = timed(lambda: analogies(vectors, questions))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "questions.txt")
        path.write_text(
            ": all\n" + questions[list("abcd")].to_csv(sep=" ", header=False, index=False)
        )
        peer, right, wrong = in_gensim(
            by_gensim, list(vectors.index), vectors.to_numpy(), str(path)
        )
    quality = (
        f"{result.questions['is_right'].sum():,} of {result.n_used:,} right; "
        f"gensim {right:,} of {right + wrong:,}"
    )
    report(f"Analogies on {len(vectors):,} words of {name}", ours, peer, quality)


if __name__ == "__main__":
    questions = datasets.fetch_analogies()
    compare("GloVe 50d", datasets.fetch_glove50(), questions)
    compare("spaCy's, with capitals", datasets.fetch_spacy_vectors().iloc[:10_000], questions)
