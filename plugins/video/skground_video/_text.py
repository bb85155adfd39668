"""Split sentences into words, and pick those that may name an object."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from skground.utils import import_extra

# Python's \w leaves out combining marks, which would cut Hindi or Arabic words into pieces.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
_WORD = re.compile(rf"[\w{_MARKS}]+(?:['-][\w{_MARKS}]+)*")


def tokenize(text: str) -> list[str]:
    """Lower-case words, without punctuation."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def find_nouns(sentence: str, tagger: str | None) -> tuple[str, ...]:
    """The lemmas that spaCy tags as nouns or, with no tagger, all but stop words and numbers."""
    if tagger is not None:
        return _tagged_nouns(sentence, tagger)
    words = tokenize(sentence)
    return tuple(w for w in words if w not in ENGLISH_STOP_WORDS and not w[0].isdigit())


@lru_cache(maxsize=100_000)
def _tagged_nouns(sentence: str, tagger: str) -> tuple[str, ...]:
    tokens = _load_tagger(tagger)(sentence)
    return tuple((t.lemma_ or t.text).lower() for t in tokens if t.pos_ in ("NOUN", "PROPN"))


@lru_cache(maxsize=1)
def _load_tagger(name: str) -> Any:
    try:
        return import_extra("spacy", extra="text").load(name, exclude=["parser", "ner"])
    except OSError as error:
        raise ValueError(
            f"tagger={name!r} is neither a spaCy model's folder nor an installed model. "
            f"To install it, run: python -m spacy download {name}"
        ) from error
