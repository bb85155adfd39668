"""Word pairs rated by people, as DataFrames with ``word1``, ``word2`` and rating columns."""

from io import StringIO
from pathlib import Path

import pandas as pd

from skground.checks import check_choice
from skground.datasets._files import public_file, public_files
from skground.datasets._spelling import mcrae_spelling
from skground.io import read_pairs

WORDS = ["word1", "word2"]
_MEN_PARTS = {"all": ["dev", "test"], "dev": ["dev"], "test": ["test"]}


def fetch_silberer2014() -> pd.DataFrame:
    """Fetch the 7,576 noun pairs of Silberer and Lapata (2014).

    Nouns are spelled as in :func:`fetch_mcrae`, with its sense tags, such as ``bat_(animal)``.

    Returns
    -------
    DataFrame
        ``word1``, ``word2``, and the mean ratings ``semantic`` and ``visual``, from 1 to 5.
    """
    pairs = read_pairs(public_file("silberer2014"))
    pairs[WORDS] = pairs[WORDS].map(mcrae_spelling)
    return pairs


def fetch_men(subset: str = "all") -> pd.DataFrame:
    """Fetch the MEN pairs of Bruni, Tran and Baroni (2014), under CC BY 2.0.

    Parameters
    ----------
    subset : {"all", "dev", "test"}, default="all"
        The 2,000 development pairs, the 1,000 test pairs, or both in that order.

    Returns
    -------
    DataFrame
        ``word1`` and ``word2``, without part-of-speech suffixes, and ``similarity``, from 0 to 50.
    """
    check_choice("subset", subset, _MEN_PARTS)
    paths = public_files("men")
    parts = [_similarities(paths[f"MEN_dataset_lemma_form.{part}"]) for part in _MEN_PARTS[subset]]
    pairs = pd.concat(parts, ignore_index=True)
    pairs[WORDS] = pairs[WORDS].replace(r"-[nvj]$", "", regex=True)
    return pairs


def fetch_wordsim353() -> pd.DataFrame:
    """Fetch the 353 pairs of Finkelstein et al. (2002).

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``, from 0 to 10.
    """
    return _similarities(public_file("wordsim353"))


def fetch_simlex999() -> pd.DataFrame:
    """Fetch the 999 pairs of Hill, Reichart and Korhonen (2015), rated for likeness alone.

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``, from 0 to 10.
    """
    pairs = read_pairs(public_file("simlex999"))
    return pairs[WORDS].assign(similarity=pairs["simlex999"])


def fetch_mc30() -> pd.DataFrame:
    """Fetch the 30 pairs of Miller and Charles (1991).

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``, from 0 to 4.
    """
    return _similarities(public_file("mc30"))


def fetch_rg65() -> pd.DataFrame:
    """Fetch the 65 pairs of Rubenstein and Goodenough (1965).

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``, from 0 to 4.
    """
    return _similarities(public_file("rg65"))


def fetch_rare_words() -> pd.DataFrame:
    """Fetch the 2,034 pairs with rare words of Luong, Socher and Manning (2013).

    Returns
    -------
    DataFrame
        ``word1``, ``word2`` and ``similarity``, from 0 to 10.
    """
    return _similarities(public_file("rare_words"))


def fetch_usf() -> pd.DataFrame:
    """Fetch the free association norms of Nelson, McEvoy and Schreiber (1998).

    Returns
    -------
    DataFrame
        The 63,619 pairs whose response was itself normed, in lower case: the cue ``word1``, the
        response ``word2``, and ``strength``, the share of people who gave that response.
    """
    norms = pd.concat(map(_read_usf_page, public_files("usf").values()))
    normed = norms[norms["NORMED?"] == "YES"].reset_index(drop=True)
    return pd.DataFrame(
        {
            "word1": normed["CUE"].str.lower(),
            "word2": normed["TARGET"].str.lower(),
            "strength": normed["FSG"].astype(float),
        }
    )


def _similarities(path: Path) -> pd.DataFrame:
    return read_pairs(path).set_axis([*WORDS, "similarity"], axis=1)


def _read_usf_page(path: Path) -> pd.DataFrame:
    # Each page is a comma-separated table between HTML tags on lines of their own.
    lines = path.read_text(encoding="latin-1").split("\n")
    table = StringIO("\n".join(line for line in lines if not line.startswith("<")))
    columns = ["CUE", "TARGET", "NORMED?", "FSG"]
    return pd.read_csv(table, usecols=columns, dtype=str, skipinitialspace=True, na_filter=False)
