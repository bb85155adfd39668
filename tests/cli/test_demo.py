import re
from pathlib import Path

import pandas as pd
import pytest

from skground.cli.commands._demo_jobs import within_noise


def test_the_demo_shows_that_two_views_beat_one(run, monkeypatch):
    monkeypatch.delenv("SKGROUND_DATA")
    monkeypatch.setattr("skground.cli.commands._demo_jobs.N_REPEATS", 1)
    monkeypatch.setattr("skground.comparison.list_plugins", lambda kind: ["concat", "sae"])
    monkeypatch.setattr(
        "skground.cli.commands._demo.fetch_silberer2014", lambda: pytest.fail("would download")
    )
    shown = run("demo --report demo.html").out
    rows = re.findall(r"(?m)^(\w+(?: alone)?) +(0\.\d+) +(0\.\d+) +(\S+) +(\S+)$", shown)
    table = pd.DataFrame(rows).set_index(0).apply(pd.to_numeric, errors="coerce")
    assert table.loc["sae", 1] > table.loc[["text alone", "pictures alone"], 1].max()
    assert table[3].idxmax() == "sae"
    assert table[4].dropna().index.tolist() == ["sae"]
    assert 0.1 < table.loc["sae", 4] < 0.5  # The words were not in the fit.
    assert "owl 🦉" in shown
    assert all(score in Path("demo.html").read_text(encoding="utf-8") for _, score, *_ in rows)


def test_the_demo_adds_peoples_ratings(run, data_dir, monkeypatch):
    monkeypatch.setattr("skground.cli.commands._demo_jobs.N_REPEATS", 1)
    monkeypatch.setattr("skground.comparison.list_plugins", lambda kind: ["concat"])
    assert "silberer2014" in run("demo").err
    monkeypatch.setenv("SKGROUND_DATA", str(data_dir))
    text, _, both = (model["ratings"] for model in run("demo --json").json["models"])
    assert both["visual"]["rho"] > text["visual"]["rho"] > 0.5


def test_a_steady_lead_counts_and_an_unsteady_one_does_not():
    best = pd.Series([0.5, 0.9, 0.6, 0.8, 0.7, 0.7])
    table = {"steady": best - 0.01, "best": best, "unsteady": best - [0.2, -0.1, 0, 0.1, 0, 0.1]}
    scores = pd.concat(table | {"unable": best * float("nan")}, names=["model", "split"])
    assert within_noise(scores) == ["best", "unsteady"]
