"""Which columns and rows a reader takes, and the options that settle it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skground.evaluation import similarity
from skground.io import (
    FormatError,
    FormatWarning,
    read_categories,
    read_lexicon,
    read_matrix,
    read_pairs,
    read_triplets,
    read_vectors,
    read_words,
    write_vectors,
)

pytestmark = pytest.mark.filterwarnings("error::skground.io.FormatWarning")

WORDS = [f"word{letter}" for letter in "abcdefghijkl"]
VECTORS = pd.DataFrame(
    np.random.default_rng(0).normal(size=(12, 8)).astype("f4"), pd.Index(WORDS, name="word")
).add_prefix("f")
PAIRS = [["owl", "hawk"], ["cat", "bus"], ["fig", "plum"], ["axe", "owl"]]
MEANS = [6.5, 2.0, 5.5, 1.5]


def stored(table, folder, ending):
    writers = {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}
    writers[ending](folder / f"table.{ending}", index=False)
    return folder / f"table.{ending}"


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("name", "place", "ids"),
    [
        ("id", 1, range(90, 78, -1)),
        ("image_id", 1, np.arange(12.0) * 3),
        ("X", 0, range(3, 39, 3)),
        ("Unnamed: 0.1", 9, range(12)),
        ("imageID", 1, [1, 2] * 6),
        ("Nummer", 4, range(1, 13)),
    ],
)
def test_an_id_is_no_feature_in_any_format(tmp_path, ending, name, place, ids):
    table = VECTORS.reset_index()
    table.insert(place, name, list(ids))
    path = stored(table, tmp_path, ending)
    pd.testing.assert_frame_equal(read_vectors(path), VECTORS)
    assert list(read_vectors(path, columns=["word", name, "f5:f6"])) == [name, "f5", "f6"]


def test_counts_are_features_unless_they_stand_beside_an_embedding(saved, tmp_path):
    assert list(read_vectors(saved("word,no,row,legs\nowl,0,3,1\ncat,0,3,2\n"))) == [
        "no",
        "row",
        "legs",
    ]
    path = stored(VECTORS.reset_index().assign(frequency=[9, 70] * 6), tmp_path, "csv")
    with pytest.raises(FormatError, match=r"'frequency' may be no part.*10 'frequency' \('9'\)"):
        read_vectors(path)
    written = VECTORS.assign(id=np.arange(12, dtype="f4"))
    for path in (tmp_path / "ours.csv", tmp_path / "ours.parquet"):
        write_vectors(written, path)
        assert read_vectors(path).equals(written)


@pytest.mark.parametrize(
    ("ending", "spell"),
    [("parquet", list), ("csv", np.ndarray.tolist), ("csv", str), ("xlsx", np.ndarray.tolist)],
)
def test_a_cell_may_hold_a_whole_vector(tmp_path, ending, spell):
    values = np.tile(VECTORS.to_numpy(), 9)
    table = pd.DataFrame({"row": range(12), "word": WORDS, "input_ids": [[101, 7, 102]] * 12})
    table["embedding"] = list(map(spell, values))
    with pytest.warns(FormatWarning, match="left out 'input_ids'"):
        vectors = read_vectors(stored(table, tmp_path, ending))
    np.testing.assert_allclose(vectors, values, atol=1e-7)
    with pytest.raises(FormatError, match="several columns hold whole vectors"):
        read_vectors(stored(table.assign(more=table["embedding"]), tmp_path, ending))


@pytest.mark.parametrize("first", ["owl,1,2,3", "item,4,7,1", "term,2,2,5"])
def test_a_first_row_of_whole_numbers_is_data(saved, first):
    assert read_vectors(saved(f"{first}\ncat,3,1,2\ndog,0,5,1\n")).shape == (3, 3)


def test_header_settles_a_first_row_that_could_be_either(saved):
    path = saved("item,2,5,9\ncat,3,1,2\ndog,0,5,1\n")
    with pytest.raises(FormatError, match="Give header"):
        read_vectors(path)
    assert list(read_vectors(path, header=True)) == ["2", "5", "9"]
    assert len(read_vectors(path, header=False)) == 3
    assert len(read_pairs(saved("left right 4\nup down 3\n"))) == 2
    assert read_words(saved("item\nowl\n"), header=False) == ["item", "owl"]
    assert len(read_categories(saved("Wort,Art\nowl,bird\nhen,bird\n"), header=True)) == 2


@given(
    row=st.sampled_from(
        [
            "{n}|{a}|{tag}|{b}|n|{mean}",
            "{a}|-|{b}|{mean}",
            "{a}|{b}|{mean}|{tag}|v",
            "{n}|{a}|{b}|a sentence that has the word {a} in it|{mean}|{raters}",
            "{a}|{b}|{mean}|{raters}",
        ]
    ),
    separator=st.sampled_from("\t,;:"),
    short=st.integers(0, 4),
)
def test_the_pair_and_its_mean_are_found_among_other_columns(saved, row, separator, short):
    lines = []
    for n, ((a, b), mean) in enumerate(zip(PAIRS, MEANS, strict=True)):
        raters = "|".join(f"{mean + x:g}" for x in [-1.5, 1.5, 0.5, -0.5][: 2 if n == short else 4])
        lines.append(row.format(n=n + 1, a=a, b=b, tag="nvan"[n], mean=mean, raters=raters))
    pairs = read_pairs(saved("\n".join(lines).replace("|", separator)))
    assert pairs.iloc[:, :2].to_numpy().tolist() == PAIRS
    assert rating_of(pairs) == MEANS


def rating_of(pairs):
    vectors = VECTORS[:7].set_axis(["owl", "hawk", "cat", "bus", "fig", "plum", "axe"])
    return pairs[similarity(vectors, pairs).rating].tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"participant": [7, 7, 8, 8], "Unnamed: 0": range(4), "answer": MEANS},
        {"1": [6, 1, 5, 3], "2": [7, 3, 6, 0], "Average Score": MEANS, "SD": [1, 2, 1, 3]},
        {"anna": [6, 1, 5, 3], "ben": [7, 3, 6, 0], "Mittel": MEANS},
        {"rt": [900, 700, 800, 750], "length": [3, 3, 3, 3], "SimLex999": MEANS},
    ],
)
def test_the_rating_is_no_id_and_no_single_rater(tmp_path, columns):
    table = pd.DataFrame(PAIRS, columns=["word1", "word2"]).assign(**columns)
    assert rating_of(table) == rating_of(read_pairs(stored(table, tmp_path, "csv"))) == MEANS


def test_raters_without_a_mean_are_refused():
    table = pd.DataFrame(PAIRS, columns=["word1", "word2"]).assign(r1=MEANS, r2=[1, 5, 2, 4])
    with pytest.raises(ValueError, match="unclear which column is the rating: 'r1', 'r2'"):
        rating_of(table)


def test_every_reader_takes_columns_and_a_pattern(saved):
    path = saved(
        "Study\nde,en,other,kind,odd,mark\nEule,owl-n,hen-n,bird,3,1.5\nAxt,axe-n,saw-v,tool,3,2.5\n"
    )
    with pytest.raises(FormatError, match=r"1 'de' \('Eule'\), 2 'en'.*Give columns"):
        read_pairs(path)
    tags = {"pattern": "{}-?"}
    pairs = read_pairs(path, columns="EN,3,mark", **tags)
    assert pairs.to_numpy().tolist() == [["owl", "hen", 1.5], ["axe", "saw", 2.5]]
    assert read_vectors(path, columns=["en", "6:"], **tags)["mark"].to_dict() == {
        "owl": 1.5,
        "axe": 2.5,
    }
    assert read_categories(path, columns="en,kind", **tags)["axe"] == "tool"
    assert read_lexicon(path, columns=["other", "de:en"], **tags)["hen"] == ["Eule", "owl"]
    assert read_words(path, columns="other", **tags) == ["hen", "saw"]
    assert read_triplets(path, columns="de,en,other", odd=3, **tags)["c"].tolist() == ["hen", "saw"]
    with pytest.raises(FormatError, match="no one column is called 'fr'"):
        read_words(path, columns="fr")
    square = saved("n,word,/c/a,/c/b\n1,/c/a,0,1\n2,/c/b,1,0\n")
    assert read_matrix(square, columns="2:", pattern="/c/{}").loc["a", "b"] == 1


def test_a_formula_with_no_stored_value_is_refused(workbook):
    path = workbook(Data=[["word1", "word2", "a", "b"], ["owl", "hen", 1, "=C2*2"]])
    with pytest.raises(FormatError, match="cell D2 has a formula with no stored value"):
        read_pairs(path)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_vectors, "3 2\nowl 0.5 1.5\n  0.5 1.5\nhen 0.5 1.5\n"),
        (read_vectors, "id,word,x\n1,owl,0.5\n2,,0.5\n3,hen,0.5\n4,,\n"),
        (read_pairs, "id,word1,word2,x\n1,owl,hen,0.5\n2,,hen,0.5\n3,hen,cat,0.5\n4,,,\n5\n"),
        (read_categories, ",category,word\n0,bird,owl\n1,bird,\n2,bird,hen\n3,,\n"),
    ],
)
def test_a_row_without_a_word_is_left_out(saved, read, text):
    with pytest.warns(FormatWarning, match="line 3: left out 1 row without a word"):
        assert len(read(saved(text))) == 2


def test_many_rows_without_a_word_are_refused(saved):
    with pytest.raises(FormatError, match="3 of the 4 rows are without a word"):
        read_pairs(saved("word1,word2,x\nowl,hen,1\n,cat,2\n,dog,3\n,bus,4\n"))


def test_a_word_in_several_categories(saved):
    path = saved("word,category\nowl,bird\nbat,tool\nbat,mammal\n")
    assert read_categories(path, repeats="first")["bat"] == "tool"
    assert list(read_categories(path, repeats="drop").index) == ["owl"]


@pytest.mark.parametrize("separator", "\t ")
def test_neighbours_that_share_a_cell(saved, separator):
    path = saved(f"owl{separator}hawk/hen\ncat{separator}dog/fox\n")
    with pytest.raises(FormatError, match="Give joined_by"):
        read_lexicon(path)
    assert read_lexicon(path, joined_by="/")["owl"] == ["hawk", "hen"]
