"""Word vectors from a Hugging Face text model."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from typing import Any

import numpy as np
import xxhash

from skground.base import BaseWordExtractor
from skground.checks import check_choice, check_count
from skground.utils import PRECISIONS, FeatureCache, ModelFiles, cache_folder, progress_bar
from skground_text._text_model import TextModel, load_model

# Raise this whenever pooling changes, so that old cached vectors are not served.
_CACHE_VERSION = 1
_TOKENS_ON_CPU, _TOKENS_ON_GPU = 1024, 16_384
# No text of a batch is shorter than this share of its longest.
_EVENNESS = 0.85


@dataclass(eq=False, repr=False)
class TextEncoder(BaseWordExtractor):
    """Encode words or phrases with a Hugging Face model.

    Underscores become spaces, so the model reads ``bat_(animal)`` as "bat (animal)" and tells the
    senses apart. Of a model of text and pictures, such as SigLIP or CLIP, only the text tower runs.
    A sentence-transformers model runs as that library runs it, with its own pooling, length and
    default prompt. A word that is made only of unknown tokens has no vector.

    Parameters
    ----------
    model : str or path, default="sentence-transformers/all-mpnet-base-v2"
        A model's name on the hub, or its folder. Code that comes with a model is never run.
    revision : str, optional
        A branch, tag or commit of a model on the hub.
    template : str or sequence of str, default="{}"
        The text to encode, with ``{}`` for the word. Several templates give the mean vector.
        For concrete nouns, ``"a photo of a {}."`` is much better than the bare word.
    pooling : {"auto", "mean", "first"}, default="auto"
        The mean of the last layer over the tokens, or its first token. ``"auto"`` takes the
        model's own embedding if it has one, and otherwise the mean.
    batch_size : int, optional
        Texts in one forward pass. By default, as many as have 1,024 tokens, or more on a GPU.
    device : str, default="cpu"
        A PyTorch device, such as ``"cuda"``.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        ``"auto"`` is bfloat16 where the device has instructions for it, and float32 elsewhere. The
        cosine between the two results is above .999.
    cache : bool or path, default=True
        The folder for finished vectors, which are keyed by a hash of the text and by the model's
        files. ``True`` is ``skground/features`` in the user's cache folder.
    verbose : bool or "auto", default="auto"
        Whether to show progress; ``"auto"`` shows it on a terminal.

    Attributes
    ----------
    feature_names_ : ndarray of str
        ``encoder0``, ``encoder1`` and so on.
    revision_ : str or None
        The commit of a model on the hub, which ``transform`` keeps to.
    fingerprint_ : str
        A hash of the model's files. ``transform`` refuses to encode with any other model.
    """

    model: str | os.PathLike[str] = "sentence-transformers/all-mpnet-base-v2"
    _: KW_ONLY
    revision: str | None = None
    template: str | Sequence[str] = "{}"
    pooling: str = "auto"
    batch_size: int | None = None
    device: str = "cpu"
    precision: str = "auto"
    cache: bool | str | os.PathLike[str] = True
    verbose: bool | str = "auto"

    def _fit(self, words: list[str]) -> None:
        check_choice("pooling", self.pooling, ("auto", "mean", "first"))
        check_choice("precision", self.precision, PRECISIONS)
        if self.batch_size is not None:
            check_count("batch_size", self.batch_size)
        text = _fill(self._templates()[0], words[0])
        checkpoint = ModelFiles.find(self.model, self.revision, extra="text")
        self.revision_, self.runs_modules_ = checkpoint.revision, True
        model = self._load(checkpoint)
        self.fingerprint_: str | None = model.fingerprint
        width = self._encode(model, [text]).shape[1]
        self.feature_names_ = np.array([f"encoder{column}" for column in range(width)])

    def _rows(self, words: list[str]) -> tuple[np.ndarray, list[str]]:
        checkpoint = ModelFiles.find(self.model, self.revision_ or self.revision, extra="text")
        model, templates = self._load(checkpoint), self._templates()
        checkpoint.require_same(self.fingerprint_ or model.fingerprint, model.fingerprint)
        is_known = model.knows([_fill("{}", word) for word in words])
        rows = np.full((len(words), len(self.feature_names_)), np.nan, np.float32)
        if known := list(compress(words, is_known)):
            texts = ([_fill(template, word) for word in known] for template in templates)
            rows[is_known] = sum(self._encode(model, each) for each in texts) / len(templates)
        return rows, list(compress(words, ~is_known))

    def _load(self, checkpoint: ModelFiles) -> TextModel:
        precision = checkpoint.precision(self.precision, self.device)
        return load_model(checkpoint, self.device, precision, self.runs_modules_)

    def _templates(self) -> list[str]:
        several = isinstance(self.template, list | tuple)
        templates: list[Any] = list(self.template) if several else [self.template]
        if not templates or not all(isinstance(text, str) and "{}" in text for text in templates):
            raise ValueError(f"Each template needs {{}} for the word, got {self.template!r}.")
        return templates

    def _encode(self, model: TextModel, texts: list[str]) -> np.ndarray:
        keys = {text: xxhash.xxh3_128_digest(f"{self.pooling} {text}".encode()) for text in texts}
        lengths, cache = model.checked_lengths(list(keys)), self._feature_cache(model)
        vectors = dict(cache.read(keys.values())) if cache else {}
        new = {text: n for text, n in zip(keys, lengths, strict=True) if keys[text] not in vectors}
        with progress_bar(self.verbose, "Encoding", " texts", total=len(new)) as bar:
            for batch in self._batches(new):
                rows, batch_keys = model.encode(batch, self.pooling), [keys[t] for t in batch]
                vectors.update(zip(batch_keys, rows, strict=True))
                if cache:
                    cache.write(batch_keys, rows)
                bar.update(len(batch))
        return np.array([vectors[keys[text]] for text in texts])

    def _batches(self, lengths: dict[str, int]) -> Iterator[list[str]]:
        """Texts of nearly equal length, so that little of a batch is padding."""
        budget = _TOKENS_ON_CPU if str(self.device) == "cpu" else _TOKENS_ON_GPU
        texts = sorted(lengths, key=lengths.__getitem__)
        while texts:
            longest = max(1, lengths[texts[-1]])
            batch = texts[-(self.batch_size or max(1, budget // longest)) :]
            if self.batch_size is None:
                batch = [text for text in batch if lengths[text] >= _EVENNESS * lengths[texts[-1]]]
            del texts[-len(batch) :]
            yield batch

    def _feature_cache(self, model: TextModel) -> FeatureCache | None:
        folder = cache_folder(self.cache, "features")
        name = f"{model.fingerprint}-text-{model.precision}-v{_CACHE_VERSION}.sqlite"
        return FeatureCache(folder / name) if folder else None


def _fill(template: str, word: str) -> str:
    return template.replace("{}", " ".join(word.replace("_", " ").split()))
