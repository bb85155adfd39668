import csv
import os
import stat

import numpy as np
import pandas as pd
import pytest

from skground.io import FormatError, atomic_write, read_vectors, write_vectors


def table(words, columns=None):
    values = np.random.default_rng(0).normal(size=(len(words), 2)).astype(np.float32)
    return pd.DataFrame(values, words, columns)


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.txt.gz", "v.bin.gz", "v.vec.bz2"])
def test_gensim_reads_what_we_write(tmp_path, read_by_gensim, name):
    vectors = table(["cat", "Cat", "naïve", "猫", "nan", "007", "=1+1", '"', "#", "a\xa0b"])
    write_vectors(vectors, tmp_path / name)
    words, values = read_by_gensim(tmp_path / name)
    assert words == list(vectors.index)
    np.testing.assert_array_equal(values, vectors)


@pytest.mark.parametrize(("name", "separator"), [("v.csv", ","), ("v.TSV", "\t")])
def test_formulas_stay_text_and_come_back(tmp_path, name, separator):
    vectors = table(["=1+1", "+a", "-ing", "@me", "'=b", "'tis", "a;=1"], ["=A1", "0.5"])
    write_vectors(vectors, tmp_path / name)
    with open(tmp_path / name, encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["word", "'=A1", "'0.5"]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-ing", "'@me", "''=b", "'tis", "a;=1"]
    assert read_vectors(tmp_path / name).equals(vectors)


def test_pandas_reads_our_parquet(tmp_path):
    vectors = table(["cat", "dog"], ["red", "big"])
    write_vectors(vectors, tmp_path / "v.parquet")
    assert pd.read_parquet(tmp_path / "v.parquet").equals(vectors)


def test_gzip_holds_no_draft_name_or_time(tmp_path):
    for name in ("a.txt.gz", "b.txt.gz"):
        write_vectors(table(["cat"]), tmp_path / name)
    assert (tmp_path / "a.txt.gz").read_bytes() == (tmp_path / "b.txt.gz").read_bytes()


@pytest.mark.parametrize(
    ("vectors", "name", "message"),
    [
        (table(["ice cream"]), "v.txt", "cannot write 'ice cream'.*no spaces"),
        (table(["a\nb"]), "v.csv", "no line breaks"),
        (table(["cat"]), "v.json", "must end in one of"),
        (table(["cat"]), "v.npz.gz", r"leave out \.gz"),
        (table([0, 1]), "v.txt", "index must hold words"),
        (table([]), "v.txt", "no vectors"),
        (table(["cat"], ["a", "a"]), "v.csv", "same name"),
        (table(["cat"]).assign(note="x"), "v.csv", "do not hold numbers: 'note'"),
        (table(["cat"]).astype(float) * 1e300, "v.bin", "too large for float32"),
    ],
)
def test_refusals_keep_the_old_file(tmp_path, vectors, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(FormatError, match=message):
        write_vectors(vectors, tmp_path / name)
    assert (tmp_path / name).read_text() == "old"


def test_interrupted_write_keeps_the_old_file(tmp_path):
    def interrupted():
        with atomic_write(tmp_path / "model") as file:
            file.write(b"new")
            file.flush()
            raise KeyboardInterrupt

    (tmp_path / "model").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_text_is_utf8(tmp_path):
    with atomic_write(tmp_path / "report.html", "w") as file:
        file.write("é\n")
    assert (tmp_path / "report.html").read_bytes() == b"\xc3\xa9\n"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_permissions_and_links_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent.v\.txt"):
        write_vectors(table(["cat"]), tmp_path / "absent" / "v.txt")
