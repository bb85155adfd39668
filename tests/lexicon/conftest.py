import pytest

from skground_lexicon._wordnet import find_wordnet


@pytest.fixture(scope="session")
def wordnet():
    pytest.importorskip("nltk", reason='needs NLTK: pip install ".[lexicon]"')
    try:
        return find_wordnet()
    except FileNotFoundError:
        pytest.skip("needs WordNet: install wordnet-base, or set WNSEARCHDIR to its folder")


@pytest.fixture(scope="session")
def glove(data_dir):
    from skground.datasets import fetch_glove50

    return fetch_glove50()


@pytest.fixture
def tiny_wordnet(tmp_path):
    """A database of three noun synsets, laid out as Princeton's archive is."""
    pytest.importorskip("nltk", reason='needs NLTK: pip install ".[lexicon]"')
    folder = tmp_path / "my wordnet" / "dict"
    folder.mkdir(parents=True)
    for part in ["noun", "verb", "adj", "adv"]:
        for name in [f"data.{part}", f"index.{part}", f"{part}.exc"]:
            (folder / name).touch()
    synsets = [
        (["couch", "sofa"], "soft seat in a lounge"),
        (["chair"], "hard seat"),
        (["owl"], "night bird"),
    ]
    data, index = "", ""
    for lemmas, gloss in synsets:
        offset = f"{len(data):08d}"
        names = " ".join(f"{lemma} 0" for lemma in lemmas)
        data += f"{offset} 06 n {len(lemmas):02x} {names} 000 | {gloss}\n"
        index += "".join(f"{lemma} n 1 0 1 0 {offset}\n" for lemma in lemmas)
    (folder / "data.noun").write_bytes(data.encode())
    (folder / "index.noun").write_bytes(index.encode())
    return folder.parent
