"""Load a Hugging Face vision model once for each process, and run it."""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image

from skground.utils import quiet_transformers, usable_device

_CHECKPOINT_FILES = ("config.json", "*processor_config.json", "*.safetensors", "*.bin")
# A Dask worker's threads should share one model, and lru_cache would let each load its own.
_LOADING = Lock()


class Backbone:
    """A model with its preprocessing: Pillow images in, pooled vectors out."""

    def __init__(self, name: str, device: str, precision: str) -> None:
        on_cpu = usable_device(device).type == "cpu"
        # On a CPU, PyTorch's fused attention is slower in bfloat16 than plain products.
        eager = precision == "bfloat16" and on_cpu
        with quiet_transformers(extra="vision") as transformers:
            # Always Pillow, so that installing torchvision does not change the features.
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, backend="pil", trust_remote_code=False
            )
            model, report = transformers.AutoModel.from_pretrained(
                name,
                dtype=getattr(torch, precision),
                attn_implementation="eager" if eager else None,
                output_loading_info=True,
                trust_remote_code=False,
            )
        self.name = name
        self.model = model.to(device).eval()

        # transformers fills absent weights at random. A ViT classifier lacks only the pooler.
        absent = sorted(report["missing_keys"])
        self.has_pooler = not any(key.startswith("pooler.") for key in absent)
        if needed := [k for k in absent if not k.startswith("pooler.") and "mask_token" not in k]:
            raise ValueError(f"The checkpoint {name!r} lacks weights, such as {needed[0]}.")

        folder = Path(transformers.utils.cached_file(name, "config.json")).parent
        self.fingerprint = _hash_checkpoint(folder)
        blank = Image.new("RGB", (64, 64))
        self.n_features = self.encode([blank]).shape[1]
        self.input_side = max(self._prepare(blank)["pixel_values"].shape[-2:])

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
                f"{self.name!r} gives no pooled vector for a picture. "
                "Use a model such as DINOv2, SigLIP, CLIP, ViT or ResNet."
            )
        return pooled.flatten(1).float().cpu().numpy()

    def _prepare(self, picture: Any) -> Any:
        return self.processor(images=picture, return_tensors="pt")


def load_backbone(name: str, device: str, precision: str) -> Backbone:
    """The model of that name or folder; loaded again only if the folder's files have changed."""
    files = _checkpoint_files(Path(name)) if os.path.isdir(name) else []
    with _LOADING:
        return _load(name, device, precision, tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=2)
def _load(name: str, device: str, precision: str, file_times: tuple[int, ...]) -> Backbone:
    return Backbone(name, device, precision)


def _checkpoint_files(folder: Path) -> list[Path]:
    return [file for pattern in _CHECKPOINT_FILES for file in sorted(folder.glob(pattern))]


def _hash_checkpoint(folder: Path) -> str:
    total = hashlib.sha256()
    for path in _checkpoint_files(folder):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:32]
