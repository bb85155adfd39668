import gzip
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from skground import Views, make_fusion
from skground.comparison import make_controls, split_gold
from skground.io import read_pairs, read_vectors, write_vectors

COMPARE = "compare --text vectors.vec --visual attributes.csv"
WORDS = pd.Index(list("abcdefghijkl"))


def cosines(vectors, pairs):
    unit = vectors.div(np.linalg.norm(vectors, axis=1), axis=0)
    return (unit.loc[pairs["word1"]].to_numpy() * unit.loc[pairs["word2"]].to_numpy()).sum(axis=1)


def test_evaluate_agrees_with_scipy(run):
    pairs = pd.read_csv("ratings.csv")
    expected = cosines(read_vectors("vectors.vec"), pairs)
    line = "evaluate vectors.vec --ratings ratings.xlsx --categories categories.csv -o out.csv"
    found = run(line, "--json").json
    for record, rating in zip(found["similarity"], ["semantic", "visual"], strict=True):
        assert record["rho"] == pytest.approx(spearmanr(expected, pairs[rating])[0], abs=1e-4)
        assert record["interval"][0] < record["rho"] < record["interval"][1]
    assert found["categorization"][0]["f_score"] == 1
    np.testing.assert_allclose(pd.read_csv("out.csv")["cosine vectors.vec"], expected, atol=1e-5)


def test_models_are_tested_on_the_pairs_that_both_cover(run):
    line = "evaluate vectors.vec sae.skg --ratings ratings.csv --rating Visual --json"
    result = run(line)
    assert [record["used"] for record in result.json["similarity"]] == [351, 276]
    assert [(each["rating"], each["used"]) for each in result.json["differences"]] == [
        ("visual", 276)
    ]
    assert "3 of the 27 words, which are left out: 'wolf', 'taxi', 'mango'" in result.err
    assert run(line, "--text", "vectors.vec").json["differences"][0]["used"] == 351


def test_ratings_of_unknown_words_say_how_many_and_which(run):
    Path("de.csv").write_text("Katze,Hund,4\nAuto,Eule,1\nBirne,Apfel,4\ncat,dog,4\n")
    error = run("evaluate vectors.vec --ratings de.csv").error
    assert "6 of the 8 words" in error
    assert "'Katze'" in error


def test_reading_only_the_rated_words_matches_them_as_the_library_does(run):
    spellings = {"fig": "iPhone", "pear": "ice_cream", "bat": "bat_(animal)", "kiwi": "café"}
    write_vectors(read_vectors("vectors.vec").rename(spellings), "odd.vec")
    rows = "iphone,Ice Cream,1\nbat,van_(motor),2\ncafe\u0301,CAR,3\n"
    Path("odd.csv").write_text(rows, encoding="utf-8")
    assert run("evaluate odd.vec --ratings odd.csv --json").json["similarity"][0]["used"] == 3


def test_the_rows_of_other_words_are_not_parsed(run):
    lines = Path("vectors.vec").read_text().splitlines()
    Path("v.txt").write_text("\n".join([*lines[1:], "yak" + " 1.2.3" * 16, ""]))
    assert run("evaluate v.txt --ratings ratings.csv").code == 0
    assert "1.2.3" in run("neighbours v.txt cat").error


def test_a_formula_stays_text_in_the_spreadsheet(run):
    Path("r.csv").write_text(Path("ratings.csv").read_text().replace("cat,", "=1+1,"))
    assert run("evaluate vectors.vec --ratings r.csv -o out.csv").code == 0
    assert "\n'=1+1,dog," in Path("out.csv").read_text(encoding="utf-8")


def test_a_readers_advice_names_the_option_that_follows_it(run):
    write_vectors(read_vectors("vectors.vec").rename({"cat": "żółć"}), "pl.vec")
    Path("pl.csv").write_text(Path("ratings.csv").read_text().replace("cat,", "żółć,"), "cp1250")
    line = "evaluate pl.vec --ratings pl.csv --json"
    assert "--read ratings.encoding=" in run(line).err
    result = run(line, "--read", "ratings.encoding=cp1250")
    assert ("warning" in result.err, result.json["similarity"][0]["used"]) == (False, 351)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rows.vec", b"1000000000 300\ncat 1 2\n", "limit"),
        ("long.txt.gz", gzip.compress(b"cat " + b"1" * 5_000_000), "limit"),
        ("cut.vec.gz", gzip.compress(b"cat 1 2\n" * 99)[:-12], "cut short"),
        ("fasttext.bin", b"\xba\x16\x4f\x2f" + bytes(99), ".vec"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_vector_file_is_refused(run, name, content, cause):
    Path(name).write_bytes(content)
    assert re.search(f"{name}.*{cause}", run(f"neighbours {name} cat").error)


def test_compare_chooses_on_one_half_and_scores_on_the_other(run):
    grid = "--fusion concat --fusion svd --set svd.n_components=1 --set svd.n_components=4"
    found = run(f"{COMPARE} --ratings ratings.csv {grid} -o best.skg --json").json
    models = pd.DataFrame(found["models"]).set_index("name")
    assert models.index[2:].tolist() == ["concat", "svd n_components=1", "svd n_components=4"]
    assert found["chosen"] == models["choosing"].iloc[2:].idxmax()

    run("embed best.skg -o best.npz")
    vectors = read_vectors("best.npz")
    halves = split_gold(read_pairs("ratings.csv").iloc[:, :3], vectors.index)
    for half, column in zip(halves, ["choosing", "held_out"], strict=True):
        rho = spearmanr(cosines(vectors, half), half["semantic"])[0]
        assert models.loc[found["chosen"], column] == pytest.approx(rho, abs=1e-3)


def test_held_out_ratings_do_not_move_the_choice(run):
    line = (
        f"{COMPARE} --ratings ratings.csv --fusion svd --set n_components=1 --fusion concat --json"
    )
    before, pairs = run(line).json, read_pairs("ratings.csv").iloc[:, :3]
    _, held_out = split_gold(pairs, pd.Index(read_vectors("attributes.csv", repeats="first").index))
    pairs.loc[held_out.index, "semantic"] *= -1
    pairs.to_csv("ratings.csv", index=False)
    after = run(line).json
    assert after["chosen"] == before["chosen"]
    for old, new in zip(before["models"], after["models"], strict=True):
        assert (new["choosing"], -new["held_out"]) == pytest.approx(
            (old["choosing"], old["held_out"])
        )


def test_a_fusion_that_cannot_be_fitted_spoils_no_other(run):
    line = f"{COMPARE} --categories categories.csv --fusion svd --set n_components=-1"
    assert "n_components" in run(line).error
    result = run(line, "--fusion", "concat")
    assert "warning: svd n_components=-1 cannot be fitted" in result.err
    assert "* Chosen: concat, the best fusion on 12 words" in result.out


@given(st.lists(st.tuples(*[st.sampled_from([*WORDS, "A", "?"])] * 2)), st.integers(0, 99))
def test_no_pair_is_in_both_halves(extra, seed):
    rows = [*pairwise(WORDS), *extra]
    pairs = pd.DataFrame(rows, columns=["word1", "word2"]).assign(rating=1.0)
    halves = split_gold(pairs, WORDS, seed)
    one, other = ({frozenset(f"{a}{b}".lower()) for a, b, _ in half.values} for half in halves)
    assert not one & other
    assert abs(len(one) - len(other)) <= 1
    assert sum(map(len, halves)) == sum("?" not in row for row in rows)


def test_each_category_is_halved():
    for half in split_gold(pd.Series(list("xxyyyyzzzzzz"), WORDS), WORDS):
        assert half.value_counts().to_dict() == {"x": 1, "y": 2, "z": 3}


def test_compare_shows_what_the_pictures_add(run):
    line = f"{COMPARE} --categories categories.csv --fusion cca"
    assert re.search(r"\nControl .*\n.*\ncca, text twice", run(line).out)
    # The text tells the kinds apart and the pictures do too, but not once they are shuffled.
    found = run(f"{COMPARE} --ratings ratings.csv --fusion concat --json").json
    scores = {each["name"]: each["held_out"] for each in found["models"] + found["controls"]}
    assert scores["concat, text twice"] == pytest.approx(scores["text alone"], abs=1e-4)
    assert scores["concat, shuffled pictures"] < scores["concat"] - 0.05
    assert scores["concat, then neighbours"] != scores["concat"]


@given(st.lists(st.sampled_from(list(WORDS)), min_size=1), st.integers(0, 99))
def test_shuffling_moves_each_words_pictures_together_and_leaves_its_text(pictured, seed):
    text = pd.DataFrame(np.arange(len(WORDS)), WORDS)
    views = Views(text=text, visual=text.loc[pictured]).with_all_words()
    _, shuffled = make_controls("x", make_fusion("concat"), views, seed)["x, shuffled pictures"]
    assert (shuffled["text"].to_array() == text.loc[shuffled.words].to_numpy()).all()
    moves = set(zip(views.words, shuffled.words, strict=True))
    assert sorted(old for old, _ in moves) == sorted(new for _, new in moves) == list(WORDS)
    assert all(old == new for old, new in moves if old not in pictured)


@pytest.mark.parametrize(
    "line",
    [
        "evaluate odd.vec concat.skg --ratings odd.csv",
        "compare --text odd.vec --visual looks.csv --ratings odd.csv --fusion concat",
    ],
)
def test_a_report_has_the_printed_scores_and_keeps_words_as_text(run, line):
    for old, new in {
        "vectors.vec": "odd.vec",
        "ratings.csv": "odd.csv",
        "attributes.csv": "looks.csv",
    }.items():
        Path(new).write_text(Path(old).read_text("utf-8").replace("\nowl", "\n<b>owl"), "utf-8")
    scores = re.findall(
        r"(?m)^\S+ +(?:semantic +|\* +)(0\.\d{3})", run(line, "--report", "r.html").out
    )
    page = Path("r.html").read_text(encoding="utf-8")
    assert scores
    assert all(score in page for score in scores)
    assert "&lt;b&gt;owl" in page
    assert "<b>owl" not in page


def test_the_manuals_commands_run(run, tiny_encoder, monkeypatch):
    monkeypatch.setattr("skground.comparison.list_plugins", lambda kind: ["concat"])
    shutil.copy("pictures/Owl/1.png", "photo.png")
    pd.DataFrame({"word": ["Owl", "ice cream"]}).to_excel("stimuli.xlsx", index=False)
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    page = re.sub(r"(?s)```text.*?```", "", page)  # These need a German model.
    lines = re.findall(r"^skground (.*)", page.replace("\\\n", ""), re.MULTILINE)
    assert len(lines) > 10
    for line in lines:
        result = run("", *shlex.split(line), *[tiny_encoder] * ("--visual pictures" in line))
        assert result.code == 0, (line, result.err)
