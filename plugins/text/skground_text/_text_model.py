"""Load a Hugging Face text model once for each process, and run it."""

import json
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
lazy import torch

from skground.base import quote_words
from skground.utils import ModelFiles, import_extra, quiet_transformers, usable_device

_UNUSED_PARTS = ("pooler.", "decoder.", "vision_model.")
_TOKENIZER_FILES = ("tokenizer_config.json", "tokenizer.json|*.model|vocab.*")
_MODULE_FILES = ("modules.json", "sentence_bert_config.json", "config_sentence_transformers.json")


class TextModel:
    """A tokenizer and its network.

    With ``runs_modules``, sentence-transformers runs a model that has that library's files.
    """

    def __init__(
        self, checkpoint: ModelFiles, device: str, precision: str, runs_modules: bool
    ) -> None:
        usable_device(device)
        self.precision, self.padding = precision, "longest"
        name, options = checkpoint.name, checkpoint.options
        with quiet_transformers(extra="text") as transformers:
            network, report = transformers.AutoModel.from_pretrained(
                name, dtype=precision, output_loading_info=True, **options
            )
            self.has_towers = hasattr(network, "get_text_features")
            if not self.has_towers and network.main_input_name != "input_ids":
                raise ValueError(f"{name} is not a text model: it reads {network.main_input_name}.")
            checkpoint.require_weights(
                key for key in report["missing_keys"] if not key.startswith(_UNUSED_PARTS)
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, padding_side="right", **options
            )
            self.has_modules = runs_modules and transformers.utils.cached_file(
                name,
                "modules.json",
                revision=checkpoint.revision,
                _raise_exceptions_for_missing_entries=False,
            )
            if self.has_modules:
                self._use_modules(checkpoint, device)
            else:
                self._use_network(network, checkpoint, device)

    def _use_modules(self, checkpoint: ModelFiles, device: str) -> None:
        library = import_extra("sentence_transformers", extra="text")
        self.network = library.SentenceTransformer(
            checkpoint.name,
            device=device,
            model_kwargs={"dtype": self.precision},
            **checkpoint.options,
        )
        self.max_tokens = self.network.max_seq_length or self.tokenizer.model_max_length
        self.tokenizer = self.network.tokenizer
        modules = json.loads((checkpoint.folder / "modules.json").read_bytes())
        parts = [module["path"] for module in modules]
        self.fingerprint = checkpoint.fingerprint(_TOKENIZER_FILES + _MODULE_FILES, parts)

    def _use_network(self, network: Any, checkpoint: ModelFiles, device: str) -> None:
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
        self.has_embedding = self.has_towers or config.model_type.endswith("_text_model")
        self.fingerprint = checkpoint.fingerprint(_TOKENIZER_FILES)

    def knows(self, texts: list[str]) -> np.ndarray:
        """For each text, whether it has a token that is neither unknown nor blank."""
        if not texts:
            return np.zeros(0, bool)
        tokens = self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        read = self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return np.array([bool(text.strip()) for text in read])

    def checked_lengths(self, texts: list[str]) -> list[int]:
        """How many tokens each text takes in a batch. A warning names those that are cut short."""
        lengths = self._lengths(texts)
        if long := [text for text, n in zip(texts, lengths, strict=True) if n > self.max_tokens]:
            message = f"The model reads only {self.max_tokens} tokens of: {quote_words(long)}."
            warnings.warn(message, stacklevel=2)
        is_padded = self.padding == "max_length"
        return [self.max_tokens if is_padded else min(n, self.max_tokens) for n in lengths]

    def encode(self, texts: list[str], pooling: str) -> np.ndarray:
        """Encode one batch."""
        if self.has_modules:
            options = {"batch_size": len(texts), "show_progress_bar": False}
            if pooling == "auto":
                return self.network.encode(texts, **options)
            states = self.network.encode(texts, output_value="token_embeddings", **options)
        else:
            output = self._run_network(texts)
            if pooling == "auto" and self.has_embedding:
                return output.pooler_output.float().cpu().numpy()
            rows = zip(output.last_hidden_state, self._lengths(texts), strict=True)
            states = [each[:n] for each, n in rows]
        pooled = (each[0] if pooling == "first" else each.float().mean(dim=0) for each in states)
        return np.array([each.float().cpu().numpy() for each in pooled])

    def _lengths(self, texts: list[str]) -> list[int]:
        return list(map(len, self.tokenizer(texts, verbose=False)["input_ids"]))

    def _run_network(self, texts: list[str]) -> Any:

        inputs = self.tokenizer(
            texts,
            padding=self.padding,
            truncation=True,
            max_length=self.max_tokens,
            return_tensors="pt",
        ).to(self.network.device)
        with torch.inference_mode():
            return (self.network.get_text_features if self.has_towers else self.network)(**inputs)


load_model = lru_cache(maxsize=2)(TextModel)
