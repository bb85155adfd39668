from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from skground.evaluation import compare_similarity, odd_one_out, rsa, similarity, similarity_matrix
from skground.io import read_pairs, read_triplets, read_vectors, write_vectors


@pytest.fixture
def text(_user):
    text = read_vectors("vectors.vec")
    write_vectors(text.iloc[1:, :2], "poor.vec")
    (1 - similarity_matrix(text[::2] + 1)).to_csv("distances.csv")
    triplets = pd.DataFrame(combinations(text.index[::3], 3), columns=["a", "b", "c"])
    triplets.assign(odd_a=1, odd_b=0, odd_c=3).to_csv("triplets.csv", index=False)
    return text


def test_triplets_and_matrices_score_as_in_python(run, text):
    line = "evaluate poor.vec vectors.vec --triplets triplets.csv --matrix distances.csv"
    found = run(line, "--json").json
    expected = odd_one_out(text, read_triplets("triplets.csv"))
    assert found["odd_one_out"][1]["accuracy"] == pytest.approx(expected.accuracy)
    assert found["rsa"][1]["rho"] == pytest.approx(
        rsa(text, pd.read_csv("distances.csv", index_col=0)).rho
    )
    assert found["rsa"][1]["p"] < 0.01 < found["differences"][0]["gain"]
    assert f"{expected.accuracy:.3f}" in run(line, "--report", "r.html").out
    assert f"<td>{expected.accuracy:.3f}</td>" in Path("r.html").read_text(encoding="utf-8")


def test_triplets_are_never_scored_as_pairs(run, text):
    assert "--triplets" in run("evaluate vectors.vec --ratings triplets.csv").error


def test_a_matrix_of_unclear_kind_names_the_option(run, text):
    pd.read_csv("distances.csv", index_col=0).where(lambda x: x > 0).to_csv("open.csv")
    assert "--read matrix.kind=" in run("evaluate vectors.vec --matrix open.csv").error
    line = "evaluate vectors.vec --matrix open.csv --read kind=dissimilarity --json"
    assert run(line).json["rsa"][0]["rho"] > 0.5


def test_a_gain_has_one_sign_everywhere(run, text):
    gain = compare_similarity(read_vectors("poor.vec"), text, read_pairs("ratings.csv")).gain
    shown = run("evaluate poor.vec vectors.vec --ratings ratings.csv --report r.html").out
    assert gain > 0
    assert f" {gain:.3f} " in shown
    assert f"<td>+{gain:.3f} " in Path("r.html").read_text(encoding="utf-8")


def test_many_files_give_one_table_in_each_format(run, text):
    pairs = read_pairs("ratings.csv")[:26]
    pairs.iloc[:, :3].to_csv("=a_b|c&.csv", index=False)
    line = "evaluate vectors.vec poor.vec --ratings ratings.csv --ratings =a_b|c&.csv"
    result = run(
        line,
        *["--triplets", "triplets.csv", "--table", "t.csv", "--table", "t.md", "--table", "t.tex"],
    )
    rho = similarity(text, pairs).rho
    assert f"{rho:.3f} (100%)" in result.out
    assert "poor.vec: '=a_b|c&' is left out" in result.err
    table = pd.read_csv("t.csv", index_col=0)
    assert table.loc["vectors.vec", "'=a_b|c&"] == pytest.approx(rho, abs=1e-6)
    assert table.loc["poor.vec", "ratings visual coverage"] == pytest.approx(325 / 351, abs=1e-6)
    assert r"| ratings visual | =a\_b\|c\& | triplets |" in Path("t.md").read_text()
    assert r"& =a\_b\textbar{}c\& & triplets \\" in Path("t.tex").read_text()
    assert rf"{rho:.3f} (100\%)" in Path("t.tex").read_text()
