"""The depth reference, against known values and against networkx and PyG."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from numpy.linalg import matrix_power
from numpy.testing import assert_allclose

from course import graphs
from course.depth_tools import a_hat, assert_best_edge, dumbbell, two_sides, with_edge
from reference import depth
from reference.gcn import gcn_propagation_matrix
from reference.laplacians import laplacian


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def heard(A, source, layers):
    nudge = np.eye(len(A))[:, [source]]
    return depth.influence(a_hat(A), np.ones((len(A), 1)), [np.eye(1)] * layers, nudge)[:, 0]


def test_helpers(rng):
    A = graphs.random_graph(rng, 9, weighted=True, lone_nodes=2)
    assert_allclose(a_hat(A), gcn_propagation_matrix(A), atol=1e-15)
    assert_allclose(dumbbell(), nx.to_numpy_array(nx.barbell_graph(5, 0), nodelist=range(10)))


def test_known_energies():
    A = graphs.two_rings()
    found = [depth.dirichlet_energy(A, matrix_power(a_hat(A), k)) for k in (0, 1, 2, 4, 8, 16, 32)]
    known = [5.583333, 0.517940, 0.177015, 0.047445, 0.006069, 1.5039e-4, 1.1061e-7]
    assert_allclose(found, known, rtol=1e-4)
    assert_allclose(depth.smoothing_rate(a_hat(A)), 0.79831325**2)
    deep = matrix_power(a_hat(A), 1000)
    assert_allclose(np.trace(deep.T @ laplacian(A) @ deep), 0.01738354607)


@pytest.mark.parametrize("A", [graphs.kite(), two_sides(3, 3), *graphs.isolated_ladder()[:2]])
def test_the_rate_is_the_worst_ratio_of_energies(A):
    ratios = [
        depth.dirichlet_energy(A, a_hat(A) @ x) / depth.dirichlet_energy(A, x)
        for x in np.linalg.eigh(a_hat(A))[1].T[:, :, None]
        if depth.dirichlet_energy(A, x) > 1e-9
    ]
    assert_allclose(depth.smoothing_rate(a_hat(A)), max(ratios), atol=1e-12)


def test_the_rate_at_its_threshold():
    assert 2e-7 < 1 - depth.smoothing_rate(a_hat(dumbbell(3, 4, 5.82e-7))) < 2.1e-7


def test_known_laws():
    assert_allclose(28 * depth.stationary_law(graphs.two_rings()), [4, 4, 4, 3, 4, 3, 4, 2])
    assert_allclose(13 * depth.stationary_law(dumbbell(2, 3, 1e-20)), [2, 2, 3, 3, 3])


def test_law_and_pagerank_against_networkx(rng):
    A = graphs.random_graph(rng, 8, weighted=True)
    looped = A + np.eye(8)
    graph, exact = nx.from_numpy_array(looped), {"tol": 1e-13, "max_iter": 10_000}
    law = nx.pagerank(graph, 1.0, **exact)
    assert_allclose(depth.stationary_law(A), list(law.values()), atol=1e-9)
    ranks = nx.pagerank(graph, 0.85, personalization={3: 1}, **exact)
    Pi = depth.pagerank_matrix(looped / looped.sum(axis=0), 0.15)
    assert_allclose(Pi[:, 3], list(ranks.values()), atol=1e-9)


def test_only_appnp_changes_the_limit(rng):
    A, X = graphs.random_graph(rng, 7), rng.normal(size=(7, 3))
    A_hat, root = a_hat(A), np.sqrt(depth.stationary_law(A))
    assert_allclose(depth.residual_propagation(A_hat, X, 0.5, 2000), np.outer(root, root @ X))
    assert_allclose(depth.appnp(A_hat, X, 0.1, 400), depth.pagerank_matrix(A_hat, 0.1) @ X)
    assert_allclose(depth.pagerank_matrix(A_hat, 1e-6), np.outer(root, root), atol=1e-4)


def test_appnp_against_pyg(rng):
    pytest.importorskip("torch_geometric")
    import torch
    from torch_geometric.nn import APPNP

    A, X = graphs.random_graph(rng, 9, weighted=True, lone_nodes=1), rng.normal(size=(9, 4))
    targets, sources = np.nonzero(A)
    edge_index = torch.tensor(np.array([sources, targets]))
    found = APPNP(K=6, alpha=0.2)(torch.tensor(X), edge_index, torch.tensor(A[targets, sources]))
    assert_allclose(depth.appnp(a_hat(A), X, 0.2, 6), found.numpy(), atol=1e-12)


def test_known_influences():
    found = [heard(dumbbell(), 9, k)[0] for k in (2, 3, 4, 5, 10, 20, 400)]
    assert_allclose(found, [0, 1 / 180, 0.010741, 0.015728, 0.036623, 0.063539, 5 / 52], atol=1e-6)
    assert_allclose(heard(with_edge(dumbbell(), 0, 9), 9, 3)[0], 71 / 1080)
    for r in range(1, 8):
        assert_allclose(heard(graphs.path(r + 1), r, r)[0], 1 / (2 * 3 ** (r - 1)))


def test_resistance(rng):
    assert_allclose(depth.effective_resistance(dumbbell())[0, 9], 1.8)
    assert_allclose(depth.effective_resistance(with_edge(dumbbell(), 0, 9))[0, 9], 9 / 14)
    A = graphs.random_graph(rng, 8, weighted=True)
    R = nx.resistance_distance(nx.from_numpy_array(A), weight="weight", invert_weight=False)
    expected = [[R[i][j] for j in range(8)] for i in range(8)]
    assert_allclose(depth.effective_resistance(A), expected, atol=1e-9)


def test_best_edge_against_networkx(rng):
    A = graphs.random_graph(rng, 7, weighted=True)
    values = {
        (i, j): nx.algebraic_connectivity(
            nx.from_numpy_array(with_edge(A, i, j)), method="tracemin_lu", seed=0
        )
        for i, j in combinations(range(7), 2)
        if not A[i, j]
    }
    i, j, value = depth.best_new_edge(A)
    assert_allclose([value, values[i, j]], max(values.values()), atol=1e-6)


def test_exactly_the_sixteen_tied_edges_of_the_dumbbell_are_accepted():
    best = depth.best_new_edge(dumbbell())[2]
    assert_allclose(best, (7 - 33**0.5) / 2)
    for i, j in np.ndindex(10, 10):
        if min(i, j) < 4 and max(i, j) > 5:
            assert_best_edge((i, j, best), dumbbell(), best)
        else:
            with pytest.raises(AssertionError):
                assert_best_edge((i, j, best), dumbbell(), best)


@pytest.mark.parametrize("found", [(-10, 9, 0.62772), (0.5, 9, 0.62772), (0, 10, 0.62772)])
def test_an_end_must_be_a_node(found):
    with pytest.raises(AssertionError, match="should be nodes"):
        assert_best_edge(found, dumbbell(), 0.62772)
