"""Load a Hugging Face vision model once for each process, and run it."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image

from skground.utils import ModelFiles, quiet_transformers, usable_device

_SETTINGS = ("preprocessor_config.json", "processor_config.json")
# A Dask worker's threads should share one model, and lru_cache would let each load its own.
_LOADING = Lock()


class Backbone:
    """A model with its preprocessing: Pillow images in, pooled vectors out."""

    def __init__(self, checkpoint: ModelFiles, device: str, precision: str) -> None:
        on_cpu = usable_device(device).type == "cpu"
        # On a CPU, PyTorch's fused attention is slower in bfloat16 than plain products.
        eager = precision == "bfloat16" and on_cpu
        with quiet_transformers(extra="vision") as transformers:
            # Always Pillow, so that installing torchvision does not change the features.
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                checkpoint.name, backend="pil", **checkpoint.options
            )
            model, report = transformers.AutoModel.from_pretrained(
                checkpoint.name,
                dtype=getattr(torch, precision),
                attn_implementation="eager" if eager else None,
                output_loading_info=True,
                **checkpoint.options,
            )
        self.checkpoint = checkpoint
        self.model = model.to(device).eval()

        # A ViT classifier lacks only the pooler.
        absent = report["missing_keys"]
        self.has_pooler = not any(key.startswith("pooler.") for key in absent)
        checkpoint.require_weights(
            key for key in absent if not key.startswith("pooler.") and "mask_token" not in key
        )
        self.fingerprint = checkpoint.fingerprint(_SETTINGS)
        blank = Image.new("RGB", (64, 64))
        self.n_features = self.encode([blank]).shape[1]
        self.input_side = max(self._prepare(blank)["pixel_values"].shape[-2:])

    def require_fingerprint(self, fitted: str) -> None:
        """Raise unless this is the model of the fit."""
        if fitted != self.fingerprint:
            self.checkpoint.require_same(fitted, self._format_1_fingerprint)

    @cached_property
    def _format_1_fingerprint(self) -> str:
        """A model that was saved in format 1 holds a hash of unused files too."""
        settings = "*processor_config.json", "*.safetensors"
        return self.checkpoint.fingerprint(settings, weights="*.bin")

    def encode(self, pictures: Iterable[Any]) -> np.ndarray:
        """Encode one batch. Given a generator, it holds one full-size picture at a time."""
        prepared = [self._prepare(picture) for picture in pictures]
        batch = {key: torch.cat([inputs[key] for inputs in prepared]) for key in prepared[0]}
        batch = {key: value.to(self.model.device) for key, value in batch.items()}
        batch["pixel_values"] = batch["pixel_values"].to(self.model.dtype)
        with torch.inference_mode():
            # CLIP and SigLIP have two towers, and their plain forward pass wants text too.
            output = getattr(self.model, "get_image_features", self.model)(**batch)
        pooled = output.get("pooler_output") if self.has_pooler else output.last_hidden_state[:, 0]
        if pooled is None:
            raise ValueError(
                f"{self.checkpoint.name!r} gives no pooled vector for a picture. "
                "Use a model such as DINOv2, SigLIP, CLIP, ViT or ResNet."
            )
        return pooled.flatten(1).float().cpu().numpy()

    def _prepare(self, picture: Any) -> Any:
        return self.processor(images=picture, return_tensors="pt")


def load_backbone(checkpoint: ModelFiles, device: str, precision: str) -> Backbone:
    """The model, which is loaded again only if its files have changed."""
    with _LOADING:
        return _load(checkpoint, device, precision)


_load = lru_cache(maxsize=2)(Backbone)
