"""Write a sentence about a clip, from its mean-pooled features."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from skground.base import all_or_nothing
from skground.checks import check_count, check_number
from skground.utils import progress_bar, usable_device
from skground_video._network import UNKNOWN, CaptionNetwork, beam_search
from skground_video._training import Batches, train
from skground_video.metrics import caption_scores, read_captions

MAX_CAPTION_WORDS = 500
_MAX_BEAM = 1000
_CAPTIONS_SEARCHED = 512
_SPECIAL_WORDS = ["</s>", "<unk>"]
# The length of a clip's vector, so that its zero-initialised projection learns in few steps.
_FEATURE_LENGTH = 8.0


@dataclass(eq=False, repr=False)
class VideoCaptioner(BaseEstimator):
    """Write a sentence about a clip with a two-layer LSTM (Venugopalan et al. 2015) [1]_.

    Words enter the first layer. The clip's vector v is centred, scaled to a fixed length and
    projected, and enters the second layer at every step. Training maximises
    ``Σₜ log p(wordₜ | word₁ … wordₜ₋₁, v)``. Captions are in lower case, without punctuation.

    Parameters
    ----------
    pretrained : dict, optional
        The ``checkpoint_`` of a captioner to start from, with the same ``hidden_size``. It was
        fitted on pictures with the same features, or on captions alone. New words are added.
    hidden_size : int, default=128
        The width of both layers, the word embeddings and the projected clip.
    dropout : float, default=0.1
    min_count : int, default=2
        Rarer words are read as one unknown word, which is never written.
    epochs : int, default=10
    batch_size : int, default=32
        Captions in a batch.
    learning_rate : float, default=0.005
        Adam's, which falls linearly to 0.
    beam_size : int, default=5
        1 is greedy decoding. This and the next two can be changed after ``fit``.
    length_penalty : float, default=1.0
        The beam ranks captions by ``log p / length ** length_penalty``; 0 favours short ones.
    max_words : int, default=20
    device : str, default="cpu"
        The PyTorch device for training. Decoding uses the CPU.
    random_state : int, RandomState or None, default=None
    verbose : bool or "auto", default="auto"
        Show progress. ``"auto"`` does so on a terminal.

    Attributes
    ----------
    checkpoint_ : dict
        The ``"vocabulary"``, ``"weights"`` and feature ``"mean"``, as lists and arrays.
    loss_curve_ : list of float
        Each epoch's cross-entropy for a word.
    n_features_in_ : int
        Absent after a fit on captions alone.

    References
    ----------
    .. [1] Venugopalan, Xu, Donahue, Rohrbach, Mooney and Saenko. Translating Videos to Natural
       Language Using Deep Recurrent Neural Networks. NAACL 2015.
    """

    pretrained: dict[str, Any] | None = None
    _: KW_ONLY
    hidden_size: int = 128
    dropout: float = 0.1
    min_count: int = 2
    epochs: int = 10
    batch_size: int = 32
    learning_rate: float = 0.005
    beam_size: int = 5
    length_penalty: float = 1.0
    max_words: int = 20
    device: str = "cpu"
    random_state: int | np.random.RandomState | None = None
    verbose: bool | str = "auto"

    @torch.inference_mode(False)
    @torch.enable_grad()
    def fit(self, X: Any, y: Any) -> Self:
        """Train on clips or pictures, or on captions alone.

        Parameters
        ----------
        X : array of shape (n_clips, n_features), or None
            ``None`` trains on the captions alone, for use as ``pretrained``.
        y : sequence
            For each clip, a caption or a list of captions, of up to 500 words each.
        """
        self._check_training()
        self._check_decoding()
        with all_or_nothing(self):
            by_clip = read_captions(y)
            captions = [words for each in by_clip for words in each]
            clips = [row for row, each in enumerate(by_clip) for _ in each]
            if (longest := max(map(len, captions))) > MAX_CAPTION_WORDS:
                raise ValueError(f"A caption has {longest} words, over {MAX_CAPTION_WORDS}.")
            features, mean = self._learn_features(X, len(by_clip))
            vocabulary = self._learn_vocabulary(captions)
            number = {word: i for i, word in enumerate(vocabulary)}
            encoded = [[number.get(word, UNKNOWN) for word in words] for words in captions]
            weights = self._train(Batches(features, clips, encoded, self.batch_size), len(number))
            self.checkpoint_: dict[str, Any] = {
                "vocabulary": vocabulary,
                "weights": weights,
                "mean": mean,
            }
        return self

    def predict(self, X: Any) -> np.ndarray:
        """One caption for each row of features, as an array of strings."""
        check_is_fitted(self)
        self._check_decoding()
        if not hasattr(self, "n_features_in_"):
            raise ValueError(
                "This captioner was fitted on captions alone. Fine-tune it on clips, with "
                "VideoCaptioner(pretrained=captioner.checkpoint_)."
            )
        X = validate_data(self, X, reset=False, dtype=[np.float32, np.float64])
        features = torch.from_numpy(_scaled(X, self.checkpoint_["mean"]))
        network = CaptionNetwork.from_weights(self.checkpoint_["weights"])
        vocabulary = self.checkpoint_["vocabulary"]
        search = (self.beam_size, self.max_words, self.length_penalty)
        captions = [
            " ".join(vocabulary[word] for word in words)
            for part in features.split(max(_CAPTIONS_SEARCHED // self.beam_size, 1))
            for words in beam_search(network, part, *search)
        ]
        return np.array(captions, dtype=object)

    def score(self, X: Any, y: Any) -> float:
        """Corpus BLEU-4, from 0 to 100, of the captions for ``X`` against those in ``y``."""
        return caption_scores(y, self.predict(X))["bleu"]

    def _check_training(self) -> None:
        for name in ("hidden_size", "min_count", "epochs", "batch_size"):
            check_count(name, getattr(self, name))
        check_number("dropout", self.dropout, 0, 0.99)
        check_number("learning_rate", self.learning_rate, strict=True)
        usable_device(self.device)
        if (start := self.pretrained) is None:
            return
        if not isinstance(start, dict) or set(start) != {"vocabulary", "weights", "mean"}:
            raise TypeError("pretrained must be the checkpoint_ of a fitted VideoCaptioner.")
        if (size := start["weights"]["words.weight"].shape[1]) != self.hidden_size:
            raise ValueError(f"hidden_size is {self.hidden_size}, but pretrained has {size}.")

    def _check_decoding(self) -> None:
        for name, most in {"beam_size": _MAX_BEAM, "max_words": MAX_CAPTION_WORDS}.items():
            check_count(name, getattr(self, name), maximum=most)
        check_number("length_penalty", self.length_penalty, 0, 5)

    def _learn_features(self, X: Any, n_clips: int) -> tuple[np.ndarray, np.ndarray | None]:
        earlier = None if self.pretrained is None else self.pretrained["mean"]
        if X is None:
            return np.zeros((n_clips, 1 if earlier is None else len(earlier)), np.float32), earlier
        X = validate_data(self, X, dtype=[np.float32, np.float64])
        if len(X) != n_clips:
            raise ValueError(f"X has {len(X)} clips, but y has captions for {n_clips}.")
        if earlier is not None and len(earlier) != X.shape[1]:
            raise ValueError(
                f"X has {X.shape[1]} features, but pretrained was fitted on {len(earlier)}. "
                "Encode pictures and clips with the same model."
            )
        # The pretrained projection expects the pictures' centre.
        mean = X.mean(axis=0, dtype=float) if earlier is None else earlier
        return _scaled(X, mean), mean

    def _learn_vocabulary(self, captions: list[list[str]]) -> list[str]:
        known = _SPECIAL_WORDS if self.pretrained is None else self.pretrained["vocabulary"]
        counts = Counter(word for words in captions for word in words)
        frequent = {word for word, count in counts.items() if count >= self.min_count}
        vocabulary = [*known, *sorted(frequent.difference(known))]
        if vocabulary == _SPECIAL_WORDS:
            raise ValueError(f"No word occurs min_count={self.min_count} times. Lower it.")
        return vocabulary

    def _train(self, batches: Batches, n_words: int) -> dict[str, np.ndarray]:
        device = torch.device(self.device)
        gpus = [device] if device.type == "cuda" else []
        seed = int(check_random_state(self.random_state).randint(2**31))
        bar = progress_bar(self.verbose, "Training", "batch", total=self.epochs * len(batches))
        with bar, torch.random.fork_rng(gpus):
            # torch.manual_seed would reseed every GPU, and only these are put back.
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                torch.cuda.default_generators[gpu.index].manual_seed(seed)
            width = batches.features.shape[1]
            network = CaptionNetwork(n_words, width, self.hidden_size, self.dropout)
            if self.pretrained is not None:
                network.start_from(self.pretrained["weights"])
            self.loss_curve_ = train(
                network, batches, self.epochs, self.learning_rate, self.device, bar
            )
        return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _scaled(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(_FEATURE_LENGTH * normalize(X - mean, copy=False), np.float32)
