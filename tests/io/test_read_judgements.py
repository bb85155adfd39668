import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skground.io import (
    FormatError,
    FormatWarning,
    read_matrix,
    read_pairs,
    read_triplets,
    read_words,
    write_vectors,
)

WORDS = ["owl", "ice cream", "item", "nan"]


@pytest.mark.parametrize(
    "content",
    [
        "owl\nice cream\n\nitem\nnan\n",
        "Word\r\nowl\r\nice cream\r\nitem\r\nnan",
        "owl, ice cream, item, nan",
        "Study 2;;\nitem;kind;word\n1;a;owl\n2;b;ice cream\n3;a;item\n4;b;nan",
        "Wort\tFrequenz\nowl\t1\nice cream\t2\nitem\t3\nnan\t4",
        "1,owl\n2,ice cream\n3,item\n4,nan",
    ],
)
def test_a_list_of_words_as_people_save_it(saved, content):
    assert read_words(saved(content)) == WORDS


@pytest.mark.parametrize("title", ["The stimuli of my second study", "Study 2\nStimuli"])
def test_a_title_above_a_plain_list_is_skipped_with_a_warning(saved, title):
    with pytest.warns(FormatWarning, match="line 1: skipped .* as a title"):
        assert read_words(saved("\n".join([title, *WORDS]))) == WORDS


def test_a_workbook_of_one_column_is_a_list_and_two_sheets_need_a_choice(workbook):
    sheet = [[None, word] for word in WORDS]
    assert read_words(workbook(list=sheet)) == WORDS
    with pytest.raises(FormatError, match="Give sheet"):
        read_words(workbook(list=sheet, notes=[["a", "b"]]))


def test_two_columns_of_text_need_a_choice(saved):
    path = saved("English,German\nowl,Eule\ncat,Katze\n")
    with pytest.raises(FormatError, match=r"1 \('English'\), 2 \('German'\)\. Give columns"):
        read_words(path)
    assert read_words(path, columns="german") == ["Eule", "Katze"]
    assert read_words(saved("owl,Eule\ncat,Katze\n"), columns=1) == ["owl", "cat"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a,b,c,odd_a,odd_b,odd_c\nowl,cat,bus,0,0,1\nbus,fig,car,0,1,0\nfig,car,bus,1,0,0", {}),
        ("owl cat bus 0 0 1\nbus fig car 0 1 0\nfig car bus 1 0 0", {}),
        ("My triplets\nowl;cat;bus;Bus\nbus;fig;car;fig\nfig;car;bus;fig", {}),
        ("owl,cat,bus,3\nbus,fig,car,2\nfig,car,bus,1", {}),
        (
            "Who,Word 1,Word 3,Word 2,RT,Choice\n"
            "x,owl,bus,cat,9,2\nx,bus,car,fig,8,1\ny,fig,bus,car,7,0",
            {},
        ),
    ],
)
def test_triplets_as_people_save_them(saved, content, options):
    assert read_triplets(saved(content), **options).to_numpy().tolist() == [
        ["owl", "cat", "bus", 0, 0, 1],
        ["bus", "fig", "car", 0, 1, 0],
        ["fig", "car", "bus", 1, 0, 0],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("owl,cat,bus\nbus,car,fig", "odd=3"),
        ("owl,cat,bus,1\nbus,car,fig,2", "from 0 or from 1"),
        ("owl,cat,bus,bus\nbus,car,fig,owl", "line 2: the choice 'owl'"),
        ("word2,word3,odd\ncat,bus,bus", "same word twice"),
        ("owl,cat,4.5\nbus,car,3", "three columns of words"),
    ],
)
def test_unclear_triplets_are_refused(saved, content, cause):
    with pytest.raises(FormatError, match=cause):
        read_triplets(saved(content))


def test_the_odd_one_may_have_a_fixed_place(saved):
    assert read_triplets(saved("owl,cat,bus\nbus,car,fig"), odd=3)["odd_c"].tolist() == [1, 1]
    assert read_triplets(saved("word1,word2,odd\nowl,cat,bus"))["odd_c"].tolist() == [1]


def test_triplets_are_not_read_as_pairs(saved):
    with pytest.raises(FormatError, match="three words"):
        read_pairs(saved("".join(f"a{i},b{i},c{i},{i % 3}\n" for i in range(9))))


@pytest.mark.parametrize(
    "content",
    [
        ",owl,item,bus\nowl,0,1.5,2\nitem,1.5,0,3\nbus,2,3,0",
        "Distances;;;\nword;BUS;OWL;ITEM\nowl;2;0;1,5\nitem;3;1,5;0\nbus;0;2;3",
        "owl item bus\nowl 0 1.5 2\nitem 1.5 0 3\nbus 2 3 0",
        "owl,item,bus\n0,1.5,2\n1.5,0,3\n2,3,0",
        "owl,0,1.5,2\nitem,1.5,0,3\nbus,2,3,0",
        ",owl,item,bus\nowl\nitem,1.5\nbus,2,3",
    ],
)
def test_a_matrix_as_people_save_it(saved, content):
    matrix = read_matrix(saved(content))
    assert list(matrix.index) == list(matrix.columns) == ["owl", "item", "bus"]
    assert matrix.to_numpy()[np.tril_indices(3, -1)].tolist() == [1.5, 2, 3]


@pytest.mark.parametrize(
    "content",
    [",owl,cat\nowl,0,1\nbus,1,0", "0,1,2\n1,0,3\n2,3,0", "owl,cat,3\nowl,bus,1\nbus,cat,2"],
)
def test_other_tables_are_no_matrix(saved, content):
    with pytest.raises(FormatError):
        read_matrix(saved(content))


@given(
    st.lists(st.text("abc=é', ", min_size=1).map(str.strip).filter(bool), min_size=2, unique=True),
    st.sampled_from(["csv", "tsv"]),
)
def test_a_written_matrix_reads_back(saved, words, ending):
    values = np.random.default_rng(0).random((len(words),) * 2).round(2)
    values[0] = values[:, 0] = np.nan
    write_vectors(pd.DataFrame(values, words, words), path := saved("", f"matrix.{ending}"))
    matrix = read_matrix(path)
    assert list(matrix.index) == words
    np.testing.assert_allclose(matrix, values, atol=1e-6)
