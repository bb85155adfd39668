"""Trace a word back to known ones, and build its vector from theirs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skground_lexicon._affixes import KINDS, join, splits


class Analysis(NamedTuple):
    """``rules[i]`` turns ``forms[i]`` into ``forms[i + 1]``; the first form is a fitted word."""

    forms: tuple[str, ...]
    rules: tuple[int, ...]
    weight: float


@dataclass
class Deriver:
    """Applies the rules and the graph that ``Morphology`` learnt. Its docstring names the parts."""

    words: list[str]
    vectors: np.ndarray
    parents: np.ndarray
    parent_rules: np.ndarray
    affixes: list[tuple[str, str, str]]
    hit_rates: np.ndarray
    direction_starts: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray
    max_steps: int
    max_affix: int
    min_stem: int

    def __post_init__(self) -> None:
        self.position = dict(zip(self.words, range(len(self.words)), strict=True))
        self.rules_adding: dict[tuple[str, str], list[int]] = defaultdict(list)
        for rule, (kind, _, new) in enumerate(self.affixes):
            self.rules_adding[kind, new].append(rule)

    def follow_graph(self, position: int, n_frequent: int) -> Analysis:
        """Follow a fitted word's edges to a root, or to one of the ``n_frequent`` first words."""
        forms, rules = [self.words[position]], []
        while position >= n_frequent and self.parents[position] >= 0:
            rules.append(int(self.parent_rules[position]))
            position = self.parents[position]
            forms.append(self.words[position])
        return Analysis(tuple(forms[::-1]), tuple(rules[::-1]), 1.0)

    def undo_rules(self, word: str) -> list[Analysis]:
        """The shortest routes to ``word`` from fitted words, weighted by their rules' hit rates."""
        routes = [Analysis((word,), (), 1.0)]
        for _ in range(self.max_steps):
            routes = [longer for route in routes for longer in self._extend(route)]
            if found := [route for route in routes if route.forms[0] in self.position]:
                return sorted(found, key=lambda route: -route.weight)
        return []

    def vector(self, analyses: list[Analysis]) -> np.ndarray:
        """The weighted mean of what the analyses predict, as long as their bases are."""
        bases = self.vectors[[self.position[found.forms[0]] for found in analyses]]
        weights = [found.weight for found in analyses]
        predicted = list(map(self._apply, bases, (found.rules for found in analyses), strict=True))
        length = np.average(np.linalg.norm(bases, axis=1), weights=weights)
        return length * unit(np.average(predicted, axis=0, weights=weights))

    def _extend(self, route: Analysis) -> Iterator[Analysis]:
        for kind in KINDS:
            for stem, affix in splits(route.forms[0], kind, self.max_affix, self.min_stem):
                for rule in self.rules_adding.get((kind, affix), ()):
                    base = join(stem, self.affixes[rule][1], kind)
                    if base not in route.forms:
                        weight = route.weight * self.hit_rates[rule]
                        yield Analysis((base, *route.forms), (rule, *route.rules), weight)

    def _apply(self, base: np.ndarray, rules: tuple[int, ...]) -> np.ndarray:
        vector = unit(base)
        for rule in rules:
            # "-s" moves nouns one way and verbs another: go as the most similar bases go.
            options = slice(*self.direction_starts[rule : rule + 2])
            best = (self.centres[options] @ vector).argmax()
            vector = unit(vector + self.offsets[options][best])
        return vector


def unit(vector: np.ndarray) -> np.ndarray:
    """Scale one vector to unit length, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)
