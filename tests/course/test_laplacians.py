import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csgraph

from course import graphs
from course.by_hand import computed_from_the_graph
from reference import laplacians as right


def test_the_kites_known_values():
    A = graphs.kite()
    np.testing.assert_allclose(right.laplacian(A), right.L_hand)
    np.testing.assert_allclose(right.laplacian(A) + A, right.D_hand)
    np.testing.assert_allclose(right.normalized_laplacian(A), right.L_sym_hand)
    np.testing.assert_allclose(np.linalg.eigvalsh(right.L_hand), [0, 1, 3, 4], atol=1e-12)
    spectrum = [0, 0.77128645, 1.5, 1.72871355]
    np.testing.assert_allclose(np.linalg.eigvalsh(right.L_sym_hand), spectrum, atol=1e-8)


def test_the_dumbbells_fiedler_value():
    A = nx.to_numpy_array(nx.barbell_graph(5, 0))
    x = right.smoothest_signal(right.laplacian(A))
    assert right.quadratic_form(A, x) == pytest.approx((7 - 41**0.5) / 2)


@pytest.mark.parametrize("seed", range(20))
def test_the_reference_agrees_with_scipy_and_networkx(seed):
    rng = np.random.default_rng(seed)
    A = graphs.random_graph(rng, 11, weighted=True, lone_nodes=seed % 3)
    graph, x = nx.from_numpy_array(A), rng.normal(size=11)
    assert (right.adjacency_from_edges(np.array(graph.edges), 11) == (A > 0)).all()
    np.testing.assert_allclose(right.laplacian(A), csgraph.laplacian(A))
    # SciPy gives an isolated node 0 on the diagonal, where the course gives 1.
    theirs = csgraph.laplacian(A, normed=True) + np.diag(A.sum(axis=1) == 0)
    np.testing.assert_allclose(right.normalized_laplacian(A), theirs)
    assert right.quadratic_form(A, x) == pytest.approx(x @ nx.laplacian_matrix(graph) @ x)
    count = right.count_components(right.laplacian(A))
    assert count == nx.number_connected_components(graph) == 1 + seed % 3


@pytest.mark.parametrize("seed", range(20))
def test_random_graphs_are_irregular_and_directed_ones_asymmetric(seed):
    rng = np.random.default_rng(seed)
    A = graphs.random_graph(rng, 3 + seed)
    assert (A == A.T).all() and not A.diagonal().any() and np.ptp(A.sum(axis=1)) > 0
    A = graphs.random_graph(rng, 2 + seed, directed=True)
    assert (A != A.T).any()


@pytest.mark.parametrize(
    ("cells", "computed"),
    [
        (["L = np.eye(2) - np.array([[0, 1], [1, 0]])"], False),
        (["L = np.zeros((2, 2)); L[0, 1] = -1 / 2**0.5; L = L + L.T"], False),
        (["L = D - A", "L = [[1, 2]]"], False),
        (["n, L = len(A), [[1]]"], False),
        (["n = len(A)", "L = np.eye(n) - [[0, 1], [1, 0]] + np.zeros(A.shape)"], False),
        (["d = A.sum(1)", "L = np.diag(d)"], True),
        (["L = np.eye(4)", "for i in range(4):\n    L[i, i] = A[i].sum()"], True),
        (["L = np.eye(4)", "for i in range(4):\n    if A[0, i]:\n        L[0, i] = -1"], True),
    ],
)
def test_by_hand_is_told_from_computed(cells, computed):
    assert ("L" in computed_from_the_graph({"In": cells})) == computed
