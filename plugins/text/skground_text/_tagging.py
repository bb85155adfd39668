"""Tag plain text with spaCy, a batch at a time, keeping each finished batch on disk."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from skground.io import atomic_write
from skground.utils import import_extra
from skground_text._blocks import BOUNDARY, Block

_FORMAT = 2  # Raise it when the same text and model would give other tokens.
_BATCH_CHARACTERS = 200_000
# spaCy takes quadratic time over a run of punctuation.
_LONG_RUN = re.compile(r"([^\w\s]{20})[^\w\s]+")
_UNUSED = ["parser", "ner", "senter"]
_RULES = ["attribute_ruler", "lemmatizer"]
_ANNOTATIONS = ["ORTH", "LEMMA", "POS", "TAG", "MORPH"]


def tag(
    lines: Iterable[str], model: str, folder: Path, n_jobs: int | None, progress: tqdm
) -> Iterator[Block]:
    """Yield the tagged text of ``lines``, tagging only the batches that ``folder`` lacks."""
    if (local := Path(model).expanduser() / "config.cfg").is_file():
        model = str(local.parent.resolve())  # Workers may have another working folder.
    identity = _identify(model)
    folder.mkdir(parents=True, exist_ok=True)
    paths: list[Path] = []

    def missing_jobs() -> Iterator[Any]:
        for batch in _batches(lines):
            key = json.dumps([_FORMAT, identity, batch]).encode()
            paths.append(folder.absolute() / f"{hashlib.sha256(key).hexdigest()}.npz")
            if not paths[-1].is_file():
                yield delayed(_tag_to_file)(batch, model, identity, paths[-1])

    for n_tokens in Parallel(n_jobs, return_as="generator", batch_size=1)(missing_jobs()):
        progress.update(n_tokens)
    return map(_read, paths)


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Cut where a line's checksum says, so that an edit moves few cuts and little is retagged."""
    batch: list[str] = []
    size = 0
    for line in lines:
        batch.append(line)
        size += len(line)
        chosen = zlib.crc32(line.encode(errors="replace")) % _BATCH_CHARACTERS < len(line)
        if (chosen and size > _BATCH_CHARACTERS // 2) or size > 4 * _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _identify(model: str) -> str:
    """A package's name and version, or a digest of a folder's files."""
    if (Path(model) / "config.cfg").is_file():
        digest = hashlib.sha256()
        for path in sorted(filter(Path.is_file, Path(model).rglob("*"))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
    try:
        return f"{model}=={metadata.version(model)}"
    except metadata.PackageNotFoundError:
        import_extra("spacy", extra="text")
        raise ValueError(
            f"tagger={model!r} is neither a spaCy model's folder nor an installed model. "
            f"To install it, run: python -m spacy download {model}"
        ) from None


def _tag_to_file(lines: list[str], model: str, identity: str, path: Path) -> int:
    block = _load_tagger(model, identity)(lines)
    tokens = np.frombuffer(json.dumps(block.tokens).encode(), np.uint8)
    with atomic_write(path) as file:
        np.savez_compressed(file, tokens=tokens, text=block.text)
    return len(block.text)


def _read(path: Path) -> Block:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return Block(json.loads(stored["tokens"].tobytes()), stored["text"])
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
        raise ValueError(f"The cached file {path} is damaged. Delete it and try again.") from error


class _Tagger:
    """spaCy's pipeline, with its rules run once for each distinct token and not for each use.

    The rules that give the lemma and part of speech look at a token and its predicted tag, and
    they cost two thirds as much as the network does.
    """

    def __init__(self, model: str) -> None:
        self.spacy = import_extra("spacy", extra="text")
        self.nlp = self.spacy.load(model, exclude=_UNUSED)
        self.rules = {
            name: pipe
            for name, pipe in self.nlp.pipeline
            if self.nlp.get_pipe_meta(name).factory in _RULES
        }
        self.finished: dict[tuple[int, ...], str] = {(0,) * len(_ANNOTATIONS): BOUNDARY}

    def __call__(self, lines: list[str]) -> Block:
        # spaCy makes a token of any space but a single one.
        spaced = (" ".join(_LONG_RUN.sub(r"\1", line).split()) for line in lines)
        seen: dict[tuple[int, ...], int] = {(0,) * len(_ANNOTATIONS): 0}
        text: list[int] = []
        for doc in self.nlp.pipe(spaced, batch_size=16, disable=list(self.rules)):
            rows = map(tuple, doc.to_array(_ANNOTATIONS).tolist())
            text += [seen.setdefault(row, len(seen)) for row in rows]
            text.append(0)
        if new := [row for row in seen if row not in self.finished]:
            self.finished.update(zip(new, self._apply_rules(new), strict=True))
        return Block([self.finished[row] for row in seen], np.array(text, np.int32))

    def _apply_rules(self, rows: list[tuple[int, ...]]) -> list[str]:
        # A full stop follows each token, so that no rule for two words joins strangers.
        annotations = np.repeat(np.array(rows, np.uint64), 2, axis=0)
        words = [word for row in rows for word in (self.nlp.vocab.strings[row[0]], ".")]
        doc = self.spacy.tokens.Doc(self.nlp.vocab, words=words)
        doc.from_array(_ANNOTATIONS[1:], np.ascontiguousarray(annotations[:, 1:]))
        for rule in self.rules.values():
            doc = rule(doc)
        return [f"{t.text}\t{t.lemma_ or t.text}\t{t.pos_}\t{t.tag_}" for t in list(doc)[::2]]


@lru_cache(maxsize=1)
def _load_tagger(model: str, identity: str) -> _Tagger:
    return _Tagger(model)
