import numpy as np
import pytest

from skground.io import FormatError, FormatWarning, read_pairs

pytestmark = pytest.mark.filterwarnings("error::skground.io.FormatWarning")

ROWS = "cat,dog,4.25\nApple,apple,5\nowl,car,1.5\n"
CSV = "word1,word2,score\n" + ROWS
PAIRS = [["cat", "dog", 4.25], ["Apple", "apple", 5.0], ["owl", "car", 1.5]]

SAME_PAIRS = {
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "  ").replace("\n", " \n"),
    "bars": CSV.replace(",", "|"),
    "space after commas": CSV.replace(",", ", "),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CSV.replace(",", " ").replace(".", ","),
    "quoted decimal commas": CSV.replace("4.25", '"4,25"').replace("1.5", '"1,5"'),
    "joined": "WORDPAIR\tSCORE\ncat#dog\t4.25\nApple#apple\t5\nowl#car\t1.5\n",
    "byte-order mark and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "header case": " Word 1 ,WORD_2,Score \n" + ROWS,
    "header in another language": "Wort A,Wort B,Score\n" + ROWS,
    "title": "Pilot study, May 2024\n\nRaters,30\n" + CSV,
    "title with the shape of a row": "Ratings of 2024\n" + CSV.replace(",", " "),
    "spaces after quotes": CSV.replace("cat,dog", '"cat" ,"dog" '),
    "group names": "Words,,Ratings\n" + CSV,
    "comments": "# Exported: 2024\n" + CSV + "# yak,emu,2.5\n",
    "comments among spaces": "# Exported: 2024\n" + CSV.replace(",", " "),
    "commented header": "# WordSim\n# Word 1\tWord 2\tScore\n" + ROWS.replace(",", "\t"),
    "excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "empty rows and columns": "".join(f",{row},\n,,,,\n\n" for row in CSV.splitlines()),
    "totals": CSV + "Mean,,3.58\n",
    "totals below ids": "id,word1,word2,score\n7," + ROWS.replace("\n", "\n8,", 2) + "Total,,,9\n",
    "no-break space": CSV.replace("dog", "dog\xa0"),
    "columns reversed": "".join(",".join(row.split(",")[::-1]) + "\n" for row in CSV.splitlines()),
    "extra columns": 'id,list,word1,word2,score,notes\n7,a,cat,dog,4.25,"one,\ntwo"\n'
    "8,a,Apple,apple,5,\n9,b,owl,car,1.5\n",
    "pandas": ",word1,word2,score\n0,cat,dog,4.25\n1,Apple,apple,5\n2,owl,car,1.5\n",
    "r": '"word1" "word2" "score"\n"1" "cat" "dog" 4.25\n"2" "Apple" "apple" 5\n'
    '"3" "owl" "car" 1.5\n',
}


@pytest.mark.parametrize("form", SAME_PAIRS)
def test_forms_give_the_same_pairs(saved, form):
    pairs = read_pairs(saved(SAME_PAIRS[form]))
    assert list(pairs) == ["word1", "word2", "score"]
    assert pairs.to_numpy().tolist() == PAIRS


@pytest.mark.parametrize("separator", [",", "\t", " ", ";"])
@pytest.mark.parametrize(
    "word", ["nan", "null", "NA", "007", "c#", "#tag", 'a"b', "a\xa0b", "pair"]
)
def test_odd_word_in_the_first_row_with_no_header(saved, word, separator):
    pairs = read_pairs(saved(ROWS.replace("cat", word).replace(",", separator)))
    assert list(pairs) == ["word1", "word2", "rating"]
    assert pairs.to_numpy().tolist() == [[word, "dog", 4.25], *PAIRS[1:]]


def test_words_with_spaces_or_only_digits(saved):
    assert read_pairs(saved("ice cream\troute 66\t2\n")).loc[0, "word2"] == "route 66"
    assert read_pairs(saved('"ice cream" cone 2.5\ncat dog 4.5\n')).loc[0, "word1"] == "ice cream"
    assert list(read_pairs(saved("word1,word2,a\n007,1,2.5\n08,2,3.5\n"))["word1"]) == ["007", "08"]


def test_several_unnamed_ratings(saved):
    assert list(read_pairs(saved("cat#dog 4 3\n"))) == ["word1", "word2", "rating1", "rating2"]


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1252", "naïve’s"), ("cp1251", "собака"), ("cp932", "りんご")]
)
def test_windows_encodings(saved, encoding, word):
    path = saved(CSV.replace("dog", word), encoding=encoding)
    with pytest.warns(FormatWarning, match="not UTF-8, so read as"):
        assert read_pairs(path).loc[0, "word2"] == word
    assert read_pairs(path, encoding=encoding).loc[0, "word2"] == word


def test_utf16_and_decomposed_accents(saved):
    path = saved(CSV.replace("dog", "cafe\u0301"), encoding="utf-16")
    assert read_pairs(path).loc[0, "word2"] == "caf\xe9"


def test_workbook(workbook):
    rows = [["Pilot"], [], ["Word 1", "Word 2", "Score", "Notes"], *PAIRS]
    path = workbook(Notes=[["Read me"]], Data=[[None, *row] for row in rows])
    assert read_pairs(path).to_numpy().tolist() == PAIRS


def test_choosing_a_sheet(workbook):
    path = workbook(Adults=PAIRS, Children=PAIRS[:1])
    with pytest.raises(FormatError, match=r"'Adults', 'Children'\. Give sheet"):
        read_pairs(path)
    assert len(read_pairs(path, sheet="children")) == 1
    with pytest.raises(FormatError, match="'Adults', 'Children', and no 'Dogs'"):
        read_pairs(path, sheet="Dogs")


@pytest.mark.parametrize("text", [CSV, ROWS])
@pytest.mark.parametrize("gap", ["", "NA", "n/a"])
def test_missing_rating(saved, text, gap):
    with pytest.warns(FormatWarning, match="a rating is missing"):
        pairs = read_pairs(saved(text.replace("4.25", gap)))
    np.testing.assert_array_equal(pairs.iloc[:, 2], [np.nan, 5, 1.5])


def test_guesses_are_announced(saved):
    with pytest.warns(FormatWarning, match="skipped 'My ratings' as a title"):
        assert read_pairs(saved("My ratings\n" + ROWS)).to_numpy().tolist() == PAIRS


def test_decimal_settles_an_ambiguous_number(saved):
    path = saved("cat;dog;1,234\n")
    with pytest.raises(FormatError, match="'1,234' may be a fraction or thousands"):
        read_pairs(path)
    assert read_pairs(path, decimal=",").loc[0, "rating"] == 1.234


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("word1,word2,score\n", "no column holds numbers"),
        (CSV[:-5], "line 4: 2 cells where the table has 3. Is the file cut short"),
        (CSV.replace("4.25", "high"), "line 2: in 'score', 'high' is not a number"),
        (ROWS.replace("4.25", "about 4.25"), "line 1.*is not a number"),
        (CSV.replace("4.25", "#DIV/0!"), "is not a number"),
        (CSV.replace("4.25", "inf"), "line 2: a rating is infinite"),
        (CSV.replace(".", ","), "decimal commas"),
        (CSV.replace("owl", '"owl').replace("1.5", "x"), "line 4: a quoted cell is not closed"),
        ("cat dog 1.5\nice cream cone 2.5\nowl car 3.5\n", "line 2: 4 cells.*quotes"),
        ("cat,4.5\ndog,2.5\n", "two columns of words"),
        ("word1,word2,a,A\ncat,dog,1,2\n", "2 columns are named 'a'"),
        (b"\xd0\xcf\x11\xe0" + bytes(20), r"save it as \.xlsx"),
    ],
)
def test_faults(saved, text, message):
    with pytest.raises(FormatError, match=message):
        read_pairs(saved(text))


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("silberer2014/similarity_judgements.txt", 7576, {"semantic": 2.8, "visual": 2.2}),
        ("wordsim353/combined.csv", 353, {"human (mean)": 6.77}),
        ("men/MEN_dataset_lemma_form.dev", 2000, {"rating": 37}),
        ("men/MEN_dataset_lemma_form.test", 1000, {"rating": 10}),
        ("mc30/EN-MC-30.txt", 30, {"rating": 3.92}),
        ("rg65/EN-RG-65.txt", 65, {"rating": 3.94}),
        ("rare_words/EN-RW-STANFORD.txt", 2034, {"rating": 5.88}),
    ],
)
def test_public_ratings(data_dir, name, rows, first):
    pairs = read_pairs(data_dir / name)
    assert len(pairs) == rows
    assert pairs.iloc[0, 2:].to_dict() == first
