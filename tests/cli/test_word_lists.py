import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import skground
from skground.datasets import load_english
from skground.io import escape_formula, read_matrix, read_vectors, write_vectors

WORDS = ["Pear", "ice cream", "=blorf", "OWL", "apple"]


@pytest.fixture(autouse=True)
def _stimuli(_user):
    pd.DataFrame({"Nr": range(5), "Stimulus": list(map(escape_formula, WORDS))}).to_excel(
        "stimuli.xlsx", index=False, startrow=1
    )
    Path("stimuli.txt").write_text("\n".join([*WORDS, "Pear"]))


def test_a_matrix_keeps_order_and_spelling_and_names_the_unknown(run):
    result = run("similarity english --words stimuli.txt -o matrix.csv")
    assert "1 of the 5 words have no vector, so their rows are empty: '=blorf'" in result.err
    assert "repeats 'Pear'" in result.err
    assert "\n'=blorf,,,,,\n" in Path("matrix.csv").read_text(encoding="utf-8")
    matrix = read_matrix("matrix.csv")
    assert list(matrix.index) == list(matrix.columns) == WORDS
    expected = cosine_similarity(load_english(["pear", "ice_cream", "owl", "apple"]))
    np.testing.assert_allclose(matrix.drop(index="=blorf", columns="=blorf"), expected, atol=2e-6)


def test_a_matrix_replaces_a_file_only_by_force(run):
    line = "similarity english --words stimuli.txt -o ratings.csv"
    assert "--force" in run(line).error
    assert run(line, "--force").code == 0


def test_the_matrix_needs_neither_torch_nor_scikit_learn():
    code = (
        "import sys; from skground.cli import main;"
        "code = main('similarity english --words stimuli.xlsx -o m.csv'.split());"
        "print(code, {'torch', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("0 set()\n")


def test_a_list_with_no_known_word_is_refused(run):
    Path("de.txt").write_text("Eichhörnchen\nKäse\n", encoding="utf-8")
    assert "none of the words" in run("similarity english --words de.txt -o m.csv").error
    assert not Path("m.csv").exists()


def test_embed_writes_the_listed_words_only(run):
    run("embed vectors.vec --words stimuli.txt -o listed.csv")
    found = read_vectors("listed.csv")
    assert list(found.index) == WORDS
    np.testing.assert_array_equal(found, read_vectors("vectors.vec").reindex(map(str.lower, WORDS)))
    assert "no empty rows" in run("embed english --words stimuli.txt -o listed.vec").err
    assert list(read_vectors("listed.vec").index) == ["Pear", "ice_cream", "OWL", "apple"]


def test_a_fit_needs_only_pictures_and_then_knows_any_english_word(run):
    assert run("fit --visual attributes.csv --fusion imagined -o m.skg").code == 0
    found = run("similarity m.skg --words stimuli.txt --json").json
    assert found["unknown"] == ["=blorf"]
    expected = skground.load("m.skg").transform(load_english(["pear", "ice cream"]), None)
    assert found["cosines"][0][1] == pytest.approx(cosine_similarity(expected)[0, 1], abs=1e-5)
    assert "sorbet" in run("neighbours m.skg sherbet").out


def test_exports_keep_the_text_files_order(run):
    text = read_vectors("vectors.vec").sample(frac=1, random_state=0)
    write_vectors(text, "vectors.vec")
    run("fit --text vectors.vec --visual attributes.csv --fusion concat -o m.skg")
    run("embed m.skg -o pictured.vec")
    run("embed m.skg --text vectors.vec -o all.vec")
    pictured, everything = read_vectors("pictured.vec"), read_vectors("all.vec")
    assert list(everything.index) == list(text.index)
    pd.testing.assert_frame_equal(everything.drop(["wolf", "taxi", "mango"]), pictured)


def test_a_hub_model_gives_text_vectors_to_any_word(run):
    pytest.importorskip("sentence_transformers")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    assert run(f"fit --text {name} --visual attributes.csv --fusion concat -o m.skg").code == 0
    assert f"--text {name}" in run("similarity m.skg --words stimuli.txt").err
    assert run(f"similarity m.skg --words stimuli.txt --text {name} --json").json["unknown"] == []
    assert "--words" in run(f"neighbours {name} owl").error
