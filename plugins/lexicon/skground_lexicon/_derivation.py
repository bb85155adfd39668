"""Trace a word back to known ones, and build its vector from theirs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from skground_lexicon._affixes import KINDS, join, splits

if TYPE_CHECKING:
    from skground_lexicon.morphology import Morphology


class Analysis(NamedTuple):
    """``rules[i]`` turns ``forms[i]`` into ``forms[i + 1]``; the first form is a fitted word."""

    forms: tuple[str, ...]
    rules: tuple[int, ...]
    weight: float


class Deriver:
    """Look-up tables over a fitted :class:`Morphology`."""

    def __init__(self, model: "Morphology") -> None:
        self.model = model
        self.words = model.words_.tolist()
        self.position = dict(zip(self.words, range(len(self.words)), strict=True))
        self.rules_adding: dict[tuple[str, str], list[int]] = defaultdict(list)
        for rule, (kind, _, new) in enumerate(model.affixes_):
            self.rules_adding[kind, new].append(rule)

    def follow_graph(self, position: int, n_frequent: int) -> Analysis:
        """Follow a fitted word's edges to a root, or to one of the ``n_frequent`` first words."""
        model = self.model
        forms, rules = [self.words[position]], []
        while position >= n_frequent and model.parents_[position] >= 0:
            rules.append(int(model.parent_rules_[position]))
            position = model.parents_[position]
            forms.append(self.words[position])
        return Analysis(tuple(forms[::-1]), tuple(rules[::-1]), 1.0)

    def undo_rules(self, word: str) -> list[Analysis]:
        """The shortest routes to ``word`` from fitted words, weighted by their rules' hit rates."""
        routes = [Analysis((word,), (), 1.0)]
        for _ in range(self.model.max_steps):
            routes = [longer for route in routes for longer in self._extend(route)]
            if found := [route for route in routes if route.forms[0] in self.position]:
                return sorted(found, key=lambda route: -route.weight)
        return []

    def vector(self, analyses: list[Analysis]) -> np.ndarray:
        """The weighted mean of what the analyses predict, as long as their bases are."""
        bases = self.model.vectors_[[self.position[found.forms[0]] for found in analyses]]
        weights = [found.weight for found in analyses]
        predicted = list(map(self._apply, bases, (found.rules for found in analyses)))
        length = np.average(np.linalg.norm(bases, axis=1), weights=weights)
        return length * unit(np.average(predicted, axis=0, weights=weights))

    def _extend(self, route: Analysis) -> Iterator[Analysis]:
        model = self.model
        for kind in KINDS:
            for stem, affix in splits(route.forms[0], kind, model.max_affix, model.min_stem):
                for rule in self.rules_adding.get((kind, affix), ()):
                    base = join(stem, model.affixes_[rule][1], kind)
                    if base not in route.forms:
                        weight = route.weight * model.n_hits_[rule] / model.n_pairs_[rule]
                        yield Analysis((base, *route.forms), (rule, *route.rules), weight)

    def _apply(self, base: np.ndarray, rules: tuple[int, ...]) -> np.ndarray:
        model, vector = self.model, unit(base)
        for rule in rules:
            # "-s" moves nouns one way and verbs another: go as the most similar bases go.
            options = slice(*model.direction_starts_[rule : rule + 2])
            best = (model.centres_[options] @ vector).argmax()
            vector = unit(vector + model.offsets_[options][best])
        return vector


def unit(vector: np.ndarray) -> np.ndarray:
    """Scale one vector to unit length, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)
