"""Word vectors from a Hugging Face text model."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from skground.base import BaseWordExtractor, quote_words
from skground.checks import check_choice, check_count
from skground.utils import progress_bar, quiet_transformers, slices, usable_device

_REMEMBERED_TEXTS = 50_000
_UNUSED_PARTS = ("pooler.", "decoder.", "vision_model.")


@dataclass(eq=False, repr=False)
class TextEncoder(BaseWordExtractor):
    """Encode words or phrases with a Hugging Face model.

    Underscores become spaces, so the model reads ``bat_(animal)`` as "bat (animal)" and tells the
    senses apart. Of a model of text and pictures, such as SigLIP or CLIP, only the text tower runs.
    A process remembers its latest 50,000 texts, so a grid search encodes each word once.

    Parameters
    ----------
    model : str or path, default="sentence-transformers/all-mpnet-base-v2"
        A model's name on the hub, or its folder. Code that comes with a model is never run.
    template : str or sequence of str, default="{}"
        The text to encode, with ``{}`` for the word. Several templates give the mean vector.
        For concrete nouns, ``"a photo of a {}."`` is much better than the bare word.
    pooling : {"auto", "mean", "first"}, default="auto"
        The mean of the last layer over the tokens, or its first token. ``"auto"`` takes the text
        embedding of a model of text and pictures, and otherwise the mean.
    batch_size : int, default=32
    device : str, default="cpu"
        A PyTorch device, such as ``"cuda"``.
    verbose : bool or "auto", default="auto"
        Whether to show progress; ``"auto"`` shows it on a terminal.

    Attributes
    ----------
    feature_names_ : ndarray of str
        ``encoder0``, ``encoder1`` and so on.
    """

    model: str | os.PathLike[str] = "sentence-transformers/all-mpnet-base-v2"
    _: KW_ONLY
    template: str | Sequence[str] = "{}"
    pooling: str = "auto"
    batch_size: int = 32
    device: str = "cpu"
    verbose: bool | str = "auto"

    def _fit(self, words: list[str]) -> None:
        check_choice("pooling", self.pooling, ("auto", "mean", "first"))
        check_count("batch_size", self.batch_size)
        text = _fill(self._templates()[0], words[0])
        width = self._encode([text]).shape[1]
        self.feature_names_ = np.array([f"encoder{column}" for column in range(width)])

    def _rows(self, words: list[str]) -> tuple[np.ndarray, list[str]]:
        templates = self._templates()
        blank = np.array([not _fill("{}", word) for word in words], bool)
        known = [word for word, is_blank in zip(words, blank, strict=True) if not is_blank]
        rows = np.full((len(words), len(self.feature_names_)), np.nan, np.float32)
        if known:
            total = sum(self._encode([_fill(text, word) for word in known]) for text in templates)
            rows[~blank] = total / len(templates)
        return rows, [words[row] for row in np.flatnonzero(blank)]

    def _templates(self) -> list[str]:
        several = isinstance(self.template, list | tuple)
        templates: list[Any] = list(self.template) if several else [self.template]
        if not templates or not all(isinstance(text, str) and "{}" in text for text in templates):
            raise ValueError(f"Each template needs {{}} for the word, got {self.template!r}.")
        return templates

    def _encode(self, texts: list[str]) -> np.ndarray:
        model = _load(os.fspath(self.model), _changed_at(self.model), self.device)
        keys = [(self.pooling, text) for text in texts]
        vectors = {key: model.remembered.get(key) for key in keys}
        new = sorted((text for (_, text), row in vectors.items() if row is None), key=len)
        with progress_bar(self.verbose, "Encoding", " words", total=len(new)) as bar:
            for part in slices(len(new), self.batch_size):
                batch = new[part]
                for text, row in zip(batch, model.encode(batch, self.pooling), strict=True):
                    vectors[self.pooling, text] = model.remembered[self.pooling, text] = row
                bar.update(len(batch))
        for key in list(model.remembered)[:-_REMEMBERED_TEXTS]:
            del model.remembered[key]
        return np.array([vectors[key] for key in keys])


def _fill(template: str, word: str) -> str:
    return template.replace("{}", " ".join(word.replace("_", " ").split()))


def _changed_at(model: str | os.PathLike[str]) -> int:
    """When a model's folder last changed, so that a model saved anew is loaded anew."""
    return max((path.stat().st_mtime_ns for path in Path(model).glob("*")), default=0)


class _Model:
    """A tokenizer and its network, with the vectors they have given."""

    def __init__(self, name: str, device: str) -> None:
        usable_device(device)
        with quiet_transformers(extra="text") as transformers:
            network, report = transformers.AutoModel.from_pretrained(
                name, dtype="float32", output_loading_info=True, trust_remote_code=False
            )
            self.has_towers = hasattr(network, "get_text_features")
            if not self.has_towers and network.main_input_name != "input_ids":
                raise ValueError(f"{name} is not a text model: it reads {network.main_input_name}.")
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, padding_side="right", trust_remote_code=False
            )
        if absent := sorted(k for k in report["missing_keys"] if not k.startswith(_UNUSED_PARTS)):
            message = (
                f"The checkpoint {name!r} lacks weights, such as {absent[0]}. They are random."
            )
            warnings.warn(message, stacklevel=2)
        if network.config.is_encoder_decoder:
            network = network.get_encoder()
        self.network = network.to(device).eval()
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        config = network.config.get_text_config()
        self.max_tokens = min(
            self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512)
        )
        # SigLIP reads its answer from the last position, and was trained on full-length padding.
        self.padding = "max_length" if config.model_type.startswith("siglip") else "longest"
        self.is_lone_tower = config.model_type.endswith("_text_model") and not self.has_towers
        self.remembered: dict[tuple[str, str], np.ndarray] = {}

    def encode(self, texts: list[str], pooling: str) -> np.ndarray:
        import torch

        lengths = np.array(list(map(len, self.tokenizer(texts, verbose=False)["input_ids"])))
        if long := [texts[row] for row in np.flatnonzero(lengths > self.max_tokens)]:
            message = f"The model reads only {self.max_tokens} tokens of: {quote_words(long)}."
            warnings.warn(message, stacklevel=2)
        inputs = self.tokenizer(
            texts,
            padding=self.padding,
            truncation=True,
            max_length=self.max_tokens,
            return_tensors="pt",
        ).to(self.network.device)
        with torch.inference_mode():
            output = (self.network.get_text_features if self.has_towers else self.network)(**inputs)
        if pooling == "auto" and (self.has_towers or self.is_lone_tower):
            return output.pooler_output.cpu().numpy()
        states = output.last_hidden_state.cpu().numpy()
        if pooling == "first":
            return states[:, 0].copy()
        is_token = np.arange(states.shape[1]) < lengths[:, None]
        return states.mean(axis=1, where=is_token[:, :, None])


@lru_cache(maxsize=2)
def _load(name: str, changed_at: int, device: str) -> _Model:
    return _Model(name, device)
