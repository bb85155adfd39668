import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest

from skground.io import read_pairs, read_vectors

# Prints each file's refusal, in a process that may not hold 2 GB.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000, 2_000_000_000))
from skground.io import FormatError, read_vectors
assert not {"sklearn", "torch"} & set(sys.modules), "skground.io must stay quick to import"
for path in sys.argv[1:]:
    try:
        read_vectors(path)
    except FormatError as error:
        print(error)
"""


def zipped(name, content):
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def npz_claiming(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return zipped("vectors.npy", file.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory cap")
def test_limits_refuse_under_a_memory_cap(saved):
    cases = {
        "rows.txt": ("1000000000 300\ncat" + " 0.5" * 300, "1,000,000,000 rows are over"),
        "rows.bin": (b"1000000000 300\ncat " + bytes(1200), "1,000,000,000 rows are over"),
        "rows.npz": (npz_claiming((10**9, 300)), "1,000,000,000 rows are over"),
        "values.txt": ("90000000 300\ncat 0.5\n", "27,000,000,000 values are over"),
        "hollow.npz": (npz_claiming((10**7, 300)), "cut short"),
        "claim.bin": (b"1 2000000000\ncat " + bytes(8), "2,000,000,000 dimensions are over"),
        "wide.txt": ("cat" + " 1" * 100_001, "100,001 dimensions are over"),
        "wide.csv": ("cat" + ",1" * 100_001, "100,001 dimensions are over"),
        "word.bin": (b"1 1\n" + b"a" * 20_000, "limit of 10,000 bytes"),
        "line.txt.gz": (gzip.compress(b"a" * 3_000_000) * 1000, "limit of 4,000,000 characters"),
        "bomb.xlsx": (zipped("sheet.xml", bytes(200_000_001)), "limit of 200,000,000 bytes"),
    }
    paths = [saved(content, name) for name, (content, _) in cases.items()]
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True)
    for line, (_, expected) in zip(output.splitlines(), cases.values(), strict=True):
        assert expected in line


def test_no_memory_is_set_aside_for_claimed_rows(saved):
    path = saved(b"10000000 300\ncat " + bytes(1200), "v.bin")
    tracemalloc.start()
    try:
        with pytest.warns(UserWarning, match="cut short"):
            read_vectors(path)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_a_stray_cell_far_from_the_table_costs_little(workbook):
    path = workbook(Data=[["word1", "word2", "score"], ["cat", "dog", 4.5], {"XFD": "note"}])
    assert read_pairs(path).to_numpy().tolist() == [["cat", "dog", 4.5]]
