import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from skground.pictures import read_picture_folder


def make_files(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listing(root):
    return [(word, Path(path).name) for word, path in read_picture_folder(root).items()]


@pytest.mark.filterwarnings("error")
def test_lists_pictures_in_order_and_passes_over_stray_files(tmp_path):
    make_files(tmp_path, "owl/b.JPG", "owl/a.png", "cat/z.TiFf", "README.md", ".DS_Store")
    make_files(tmp_path, "owl/._a.png", "owl/Thumbs.db", "owl/.ipynb_checkpoints/a.png")
    make_files(tmp_path, "__MACOSX/owl/a.png", ".trash/a.png")
    assert listing(tmp_path) == [("cat", "z.TiFf"), ("owl", "a.png"), ("owl", "b.JPG")]


def test_words_stay_text_and_accents_are_composed(tmp_path):
    make_files(tmp_path, "007/a.png", "nan/a.png", "cafe\u0301/a.png", "ice cream/a.png")
    assert list(read_picture_folder(tmp_path).index) == ["007", "caf\xe9", "ice cream", "nan"]


def test_paths_are_absolute_strings(tmp_path, monkeypatch):
    make_files(tmp_path, "pictures/owl/a.png")
    monkeypatch.chdir(tmp_path)
    assert read_picture_folder("pictures").tolist() == [str(Path.cwd() / "pictures/owl/a.png")]


def test_one_warning_names_what_is_left_out(tmp_path):
    make_files(tmp_path, "owl/a.png", "owl/b.HEIC", "owl/more/c.png", "loose.png", "cat/notes.txt")
    with pytest.warns(UserWarning, match="4 left out") as caught:
        assert listing(tmp_path) == [("owl", "a.png")]
    (warning,) = caught
    assert all(name in str(warning.message) for name in ("b.HEIC", "more", "loose.png", "'cat'"))


def test_a_wrong_folder_is_explained(tmp_path):
    make_files(tmp_path, "flat/owl.png")
    with pytest.raises(ValueError, match=r"no pictures.*owl\.png.*<word>/<file>"):
        read_picture_folder(tmp_path / "flat")
    with pytest.raises(FileNotFoundError, match="absent"):
        read_picture_folder(tmp_path / "absent")
    with pytest.raises(NotADirectoryError, match=r"owl\.png"):
        read_picture_folder(tmp_path / "flat/owl.png")


def test_listing_needs_no_pillow():
    code = "import sys, skground.pictures; sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_picture_needs_no_suffix(tmp_path):
    make_files(tmp_path, "owl/notes", "owl/Thumbs.db")
    for name in ("DSC_0001", "shot.2024.05"):
        Image.new("RGB", (4, 4)).save(tmp_path / "owl" / name, "JPEG")
    assert [Path(path).name for path in read_picture_folder(tmp_path)] == [
        "DSC_0001",
        "shot.2024.05",
    ]
