"""Trace a word back to known ones, and build its vector from theirs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from math import log
from typing import NamedTuple

import numpy as np

from skground_lexicon._affixes import KINDS, join, splits

COMPOUND = -1  # In place of a rule's number.
_HEAD_SHARE = 0.6
# A part costs the log of its rank, so that common words make the likeliest parts. These add to it.
_RULE_COST, _SHORT_PART_COST = 2.0, 4.0
_LONGEST_COMPOUND = 60


class Analysis(NamedTuple):
    """``rules[i]`` turns ``forms[i]`` into ``forms[i + 1]``; the first form is a fitted word."""

    forms: tuple[str, ...]
    rules: tuple[int, ...]
    weight: float


type _Parts = tuple[float, list[Analysis]]  # Their cost comes first.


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
    max_parts: int

    def __post_init__(self) -> None:
        self.position = dict(zip(self.words, range(len(self.words)), strict=True))
        self.rules_adding: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for rule, (kind, old, new) in enumerate(self.affixes):
            self.rules_adding[kind, new][old] = rule

    def follow_graph(self, position: int, n_frequent: int) -> Analysis:
        """Follow a fitted word's edges to a root, or to one of the ``n_frequent`` first words."""
        forms, rules = [self.words[position]], []
        while position >= n_frequent and self.parents[position] >= 0:
            rules.append(int(self.parent_rules[position]))
            position = self.parents[position]
            forms.append(self.words[position])
        return Analysis(tuple(forms[::-1]), tuple(rules[::-1]), 1.0)

    def explain(self, word: str) -> list[Analysis]:
        """How an unseen word derives from fitted ones. One rule is surer than a compound."""
        routes = self._undo_rules(word, self.max_steps)
        if routes and len(routes[0].rules) == 1:
            return routes
        total = sum(route.weight for route in routes)
        shares = [route._replace(weight=route.weight / total) for route in routes]
        return self.split(word) + shares

    def _undo_rules(self, word: str, max_steps: int) -> list[Analysis]:
        """The shortest routes to ``word`` from fitted words, weighted by their rules' hit rates."""
        routes = [Analysis((word,), (), 1.0)]
        for step in range(max_steps):
            if step:
                routes = [longer for route in routes for longer in self._extend(route, False)]
            if found := [longer for route in routes for longer in self._extend(route, True)]:
                return sorted(found, key=lambda route: -route.weight)
        return []

    def split(self, word: str) -> list[Analysis]:
        """The cheapest way to cut a word into parts, of which the last, the head, counts most."""
        if self.max_parts < 2 or len(word) > _LONGEST_COMPOUND:
            return []

        @cache
        def part(start: int, end: int) -> _Parts | None:
            text = word[start:end].strip("-")
            # A German noun's head has lost its capital, and its first part may have gained one.
            spellings = [text.capitalize(), text][:: 1 if word[0].isupper() else -1]
            return self._part(spellings) if len(text) >= self.min_stem else None

        @cache
        def cut(start: int, most: int) -> _Parts | None:
            options = [last] if (last := part(start, len(word))) else []
            for end in range(start + 1, len(word)) if most > 1 else ():
                if (first := part(start, end)) and (rest := cut(end, most - 1)):
                    options.append((first[0] + rest[0], first[1] + rest[1]))
            return min((each for each in options if start or len(each[1]) > 1), default=None)

        if not (best := cut(0, self.max_parts)):
            return []
        shares = [(1 - _HEAD_SHARE) / len(best[1][1:])] * len(best[1][1:]) + [_HEAD_SHARE]
        return [
            Analysis((*each.forms, word), (*each.rules, COMPOUND), share)
            for each, share in zip(best[1], shares, strict=True)
        ]

    def _part(self, spellings: list[str]) -> _Parts | None:
        """A fitted word, or one with a suffix, such as the s that links German's parts."""
        routes = [Analysis((each,), (), 1.0) for each in spellings if each in self.position][:1]
        is_short = len(spellings[0]) == self.min_stem
        for each in spellings if not (routes or is_short) else ():
            found = self._undo_rules(each, 1)
            routes += [route for route in found if self.affixes[route.rules[0]][0] == "suffix"][:1]
        costs = [log(2 + self.position[r.forms[0]]) + _RULE_COST * len(r.rules) for r in routes]
        priced = [
            (c + _SHORT_PART_COST * is_short, [r]) for c, r in zip(costs, routes, strict=True)
        ]
        return min(priced, default=None)

    def vector(self, analyses: list[Analysis]) -> np.ndarray:
        """The weighted mean of what the analyses predict, as long as their bases are."""
        bases = self.vectors[[self.position[found.forms[0]] for found in analyses]]
        weights = [found.weight for found in analyses]
        predicted = list(map(self._apply, bases, (found.rules for found in analyses), strict=True))
        length = np.average(np.linalg.norm(bases, axis=1), weights=weights)
        return length * unit(np.average(predicted, axis=0, weights=weights))

    def _extend(self, route: Analysis, to_fitted: bool) -> Iterator[Analysis]:
        """Undo one more rule. The few that lead ``to_fitted`` words are found without the rest."""
        for kind in KINDS:
            for stem, affix in splits(route.forms[0], kind, self.max_affix, self.min_stem):
                rules = self.rules_adding.get((kind, affix), {})
                if rules and (not to_fitted or self._is_in_a_word(kind, stem)):
                    for old, rule in rules.items():
                        base = join(stem, old, kind)
                        if base not in route.forms and (not to_fitted or base in self.position):
                            weight = route.weight * self.hit_rates[rule]
                            yield Analysis((base, *route.forms), (rule, *route.rules), weight)

    def _is_in_a_word(self, kind: str, stem: str) -> bool:
        """Whether some fitted word has this stem before its suffix, or after its prefix."""
        words, start = self._sorted[kind], stem if kind == "suffix" else stem[::-1]
        return (at := bisect_left(words, start)) < len(words) and words[at].startswith(start)

    @cached_property
    def _sorted(self) -> dict[str, list[str]]:
        return {"suffix": sorted(self.words), "prefix": sorted(word[::-1] for word in self.words)}

    def _apply(self, base: np.ndarray, rules: tuple[int, ...]) -> np.ndarray:
        vector = unit(base)
        for rule in filter(COMPOUND.__ne__, rules):
            # "-s" moves nouns one way and verbs another: go as the most similar bases go.
            options = slice(*self.direction_starts[rule : rule + 2])
            best = (self.centres[options] @ vector).argmax()
            vector = unit(vector + self.offsets[options][best])
        return vector


def unit(vector: np.ndarray) -> np.ndarray:
    """Scale one vector to unit length, unless it is zero."""
    return vector / (np.linalg.norm(vector) or 1)
