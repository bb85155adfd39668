from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from skground import graph
from skground.graph import closest_pairs, nearest_neighbours, pairs_above, unit_rows


def small_tiles(size):
    return mock.patch.object(graph, "_TILE", size)


@given(
    seed=st.integers(0, 1000),
    n_rows=st.integers(1, 40),
    k=st.integers(0, 45),
    tile=st.sampled_from([3, 8, 64]),
    kind=st.sampled_from([np.asarray, pd.DataFrame, sparse.csr_array, sparse.csc_matrix]),
    same_object=st.booleans(),
    exclude_self=st.booleans(),
)
def test_neighbours_match_a_stable_sort(seed, n_rows, k, tile, kind, same_object, exclude_self):
    # Rows of length 2 or 0 make cosines exact, with many ties.
    rng = np.random.default_rng(seed)
    X = rng.permuted(rng.choice([-1.0, 1.0], (n_rows, 6)) * [1, 1, 1, 1, 0, 0], axis=1)
    X[rng.random(n_rows) < 0.1] = 0
    full = X @ X.T / 4
    if exclude_self:
        np.fill_diagonal(full, -np.inf)
    expected = np.argsort(-full, kind="stable")[:, : min(k, n_rows - exclude_self)]
    table = kind(X)
    with small_tiles(tile):
        queries = table if same_object else X
        indices, cosines = nearest_neighbours(queries, table, k, exclude_self=exclude_self)
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_array_equal(cosines, np.take_along_axis(full, expected, axis=1))


@pytest.mark.parametrize("n_queries", [1, 600, 1100])
def test_other_queries_across_real_tiles(n_queries):
    rng = np.random.default_rng(0)
    queries, table = rng.normal(size=(n_queries, 8)), rng.normal(size=(2100, 8))
    full = cosine_similarity(queries, table)
    indices, cosines = nearest_neighbours(queries, table, 7)
    np.testing.assert_allclose(cosines, -np.sort(-full)[:, :7], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(full, indices, axis=1), atol=1e-6)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_unit_rows_survive_extreme_scales_and_leave_the_input(kind):
    values = np.float32([[3e30, 4e30], [3e-30, 4e-30], [0, 0]])
    X = kind(values.copy())
    np.testing.assert_allclose(unit_rows(X) @ np.eye(2), [[0.6, 0.8], [0.6, 0.8], [0, 0]], 1e-6)
    np.testing.assert_array_equal(X @ np.eye(2), values)


def test_closest_pairs_do_not_depend_on_the_tiles():
    X = np.random.default_rng(0).normal(size=(30, 4))
    with small_tiles(4):
        pairs, _ = closest_pairs(X, 20)
    np.testing.assert_array_equal(pairs, closest_pairs(X, 20)[0])


def test_pairs_above_match_the_full_matrix():
    X = np.random.default_rng(0).normal(size=(30, 4))
    full = np.tril(cosine_similarity(X), -1)
    with small_tiles(8):
        np.testing.assert_allclose(pairs_above(X, 0.5).toarray(), full * (full >= 0.5), atol=1e-6)
    with pytest.raises(ValueError, match="More than 10 pairs"):
        pairs_above(X, 0.5, max_pairs=10)


@pytest.mark.parametrize(
    ("queries", "options", "message"),
    [
        ([[1, 0], [np.nan, 1]], {"k": 1}, "Row 1 holds NaN"),
        (sparse.csr_array([[np.inf, 0]]), {"k": 1}, "Row 0 holds NaN, infinity"),
        ([[1, 0, 0]], {"k": 1}, "3 columns, but the table has 2"),
        ([1, 0], {"k": 1}, "one vector a row"),
        ([[1, 0]], {"k": -1}, "k must be an integer of at least 0"),
        ([[1, 0]], {"k": 1, "exclude_self": True}, "one query for each row"),
    ],
)
def test_bad_input(queries, options, message):
    with pytest.raises(ValueError, match=message):
        nearest_neighbours(queries, np.eye(2), **options)


@pytest.mark.parametrize("spread", [0.2, 50], ids=["clusters", "noise"])
def test_a_large_graph_has_most_true_neighbours_whatever_the_data(monkeypatch, spread):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(60, 15)).repeat(50, axis=0) + spread * rng.normal(size=(3000, 15))
    table[1] = table[0]
    true, true_cosines = graph.nearest_neighbours(table, table, 5, exclude_self=True)
    monkeypatch.setattr(graph, "_MAX_EXACT_ROWS", 100)
    found, cosines = graph.neighbour_graph(table, 5)
    is_true = found[:, :, None] == true[:, None]
    assert is_true.any(axis=2).mean() >= 0.95
    assert not (found == np.arange(3000)[:, None]).any()
    rows, places, true_places = is_true.nonzero()
    np.testing.assert_allclose(cosines[rows, places], true_cosines[rows, true_places], atol=1e-5)
