"""The message passing reference, against known values, SciPy and networkx."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.sparse import csgraph

from course import graphs
from course.edge_lists import assert_same_edges
from reference import message_passing as mp


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def A(rng):
    return graphs.random_graph(rng, 11, directed=True, weighted=True, lone_nodes=1)


@pytest.fixture
def H(rng):
    return rng.normal(size=(11, 3))


def as_networkx(A):
    # networkx reads A[i, j] as the edge from i to j.
    return nx.from_numpy_array(A.T, create_using=nx.DiGraph)


def test_one_round_on_the_kite():
    found = mp.simple_message_passing(np.arange(1, 9).reshape(4, 2), graphs.kite())
    assert_array_equal(found, [[9, 12], [16, 20], [9, 12], [10, 12]])


def test_the_hand_answer_is_one_round():
    found = mp.simple_message_passing(np.array([[1], [3], [2], [5]]), graphs.directed_ladder()[2])
    assert_array_equal(found[:, 0], mp.h_hand)


def test_one_round_is_the_loop_over_incoming_edges(H, A):
    A[2, 2] = 0.7
    expected = H.copy()
    for source, target, weight in as_networkx(A).edges(data="weight"):
        expected[target] += weight * H[source]
    assert_allclose(mp.simple_message_passing(H, A), expected)


def test_edge_list_matches_networkx(A):
    A[2, 2] = 0.7
    edge_index, weights = mp.to_edge_index(A)
    found = sorted(zip(*edge_index, weights, strict=True))
    assert found == sorted(as_networkx(A).edges(data="weight"))


@pytest.mark.parametrize(
    ("scatter", "oracle"),
    [
        (mp.scatter_sum, ndimage.sum_labels),
        (mp.scatter_mean, ndimage.mean),
        (mp.scatter_max, ndimage.maximum),
    ],
)
def test_scatter_matches_scipy(scatter, oracle, rng):
    edge_index, messages = rng.integers(7, size=(2, 20)), rng.normal(-1, 1, (20, 3))
    reached = np.unique(edge_index[1])
    expected = np.zeros((9, 3))
    expected[reached] = np.transpose([oracle(one, edge_index[1], reached) for one in messages.T])
    assert_allclose(scatter(messages, edge_index, 9), expected)
    assert_array_equal(scatter(messages[:0], edge_index[:, :0], 9), np.zeros((9, 3)))


def test_the_general_step_can_apply_the_laplacian(H, A):
    edge_index, weights = mp.to_edge_index(A)
    parts = (lambda own, other, e: e * (own - other)), mp.scatter_sum, (lambda _, M: M)
    found = mp.mpnn_step(H, edge_index, weights[:, None], *parts)
    assert_allclose(found, csgraph.laplacian(A, use_out_degree=True) @ H, atol=1e-12)


def test_the_general_step_can_find_shortest_paths(A):
    edge_index, lengths = mp.to_edge_index(A)
    start = edge_index[0, 0]
    parts = (lambda _, other, e: e * other), mp.scatter_max, np.maximum
    H = np.eye(len(A))[:, [start]]
    for _ in A:
        H = mp.mpnn_step(H, edge_index, np.exp(-lengths)[:, None], *parts)
    assert_allclose(H[:, 0], np.exp(-csgraph.dijkstra(A.T.copy(), indices=start)))


def test_renumbering_matches_networkx(H, A, rng):
    perm = rng.permutation(len(A))
    renamed = nx.relabel_nodes(as_networkx(A), {old: new for new, old in enumerate(perm)})
    H_new, A_new = mp.permute_graph(H, A, perm)
    assert_array_equal(H_new, np.eye(len(A))[perm] @ H)
    assert_array_equal(A_new, nx.to_numpy_array(renamed, nodelist=range(len(A))).T)
    edge_index, weights = mp.to_edge_index(A)
    found = zip(*mp.permute_edge_index(edge_index, perm), weights, strict=True)
    assert sorted(found) == sorted(renamed.edges(data="weight"))


def test_one_round_has_no_equivariance_gap(H, A, rng):
    P = rng.permutation(np.eye(len(A)))
    assert mp.equivariance_gap(mp.simple_message_passing, H, A, P) < 1e-12


def test_a_layer_that_adds_node_numbers_has_the_largest_move_as_its_gap(H, A, rng):
    numbers, perm = np.arange(len(A)), rng.permutation(len(A))
    gap = mp.equivariance_gap(lambda H, _: H + numbers[:, None], H, A, np.eye(len(A))[perm])
    assert gap == pytest.approx(np.abs(perm - numbers).max())


def test_edges_are_accepted_in_any_order(A, rng):
    edge_index, weights = expected = mp.to_edge_index(A)
    order = rng.permutation(len(weights))
    assert_same_edges((edge_index[:, order], weights[order]), expected)


@pytest.mark.parametrize(
    ("found", "complaint"),
    [
        (np.array([[0, 1], [1, 2]]), "should be a pair"),
        (([[0.0, 1.0], [1.0, 2.0]], [2, 1]), "Only integers"),
        (([[1, 2], [0, 1]], [2, 1]), "the wrong way"),
        (([[0], [1]], [2]), "1 -> 2 is missing"),
        (([[0, 1, 1], [1, 2, 2]], [2, 1, 1]), "1 -> 2 is listed too often"),
        (([[0, 1, 7], [1, 2, -1]], [2, 1, 1]), "7 -> -1 is not in the graph"),
        (([[0, 1], [1, 2]], [1, 2]), "0 -> 1 has the weight 1"),
        (([[0, 1], [1, 2]], [2]), "`weights` has shape"),
    ],
)
def test_wrong_edge_lists_are_explained(found, complaint):
    with pytest.raises(AssertionError, match=complaint):
        assert_same_edges(found, (np.array([[0, 1], [1, 2]]), np.array([2.0, 1.0])))
