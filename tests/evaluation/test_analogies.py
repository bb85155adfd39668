import numpy as np
import pandas as pd
import pytest

from skground.evaluation import analogies


@pytest.fixture(scope="module")
def problem():
    """More words than one block holds, with capitalised twins and unknown words."""
    rng = np.random.default_rng(0)
    bases = rng.normal(size=(1100, 12))
    values = np.vstack([bases, bases + 1 + 0.5 * rng.normal(size=bases.shape), bases[:40] + 0.3])
    words = [f"{form}{i}" for form in ("w", "ws") for i in range(1100)]
    vectors = pd.DataFrame(values.astype("f4"), words + [f"W{i}" for i in range(40)])
    pairs = [(i, j) for i in [*range(12), 5000] for j in range(30, 45)]
    rows = [(f"w{i}", f"WS{i}", f"w{j}", f"ws{j}") for i, j in pairs]
    return vectors, pd.DataFrame(rows, columns=list("abcd"))


def test_each_answer_is_the_nearest_other_word(problem):
    vectors, questions = problem
    result = analogies(vectors, questions)
    unit = vectors.div(np.linalg.norm(vectors, axis=1), axis=0)
    assert (result.n_used, result.n_total, result.unknown) == (180, 195, ["w5000", "WS5000"])
    for a, b, c, _, answer, _ in result.questions[::7].itertuples(index=False):
        cosines = unit @ (unit.loc[b.lower()] - unit.loc[a] + unit.loc[c])
        assert answer == cosines[~unit.index.str.lower().isin([a, b.lower(), c])].idxmax()


def test_the_accuracy_is_gensims(problem, in_gensim, tmp_path):
    def score(KeyedVectors, words, values, path):
        table = KeyedVectors(values.shape[1])
        table.add_vectors(words, values)
        return table.evaluate_word_analogies(path)[0]

    vectors, questions = problem
    (path := tmp_path / "q.txt").write_text(": s\n" + questions.to_csv(sep=" ", index=False))
    expected = in_gensim(score, list(vectors.index), vectors.to_numpy(), str(path))
    assert 0.2 < analogies(vectors, questions).accuracy == expected < 0.95


def test_questions_that_cannot_be_scored_are_refused(problem):
    with pytest.raises(ValueError, match="None of the 195 questions"):
        analogies(*problem, limit=10)
    with pytest.raises(ValueError, match="the columns a, b, c, d"):
        analogies(problem[0], problem[1][["a", "b"]])
