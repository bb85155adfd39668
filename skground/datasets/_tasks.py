"""Sets for tasks other than similarity: sentiment, analogies and instructions."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from skground.checks import check_choice
from skground.datasets._files import public_file, public_files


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
        protocol = _lines(paths[f"protocol_{file[:4].upper()}.txt"])
        sentences = [re.sub(r"^Step\s*", "", line) for line in protocol if line.startswith("Step")]
        segments, steps = [], []
        for _, start, end, *token in map(str.split, _lines(path)[1:]):
            *objects, step = "".join(token).split(",")
            duration = float(end) - float(start)
            for _ in range(bool(objects) * (int(duration + 1) if duration > 1 else 1)):
                segments.append(list(objects))
                steps.append(int(step) - 1)
        name = file[:6].upper()
        recordings.append(
            {"name": name, "sentences": sentences, "segments": segments, "steps": steps}
        )
    return recordings


def _lines(path: Path) -> list[str]:
    return [line.rstrip() for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
