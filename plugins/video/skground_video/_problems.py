"""Recordings as the models see them: numbered nouns and objects, and a prior over paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skground_video._recordings import Recording

Parameters = dict[str, np.ndarray]

# The prior cost of skipping a sentence, and of moving on while the objects stay the same.
_SKIP_COST = 2.0
_MID_RUN_COST = 3.0


@dataclass
class Problem:
    """One recording to align. A noun, object or pair that training did not see has number -1.

    Each table of parameters ends with a spare entry, which -1 picks.
    """

    recording: Recording
    nouns: np.ndarray
    objects: np.ndarray
    pairs: np.ndarray  # (nouns, objects)
    weights: np.ndarray  # How much each segment's objects count as evidence.
    distances: np.ndarray  # (segments, sentences)

    @property
    def jump_kinds(self) -> np.ndarray:
        """The row of the jump table for each move: 1 where the objects change, else 0."""
        return self.recording.changes.astype(int)

    def count_jumps(self, moves: np.ndarray) -> np.ndarray:
        """Add up a path's moves in the shape of the jump table."""
        return np.eye(2)[self.jump_kinds].T @ moves


@dataclass
class Numbering:
    """The nouns, the objects, and the pairs of them that share a recording."""

    nouns: list[str]
    objects: list[str | int]
    pairs: np.ndarray  # Sorted codes: noun * len(objects) + object.

    @classmethod
    def learn(cls, recordings: Sequence[Recording]) -> Numbering:
        nouns = list(dict.fromkeys(noun for each in recordings for noun in each.nouns))
        objects = list(dict.fromkeys(name for each in recordings for name in each.objects))
        if not nouns or not objects:
            missing = "sentence has a noun" if not nouns else "segment has an object"
            raise ValueError(f"There is nothing to match: no {missing}.")
        numbered = cls(nouns, objects, np.zeros(1, int))._codes(recordings)
        return cls(nouns, objects, np.unique(np.concatenate([c.ravel() for *_, c in numbered])))

    def number(self, recordings: Sequence[Recording]) -> list[tuple[np.ndarray, ...]]:
        """The numbers of each recording's nouns, objects and pairs."""
        numbered: list[tuple[np.ndarray, ...]] = []
        for nouns, objects, codes in self._codes(recordings):
            at = np.searchsorted(self.pairs, codes).clip(max=len(self.pairs) - 1)
            numbered.append((nouns, objects, np.where(self.pairs[at] == codes, at, -1)))
        return numbered

    def _codes(self, recordings: Sequence[Recording]) -> list[tuple[np.ndarray, ...]]:
        noun_numbers = {noun: i for i, noun in enumerate(self.nouns)}
        object_numbers = {name: i for i, name in enumerate(self.objects)}
        numbered: list[tuple[np.ndarray, ...]] = []
        for recording in recordings:
            nouns = np.array([noun_numbers.get(noun, -1) for noun in recording.nouns], int)
            objects = np.array([object_numbers.get(name, -1) for name in recording.objects], int)
            known = (nouns >= 0)[:, None] & (objects >= 0)
            codes = np.where(known, nouns[:, None] * len(self.objects) + objects, -1)
            numbered.append((nouns, objects, codes))
        return numbered


def prior_jumps(max_jump: int) -> np.ndarray:
    """The scores that training starts from, by (whether the objects change, size of the jump)."""
    sizes = np.arange(max_jump + 1)
    skipping = -_SKIP_COST * np.maximum(sizes - 1, 0)
    return np.array([skipping - _MID_RUN_COST * (sizes > 0), skipping])
