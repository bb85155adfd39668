"""The captioner's two-layer LSTM, and the search for a caption."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

# One token starts and ends a caption.
BOUNDARY, UNKNOWN, PADDING = 0, 1, -100
State = list[tuple[Tensor, Tensor] | None]


class CaptionNetwork(nn.Module):
    """Words enter the first layer; the video vector enters the second at every step."""

    def __init__(self, n_words: int, n_features: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(n_words, hidden_size)
        self.first = nn.LSTM(hidden_size, hidden_size, batch_first=True)
        self.video = nn.Linear(n_features, hidden_size, bias=False)
        self.second = nn.LSTM(2 * hidden_size, hidden_size, batch_first=True)
        self.output = nn.Linear(hidden_size, n_words)
        self.dropout = nn.Dropout(dropout)
        # A model pretrained on captions alone then starts out just as it ended.
        nn.init.zeros_(self.video.weight)

    @classmethod
    def from_weights(cls, weights: Mapping[str, np.ndarray]) -> CaptionNetwork:
        """A network ready to predict. It leaves PyTorch's random state as it is."""
        n_words, hidden_size = weights["words.weight"].shape
        with torch.random.fork_rng(devices=[]):
            network = cls(n_words, weights["video.weight"].shape[1], hidden_size, 0.0)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval().requires_grad_(False)

    def start_from(self, weights: Mapping[str, np.ndarray]) -> None:
        """Take over pretrained weights. Words that they lack start near the average word."""
        for name, tensor in self.state_dict().items():
            given = torch.tensor(weights[name])
            if name.startswith(("words.", "output.")):
                tensor[len(given) :] += given.mean(dim=0)
                tensor[: len(given)] = given
            elif given.shape == tensor.shape:  # Captions alone leave no projection to take.
                tensor.copy_(given)

    def forward(self, features: Tensor, words: Tensor, scored: Tensor) -> Tensor:
        """The next word's logits, at the flat places ``scored``. A mask would make a GPU wait."""
        hidden, _ = self.advance(self.video(self.dropout(features)), words, [None, None])
        return self.output(self.dropout(hidden.flatten(0, 1)[scored]))

    def advance(self, video: Tensor, words: Tensor, state: State) -> tuple[Tensor, State]:
        """Read ``words``, of shape (captions, steps), on from ``state``."""
        below, first = self.first(self.dropout(self.words(words)), state[0])
        both = torch.cat([below, video[:, None].expand_as(below)], dim=2)
        hidden, second = self.second(self.dropout(both), state[1])
        return hidden, [first, second]


def beam_search(
    network: CaptionNetwork,
    features: Tensor,
    beam_size: int,
    max_words: int,
    length_penalty: float,
) -> list[list[int]]:
    """For each clip, the caption found with the best ``log p / length ** length_penalty``.

    A caption that ends keeps its place in the beam, so a beam of one is greedy decoding.
    Captions have 1 to ``max_words`` words, and never the unknown word.
    """
    n_clips = len(features)
    video = network.video(features).repeat_interleave(beam_size, dim=0)
    words = torch.full((n_clips * beam_size, 1), BOUNDARY)
    scores = torch.full((n_clips, beam_size), -torch.inf)
    scores[:, 0] = 0
    ended = torch.zeros(n_clips * beam_size, dtype=torch.bool)
    lengths = torch.zeros(n_clips * beam_size)
    state: State = [None, None]
    for step in range(max_words + 1):
        hidden, state = network.advance(video, words[:, -1:], state)
        log_p = network.output(hidden[:, 0]).log_softmax(dim=1)
        log_p[:, UNKNOWN] = -torch.inf
        if step == 0:
            log_p[:, BOUNDARY] = -torch.inf
        log_p[ended | (step == max_words), BOUNDARY + 1 :] = -torch.inf
        log_p[ended, BOUNDARY] = 0
        lengths = lengths + ~ended

        totals = scores.reshape(-1, 1) + log_p
        ranks = totals / lengths[:, None] ** length_penalty
        best = ranks.reshape(n_clips, -1).topk(beam_size).indices
        scores = totals.reshape(n_clips, -1).gather(1, best)
        parents = (best // log_p.shape[1] + beam_size * torch.arange(n_clips)[:, None]).ravel()
        words = torch.cat([words[parents], (best % log_p.shape[1]).reshape(-1, 1)], dim=1)
        state = [pair and (pair[0][:, parents], pair[1][:, parents]) for pair in state]
        lengths, ended = lengths[parents], words[:, -1] == BOUNDARY
        if (ended | scores.ravel().isinf()).all():
            break
    return [row[: row.index(BOUNDARY)] for row in words[::beam_size, 1:].tolist()]
