"""Seeded data at the paper's sizes, whose true similarities are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

TEXT_WIDTH, VISUAL_WIDTH, TEXT_DENSITY = 2362, 414, 0.02
_LATENT = 30


class Words(NamedTuple):
    latent: np.ndarray
    text: np.ndarray
    looks: np.ndarray

    @classmethod
    def make(cls, n_words: int = 541, text_width: int = TEXT_WIDTH, seed: int = 0) -> Words:
        rng = np.random.default_rng(seed)

        def normal(*shape: int) -> np.ndarray:
            return rng.standard_normal(shape, np.float32)

        latent = normal(40, _LATENT)[rng.integers(40, size=n_words)] + normal(n_words, _LATENT)
        text = latent @ normal(_LATENT, text_width) + 8 * normal(n_words, text_width)
        if text_width == TEXT_WIDTH:
            text = np.maximum(text - np.quantile(text, 1 - TEXT_DENSITY, axis=1, keepdims=True), 0)
        looks = latent @ normal(_LATENT, VISUAL_WIDTH) + 8 * normal(n_words, VISUAL_WIDTH)
        return cls(latent, text.astype(np.float32), looks)

    def pictures(self, n_rows: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Attribute scores in [-1, 1], and each picture's word number."""
        rng = np.random.default_rng(seed)
        words = rng.permutation(n_rows) % len(self.text)
        noise = rng.standard_normal((n_rows, VISUAL_WIDTH), np.float32)
        return np.tanh((self.looks[words] + 20 * noise) / 30), words

    def rho(self, codes: np.ndarray, words: np.ndarray) -> float:
        """Spearman's ρ between the pooled codes' cosines and the true ones."""
        pooled = pd.DataFrame(np.asarray(codes)).groupby(words).mean().to_numpy()
        upper = np.triu_indices(len(pooled), 1)
        return spearmanr(np.corrcoef(pooled)[upper], np.corrcoef(self.latent)[upper]).statistic
