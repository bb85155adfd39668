import numpy as np
import pandas as pd
import pytest

from skground import BimodalSAE, datasets, make_fusion, word_vectors
from skground._reproduction import _tracks as tracks
from skground._reproduction._inputs import Inputs
from skground.evaluation import similarity
from skground.io import write_vectors

DOWNLOADABLE = ["silberer2014", "mcrae", "visa", "fountain2010", "battig", "usf", "men"]


@pytest.fixture
def all_data(data_dir, monkeypatch):
    monkeypatch.setenv("SKGROUND_DATA", str(data_dir))


@pytest.fixture
def only_downloads(data_dir, tmp_path, monkeypatch):
    """What a user has who brought no files of their own."""
    (folder := tmp_path / "public").mkdir()
    for name in DOWNLOADABLE:
        (folder / name).symlink_to(data_dir / name)
    monkeypatch.setenv("SKGROUND_DATA", str(folder))
    monkeypatch.setattr("skground.datasets._inputs.find_spec", lambda name: None)


@pytest.fixture
def quick_rows(monkeypatch):
    """Leave out the deep models, which take most of the time."""
    every_row = tracks._fusion_rows

    def rows(*views):
        slow = ("text SAE", "visual SAE", "from_paper()")
        return [row for row in every_row(*views) if row.name not in slow]

    monkeypatch.setattr(tracks, "_fusion_rows", rows)


def test_mcraes_rows_match_the_paper(run, only_downloads, quick_rows):
    track = run("reproduce --track mcrae --json").json["mcrae"]
    rows = {row["name"]: row for row in track["rows"]}
    known = {
        "non-visual norms": (0.714, 0.582, 0.52),
        "visual norms": (0.486, 0.521, 0.31),
        "all norms": (0.675, 0.623, 0.42),
    }
    for name, (semantic, visual, f_score) in known.items():
        assert rows[name]["rho"]["all"] == pytest.approx([semantic, visual], abs=0.005)
        assert rows[name]["f_score"] == pytest.approx(f_score, abs=0.06)
    assert all(row["n_pairs"] == {"all": 7576, "untouched": 6060} for row in rows.values())
    assert len(rows) == 8
    assert track["gain_over_concat"]["semantic"]["interval"][0] > 0
    assert len(track["examples"]["pairs"]) == 10


def test_a_track_without_its_data_says_how_to_get_it(run, only_downloads):
    shown = run("reproduce --track visa --track raw --track best").out
    assert "spacy download en_core_web_lg" in shown
    assert "photos/index.tsv has no download" in shown
    assert "Raters agree with each other at .76/.63" in shown


def test_any_vector_file_can_be_the_text_view(run, only_downloads, short_training):
    nouns = datasets.fetch_visa().index.str.replace(r"_\(.*", "", regex=True).unique()
    noise = np.random.default_rng(0).normal(size=(len(nouns), 20))
    write_vectors(pd.DataFrame(noise, nouns.str.upper()), "noise.vec")
    rows = run("reproduce --track visa --vectors noise.vec --json").json["visa"]["rows"]
    text, visual, *_ = rows
    assert "from_paper()" in [row["name"] for row in rows]
    assert text["n_pairs"]["all"] == 7576
    assert abs(text["rho"]["all"][0]) < 0.1 < 0.7 < visual["rho"]["all"][0]


def test_held_out_pictures_are_not_trained_on(all_data):
    train, test = Inputs().photo_halves
    seen = set(map(bytes, train["visual"].table))
    assert not seen & set(map(bytes, test["visual"].table))
    assert train.words.value_counts()[test.words].min() >= 2


@pytest.mark.parametrize("track", ["visa", "photos"])
def test_the_default_model_beats_concatenation_on_development_pairs(all_data, track):
    views, pairs = getattr(Inputs(), track), datasets.fetch_development_pairs()["rated"]
    ours, concat = (
        word_vectors(fusion.fit(views), views)
        for fusion in (BimodalSAE(random_state=0), make_fusion("concat"))
    )
    for rating, margin in {"semantic": 0.015, "visual": 0.003}.items():
        scores = [similarity(v, pairs, rating, warn=False).rho for v in (ours, concat)]
        assert scores[0] > scores[1] + margin
