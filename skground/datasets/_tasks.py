"""Sets for tasks other than similarity: sentiment, analogies and instructions."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from skground.checks import check_choice
from skground.datasets._files import public_file, public_files

_TRACK_ROW = re.compile(r"\s*\S+\s+(\d{1,6}(?:\.\d*)?)\s+(\d{1,6}(?:\.\d*)?)(\s.*|)")


def fetch_sst2(subset: str = "train") -> pd.DataFrame:
    """Fetch the film-review sentences of Socher et al. (2013).

    Parameters
    ----------
    subset : {"train", "dev", "test"}, default="train"
        With 6,920, 872 and 1,821 sentences.

    Returns
    -------
    DataFrame
        ``sentence``, as lower-case tokens between spaces, and ``label``, 1 for a positive one.
    """
    check_choice("subset", subset, ("train", "dev", "test"))
    rows = [line.split(" ", 1) for line in _lines(public_files("sst2")[f"stsa.binary.{subset}"])]
    return pd.DataFrame([(text, int(label)) for label, text in rows], columns=["sentence", "label"])


def fetch_analogies() -> pd.DataFrame:
    """Fetch the 10,675 syntactic analogies of Mikolov et al. (2013).

    Returns
    -------
    DataFrame
        ``a`` is to ``b`` as ``c`` is to ``d``; and the ``section``.
    """
    rows, section = [], ""
    for line in _lines(public_file("analogy")):
        if line.startswith(":"):
            section = line[1:].strip()
        else:
            rows.append([*line.split(), section])
    return pd.DataFrame(rows, columns=[*"abcd", "section"])


def fetch_wetlab(tracks: str = "hand") -> list[dict[str, Any]]:
    """Fetch the six laboratory recordings of Naim et al. (2014), each with its protocol.

    As in their work, idle intervals are dropped, and one of over a second becomes
    ``int(duration + 1)`` segments.

    Parameters
    ----------
    tracks : {"hand", "automatic"}, default="hand"
        Whether people or a tracker noted the objects that are touched.

    Returns
    -------
    list of dict
        The recording's ``name``; as ``sentences``, the first line of each step; as ``segments``, a
        list of objects for each; and as ``steps``, each segment's true step, counted from 0.
    """
    check_choice("tracks", tracks, ("hand", "automatic"))
    paths, recordings = public_files("wetlab"), []
    for file, path in paths.items():
        if not file.endswith(".anvil.txt") or ("vision" in file) != (tracks == "automatic"):
            continue
        recording = read_tracks(path, paths[f"protocol_{file[:4].upper()}.txt"])
        recordings.append({"name": file[:6].upper(), **recording})
    return recordings


def read_tracks(tracks: str | os.PathLike[str], protocol: str | os.PathLike[str]) -> dict[str, Any]:
    """Read one recording in the format of Naim et al. (2014), as :func:`fetch_wetlab` does.

    Parameters
    ----------
    tracks : path
        Rows of ``id start end object,object,step``, with times in seconds and steps from 1. A row
        with no object is idle. The first row may be a header.
    protocol : path
        Text in which each step's first line starts with ``Step``.

    Returns
    -------
    dict
        ``sentences``, ``segments`` and ``steps``.
    """
    starts = (re.fullmatch(r"(?i)step\b\s*(.*)", line) for line in _lines(Path(protocol)))
    if not (sentences := [found[1] for found in starts if found]):
        raise ValueError(f"{protocol}: no line starts with 'Step'.")
    segments, steps = [], []
    for at, line in enumerate(_lines(Path(tracks))):
        if not (row := _TRACK_ROW.fullmatch(line)):
            if at:
                raise ValueError(
                    f"{tracks}: expected id, start, end and objects, got {line!r:.60}."
                )
            continue
        *objects, step = re.sub(r"\s", "", row[3]).split(",")
        if (objects or step) and not (step.isdecimal() and 0 < int(step) <= len(sentences)):
            raise ValueError(f"{tracks}: {line!r:.60} must end in a step, 1 to {len(sentences)}.")
        duration = float(row[2]) - float(row[1])
        for _ in range(bool(objects) * (int(duration + 1) if duration > 1 else 1)):
            segments.append(list(objects))
            steps.append(int(step) - 1)
    return {"sentences": sentences, "segments": segments, "steps": steps}


def _lines(path: Path) -> list[str]:
    return [
        line.rstrip() for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()
    ]
