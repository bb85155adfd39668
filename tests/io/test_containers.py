"""Files of arrays, archives, and formats that are only named."""

import json
import struct
from zipfile import ZipFile

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy import sparse
from scipy.io import savemat

from skground.io import FormatError, read_matrix, read_pairs, read_vectors

pytestmark = pytest.mark.filterwarnings("error::skground.io.FormatWarning")

WORDS = ["word", "ice cream", "nan"]
VALUES = np.array([[0.5, -1], [2, 0.25], [1.5, 4]], np.float32)


def check(vectors):
    assert list(vectors.index) == WORDS
    np.testing.assert_array_equal(vectors, VALUES)


@pytest.mark.parametrize("name", ["v.tsv", "v.txt", "v.npy", "v.safetensors", "v.mat"])
def test_the_words_may_be_in_a_second_file(tmp_path, saved, name):
    np.savetxt(tmp_path / "v.tsv", VALUES, delimiter="\t")
    np.savetxt(tmp_path / "v.txt", VALUES)
    np.save(tmp_path / "v.npy", VALUES)
    save_file({"weight": VALUES, "bias": VALUES[0]}, tmp_path / "v.safetensors")
    savemat(tmp_path / "v.mat", {"X": sparse.csc_array(VALUES.T), "k": 3})
    with pytest.raises(FormatError, match="ive words_file"):
        read_vectors(tmp_path / name)
    for words in (
        saved("\r\n".join(WORDS), "plain.tsv"),
        saved("count\ttoken\n" + "".join(f"9\t{word}\n" for word in WORDS), "table.tsv"),
        saved(json.dumps({"nan": 2, "word": 0, "ice cream": 1}), "vocab.json"),
    ):
        check(read_vectors(tmp_path / name, words_file=words))
    with pytest.raises(FormatError, match="4 words, but"):
        read_vectors(tmp_path / name, words_file=saved("a\nb\nc\nd\n"))


def test_bfloat16(saved):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [3, 2], "data_offsets": [0, 12]}}).encode()
    data = VALUES.view("<u2")[:, 1::2].tobytes()
    path = saved(struct.pack("<Q", len(header)) + header + data, "v.safetensors")
    check(read_vectors(path, words_file=saved("\n".join(WORDS))))


@pytest.mark.parametrize("words", [np.array(WORDS, object), WORDS], ids=["cells", "characters"])
def test_matlab_structures_and_cells(tmp_path, words):
    views = np.fromiter([VALUES, np.ones((3, 4))], object)
    savemat(path := tmp_path / "f.mat", {"X": views, "study": {"rdm": np.eye(3), "names": words}})
    with pytest.raises(FormatError, match=r"'X\{1\}', 'X\{2\}', 'study.rdm'. Give array"):
        read_vectors(path)
    check(read_vectors(path, array="X{1}"))
    assert list(read_vectors(path, array="x{2}", words_file=False).index) == [0, 1, 2]
    assert read_matrix(path, array="study.rdm").loc["nan", "nan"] == 1


def test_a_zip_archive(tmp_path):
    with ZipFile(path := tmp_path / "data.ZIP", "w") as archive:
        archive.writestr("README.txt", "Please cite us.")
        archive.writestr("__MACOSX/._v.txt", b"\0")
        archive.writestr("data/v.txt", "word 0.5 -1\nice cream 2 0.25\nnan 1.5 4\n")
    check(read_vectors(path))
    with ZipFile(path, "a") as archive:
        archive.writestr("pairs.csv", "owl,hen,3\n")
    with pytest.raises(FormatError, match=r"'data/v.txt', 'pairs.csv'. Give member"):
        read_pairs(path)
    assert len(read_pairs(path, member="pairs.csv")) == 1


def test_odd_rows_of_word2vec(saved):
    rows = [
        b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(WORDS, VALUES, strict=True)
    ]
    check(read_vectors(saved(b"3 2\n" + b"".join(rows), "v.bin")))
    check(read_vectors(saved("3 2 9000\nword 0.5 -1\nice cream 2 0.25\nnan 1.5 4.00\n")))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("2 2 4 5 2 2166136261 < >\n0 0.5 1.5\n1 0.5 2.5\n", "v.floret", "hash buckets"),
        (b"MATLAB 7.3 MAT-file" + bytes(600), "v.mat", "with -v7"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "v.h5", "HDF5"),
        ('{"owl": [0.5, 1.5]}', "v.json", "JSON"),
        (bytes(range(256)), "v.dat", "nor a format that skground reads"),
    ],
)
def test_a_format_that_is_not_read_is_named(saved, content, name, message):
    with pytest.raises(FormatError, match=message) as refusal:
        read_vectors(saved(content, name))
    assert "damaged" not in str(refusal.value)
