import gzip
import io
import pickle
import struct
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from skground.io import FormatError, FormatWarning, read_vectors, write_vectors

pytestmark = pytest.mark.filterwarnings("error::skground.io.FormatWarning")

GLOVE = "cat 0.5 -1.25 3.0\ndog 0.25 2.5 -0.75\nowl 1.5 0.125 4.5\n"
CSV = GLOVE.replace(" ", ",")
VALUES = [[0.5, -1.25, 3.0], [0.25, 2.5, -0.75], [1.5, 0.125, 4.5]]
SUFFIXES = [".txt", ".bin", ".csv", ".parquet", ".npz"]


def table(words=("cat", "dog", "owl"), columns=None):
    index = pd.Index(list(words), name="word")
    return pd.DataFrame(VALUES, index, columns, dtype=np.float32)


def check(vectors, **expected):
    pd.testing.assert_frame_equal(vectors, table(**expected), check_exact=True)


def binary(header=b"3 3\n", end=b"\n", words=(b"cat", b"dog", b"owl")):
    rows = zip(words, VALUES, strict=True)
    return header + b"".join(word + b" " + struct.pack("<3f", *row) + end for word, row in rows)


SAME_VECTORS = {
    "no header": GLOVE,
    "header": "3 3\n" + GLOVE,
    "spaces at line ends": "3 3 \n" + GLOVE.replace("\n", " \n"),
    "byte-order mark": "\ufeff3 3\n" + GLOVE,
    "crlf": ("3 3\n" + GLOVE).replace("\n", "\r\n"),
    "cr": GLOVE.replace("\n", "\r"),
    "blank lines": "\n" + GLOVE.replace("\n", "\n  \n"),
    "no final line end": GLOVE.strip(),
    "aligned": "  " + GLOVE.replace(" ", "   "),
    "tab after the word": GLOVE.replace("t ", "t\t").replace("g ", "g\t").replace("l ", "l\t"),
    "header over tabs": "3 3\n" + GLOVE.replace(" ", "\t"),
    "comments": "# trained in 2024\n3 3\n" + GLOVE + "# the end\n",
    "code fence": "```text\n" + GLOVE + "```\n",
    "decimal commas": GLOVE.replace(".", ","),
    "other spellings": GLOVE.replace("-1.25", "\u22121.25").replace("3.0", "+30E-1"),
    "csv": CSV,
    "tsv": GLOVE.replace(" ", "\t"),
    "csv with spaces": GLOVE.replace(" ", ", "),
    "semicolons and decimal commas": GLOVE.replace(" ", ";").replace(".", ","),
    "pandas": ",0,1,2\n" + CSV,
    "pandas with spaces": "word 0 1 2\n" + GLOVE,
    "title and empty rows": "My vectors,,,\n,,,\nWord,0,1,2\n" + CSV + ",,,\n",
    "empty last column": CSV.replace("\n", ",\n"),
    "binary": binary(),
    "binary without line ends": binary(end=b""),
}


@pytest.mark.parametrize("name", ["v.txt", "v.BIN", "v.csv"])
@pytest.mark.parametrize("form", SAME_VECTORS)
def test_content_decides_the_layout(saved, form, name):
    check(read_vectors(saved(SAME_VECTORS[form], name)))


@pytest.mark.parametrize("content", [GLOVE.encode(), CSV.encode(), binary()])
def test_gzipped(saved, content):
    check(read_vectors(saved(gzip.compress(content), "v.GZ")))


@pytest.mark.parametrize("as_binary", [False, True])
def test_reads_what_gensim_writes(tmp_path, in_gensim, as_binary):
    def write(KeyedVectors, values, path, binary):
        peer = KeyedVectors(3)
        peer.add_vectors(["cat", "dög", "owl"], values)
        peer.save_word2vec_format(path, binary=binary)

    in_gensim(write, np.array(VALUES), str(tmp_path / "v.w2v"), as_binary)
    check(read_vectors(tmp_path / "v.w2v"), words=["cat", "dög", "owl"])


ODD_WORDS = ["ice cream", ". . .", "route 66", "a\xa0b", "\xa0", "\x85", '"', "it's", "#", "#tag"]
ODD_WORDS += ["c#", "nan", "null", "NA", "007", "1.5", ",", ";", "Dog", "word", "2,500,000"]


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize("word", ODD_WORDS)
def test_any_token_is_a_word(saved, word, separator):
    text = GLOVE.replace(" ", separator)
    check(read_vectors(saved(text.replace("cat", word))), words=[word, "dog", "owl"])
    check(read_vectors(saved(text.replace("owl", word))), words=["cat", "dog", word])
    assert list(read_vectors(saved(text.replace("owl", word)), words=[word]).index) == [word]


def test_quote_tokens_do_not_join_lines(saved):
    text = GLOVE.replace(" ", "\t").replace("cat", '"').replace("owl", 'a"')
    check(read_vectors(saved(text)), words=['"', "dog", 'a"'])


def test_first_row_of_one_dimension_is_no_header(saved):
    assert read_vectors(saved("12 5\n13 6\n"))[0].to_dict() == {"12": 5, "13": 6}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    path = saved(CSV.replace("cat", "naïve"), encoding=encoding)
    with pytest.warns(FormatWarning, match="1252") if encoding == "cp1252" else nullcontext():
        check(read_vectors(path), words=["naïve", "dog", "owl"])


def test_accent_far_down_a_file(saved):
    text = "".join(f"w{i} 0.125 0.25\n" for i in range(80_000)) + "café 1.5 2.5\n"
    vectors = read_vectors(saved(text))
    assert list(vectors.index[[0, 40_000, -1]]) == ["w0", "w40000", "café"]
    assert vectors.loc["café"].tolist() == [1.5, 2.5]
    with pytest.raises(FormatError, match="Give its encoding"):
        read_vectors(saved(text.replace("w1", "é1"), encoding="cp1252"))
    assert read_vectors(saved(text, encoding="cp1252"), encoding="cp1252").index[-1] == "café"


@pytest.mark.parametrize(
    "text",
    [
        "word,red,Has Fur,C14.0\n" + CSV,
        "Begriff,red,Has Fur,C14.0\n" + CSV,
        ",red,Has Fur,C14.0\n" + CSV,
        "Raters,30,,\nItem,Colour,Parts,\nword,red,Has Fur,C14.0\n" + CSV,
        '"red" "Has Fur" "C14.0"\n' + "".join(f'"{r[:3]}"{r[3:]}\n' for r in GLOVE.splitlines()),
        "red\tHas Fur\tC14.0\n" + GLOVE.replace(" ", "\t"),
        table(columns=["red", "Has Fur", "C14.0"]).reset_index().to_csv(),
        table(columns=["red", "Has Fur", "C14.0"])
        .assign(WORD=lambda t: t.index)
        .to_csv(index=False),
        "word,red,Has Fur,C14.0,notes\n" + CSV.replace("\n", ",\n"),
    ],
)
def test_attributes_keep_their_names(saved, text):
    check(read_vectors(saved(text, "v.csv")), columns=["red", "Has Fur", "C14.0"])


def test_workbook(workbook):
    rows = [["Norms"], [], ["word", "red", "big"], ["cat", True, 0.5], ["007", False, "1,5"]]
    vectors = read_vectors(workbook(Notes=[["Read me"]], Data=rows))
    assert vectors.to_dict("index") == {
        "cat": {"red": 1, "big": 0.5},
        "007": {"red": 0, "big": 1.5},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 3\n" + GLOVE, "header says 2 rows, but the file has 3"),
        ("9 3\n" + GLOVE, "header says 9 rows, but the file has 3. It may be cut short"),
        (binary(b"2 3\n"), "header says 2 rows"),
        (binary(b"9 3\n"), "may be cut short"),
        ("Vectors from 2024\n" + GLOVE, "line 1: skipped 'Vectors from 2024' as a title"),
        ("Vectors\n3 3\n" + GLOVE, "skipped 'Vectors' as a title"),
        (CSV.replace("\n", ",pet\n"), "left out column 5"),
        (CSV + "Total,2.25,1.375,6.75\n", "left out the last row, 'Total'"),
        (GLOVE + "cat 9.5 9.5 9.5\n", "again in 1 row: 'cat'.*repeats='keep'"),
    ],
)
def test_doubtful_files_are_read_with_a_warning(saved, content, message):
    with pytest.warns(FormatWarning, match=message) as caught:
        check(read_vectors(saved(content)))
    assert caught[0].filename == __file__


def test_cut_inside_the_last_number(saved):
    with pytest.warns(FormatWarning, match="line 2.*cut short"):
        read_vectors(saved("cat 0.1234 0.2345 0.3456\ndog 0.4567 0.5678 0.6"))


@pytest.mark.parametrize(
    "content",
    [binary(words=["кот".encode(), b"caf\xc3", b"owl"]), b"3 3\n" + GLOVE.encode(), GLOVE.encode()],
)
def test_a_word_that_is_cut_inside_a_character_is_left_out(saved, content):
    content = content.replace(b"cat", "кот".encode()).replace(b"dog", b"caf\xc3")
    with pytest.warns(FormatWarning, match="1 word could not be decoded: 'caf\ufffd'.*encoding"):
        assert read_vectors(saved(content)).equals(table(["кот", "", "owl"]).iloc[[0, 2]])


def test_gaps_are_reported_but_an_empty_vector_is_not(saved):
    assert read_vectors(saved(CSV + "yak,,,\n")).loc["yak"].isna().all()
    for gap in ("", "NA", "nan", "1e99"):
        with pytest.warns(FormatWarning, match="missing or infinite in 1 row: 'cat'"):
            vectors = read_vectors(saved(CSV.replace("-1.25", gap)))
        assert np.isfinite(vectors.loc["cat"]).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "v.txt", "empty"),
        ("0 300\n", "v.txt", "no vectors"),
        ("just some words\n", "v.txt", "expected a word and then numbers"),
        (GLOVE[:-5], "v.txt", "line 3: 2 values, not 3. Is the file cut short"),
        (CSV[:-5], "v.csv", "line 3: 3 cells where the table has 4. Is the file cut short"),
        (binary()[:-5], "v.bin", "cut short in row 3"),
        (gzip.compress(GLOVE.encode())[:-9], "v.txt.gz", "cut short"),
        (GLOVE.replace(" 3.0", ""), "v.txt", "line 1: 2 values, not 3"),
        (GLOVE.replace("2.5", "2.5 7.5"), "v.txt", "line 2: 4 values, not 3"),
        (GLOVE.replace("0.25", "7 0.25 1"), "v.txt", "line 2: 5 values, not 3"),
        (GLOVE.replace("2.5", "x"), "v.txt", "line 2: 'x' is not a number"),
        (CSV.replace("0.5", "#REF!"), "v.csv", "line 1: in column 2, '#REF!' is not a number"),
        ("3 50\n" + GLOVE, "v.txt", "3 values, but the header says 50"),
        ("3 2\n" + GLOVE, "v.txt", "3 values, but the header says 2"),
        (binary(b"3 2\n"), "v.bin", "dimensions are wrong"),
        ("a,b\n0.5,0.25\n1.5,2.5\n", "v.csv", "no column holds words"),
        ("0.5 0.25 0.75\n1.5 2.5 3.5\n", "v.txt", "starts with a fraction"),
        ("word,size\ncat,0,5\ndog,1,5\n", "v.csv", "decimal commas"),
        ("word;count\ncat;1,234\ndog;2,345\n", "v.csv", "fraction or thousands"),
        (struct.pack("<ii", 793712314, 12) + bytes(64), "cc.bin", r"fastText.*use the \.vec"),
        (pickle.dumps({"cat": [1.0]}), "v.model", "a pickle"),
        (gzip.compress(GLOVE.encode()), "v.txt", r"add \.gz"),
        (GLOVE, "v.parquet", "not a Parquet file"),
        (GLOVE, "v.npz", r"not an \.npz file"),
    ],
)
def test_faults_name_the_file_and_the_cause(saved, content, name, message):
    with pytest.raises(FormatError, match=message) as caught:
        read_vectors(saved(content, name))
    assert name in str(caught.value)


def test_a_cut_is_found_even_if_that_word_is_not_wanted(saved):
    with pytest.raises(FormatError, match="cut short"):
        read_vectors(saved(GLOVE[:-5]), words=["cat"])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_words_limit_and_repeats(tmp_path, suffix):
    path, pictures = tmp_path / f"v{suffix}", table(["cat", "dog", "cat"])
    write_vectors(pictures, path)
    assert read_vectors(path, repeats="keep").equals(pictures)
    assert read_vectors(path, repeats="first").equals(pictures[:2])
    assert read_vectors(path, limit=2).equals(pictures[:2])
    assert read_vectors(path, words=iter(["yak", "dog"])).equals(pictures[1:2])
    assert read_vectors(path, words=["dog"], limit=1).shape == (0, 3)
    with pytest.raises(FormatError, match="comes again"):
        read_vectors(path, repeats="error")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_many_batches_stay_in_order(tmp_path, suffix):
    values = np.random.default_rng(0).normal(size=(45_000, 2)).astype(np.float32)
    vectors = pd.DataFrame(values, [f"w{i}" for i in range(len(values))])
    write_vectors(vectors, tmp_path / f"v{suffix}")
    result = read_vectors(tmp_path / f"v{suffix}", limit=44_000)
    assert result.equals(vectors[:44_000])
    result.iloc[0, 0] = 7
    assert result.iloc[0, 0] == 7


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"repeats": "mean"}, {"words": "cat"}, {"decimal": ";"}]
)
def test_bad_options(saved, options):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(options))} must"):
        read_vectors(saved(GLOVE), **options)


def test_parquet_of_other_programs(tmp_path):
    path = tmp_path / "v.parquet"
    pd.DataFrame({"token": ["cat", "dog", "owl"], "embedding": VALUES}).to_parquet(path)
    check(read_vectors(path))
    table(columns=list("abc")).astype(float).reset_index().to_parquet(path)
    check(read_vectors(path), columns=list("abc"))
    pd.DataFrame({"word": ["cat", "dog"], "vector": [[1.0], [1.0, 2.0]]}).to_parquet(path)
    with pytest.raises(FormatError, match="differ in length"):
        read_vectors(path)


def test_npz_of_other_programs(saved):
    def npz(**arrays):
        np.savez_compressed(content := io.BytesIO(), **arrays)
        return saved(content.getvalue(), "v.npz")

    check(read_vectors(npz(vocab=[b"cat", b"dog", b"owl"], matrix=VALUES)))
    with pytest.raises(FormatError, match=r"2 words, but an array of the shape \(3, 3\)"):
        read_vectors(npz(words=["cat", "dog"], vectors=VALUES))
    with pytest.raises(FormatError, match="could run code"):
        read_vectors(npz(words=np.array(["cat", "dog", "owl"], object), vectors=VALUES))


def test_public_vectors_agree_with_gensim(data_dir, read_by_gensim):
    path = data_dir / "word_vectors/spacy_lg_300d.txt.gz"
    ours, (words, values) = read_vectors(path), read_by_gensim(path)
    assert list(ours.index) == words
    np.testing.assert_array_equal(ours, values)
