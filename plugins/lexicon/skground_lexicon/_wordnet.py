"""Open a WordNet database with NLTK's reader, and look words up in it."""

import os
import re
import warnings
from collections.abc import Collection, Iterable
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from skground.utils import import_extra
from skground.words import plain_form

Folder = str | os.PathLike[str] | None

DEBIAN_FOLDER = "/usr/share/wordnet"
_PARTS = ["noun", "verb", "adj", "adv"]
_FILES = [name.format(part) for name in ("data.{}", "index.{}", "{}.exc") for part in _PARTS]
# The table in lexnames(5WN). NLTK reads it from a file that Debian's package leaves out.
_LEXNAMES = """
    adj.all adj.pert adv.all noun.Tops noun.act noun.animal noun.artifact noun.attribute noun.body
    noun.cognition noun.communication noun.event noun.feeling noun.food noun.group noun.location
    noun.motive noun.object noun.person noun.phenomenon noun.plant noun.possession noun.process
    noun.quantity noun.relation noun.shape noun.state noun.substance noun.time verb.body
    verb.change verb.cognition verb.communication verb.competition verb.consumption verb.contact
    verb.creation verb.emotion verb.motion verb.perception verb.possession verb.social verb.stative
    verb.weather adj.ppl
"""


def find_wordnet(folder: Folder = None) -> Path:
    """Find WordNet's database files. Nothing is downloaded.

    Parameters
    ----------
    folder : path, optional
        The folder that holds ``data.noun``, or the parent of its ``dict`` folder. By default,
        the one that ``WNSEARCHDIR`` names, or else that of Debian's ``wordnet-base``.

    Returns
    -------
    Path

    Raises
    ------
    FileNotFoundError
        With the ways to get WordNet.
    """
    root = Path(folder or os.environ.get("WNSEARCHDIR") or DEBIAN_FOLDER).expanduser().resolve()
    if (root / "dict").is_dir():
        root /= "dict"
    if absent := [name for name in _FILES if not (root / name).is_file()]:
        raise FileNotFoundError(
            f"No WordNet database in {root}: it lacks {absent[0]}. On Debian or Ubuntu, run "
            "`apt install wordnet-base`. Elsewhere, unpack WordNet 3.0's database files from "
            "wordnet.princeton.edu, and name their folder in wordnet_dir= or in the WNSEARCHDIR "
            "environment variable."
        )
    return root


@cache
def open_wordnet(root: Path) -> Any:
    """NLTK's ``WordNetCorpusReader`` on a folder that :func:`find_wordnet` gave."""
    nltk = import_extra("nltk", extra="lexicon")

    class Reader(nltk.corpus.reader.WordNetCorpusReader):  # type: ignore[name-defined]
        def open(self, file: str) -> Any:
            if file == "lexnames":
                return StringIO("".join(f"{i} {n} 0\n" for i, n in enumerate(_LEXNAMES.split())))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map for other languages, which needs NLTK's own download."""

    # NLTK reads only the folders that are registered here.
    nltk.data.path.append(str(root))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(str(root), None)


def all_glosses(reader: Any) -> list[str]:
    """Every synset's definition and examples, without the cost of building the synsets."""
    text = reader.raw([f"data.{part}" for part in _PARTS])
    return re.findall(r"^\d[^|\n]*\|(.*)", text, flags=re.MULTILINE)


def senses(reader: Any, word: str, prefer: Collection[str] = ()) -> list[Any]:
    """The synsets of a word or of its base form: nouns first, and the commonest sense first.

    A sense tag, as in ``bat_(animal)``, keeps those whose description has the tag, if any does.
    Then ``prefer`` keeps those of some classes, such as ``noun.animal``, if there are any.
    """
    plain = plain_form(word)
    spellings = [plain.replace(" ", "_"), re.sub("[ -]", "_", plain), re.sub("[ _-]", "", plain)]
    found: list[Any] = next(filter(None, map(reader.synsets, spellings)), [])
    found = list(dict.fromkeys(found))
    if tag := _tokens(word) - _tokens(plain):
        # Only senses of the first part of speech: "tape_(scotch)" is not the verb.
        alike = [sense for sense in found if sense.pos() == found[0].pos()]
        found = [sense for sense in alike if tag <= _tokens(_description(sense))] or found
    return [sense for sense in found if sense.lexname() in prefer] or found


def wordnet_lexicon(
    words: Iterable[Any], relations: Iterable[str] = (), folder: Folder = None
) -> dict[str, list[str]]:
    """List each word's synonyms in WordNet, and optionally its other relatives.

    Case tells senses apart: ``Turkey`` is the country and ``turkey`` the bird. A lower-case word
    that WordNet has only with capitals takes those senses, and gets its relatives in lower case.

    Parameters
    ----------
    words : iterable of str
    relations : iterable of str, default=()
        Methods of NLTK's ``Synset``, such as ``"hypernyms"`` and ``"hyponyms"``.
    folder : path, optional
        As in :func:`find_wordnet`.

    Returns
    -------
    dict of list of str
    """
    reader, relations = open_wordnet(find_wordnet(folder)), list(relations)
    lexicon = {}
    for word in words:
        found = senses(reader, str(word))
        spelling = plain_form(str(word)).replace(" ", "_")
        lower = spelling == spelling.lower()
        found = [s for s in found if spelling in s.lemma_names()] or (found if lower else [])
        found += [other for s in found for name in relations for other in getattr(s, name)()]
        names = {name.lower() if lower else name for s in found for name in s.lemma_names()}
        lexicon[word] = sorted(names - {spelling})
    return lexicon


def _description(sense: Any) -> str:
    ancestors = {ancestor for path in sense.hypernym_paths() for ancestor in path}
    names = [name for synset in [*ancestors, *sense.hyponyms()] for name in synset.lemma_names()]
    return " ".join([sense.definition(), *names])


def _tokens(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
