"""The ties between people, and the triads that they form."""

from dataclasses import dataclass
from itertools import count, islice

import networkx as nx
import numpy as np
import pandas as pd

MAX_TRIADS = 500_000


@dataclass(frozen=True)
class Graph:
    """Undirected ties, numbered from 0.

    Attributes
    ----------
    triads : ndarray of shape (n_triads, 3)
        The three ties of each triangle.
    mutual_friends : ndarray of shape (n_ties,)
        The Adamic-Adar index: the sum of 1 / log(degree) over the people tied to both ends.
    """

    triads: np.ndarray
    mutual_friends: np.ndarray

    @classmethod
    def from_ends(cls, ends: np.ndarray) -> Graph:
        """Build from the two people, as numbers from 0, of each distinct tie."""
        people = nx.Graph((a, b, {"tie": tie}) for tie, (a, b) in enumerate(ends.tolist()))
        corners = list(islice(nx.all_triangles(people), MAX_TRIADS + 1))
        if len(corners) > MAX_TRIADS:
            raise ValueError(
                f"The networks have more than {MAX_TRIADS:,} triads. Drop the weakest ties, or "
                "name each separate network in the column 'network'."
            )
        ties = people.adj
        opposite = [
            (ties[b][c]["tie"], ties[a][c]["tie"], ties[a][b]["tie"]) for a, b, c in corners
        ]
        triads = np.array(opposite, np.intp).reshape(-1, 3)
        degrees = np.bincount(ends.ravel())[np.array(corners, np.intp).ravel()]
        return cls(triads, np.bincount(triads.ravel(), 1 / np.log(degrees), len(ends)))

    def __len__(self) -> int:
        return len(self.mutual_friends)

    def independent_sets(self) -> np.ndarray:
        """A set's number for each tie, such that no two ties of a triad are in the same set."""
        sets = np.full(len(self), -1)
        owners, others = self.sides()
        order = np.argsort(owners, kind="stable")
        bounds = np.cumsum(np.bincount(owners, minlength=len(self)))[:-1]
        for tie, rivals in enumerate(np.split(others[order], bounds)):
            taken = set(sets[rivals].ravel().tolist())
            sets[tie] = next(number for number in count() if number not in taken)
        return sets

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """Each side of each triad: its tie, and the triad's other two ties."""
        return self.triads.ravel(), self.triads[:, [1, 2, 0, 2, 0, 1]].reshape(-1, 2)


@dataclass(frozen=True)
class Ties:
    """The distinct pairs of people in a table of lines.

    Attributes
    ----------
    of_line : ndarray of shape (n_lines,)
        The tie of each line.
    first_line : ndarray of shape (n_ties,)
        The first line of each tie. Ties are numbered in this order.
    graph : Graph
    """

    of_line: np.ndarray
    first_line: np.ndarray
    graph: Graph

    @classmethod
    def from_lines(cls, lines: pd.DataFrame) -> Ties:
        """Find the ties. People of different networks are different, whatever their ids."""
        check_lines(lines)
        ids, distinct = pd.factorize(pd.concat([lines["speaker"], lines["addressee"]]))
        networks = pd.factorize(lines["network"])[0] if "network" in lines else np.zeros(1, int)
        people = pd.factorize((ids.reshape(2, -1) + networks * len(distinct)).ravel())[0]
        ends = np.sort(people.reshape(2, -1).T, axis=1)
        if (alone := ends[:, 0] == ends[:, 1]).any():
            row = int(alone.argmax())
            raise ValueError(
                f"In row {row}, {lines['speaker'].iloc[row]!r} is both speaker and addressee. "
                "A tie needs two people: drop such lines."
            )
        of_line = pd.factorize(ends[:, 0] * len(people) + ends[:, 1])[0]
        first_line = np.unique(of_line, return_index=True)[1]
        return cls(of_line, first_line, Graph.from_ends(ends[first_line]))


def check_lines(lines: pd.DataFrame) -> None:
    """Raise unless each line has its two people."""
    if not isinstance(lines, pd.DataFrame):
        raise ValueError(
            "X must be a DataFrame with the columns 'speaker', 'addressee', and 'text' or "
            f"'terms'; got {type(lines).__name__}."
        )
    needed = ["speaker", "addressee", *(["network"] if "network" in lines else [])]
    for column in needed:
        if column not in lines:
            raise ValueError(f"X needs the column {column!r}, but has {list(lines.columns)}.")
        if (missing := lines[column].isna() | lines[column].isin([""])).any():
            raise ValueError(f"Row {missing.argmax()} has no {column}. Drop such lines.")
    if lines.empty:
        raise ValueError("X has no lines.")
